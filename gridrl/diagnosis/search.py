"""Recompute a problem under classic mistakes, and keep those that explain an answer.

A fit alone proves little, since some discount or some sweep may fit by luck. So each fit has
evidence, the bits by which chance fails to account for it, and each solver has a price, the bits
that it takes to single it out. A fit counts when its evidence pays the price.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridrl.diagnosis.choices import Choices
from gridrl.diagnosis.faults import Budget, Fault, zeros
from gridrl.diagnosis.fitting import USUAL_DISCOUNTS, USUAL_EPSILONS, discounts, epsilons
from gridrl.diagnosis.mistakes import Explanation
from gridrl.diagnosis.rounding import are_whole
from gridrl.diagnosis.sweeps import find_sweep, orders
from gridrl.diagnosis.values import Values
from gridrl.diagnosis.worlds import misreadings
from gridrl.mdp import MDP
from gridrl.policies import greedy

_MISTAKE = 3.0
"""The price of each mistake in an explanation."""

_PAIR = 4.0
"""The further price of making two mistakes at once, or of adding a turn of the grid to one."""

_USUAL = 3.0
"""The further price of a usual number, such as a discount of 0.9, that is fitted to values."""

_FITTED = 10.0
"""That of any other number, before its decimals."""

_LISTED = 2.0
"""The further price of a number that is picked from a short list, or of a policy's sweeps."""

_RIVAL = 8.0
"""An explanation that is this many bits behind the best is dropped."""

_LARGE = 20_000
"""With more outcomes than this, the search ends at the first explanation that is beyond doubt."""

_CERTAIN = 50.0


class Fit(NamedTuple):
    """An explanation, and the bits of evidence left once its price is paid."""

    surplus: float
    explanation: Explanation

    def combined(self, *turns: str) -> "Fit":
        """The fit, priced as one of mistakes that are made together, with any `turns` added."""
        names = self.explanation.mistakes + turns
        price = _PAIR * max(len(turns), 1)
        return Fit(self.surplus - price, replace(self.explanation, mistakes=names))


def paid(fits: Iterable[Fit]) -> bool:
    """Whether any of the fits pays its price."""
    return any(fit.surplus >= 0 for fit in fits)


def strongest(fits: Iterable[Fit]) -> list[Fit]:
    """The best fit and its rivals, without any that only adds mistakes to a better one.

    A rival need not pay its price: to leave it out would single out the best without cause.
    """
    ranked = sorted((fit for fit in fits if fit.surplus > -math.inf), key=lambda fit: -fit.surplus)
    kept: list[Fit] = []
    for fit in ranked:
        names = set(fit.explanation.mistakes)
        if fit.surplus >= ranked[0].surplus - _RIVAL and not any(
            names >= set(other.explanation.mistakes) for other in kept
        ):
            kept.append(fit)
    return kept


