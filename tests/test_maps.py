import pytest

import gridrl as gr
from gridrl import maps

CLEAN = [[".", ".", "+1"], ["S", "#", "-1.5"]]


def cells(text):
    parsed = maps.parse_map(text)
    return [[parsed.symbols[code] for code in row] for row in parsed.codes]


@pytest.mark.parametrize(
    "text",
    [
        ". . +1\nS # -1.5",
        "\ufeff. . +1\r\ns # -1.5\r\n\r\n",
        "\n    .  .    +1\n    S  #  −1.5\n",
        ".\t.\t+1\t\t\nS\t#\t-1.5\t\t\n\t\t\t\t\n",
        "\t\t.\t.\t+1\n\t\tS\t#\t-1.5",
        ",,,\n,.,.,+1,\n,S,#,-1.5,\n,,,",
        ".;.;+1\nS;#;-1.5",
        '".",".","+1"\n"S","#",-1.5',
        ".\xa0.\xa0+1\rS # –1.5",
        [". . +1", "S # -1.5"],
        [". . +1\n", "S # -1.5\r\n"],
    ],
)
def test_ways_to_write_one_map(text):
    assert cells(text) == CLEAN


def test_cells_need_no_separator():
    assert cells("  sf\n  .g") == [["S", "F"], [".", "G"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "empty"),
        ("\n...\n..", "line 3 of the map has 2 cells, but line 2 has 3"),
        ("..\n\n.G", "line 2 of the map is blank"),
        ("..\n.X", "line 2, cell 2 of the map is 'X'"),
        ("..1", "numbers need spaces"),
        (". 1e999", "cell 2"),
        (".,,G", "empty cell"),
        ("\t.\tG\n.\tS\t", "line 1 of the map has an empty cell"),
        (",.,G\n.,S,", "line 1 of the map has an empty cell"),
        (". . 0,5", "'0,5', which may be one number or two"),
        (".;.;0,5", "one number or two"),
        ('.,"0,5"', "one number or two"),
        ('.,"G', "unpaired quotation mark"),
        (3, "a string or a list of strings"),
    ],
)
def test_bad_maps_name_the_place(text, message):
    with pytest.raises(gr.ModelError, match=message):
        maps.parse_map(text)


@pytest.mark.parametrize("shape", [(3001, 3000), (1_000_001, 1), (1, 20_000_001)])
def test_size_limits(shape):
    with pytest.raises(gr.TooLargeError):
        maps.parse_map(["." * shape[1]] * shape[0])
