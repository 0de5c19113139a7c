import os

import numpy as np
import pytest

import gridrl as gr
from gridrl.io import files, read_map, read_transitions, transitions

HEADER = "state,action,next_state,probability,reward\n"
BODY = "a,go,a,0.25,-1.5\na,go,b,0.75,1250.5\na,stay,a,1,0\nb,go,a,1,2\n"
CLEAN = HEADER + BODY
SEMICOLONS = CLEAN.replace(",", ";")
REORDERED = "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", "   "),
        CLEAN.replace("\n", ",,\n") + ",,,,,,\n\n",
        CLEAN.replace("\n", "\n\n"),
        "sep=;\n" + SEMICOLONS.replace(".", ","),
        SEMICOLONS.replace(".", ",").replace("1250", "1.250"),
        CLEAN.replace("1250.5", '"1,250.5"'),
        CLEAN.replace("0.25", "1/4").replace("0.75", "75%").replace("-1.5", "−3/2"),
        'The state, action and reward of a "robot\n,,,,\n' + CLEAN,
        "State,ACTION,Next State,Prob.,Reward,Notes\n" + BODY,
        "s,a,s',p,r\n" + BODY,
        REORDERED,
        CLEAN + HEADER,
        HEADER.replace(",", "|") + "--|--|--|--|--\n" + BODY.replace(",", "|"),
    ],
)
def test_ways_to_save_one_table(saved, text):
    mdp = read_transitions(saved(text), 0.5)
    assert (mdp.states, mdp.actions, mdp.gamma) == (("a", "b"), ("go", "stay"), 0.5)
    assert mdp.P.tolist() == [[[0.25, 0.75], [1, 0]], [[1, 0], [0, 0]]]
    assert mdp.R.tolist() == [[937.5, 0], [2, 0]]
    assert mdp.allowed.tolist() == [[True, True], [True, False]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BODY, "no header"),
        (HEADER, "no rows under the header on line 1"),
        (CLEAN.replace("reward", "prize"), "line 1: no column is named reward"),
        (CLEAN.replace("reward", "reward,r"), "both mean reward"),
        (CLEAN.replace("reward", "reward,done"), "'done' would be ignored"),
        (CLEAN.replace("0.25", "0,25"), "line 2 has 6 cells.*decimals with a point"),
        (CLEAN + "b,stay\n", "line 6 has 2 cells"),
        (CLEAN.replace("0.25", "4-Jan"), "line 2: the probability '4-Jan' is a date"),
        (CLEAN.replace("0.75", "03.04.2026"), "line 3.*is a date"),
        (CLEAN.replace("0.25", "46026"), "line 2.*not between 0 and 1"),
        (CLEAN.replace("0.25", "1/0"), "line 2.*divides by zero"),
        (CLEAN.replace("1,2\n", "1,\n"), "line 5: the reward is empty"),
        (CLEAN.replace("1,2\n", "1,nan\n"), "line 5.*not a number"),
        (CLEAN.replace("1,2\n", "1,-inf\n"), "line 5.*not finite"),
        (CLEAN.replace("1,2\n", "1,1e999999999999\n"), "line 5.*out of range"),
        (CLEAN.replace("1250.5", '"1,250"'), "line 3.*write 1250 or 1.2500"),
        ("s;a;s';p;r\na;go;a;1;1.250\n", "line 2.*ambiguous"),
        (CLEAN + "a,go,b,0.75,1250.5\n", "sum to 1.75, not 1; line 6 repeats line 3"),
        (HEADER + "a,go,a,0.333,0\n" * 3, "write fractions"),
        (CLEAN.replace("b,go", "B,go"), "line 3.*differs from 'B' on line 5 only in letter case"),
        (CLEAN.replace("b,go", "b,Go"), "line 5.*differs from 'go' on line 2"),
        (CLEAN.replace("go,b", "go,c"), "line 3: the next_state 'c' has no rows"),
        (CLEAN.replace("b,go", ",go"), "line 5: the state is empty"),
        (CLEAN.replace("stay", "\x1b[2J"), "line 4.*control character"),
        (HEADER[:-1] + ',note\na,go,a,1,0,"why\na,stay,a,1,1,\n', "line 2.*quotation mark"),
        (CLEAN.replace("stay", "café").encode("cp1252"), "line 4 is not utf-8"),
        (CLEAN.encode("utf-16-le"), "no header"),
    ],
)
def test_bad_tables_name_the_line_and_the_cause(saved, text, message):
    with pytest.raises(gr.GridrlError, match=f"file.csv: .*{message}"):
        read_transitions(saved(text), 0.5)