class Search:
    """The faulty solvers of one problem, and the work that is left for trying them."""

    def __init__(self, mdp: MDP) -> None:
        self.mdp, self.budget = mdp, Budget(mdp)
        self._right = Fault(mdp, Explanation(()))
        self._uniform = _and(self._right, "uniform-policy", epsilon=1.0)

    def single(self, answer: Values | Choices) -> list[Fit]:
        """The fits of one mistake, where sweeping in place goes with too few sweeps."""
        if isinstance(answer, Choices):
            return self._gather(self._for_policy(answer))
        return self._gather(self._for_values(answer))

    def combined(self, answer: Values) -> list[Fit]:
        """The fits of mistakes made together. A policy shows too little to tell these apart."""
        return [fit.combined() for fit in self._gather(self._together(answer))]

    @cached_property
    def _misread(self) -> list[Fault]:
        return [Fault(world, Explanation((name,))) for name, world in misreadings(self.mdp)]

    def _gather(self, fits: Iterator[Fit]) -> list[Fit]:
        found = []
        for fit in fits:
            found.append(fit)
            if fit.surplus > _CERTAIN and len(self.mdp.outcomes) > _LARGE:
                break
        return found

    def _for_values(self, answer: Values) -> Iterator[Fit]:
        yield self._limit(answer, self._uniform)
        yield from self._fitted_discount(answer, self._right)
        yield from self._fitted_epsilon(answer)
        yield from (self._limit(answer, fault) for fault in self._misread)
        yield from self._stopped(answer, self._right)
        yield from self._max_outside(answer)

    def _together(self, answer: Values) -> Iterator[Fit]:
        yield from self._stopped(answer, self._uniform)
        yield from self._fitted_discount(answer, self._uniform)
        for fault in self._misread:
            yield self._limit(answer, _and(fault, "uniform-policy", epsilon=1.0))
            if fault.explanation.mistakes == ("ignored-slip",):
                yield from self._fitted_discount(answer, fault)
        for fault in self._misread:
            yield from self._stopped(answer, fault, in_place=False)
        for gamma in USUAL_DISCOUNTS[:2]:
            if gamma != self.mdp.gamma:
                yield from self._stopped(answer, _discounting(self._right, gamma), in_place=False)

    def _for_policy(self, answer: Choices) -> Iterator[Fit]:
        epsilon, favoured = answer.exploration()
        if epsilon == 1:
            # Any mistake that makes all the actions tie gives this policy too.
            bits = answer.evidence(zeros(self.mdp, 2))
            yield Fit(max(bits, 0), self._uniform.explanation)
        elif epsilon:
            fault, best = _exploring(self._right, epsilon), answer.best.q
            for q in best, fault.limit(best, self.budget):
                if q is not None and answer.is_greedy(q, favoured):
                    yield Fit(math.inf, fault.explanation)
            return
        yield from (self._limit(answer, fault) for fault in self._misread)
        yield self._limit(answer, self._uniform)
        yield from self._stopped(answer, self._right)
        for gamma in USUAL_DISCOUNTS:
            if gamma != self.mdp.gamma and not self.budget.short:
                yield self._limit(answer, _discounting(self._right, gamma), _LISTED)
        for epsilon in USUAL_EPSILONS:
            yield self._limit(answer, _exploring(self._right, epsilon), _LISTED)
        yield from self._max_outside(answer)

    def _limit(self, answer: Values | Choices, fault: Fault, price: float = 0.0) -> Fit:
        """The fit of what a solver converges to. Values are screened by one sweep first."""
        bits = -math.inf
        if isinstance(answer, Choices):
            q = fault.limit(answer.best.q, self.budget)
            # A solver whose values run off to −inf hands in no policy.
            if q is not None and (np.isinf(q) <= np.isinf(answer.best.q)).all():
                bits = answer.evidence(q)
        elif answer.settled(fault):
            q = fault.limit(answer.action_values(fault.mdp), self.budget)
            if q is not None:
                bits = answer.evidence(
                    q if answer.given.ndim == 2 else fault.state_values(q), limit=True
                )
        return _priced(bits - price, fault.explanation)

    def _stopped(
        self, answer: Values | Choices, fault: Fault, *, in_place: bool = True
    ) -> Iterator[Fit]:
        for order in [None, *(orders(self.mdp) if in_place else ())]:
            bits, k = find_sweep(answer, fault, order, self.budget)
            if bits > -math.inf:
                names = ("too-few-sweeps",) + ("in-place-sweeps",) * (order is not None)
                known = fault.explanation
                price = _LISTED if isinstance(answer, Choices) else math.log2(k) / 2
                yield _priced(
                    bits - price, replace(known, mistakes=known.mistakes + names, sweeps=k)
                )

    def _fitted_discount(self, answer: Values, fault: Fault) -> Iterator[Fit]:
        for gamma, decimals in discounts(answer, fault):
            price = _price_of(answer, decimals, gamma in USUAL_DISCOUNTS)
            yield self._limit(answer, _discounting(fault, gamma), price)

    def _fitted_epsilon(self, answer: Values) -> Iterator[Fit]:
        """The best ε-soft policy, and ε-greedy on the optimal values with ties split or not."""
        q = answer.best.q
        for choice in None, greedy(self.mdp, q), greedy(self.mdp, q, ties="first"):
            fault = replace(self._right, choice=choice)
            for epsilon, decimals in epsilons(answer, fault):
                price = _price_of(answer, decimals, epsilon in USUAL_EPSILONS)
                yield self._limit(answer, _exploring(fault, epsilon), price)

    def _max_outside(self, answer: Values | Choices) -> Iterator[Fit]:
        if self.mdp.n_actions > 1 and np.max(self.mdp.outcomes.counts) > 1:
            yield self._limit(answer, _and(self._right, "max-before-averaging-q", outside=True))


def _priced(bits: float, explanation: Explanation) -> Fit:
    return Fit(bits - _MISTAKE * len(explanation.mistakes), explanation)


def _price_of(answer: Values, decimals: int, usual: bool) -> float:
    if not decimals:
        return 0.0
    if not usual:
        return _FITTED + decimals * math.log2(10)
    # Whole numbers are more likely to be exact than to be rounded from those of a usual discount.
    return _FITTED if are_whole(answer.entries) else _USUAL


def _and(fault: Fault, name: str, *, epsilon: float = 0.0, outside: bool = False) -> Fault:
    explanation = replace(fault.explanation, mistakes=(*fault.explanation.mistakes, name))
    return replace(fault, explanation=explanation, epsilon=epsilon, outside=outside)


def _discounting(fault: Fault, gamma: float) -> Fault:
    fault = _and(fault, "wrong-discount", epsilon=fault.epsilon)
    explanation = replace(fault.explanation, gamma=gamma)
    return replace(fault, mdp=fault.mdp.replace(gamma=gamma), explanation=explanation)


def _exploring(fault: Fault, epsilon: float) -> Fault:
    fault = _and(fault, "epsilon-soft-values", epsilon=epsilon)
    return replace(fault, explanation=replace(fault.explanation, epsilon=epsilon))
