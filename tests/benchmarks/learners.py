# /// script
# requires-python = ">=3.12"
# dependencies = ["gridrl", "mdplib>=1.0.4,<2", "table-rl>=0.3,<0.4"]
#
# [tool.uv.sources]
# gridrl = { path = "../..", editable = true }
# ///
"""Time each learner beside a peer: `uv run tests/benchmarks/learners.py [WORD ...]`.

Times are for a million steps on FrozenLake 8×8 at γ = 0.99, with α = 0.1 and with ε falling from 1
to 0.1. Words choose the rows whose names contain one. It needs a system that can fork.

msdm and MushroomRL, both plain Python, are left out: they need PyTorch, and MushroomRL pins a numpy
too old to share an environment with gridrl.
"""

import inspect
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import HEADER, chosen, measure, report

import gridrl as gr

LAKE = gr.problems.frozen_lake(size=8, gamma=0.99)


def gridrl(name, episodes, seed, mdp):
    learner, uniform = getattr(gr, name), gr.uniform_policy(mdp)
    options = {"policy": uniform, "behaviour": uniform, "episodes": episodes, "seed": seed}
    options |= {"alpha": 0.1, "epsilon": gr.LinearDecay(1, 0.1, episodes)}
    taken = options.keys() & inspect.signature(learner).parameters
    return lambda: learner(mdp, **{key: options[key] for key in taken}).lengths.sum()


def mdplib(name, mdp):
    """mdplib has no episodes, so for it an ending leads back to the start."""
    from mdp import MDP

    table, start = mdp.outcomes, int(mdp.start.argmax())
    live = np.flatnonzero(~mdp.terminal)
    state, action = np.divmod(table.pair, mdp.n_actions)
    target = np.where(mdp.terminal[table.next_state], start, table.next_state)
    columns = live.searchsorted(state), action, live.searchsorted(target)
    rows = zip(*columns, table.probability, table.reward, strict=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "transitions.csv")
        path.write_text("header\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
        problem = MDP(list(range(len(live))), list(mdp.actions), None, None, False, str(path))
    learn = getattr(problem, name)
    return lambda: learn(mdp.gamma, 0.1, 0.1, start, None, 10**7, False).n_iterations


def table_rl(name, tables, mdp, steps=10_000):
    """table-rl learns from a Gymnasium environment, here the same lake with no time limit."""
    import gymnasium
    from table_rl import explorers, learners, step_size_schedulers

    env = gymnasium.make("FrozenLake8x8-v1").unwrapped

    def learn():
        alphas = [step_size_schedulers.ConstantStepSize(0.1)] * tables
        explorer = explorers.LinearDecayEpsilonGreedy(1, 0.1, steps, mdp.n_actions)
        agent = getattr(learners, name)(*mdp.R.shape, *alphas, explorer, mdp.gamma)
        s, _ = env.reset(seed=0)
        for _ in range(steps):
            s, r, ended, cut, _ = env.step(agent.act(s, True))
            agent.observe(s, r, ended, cut, True)
            if ended:
                s, _ = env.reset()
        return steps

    return learn


# Each learner's episodes, and the faster of the peers that have it.
LEARNERS = {
    "q_learning": (200_000, partial(mdplib, "QLearning")),
    "sarsa": (200_000, partial(mdplib, "SARSA")),
    "expected_sarsa": (50_000, partial(table_rl, "ExpectedSarsa", 1)),
    "double_q_learning": (50_000, partial(table_rl, "DoubleQLearning", 2)),
    "n_step_sarsa": (50_000, None),
    "sarsa_lambda": (20_000, None),
    "monte_carlo_control": (50_000, None),
    "dyna_q": (5_000, None),
    "prioritized_sweeping": (2_000, None),
    "reinforce": (20_000, None),
    "td_prediction": (50_000, None),
    "n_step_td": (50_000, None),
    "td_lambda": (50_000, None),
    "monte_carlo_prediction": (50_000, None),
    "importance_sampling": (50_000, None),
}


def per_million_steps(set_up):
    seconds, steps = measure(set_up, LAKE)
    return 1e6 * seconds / steps


def compare(work, ours, peer):
    if chosen(work):
        theirs = per_million_steps(peer) if peer else np.inf
        name = peer.func.__name__.replace("_", "-") if peer else "none measured"
        report(work, per_million_steps(ours), theirs, name)


if __name__ == "__main__":
    print(HEADER)
    for name, (episodes, peer) in LEARNERS.items():
        compare(f"`{name}`", partial(gridrl, name, episodes, 0), peer)
    many = partial(gridrl, "q_learning", 5_000, range(100))
    compare("`q_learning`, 100 seeds", many, LEARNERS["q_learning"][1])
