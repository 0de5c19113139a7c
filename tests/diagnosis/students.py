"""Problems and faulty solvers in plain loops. They share no arithmetic with gridrl."""

import random
from dataclasses import dataclass, field

import numpy as np

import gridrl as gr

MOVES = [(-1, 0), (1, 0), (0, -1), (0, 1)]


@dataclass
class Problem:
    """`table[s][a]` lists (probability, next state, reward), the intended outcome first."""

    mdp: gr.MDP
    table: list
    gamma: float
    prizes: dict
    cells: list = field(default_factory=list)


def grid(rows, step=-1.0, gamma=1.0, slip=0.0):
    """A grid whose rows list ".", "#", or the reward of a terminal cell."""
    cells = [(i, j) for i, row in enumerate(rows) for j, mark in enumerate(row) if mark != "#"]
    prizes = {s: float(rows[i][j]) for s, (i, j) in enumerate(cells) if rows[i][j] != "."}
    table = []
    for s, (i, j) in enumerate(cells):
        table.append([])
        for di, dj in MOVES:
            outcomes = []
            for p, cell in [
                (1 - slip, (i + di, j + dj)),
                (slip / 2, (i + dj, j + di)),
                (slip / 2, (i - dj, j - di)),
            ]:
                t = cells.index(cell) if cell in cells else s
                if p:
                    outcomes.append((p, t, prizes.get(t, step)))
            table[s].append(outcomes)
    text = [" ".join(map(str, row)) for row in rows]
    mdp = gr.Gridworld(text, step_reward=step, gamma=gamma, slip=slip)
    return Problem(mdp, table, gamma, prizes, cells)


def random_grid(seed):
    rng = random.Random(seed)
    while True:
        height, width = rng.randint(3, 4), rng.randint(3, 5)
        rows = [["."] * width for _ in range(height)]
        spots = rng.sample([(i, j) for i in range(height) for j in range(width)], 3)
        for (i, j), mark in zip(spots, [rng.choice([1, 5, 10]), rng.choice([-1, -5]), "#"]):  # noqa: B905
            rows[i][j] = mark
        gamma = rng.choice([0.8, 0.9, 0.95, 1.0])
        step = rng.choice([-1.0, -0.04, -0.5] + [0.0] * (gamma < 1))
        problem = grid(rows, step, gamma, rng.choice([0, 0.1, 0.2, 0.4]))
        if _all_reach_an_end(problem):
            return problem


def _all_reach_an_end(problem):
    reached = set(problem.prizes)
    for _ in problem.table:
        for s, actions in enumerate(problem.table):
            if any(outcomes[0][1] in reached for outcomes in actions):
                reached.add(s)
    return len(reached) == len(problem.table)


def random_table(seed):
    rng = random.Random(seed)
    S, A, gamma = rng.randint(5, 9), rng.randint(2, 4), rng.choice([0.7, 0.8, 0.9, 0.95])
    prizes = {S - 1: rng.uniform(1, 5)}
    table, rows = [], []
    for s in range(S - 1):
        table.append([])
        for a in range(A):
            weights = sorted((rng.random() for _ in range(3)), reverse=True)
            targets = rng.sample(range(S), 3)
            outcomes = [
                (w / sum(weights), t, prizes.get(t, rng.uniform(-1, 1)))
                for w, t in zip(weights, targets, strict=True)
            ]
            table[s].append(outcomes)
            rows += [(s, a, t, p, r) for p, t, r in outcomes]
    table.append([[(1.0, S - 1, prizes[S - 1])]] * A)
    mdp = gr.MDP.from_transitions(rows, gamma, terminal=[S - 1], states=range(S))
    return Problem(mdp, table, gamma, prizes)


