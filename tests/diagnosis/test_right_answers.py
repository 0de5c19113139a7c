"""Every right answer is accepted, and a wrong one is not for being short."""

from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal
from fractions import Fraction

import numpy as np
import pytest

import gridrl as gr
from tests.diagnosis.students import drawn, grid, iterate, random_grid, random_table, unevenly


def printed(values, spec):
    return np.vectorize(lambda x: float(format(x, spec)))(values)


@pytest.mark.parametrize("kind", ["v", "q"])
@pytest.mark.parametrize("problem", [*map(random_grid, range(4)), *map(random_table, range(2))])
def test_values_in_any_precision(problem, kind):
    right = iterate(problem)[kind]
    forms = [printed(right, spec) for spec in (".1f", ".2f", ".5f", ".2g", ".3g", "g", ".3e")]
    forms += [right, right.tolist(), right.astype(np.float32), right.round(2).astype(np.float32)]
    forms += [iterate(problem, theta=1e-5, in_place=flag)[kind] for flag in (False, True)]
    forms += [getattr(gr.solve(problem.mdp, exact=True), kind)]
    if problem.cells:
        forms.append(drawn(problem, right))
    for form in forms:
        found = gr.diagnose(problem.mdp, **{kind: form})
        assert (found.ok, found.mistakes, found.wrong.any()) == (True, (), False)


@pytest.mark.parametrize("name", sorted(set(gr.problems.NAMED) - {"car-rental"}))
def test_what_solve_returns(name):
    mdp = gr.problems.NAMED[name]()
    best = gr.solve(mdp)
    assert gr.diagnose(mdp, v=best.v).ok
    assert gr.diagnose(mdp, q=best.q.round(3)).ok
    assert gr.diagnose(mdp, policy=best.policy).ok
    assert gr.diagnose(mdp, policy=best.optimal_actions).ok
    zeros = gr.diagnose(mdp, v=np.zeros(mdp.n_states))
    assert (zeros.ok, zeros.mistakes) == (not best.v.any(), ())


@pytest.mark.parametrize("rule", [ROUND_HALF_UP, ROUND_HALF_DOWN])
def test_a_tie_may_be_rounded_either_way(rule):
    mdp = gr.Gridworld("...G", gamma=0.5)
    v = [Decimal(x).quantize(Decimal("0.1"), rule) for x in ("-1.75", "-1.5", "-1", "0")]
    assert gr.diagnose(mdp, v=v).ok
    assert not gr.diagnose(mdp, v=[-1.6, -1.5, -1, 0]).ok


def test_the_last_digit_counts():
    mdp = gr.problems.jump_grid()
    for decimals in 0, 1, 2:
        v = gr.solve(mdp).v.round(decimals)
        assert gr.diagnose(mdp, v=v).ok
        v[7] += 2 * 10.0**-decimals
        assert np.flatnonzero(gr.diagnose(mdp, v=v, decimals=decimals).wrong).tolist() == [7]
        v[7] += 10.0**-decimals
        assert np.flatnonzero(gr.diagnose(mdp, v=v).wrong).tolist() == [7]


@pytest.mark.parametrize("kind", ["v", "q"])
@pytest.mark.parametrize("problem", [*map(random_grid, range(4)), *map(random_table, range(2))])
def test_each_value_may_be_rounded_in_its_own_way(problem, kind):
    assert gr.diagnose(problem.mdp, **{kind: unevenly(iterate(problem)[kind])}).ok


def test_a_short_value_is_held_to_the_digits_that_it_shows():
    mdp = gr.Gridworld(".....G", gamma=0.9)
    assert gr.diagnose(mdp, v=[-4.1, -3.439, -2.7, -1.9, -1, 0]).ok
    assert not gr.diagnose(mdp, v=[-4.1, -3.439, -2.7, -1.9, -1, 0], decimals=3).ok
    for wrong in -4.08, -4.2, -4:
        found = gr.diagnose(mdp, v=[wrong, -3.439, -2.7, -1.9, -1, 0])
        assert np.flatnonzero(found.wrong).tolist() == [0]


def test_a_short_value_does_not_excuse_a_long_one():
    mdp = gr.Gridworld(".....G", gamma=0.9)
    assert not gr.diagnose(mdp, v=[-4.0958, -3.439, -2.71, -1.9, -1, 0]).ok


def test_a_zero_among_finer_values_is_not_a_rounding():
    mdp = gr.Gridworld("...G", step_reward=0, goal_reward=1, gamma=0.15)
    assert not gr.diagnose(mdp, v=[0, 0.15, 1, 0]).ok


def test_significant_digits_are_finer_below_a_power_of_ten():
    mdp = gr.MDP(np.eye(2)[:, None], [[0.96], [0.123]], 0.9)
    assert gr.diagnose(mdp, v=[9.6, 1.2]).ok
    assert not gr.diagnose(mdp, v=[10, 1.2]).ok


def test_stated_decimals():
    mdp = gr.Gridworld("...G", gamma=0.9)
    assert gr.diagnose(mdp, v=[-3, -2, -1, 0], decimals=0).ok
    assert gr.diagnose(mdp, v=[-2.74, -1.86, -1, 0], decimals=1).ok
    assert not gr.diagnose(mdp, v=[-2.7, -1.9, -1, 0], decimals=3).ok
    assert gr.diagnose(mdp, v=[-2.71, -1.9, -1, 0], decimals=10**6).ok
    costly = gr.Gridworld("...G", gamma=0.9, step_reward=-1000)
    assert gr.diagnose(costly, v=[-3000, -2000, -1000, 0], decimals=-3).ok


