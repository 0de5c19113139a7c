# /// script
# requires-python = ">=3.12"
# dependencies = [
#   "gridrl",
#   "mdpsolver>=0.10,<0.11",
#   "quantecon>=0.13,<0.14",
#   "stormpy>=2,<2.1",
# ]
#
# [tool.uv.sources]
# gridrl = { path = "../..", editable = true }
# ///
"""Time `solve` beside its peers: `uv run tests/benchmarks/compare.py [WORD ...]`.

Words choose the rows whose names contain one. It needs a system that can fork.
"""

import sys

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


if __name__ == "__main__":
    print(HEADER)
    for name in filter(chosen, MODELS):
        compare_planning(name, MODELS[name]())
