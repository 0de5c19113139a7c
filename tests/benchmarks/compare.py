# /// script
# requires-python = ">=3.12"
# dependencies = [
#   "gridrl",
#   "mdplib>=1.0.4,<2",
#   "mdpsolver>=0.10,<0.11",
#   "quantecon>=0.13,<0.14",
#   "stormpy>=2,<2.1",
# ]
#
# [tool.uv.sources]
# gridrl = { path = "../..", editable = true }
# ///
"""Time gridrl beside its peers: `uv run tests/benchmarks/compare.py [WORD ...]`.

Words choose the rows whose names contain one. It needs a system that can fork.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import peers
from timing import HEADER, chosen, measure, report
from workloads import MODELS

import gridrl as gr


def reference(mdp):
    return lambda: gr.solve(mdp, tol=peers.TOLERANCE / 10).v


def compare_planning(name, mdp):
    _, truth = measure(reference, mdp)
    ours, v = measure(peers.gridrl, mdp)
    assert np.abs(v - truth).max() <= 1.1 * peers.TOLERANCE
    best, winner = np.inf, "none finishes"
    for peer, set_up in (peers.DISCOUNTED if mdp.gamma < 1 else peers.UNDISCOUNTED).items():
        seconds, v = measure(set_up, mdp, best) or (np.inf, truth)
        error = np.abs(v - truth).max()
        print(f"  {name}: {peer}: {seconds:.4g} s, off by {error:.1e}", file=sys.stderr)
        if error <= 1.1 * peers.TOLERANCE and seconds < best:
            best, winner = seconds, peer
    report(f"{name} ({mdp.n_states:,} states)", ours, best, winner)


def mdplib(mdp):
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
    return lambda: problem.QLearning(mdp.gamma, 0.1, 0.1, start, None, 10**7, False).n_iterations


def compare_learning(name, seed, episodes):
    lake, epsilon = gr.problems.frozen_lake(size=8, gamma=0.99), gr.LinearDecay(1, 0.1, episodes)
    options = {"episodes": episodes, "alpha": 0.1, "epsilon": epsilon, "seed": seed}
    ours, steps = measure(lambda m: lambda: gr.q_learning(m, **options).lengths.sum(), lake)
    theirs, their_steps = measure(mdplib, lake)
    report(f"{name}, per million steps", 1e6 * ours / steps, 1e6 * theirs / their_steps, "mdplib")


if __name__ == "__main__":
    print(HEADER)
    for name in filter(chosen, MODELS):
        compare_planning(name, MODELS[name]())
    if chosen(name := "Q-learning, one run"):
        compare_learning(name, 0, 200_000)
    if chosen(name := "Q-learning, 100 seeds"):
        compare_learning(name, range(100), 5_000)
