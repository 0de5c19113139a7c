"""Read maps, tables of transitions and answers from files."""

import re
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gridrl.errors import GridrlError
from gridrl.gridworld import Gridworld
from gridrl.io.answer import Answer, answer_header, parse_answer_table
from gridrl.io.files import FilePath, reading
from gridrl.io.labels import cell_states, grid_of
from gridrl.io.map_files import parse_gridworld
from gridrl.io.transitions import parse_transitions
from gridrl.io.typed_grid import find_grids, parse_grids
from gridrl.mdp import MDP

_STATED_DECIMALS = re.compile(r"rounded to ([0-9]{1,3}) decimal")


def read_map(path: FilePath, *, encoding: str = "utf-8", **options: Any) -> Gridworld:
    """Read a gridworld from a file that holds its map.

    Args:
        path: The file.
        encoding: Its text encoding.
        **options: The rewards, `gamma`, `slip` and `origin`, as in `Gridworld`.

    Raises:
        GridrlError: The file is not a map. The message names the line and the cause.
    """
    with reading(path, encoding) as text:
        return parse_gridworld(text, **options)


def read_transitions(
    path: FilePath,
    gamma: float,
    *,
    terminal: Iterable[Hashable] = (),
    start: Hashable = None,
    encoding: str = "utf-8",
) -> MDP:
    """Read an MDP from a table with the columns `state, action, next_state, probability, reward`.

    Labels are strings in order of appearance, or integers in order of size if all are whole
    numbers. An action with no rows in a state is not allowed there.

    Args:
        path: The file. Its cells are parted by commas, semicolons, tabs, bars or spaces.
        gamma: The discount, in [0, 1].
        terminal: Labels of the terminal states. Any other state with no rows is an error.
        start: The label of the first state; by default it is any that is not terminal.
        encoding: The file's text encoding.

    Raises:
        GridrlError: The file is wrong or ambiguous. The message names the line and the cause.
    """
    with reading(path, encoding) as text:
        return parse_transitions(text, gamma, terminal=terminal, start=start)


def read_answer(path: FilePath, mdp: MDP, *, encoding: str = "utf-8") -> Answer:
    """Read values, action values or a policy for `mdp`, from a table or from typed grids.

    Raises:
        GridrlError: The file is unreadable or ambiguous, or does not fit the model.
    """
    with reading(path, encoding) as text:
        return parse_answer(text, mdp)


def parse_answer(text: str, mdp: MDP) -> Answer:
    """Read an answer as a table if it has a header, and otherwise as grids or as a list."""
    if text.startswith("{") or "\n\\begin{tabular}" in text:
        raise GridrlError(
            "JSON and LaTeX are not read; give the CSV or the text that `gridrl solve` writes"
        )
    answer = _parse_answer(text, mdp)
    stated = _STATED_DECIMALS.search(text)
    return replace(answer, decimals=int(stated[1])) if stated else answer


def _parse_answer(text: str, mdp: MDP) -> Answer:
    if header := answer_header(text):
        return parse_answer_table(text, header, mdp)
    if layout := grid_of(mdp):
        return parse_grids(find_grids(text, mdp, layout.shape), mdp, cell_states(layout))
    # A comma rules out a column, where 0,26 could be a decimal or a state and its value.
    for shape in [(1, -1)] + [(-1, 1)] * ("," not in text):
        with suppress(GridrlError):
            index = np.arange(mdp.n_states).reshape(shape)
            return parse_grids(find_grids(text, mdp, index.shape), mdp, index)
    raise GridrlError(
        "there is no header such as state,v or state,action or state,action,q, and no row or"
        f" column of {mdp.n_states:,} entries under a title such as 'values' or 'policy'"
    )
