import os
import subprocess
import sys
from pathlib import Path

import pytest

import gridrl as gr
from gridrl import demo

DATA = Path(__file__).parents[1] / "data"
ENV = os.environ | {"PYTHONPATH": str(Path(gr.__file__).parents[1])}


def test_demo(run):
    text = run("demo --out new/folder").stdout
    assert text.count("ok  ") == 16
    for name in ("reinforcementlearning_values.csv", "reinforcementlearning_returns.csv"):
        assert Path("new/folder", name).read_bytes() == (DATA / name).read_bytes()
    assert Path("new/folder/reinforcementlearning.png").read_bytes().startswith(b"\x89PNG")


def test_demo_fails_when_the_package_is_wrong(run, monkeypatch):
    monkeypatch.setattr(demo, "bellman_optimality", lambda mdp, v: 0.9 * v)
    assert "FAILED  That value is a fixed point" in run("demo", 1).stdout
    assert not os.listdir()


def test_a_small_map_needs_no_heavy_library(tmp_path):
    (tmp_path / "map.txt").write_text("...G\n..#.\n....\nS...\n")
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "gridrl",
        "solve",
        "map.txt",
        "--slip",
        "0.2",
    ]
    done = subprocess.run(command, cwd=tmp_path, env=ENV, capture_output=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "numpy" in imported
    assert not imported & {"scipy", "numba", "matplotlib", "flint", "tqdm", "gymnasium"}
    assert b"Optimal values" in done.stdout


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "gridrl", "solve", "corner-grid", "--sweeps", "1000"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=ENV, stdout=pipe, stderr=pipe) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(("failure", "code"), [(KeyboardInterrupt, 130), (MemoryError, 2)])
def test_a_failure_while_drawing_changes_no_file(run, monkeypatch, failure, code):
    def fail(*args):
        raise failure

    monkeypatch.setattr("gridrl.cli.output.picture", fail)
    for name in ("key.csv", "key.png"):
        Path(name).write_text("old")
    run("solve forest -o key.csv --plot key.png", code)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {
        "key.csv": "old",
        "key.png": "old",
    }


@pytest.mark.parametrize(
    "command",
    [
        "solve map.txt -o ./map.txt",
        "solve map.txt -o twin.txt",
        "evaluate map.txt key.txt -o key.txt",
        "learn map.txt -l td-prediction --policy key.txt -o key.txt",
        "solve map.txt --step-reward 1 -o key.txt",
        "solve map.txt --format text -o a.svg --plot a.svg",
        "solve map.txt -o missing/key.txt",
    ],
)
def test_nothing_is_overwritten_by_mistake(run, command):
    Path("map.txt").write_text("S.G")
    Path("key.txt").write_text(">>G")
    os.link("map.txt", "twin.txt")
    run(command, 2)
    files = {path.name: path.read_text() for path in Path().iterdir()}
    assert files == {"map.txt": "S.G", "twin.txt": "S.G", "key.txt": ">>G"}


def test_only_text_is_in_the_terminal_s_encoding(run):
    Path("t.csv").write_text("s,a,s',p,r\n状,go,状,1,1\n", encoding="utf-8")
    assert "\\u72b6" in run("solve t.csv --gamma 0", charset="latin-1").stdout
    written = run("solve t.csv --gamma 0 --format csv", charset="latin-1").stdout_bytes
    assert written.decode() == "state,v,actions\n状,1,go\n"


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdin")
def test_a_file_on_standard_input_is_not_overwritten(tmp_path):
    (path := tmp_path / "map.txt").write_text("S.G")
    command = [sys.executable, "-m", "gridrl", "solve", "-", "-o", path]
    with path.open() as file:
        done = subprocess.run(command, env=ENV, stdin=file, capture_output=True)
    assert (done.returncode, path.read_text()) == (2, "S.G")