def iterate(
    problem,
    *,
    on="v",
    sweeps=None,
    theta=1e-9,
    gamma=None,
    epsilon=0.0,
    in_place=False,
    backwards=False,
    discount_reward=False,
    terminal="zero",
    slip=True,
    max_outside=False,
):
    """Iterate on v or on q from zero, with any faults. Returns v, q and the first greedy policy.

    `terminal` is "zero", "prize" (worth its reward), "stay" (loops) or "cell" (like any other).
    """
    gamma = problem.gamma if gamma is None else gamma
    S, A = len(problem.table), len(problem.table[0])
    fixed = problem.prizes if terminal in ("zero", "prize") else {}
    v = [fixed.get(s, 0.0) if terminal == "prize" else 0.0 for s in range(S)]
    q = [[v[s]] * A for s in range(S)]

    def value(row):
        return (1 - epsilon) * max(row) + epsilon * sum(row) / A

    def back_up(s, a, v, q):
        outcomes = problem.table[s][a]
        if terminal == "stay" and s in problem.prizes:
            outcomes = [(1.0, s, problem.prizes[s])]
        if not slip:
            outcomes = [(1.0, *outcomes[0][1:])]
        if max_outside:
            return max(sum(p * (r + gamma * q[t][b]) for p, t, r in outcomes) for b in range(A))
        if discount_reward:
            return sum(p * gamma * (r + v[t]) for p, t, r in outcomes)
        return sum(p * (r + gamma * v[t]) for p, t, r in outcomes)

    states = [s for s in range(S) if s not in fixed][:: -1 if backwards else 1]
    for _ in range(sweeps or 5000):
        old_v, old_q = list(v), [list(row) for row in q]
        for s in states:
            for a in range(A):
                q[s][a] = back_up(s, a, *((v, q) if in_place else (old_v, old_q)))
                if on == "q":
                    v[s] = value(q[s])
            v[s] = value(q[s])
        pairs = zip(v, old_v, strict=True)
        if on == "q" or max_outside:
            pairs = ((q[s][a], old_q[s][a]) for s in states for a in range(A))
        if sweeps is None and max(abs(new - old) for new, old in pairs) < theta:
            break
    if on == "v" and not max_outside:
        for s in states:
            q[s] = [back_up(s, a, v, q) for a in range(A)]
    policy = [next(a for a in range(A) if row[a] >= max(row) - 1e-9) for row in q]
    return {"v": np.array(v), "q": np.array(q), "policy": np.array(policy)}


def drawn(problem, entries):
    """The entries as a grid, with zeros at walls."""
    picture = np.zeros(problem.mdp.layout.shape + entries.shape[1:])
    for cell, entry in zip(problem.cells, entries, strict=True):
        picture[cell] = entry
    return picture


def unevenly(values):
    """The values with 3, 1, 4 and 2 decimals in turn, and more where that would leave 0."""
    places = np.resize([3, 1, 4, 2], values.shape) + 3 * (np.abs(values) < 0.1)
    return np.round(values * 10.0**places) / 10.0**places


FAULTS = {
    "uniform-policy": lambda rng: {"epsilon": 1.0},
    "too-few-sweeps": lambda rng: {"sweeps": rng.randint(2, 6)},
    "in-place-sweeps": lambda rng: {
        "sweeps": rng.randint(2, 4),
        "in_place": True,
        "backwards": rng.random() < 0.3,
    },
    "wrong-discount": lambda rng: {"gamma": rng.choice([0.5, 0.6, 0.75, 0.85, 0.873])},
    "discounted-reward": lambda rng: {"discount_reward": True},
    "terminal-reward-twice": lambda rng: {"terminal": "prize"},
    "ignored-termination": lambda rng: {"terminal": rng.choice(["stay", "cell"])},
    "ignored-slip": lambda rng: {"slip": False},
    "max-before-averaging-q": lambda rng: {"max_outside": True},
    "epsilon-soft-values": lambda rng: {"epsilon": rng.choice([0.05, 0.1, 0.2, 0.25])},
}
TURNS = {"flipped-grid": lambda a: a[::-1], "transposed-grid": lambda a: a.swapaxes(0, 1)}


def hand_in(problem, mistake, kind, seed):
    """The answer of a solver that makes the mistake, and the options that made it.

    The answer is `None` where the mistake cannot be made, or changes nothing that matters.
    """
    on = "q" if kind == "q" else "v"
    right = iterate(problem, on="q")
    if mistake in TURNS:
        if not problem.cells:
            return None, {}
        picture = drawn(problem, right[kind])
        turned = TURNS[mistake](picture)
        same = turned.shape == picture.shape and np.allclose(turned, picture)
        return None if same else turned, {}
    options = FAULTS[mistake](random.Random(seed))
    if mistake == "ignored-termination" and problem.gamma == 1:
        return None, options
    answer = iterate(problem, on=on, **options)[kind]
    live = [s for s in range(len(answer)) if s not in problem.prizes]

    def differs(other):
        if kind == "policy":
            return any(other["q"][s, answer[s]] < other["q"][s].max() - 1e-3 for s in live)
        return np.abs(answer - other[kind])[live].max() > 0.05

    rivals = [right]
    if mistake == "in-place-sweeps":
        rivals += [iterate(problem, on=on, sweeps=k) for k in range(1, 9)]
    return answer if all(map(differs, rivals)) else None, options