def test_significant_digits_with_the_most_decimals_stated():
    mdp = gr.Gridworld("." * 30 + "G", gamma=0.97, step_reward=-0.77)
    assert gr.diagnose(mdp, v=printed(gr.solve(mdp).v, ".3g"), decimals=2).ok


def test_fractions_are_not_taken_to_be_rounded():
    mdp = gr.Gridworld("...G", gamma=0.9)
    assert not gr.diagnose(mdp, v=[Fraction(-27, 10), Fraction(-19, 10), -1, 0]).ok


@pytest.mark.parametrize("length", [4, 11, 12, 101, 102])
def test_sweeps_of_whole_numbers_are_not_a_rounded_optimum(length):
    problem = grid([["."] * length + [-1]])
    found = gr.diagnose(problem.mdp, v=iterate(problem, sweeps=length - 1)["v"])
    assert (found.ok, found.sweeps) == (False, length - 1)


@pytest.mark.parametrize(("length", "gamma"), [(3, 0.9), (3, 0.99), (15, 0.999)])
def test_undiscounted_whole_numbers_are_not_a_rounded_optimum(length, gamma):
    found = gr.diagnose(gr.Gridworld("." * length + "G", gamma=gamma), v=np.arange(-length, 1))
    assert (found.ok, found.gamma) == (False, 1)
    assert "give more digits" in str(found)


def test_zeros_are_wrong_however_small_the_values():
    mdp = gr.Gridworld("...G", step_reward=0, goal_reward=1e-9, gamma=0.9)
    assert not gr.diagnose(mdp, v=np.zeros(4)).ok
    assert gr.diagnose(mdp, v=[8.1e-10, 9e-10, 1e-9, 0]).ok


def test_what_a_terminal_state_may_show():
    mdp = gr.Gridworld(". . 5")
    for shown in 0, np.nan, 5:
        assert gr.diagnose(mdp, v=[4, 5, shown]).ok
    found = gr.diagnose(mdp, v=[4, 5, 3])
    assert (found.wrong.tolist(), found.mistakes) == ([False, False, True], ())


def test_infinities_and_nans():
    mdp = gr.Gridworld(".#.G")
    assert gr.diagnose(mdp, v=[-np.inf, -1, 0]).ok
    assert gr.diagnose(mdp, policy=[2, 3, 0]).ok
    for bad in np.nan, np.inf, -np.inf, 1e308:
        found = gr.diagnose(mdp, v=[-np.inf, bad, 0])
        assert (found.wrong.tolist(), found.mistakes) == ([False, True, False], ())


def test_actions_that_are_not_allowed_may_hold_anything():
    mdp = gr.problems.book_grid()
    for filler in 0, np.nan, -1e9:
        assert gr.diagnose(mdp, q=np.where(mdp.allowed, gr.solve(mdp).q.round(2), filler)).ok


def test_any_optimal_policy_in_any_form():
    mdp = gr.problems.corner_grid()
    optimal, rng = gr.solve(mdp).optimal_actions, np.random.default_rng(0)
    weights = optimal * rng.random(optimal.shape)
    pi = weights / weights.sum(axis=1, keepdims=True)
    indices = np.where(mdp.terminal, -1, weights.argmax(axis=1))
    for policy in pi, pi.round(2), indices, indices.reshape(4, 4), optimal.reshape(4, 4, 4):
        assert gr.diagnose(mdp, policy=policy).ok


def test_a_policy_of_tied_actions_is_judged_by_where_it_leads():
    mdp = gr.Gridworld("...G", step_reward=0, goal_reward=1)
    assert gr.diagnose(mdp, policy=[[0.9, 0, 0, 0.1]] * 4).ok
    found = gr.diagnose(mdp, policy=[3, 2, 3, 0])
    assert (found.wrong.tolist(), found.error) == ([True, True, False, False], 1)
    assert "circle for ever" in str(found)


def test_staying_for_ever_can_be_optimal():
    mdp = gr.Gridworld(". . -1", step_reward=0)
    assert gr.diagnose(mdp, policy=[3, 2, 0]).ok
    assert not gr.diagnose(mdp, policy=[3, 3, 0]).ok


def test_a_problem_with_only_terminal_states():
    mdp = gr.Gridworld("GG")
    assert gr.diagnose(mdp, v=[0, 0]).ok
    assert gr.diagnose(mdp, policy=[0, 0]).ok
    assert not gr.diagnose(mdp, v=[0, 7]).ok


def test_the_usual_stopping_rule_passes_on_values_just_below_1():
    mdp = gr.problems.random_walk()
    before, v = np.ones(mdp.n_states), np.zeros(mdp.n_states)
    while np.abs(v - before).max() >= 1e-4:
        before, v = v, gr.bellman_optimality(mdp, v)
    assert gr.diagnose(mdp, v=v).ok


def test_a_horizon():
    mdp = gr.problems.frozen_lake()
    best = gr.solve(mdp, horizon=10)
    assert gr.diagnose(mdp, v=best.v.round(3), horizon=10).ok
    assert gr.diagnose(mdp, policy=best.policy, horizon=10).ok
    assert not gr.diagnose(mdp, v=best.v, horizon=11).ok
    assert not gr.diagnose(mdp, policy=gr.solve(mdp).policy, horizon=10).ok
