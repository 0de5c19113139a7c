"""The models that the benchmarks solve."""

import numpy as np
from scipy import ndimage, sparse, stats

import gridrl as gr


def rooms(n, *, seed=0, **shares):
    """An n×n map: the largest connected part left by 20% walls, and a goal nearest one corner.

    Keywords, such as `G=0.01`, scatter those shares of other cells.
    """
    rng = np.random.default_rng(seed)
    label, _ = ndimage.label(rng.random((n, n)) >= 0.2)
    inside = label == np.bincount(label[label > 0]).argmax()
    cells = rng.choice([*shares, "."], (n, n), p=[*shares.values(), 1 - sum(shares.values())])
    cells[~inside] = "#"
    free = np.argwhere(inside)
    cells[tuple(free[free.sum(axis=1).argmax()])] = "G"
    return "\n".join(map("".join, cells))


def maze(n, *, seed=0):
    """A maze about n cells wide, dug depth first, with one path between any two cells."""
    rng, size = np.random.default_rng(seed), n // 2 * 2 - 1
    cells, path = np.full((size, size), "#"), [(0, 0)]
    cells[0, 0] = "."
    while path:
        r, c = path[-1]
        beside = [(r + 2, c), (r - 2, c), (r, c + 2), (r, c - 2)]
        if fresh := [b for b in beside if min(b) >= 0 and max(b) < size and cells[b] == "#"]:
            r2, c2 = fresh[rng.integers(len(fresh))]
            cells[r2, c2] = cells[(r + r2) // 2, (c + c2) // 2] = "."
            path.append((r2, c2))
        else:
            path.pop()
    cells[-1, -1] = "G"
    return "\n".join(map("".join, cells))


def chain(n, gamma):
    """A line of n states that ends on the right. Running is quicker than walking, but costlier."""
    walk = sparse.diags_array([0.3, 0.1, 0.6], offsets=[-1, 0, 1], shape=(n, n)).tolil()
    run = sparse.diags_array([0.1, 0.9], offsets=[-1, 1], shape=(n, n)).tolil()
    walk[0, 0], run[0, 0] = 0.4, 0.1
    P = sparse.vstack([walk, run]).tocsr()[np.arange(2 * n).reshape(2, n).T.ravel()]
    cost = np.column_stack([np.ones(n), np.random.default_rng(0).uniform(1, 4, n)])
    return gr.MDP(P, -cost, gamma, terminal=[n - 1])


def inventory(capacity):
    """Order up to 60 items a day, to meet a demand of 8 on average."""
    demand = np.arange(25)
    chance = stats.poisson.pmf(demand, 8) / stats.poisson.cdf(demand[-1], 8)
    s, a = np.nonzero(np.add.outer(np.arange(capacity + 1), np.arange(61)) <= capacity)
    s, a = s[:, None], a[:, None]
    reward = 5 * np.minimum(s + a, demand) - 2 * a - 10 * (a > 0) - 0.1 * (s + a)
    columns = s, a, (s + a - demand).clip(0), chance, reward
    return gr.MDP.from_outcomes(gr.Outcomes.from_columns((capacity + 1, 61), *columns), 0.95)


def queue(n):
    """Serve a queue of up to n at one of three speeds, paying for the speed and for waiting."""
    s, speed = np.arange(n)[:, None, None], np.array([[0.2], [0.35], [0.55]])
    chance = np.hstack([speed, 0.7 - speed, np.full((3, 1), 0.3)])
    after = (s + np.array([-1, 0, 1])).clip(0, n - 1)
    columns = s, [[0], [1], [2]], after, chance, -0.1 * s - 10 * speed**2
    return gr.MDP.from_outcomes(gr.Outcomes.from_columns((n, 3), *columns), 0.999)


def savings(n):
    """Choose next year's capital among n levels, and consume the rest of this year's output."""
    capital = np.linspace(1e-6, 2, n)
    consumed = capital[:, None] ** 0.65 - capital
    s, a = np.nonzero(consumed > 0)
    outcomes = gr.Outcomes.from_columns((n, n), s, a, a, 1, np.log(consumed[s, a]))
    return gr.MDP.from_outcomes(outcomes, 0.95)


PRIZE = {"step_reward": 0, "goal_reward": 1, "hole_reward": 0}

MODELS = {
    "grid, slip 0.2, γ 0.99": lambda: gr.Gridworld(rooms(300), slip=0.2, gamma=0.99),
    "grid, slip 0.2, γ 0.999": lambda: gr.Gridworld(rooms(300), slip=0.2, gamma=0.999),
    "grid, slip 0.2, γ 1": lambda: gr.Gridworld(rooms(300), slip=0.2),
    "grid, no slip, γ 0.999": lambda: gr.Gridworld(rooms(300), gamma=0.999),
    "random, γ 0.99": lambda: gr.problems.random_mdp(100_000, 5, successors=20, gamma=0.99),
    "maze, slip 0.2, γ 0.999": lambda: gr.Gridworld(maze(300), slip=0.2, gamma=0.999),
    "maze, slip 0.2, γ 1": lambda: gr.Gridworld(maze(300), slip=0.2),
    "many goals, γ 1": lambda: gr.Gridworld(rooms(300, G=0.002), slip=0.2),
    "many goals, γ 0.99": lambda: gr.Gridworld(rooms(300, G=0.002), slip=0.2, gamma=0.99),
    "zero step reward, γ 0.99": lambda: gr.Gridworld(rooms(300), slip=0.2, gamma=0.99, **PRIZE),
    "lake with holes, γ 0.99": lambda: gr.Gridworld(
        rooms(300, H=0.05), slip=2 / 3, gamma=0.99, **PRIZE
    ),
    "lake with holes, γ 1": lambda: gr.Gridworld(rooms(100, H=0.05), slip=2 / 3, **PRIZE),
    "positive step reward, γ 0.99": lambda: gr.Gridworld(
        rooms(300, H=0.2), slip=0.2, gamma=0.99, step_reward=1, hole_reward=0
    ),
    "chain, γ 0.999": lambda: chain(100_000, 0.999),
    "chain, γ 1": lambda: chain(100_000, 1),
    "forest, γ 0.96": lambda: gr.problems.forest(ages=100_000, gamma=0.96),
    "gambler, γ 1": lambda: gr.problems.gambler(goal=1000),
    "queue, γ 0.999": lambda: queue(30_000),
    "savings, γ 0.95": lambda: savings(1500),
    "inventory, γ 0.95": lambda: inventory(1000),
    "dense random, γ 0.99": lambda: gr.problems.random_mdp(1500, 5, successors=1500, gamma=0.99),
    "car rental, γ 0.9": gr.problems.car_rental,
    "small grid, γ 0.99": lambda: gr.Gridworld(rooms(30), slip=0.2, gamma=0.99),
    "FrozenLake 8×8, γ 0.99": lambda: gr.problems.frozen_lake(size=8, gamma=0.99),
    "jump grid, γ 0.9": gr.problems.jump_grid,
    "cliff, γ 1": gr.problems.cliff_walking,
    "tiny forest, γ 0.9": gr.problems.forest,
}