def test_whole_numbers_are_labels_in_order(saved):
    path = saved(HEADER + "10,1,2,1,5\n2,0,-1,1,1\n")
    mdp = read_transitions(path, 1, terminal=["-1"], start=10)
    assert (mdp.states, mdp.actions) == ((-1, 2, 10), (0, 1))
    assert mdp.start.tolist() == [0, 0, 1]
    assert gr.solve(mdp).v == pytest.approx([0, 1, 6])
    assert read_transitions(path, 1, terminal=-1).terminal.tolist() == [True, False, False]
    with pytest.raises(gr.ModelError, match="terminal state 'end' is not among"):
        read_transitions(path, 1, terminal="end")


def test_repeated_rows_that_sum_to_one_are_outcomes(saved):
    mdp = read_transitions(saved(HEADER + "a,go,a,1/3,3\n" * 3), 0)
    assert mdp.R.tolist() == [[3]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_an_encoding_can_be_named(saved, encoding):
    path = saved(CLEAN.replace("stay", "café").encode(encoding))
    assert read_transitions(path, 0.5, encoding=encoding).actions == ("go", "café")


@pytest.mark.parametrize(
    "title",
    ["", "Frozen lake\n\n", "# Map 3\n", "sep=;\nMy maze;;\n;;\n", "Map 1 (S start, G goal)\n\n"],
)
def test_a_map_may_have_a_title(saved, title):
    mdp = read_map(saved(title + "S;.;G\r\n.;#;.\r\n"), slip=0.2, gamma=0.9)
    assert np.array_equal(mdp.P, gr.Gridworld("S.G\n.#.", slip=0.2).P)
    assert mdp.gamma == 0.9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("My maze\n...\n..\n", "line 3 of the map has 2 cells"),
        ("S . wall\n. . G\n", "line 1, cell 3"),
        ("SFFX\nFFFG\n", "line 1, cell 4"),
        ("XXXX\nS..G\n", "line 1, cell 1"),
        ("SOOX\nFFFG\n", "line 1 may be a title or a row"),
        ("Start,,,Goal\n.,.,.,G\n", "line 1 may be a title or a row"),
        ("My maze\ns f wall\nf f g\n", "line 2 may be a title or a row"),
        ("0,1,2\nS,.,G\n", "top row.*column numbers"),
        ("S . G\n1 2 3\n", "bottom row.*column numbers"),
        ("3 . G\n2 . .\n1 S .\n", "left column.*row numbers"),
        ("S;.;1.000\n", "line 1.*write 1000 or 1.0000"),
        ("0 0 1\n0 1 0\n", "no open cell"),
    ],
)
def test_no_row_of_a_map_is_dropped_or_misread(saved, text, message):
    with pytest.raises(gr.ModelError, match=message):
        read_map(saved(text))


def test_size_limits(saved, monkeypatch):
    path = saved("")
    os.truncate(path, files.MAX_BYTES + 1)
    with pytest.raises(gr.TooLargeError, match="500 MB"):
        read_map(path)
    with pytest.raises(gr.TooLargeError, match="lines"):
        read_map(saved("\n" * (files.MAX_LINES + 1)))
    monkeypatch.setattr(transitions, "MAX_PAIRS", 3)
    with pytest.raises(gr.TooLargeError, match="2 states times 2 actions"):
        read_transitions(saved(CLEAN), 0.5)


@pytest.mark.parametrize("twin", ["low.", "\uff4cow"])
def test_a_label_that_only_looks_like_another_is_refused(saved, twin):
    rows = f"state,action,next_state,probability,reward\nlow,a,low,1,1\n{twin},b,low,1,2\n"
    with pytest.raises(gr.GridrlError, match=r"line 3.*differs from 'low' on line 2"):
        gr.read_transitions(saved(rows), 0.9)


@pytest.mark.parametrize(
    "text", ["Maze\nS..G\n", "MAZE\n\nS..G\n", "Homework 3 question 2\nS . . G\n"]
)
def test_a_title_may_be_as_wide_as_the_map(saved, text):
    assert read_map(saved(text)).layout.shape == (1, 4)


def test_signed_rewards_are_not_row_numbers(saved):
    assert read_map(saved("+1 .\n+2 .\n+3 S\n")).terminal.sum() == 3
