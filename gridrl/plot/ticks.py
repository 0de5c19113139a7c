"""Ticks that count, and ticks that name states or actions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from gridrl.plot.theme import inches
from gridrl.plot.wording import clipped, name, width

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.ticker import MaxNLocator

MOST_NAMED = 12
_LONGEST_NAME = 24
_FONT_INCHES = 10 / 72


def whole_numbers(most: int | Literal["auto"] = "auto") -> MaxNLocator:
    """A locator of round integers, with at most so many steps between them."""
    from matplotlib.ticker import MaxNLocator

    return MaxNLocator(most, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)


def spaced(n: int, most: int, first: int = 0) -> list[int]:
    """Some of 0 to `n` − 1: those that are round numbers when the count starts at `first`."""
    ticks = whole_numbers(most).tick_values(first, first + max(n - 1, 1))
    return [int(k) - first for k in ticks if 0 <= k - first < n]


def tick_name(label: Any) -> str:
    """A label, cut to a length that an axis can hold."""
    return clipped(name(label), _LONGEST_NAME)


def room_for(labels: Iterable[Any]) -> float:
    """The inches by which a figure must grow if these labels are longer than a word."""
    return max(0, *(_FONT_INCHES * width(tick_name(label)) - 0.7 for label in labels))


def name_ticks(axis: Axis, labels: Sequence[Any], *, every: bool = False) -> None:
    """Put labels at their positions: all of them if they are few, and upright if they are wide."""
    ticks = list(range(len(labels)))
    if len(labels) > MOST_NAMED and not every:
        ticks = spaced(len(labels), 6, labels[0] if isinstance(labels[0], int) else 0)
    names = [tick_name(labels[k]) for k in ticks]
    gap = inches(axis.axes)[0] / len(labels) * (ticks[1] - ticks[0] if ticks[1:] else 1)
    upright = axis is axis.axes.xaxis and _FONT_INCHES * max(map(width, names)) > 0.9 * gap
    axis.set_ticks(ticks, names, parse_math=False, rotation=90 * upright)
