import csv
import io
import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lowdim.engine import embed, load, open_project, save_project, score
from lowdim.engine.cli import mapping
from lowdim.gui.cli import main

PROGRAM = "import sys; from lowdim.gui.cli import main; sys.exit(main())"
COMMAND = [sys.executable, "-c", PROGRAM]
posix = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's devices and limits")


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = (
        f"site {n};{n % 7},5;{n * n % 11};{n % 3 + n / 50};{'ab'[n % 2]}".replace(".", ",")
        for n in range(30)
    )
    (tmp_path / "t.csv").write_text("\n".join(["site;depth;width;salt;kind", *rows]))
    return "t.csv"


def test_embed_writes_what_the_api_gives(table, capsys):
    flags = "--method sammon --optimizer classic --magic-factor 0.3 --dims 3 --seed 2 --out -"
    assert main(["embed", table, *flags.split()]) == 0
    header, *rows = csv.reader(io.StringIO(capsys.readouterr().out))
    expected = embed(load(table), optimizer="classic", magic_factor=0.3, dims=3, seed=2).coords
    assert header == ["name", "kind", "dim1", "dim2", "dim3"] and rows[1][:2] == ["site 1", "b"]
    assert_array_equal([[float(cell) for cell in row[2:]] for row in rows], expected)


def test_inspect_methods_score_sweep_and_compare_speak_json(table, capsys):
    def answer(*words):
        assert main([*words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    assert answer("inspect", table, "--role", "salt=label")["columns"] == ["depth", "width"]
    assert answer("methods")[0]["name"] == "sammon"
    swept = answer("sweep", table, "--method", "pca", "--values", "1,3")
    assert [one["dims"] for one in swept] == [1, 3] and swept[1]["sammon_stress"] < 1e-9
    main(["embed", table, "--method", "pca", "--out", "map.parquet"])
    assert answer("score", table, "map.parquet") == pytest.approx(
        score(load(table), load("map.parquet").values)
    )
    assert (
        answer("compare", table, "--methods", "pca,sammon")["recommended"]["distances"] == "sammon"
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("embed absent.csv", "absent.csv"),
        ("embed t.csv --method samon", 'Did you mean "sammon"'),
        ("embed t.csv --magic-factor 2", "up to 1"),
        ("embed t.csv --method pca --k 3", "--k"),
        ("embed t.csv --out map.doc", ".csv"),
        ("embed t.csv --out t.csv", "replace the input"),
        ("embed t.csv --out nowhere/map.csv", "Cannot write"),
        ("embed t.csv --out ~nobody-at-all/map.csv", "Cannot write"),
        ("trust absent.csv --out nowhere/radii.csv", "no folder"),
        ("cluster t.csv --gaps-out t.csv", "replace the input"),
        ("embed ~$t.csv", "~$t.csv"),
        ("embed sample:iris --labels t.csv --out t.csv", "--labels"),
        ("embed t.csv --method pca --metric gower --category knid", '"knid"'),
        ("score t.csv", "the map to score"),
        ("draw", "no command"),
    ],
)
def test_a_refusal_is_one_line_and_status_2(table, capsys, words, cause):
    assert main(words.split()) == 2
    out, err = capsys.readouterr()
    assert not out and err.count("\n") == 1 and cause in err


@pytest.mark.parametrize(
    "words",
    [
        "",
        "embed --method isomap --help",
        "score --help",
        "methods",
        "inspect t.csv",
        "sweep t.csv --method isomap --vary k",
    ],
)
def test_help_and_listings_print(table, capsys, words):
    try:
        status = main(words.split())
    except SystemExit as leaving:
        status = leaving.code
    assert status == 0 and len(capsys.readouterr().out.splitlines()) > 4


def test_a_figure_is_made_with_no_display(table, tmp_path):
    blind = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    subprocess.run([*COMMAND, "embed", table, "--plot", "m.svg"], env=blind, check=True)
    svg = (tmp_path / "m.svg").read_text()
    assert svg.count("<circle") + svg.count("<ellipse") == 30 + 2 and "site 12" in svg


def test_the_map_does_not_depend_on_the_number_of_threads(tmp_path):
    code = """
import hashlib
from lowdim.engine import embed, sample
for method in ("sammon", "pca", "isomap"):
    print(hashlib.sha1(embed(sample("digits"), method).coords.tobytes()).hexdigest())
"""
    settings = [
        dict.fromkeys(["NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"], count) for count in "13"
    ]
    one, three = (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | s) for s in settings
    )
    assert one == three and len(one.split()) == 3


def test_adding_a_run_to_a_project_keeps_all_else(table):
    source = Path(__file__).parent / "saving" / "version-1-window.lowdim"
    Path("p.lowdim").write_bytes(source.read_bytes())
    before = open_project("p.lowdim")

    assert main(["embed", "p.lowdim", "--method", "pca", "--out", "p.lowdim"]) == 0

    after = open_project("p.lowdim")
    assert [run.name for run in after.runs] == [*(run.name for run in before.runs), ""]
    assert_array_equal(after.runs[0].curve, before.runs[0].curve)
    assert after.runs[1].name == "Flat view" and after.window["current"] == after.runs[1].id
    assert after.window["view"]["cameras"]["map"]["zoom"] == 2


def test_a_project_that_changes_during_a_run_is_not_overwritten(table, monkeypatch, capsys):
    data = load(table)
    save_project("p.lowdim", data)

    def embed_while_another_saves(source, method, params, _watch):
        save_project("p.lowdim", data, [embed(data, "fastmap")])
        return embed(source, method, **params)

    monkeypatch.setattr(mapping, "embed_watched", embed_while_another_saves)
    assert main(["embed", "p.lowdim", "--method", "pca", "--out", "p.lowdim"]) == 2
    assert "changed on disk" in capsys.readouterr().err
    assert [run.method for run in open_project("p.lowdim").runs] == ["fastmap"]


@pytest.mark.parametrize("flag", ["--labels", "--start-map"])
@pytest.mark.parametrize("out", ["in.csv", "./sub/../in.csv"])
def test_no_input_is_overwritten(table, capsys, flag, out):
    Path("sub").mkdir()
    Path("in.csv").write_text("site,u,v\n" + "".join(f"site {n},{n},{n % 4}\n" for n in range(30)))
    before = Path("in.csv").read_bytes()
    assert main(["embed", table, flag, "in.csv", "--out", out]) == 2
    assert "replace the input" in capsys.readouterr().err and Path("in.csv").read_bytes() == before


def test_a_project_given_as_a_map_is_its_last_run(table, capsys):
    data = load(table)
    result = embed(data, "fastmap", metric="cityblock")
    save_project("p.lowdim", data, [embed(data, "pca"), result])
    for words in ([table, "p.lowdim"], ["p.lowdim"]):
        assert main(["score", *words, "--json"]) == 0
        assert json.loads(capsys.readouterr().out) == score(data, result)
    main(["embed", table, "--start-map", "p.lowdim", "--iterations", "2", "--out", "m.npy"])
    assert_array_equal(np.load("m.npy"), embed(data, start=result.coords, iterations=2).coords)


@pytest.mark.parametrize("command", ["embed", "cluster", "trust"])
@pytest.mark.parametrize("source", ["wide.csv", "wide.lowdim"])
def test_the_step_transpose_names_the_output_by_the_columns(table, capsys, command, source):
    titles = [f"trait {letter}" for letter in "abcdefghijkl"]
    values = np.random.default_rng(0).normal(size=(20, 12))
    np.savetxt("wide.csv", values, delimiter=",", header=",".join(titles), comments="")
    save_project("wide.lowdim", data := load("wide.csv"), [embed(data, "pca")])

    assert main([command, source, "--step", "transpose", "--out", "out.csv"]) == 0
    assert [line.split(",")[0] for line in Path("out.csv").read_text().splitlines()[1:]] == titles
    assert main([command, source, "--step", "transpose", "--out", source]) == 2


def test_a_stored_run_is_remade_with_a_change(table):
    data = load(table)
    data = replace(data, numbers=data.values * [1, 100, 1])
    save_project("p.lowdim", data, [embed(data, "hypermap")])
    for flags, changes in [("--dims 3", {"dims": 3}), ("--metric cosine", {"metric": "cosine"})]:
        assert main(["embed", "p.lowdim", "--run", "1", *flags.split(), "--out", "m.npy"]) == 0
        assert_array_equal(np.load("m.npy"), embed(data, "hypermap", **changes).coords)


def test_our_own_fault_is_one_line_and_is_logged(table, monkeypatch, capsys, log_file):
    monkeypatch.setattr(mapping, "embed_watched", None)
    assert main(["embed", table]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "inside Lowdim" in line and str(log_file) in line
    assert "Traceback" in log_file.read_text("utf-8") and "TypeError" in log_file.read_text("utf-8")


def test_any_letters_go_through_a_pipe(tmp_path):
    (path := tmp_path / "t.csv").write_text("длина,幅\n1,2\n3,5\n4,4\n", "utf-8")
    assert "длина" in subprocess.check_output([*COMMAND, "inspect", path], encoding="utf-8")
    refused = subprocess.run([*COMMAND, "表"], capture_output=True, encoding="utf-8")
    assert '"表"' in refused.stderr


@pytest.mark.parametrize("words", ["embed t.csv --method pca", "methods --json"])
def test_a_closed_pipe_is_no_error_and_a_full_disk_is_a_refusal(table, words):
    reader, writer = os.pipe()
    os.close(reader)
    closed = subprocess.run([*COMMAND, *words.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert closed.returncode == 0 and b"Error" not in closed.stderr
    if sys.platform == "linux":
        with Path("/dev/full").open("wb") as device:
            full = subprocess.run([*COMMAND, *words.split()], stdout=device, stderr=subprocess.PIPE)
        assert full.returncode == 2 and full.stderr.endswith(b"No space left on device.\n")


@posix
def test_a_file_that_cannot_grow_is_a_refusal_in_every_format(table):
    code = """
import resource, signal
from lowdim.gui.cli import main
main(["embed", "sample:digits", "--method", "pca", "--out", "warm.csv"])
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000))
for suffix in ("csv", "parquet", "xlsx", "npy", "lowdim"):
    print(main(["embed", "sample:digits", "--method", "pca", "--out", f"full.{suffix}"]))
"""
    said = subprocess.run([sys.executable, "-B", "-c", code], capture_output=True, text=True)
    assert said.stdout.split() == ["2"] * 5 and said.stderr.count("Cannot write") == 5
    assert "Traceback" not in said.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["t.csv", "warm.csv"]


@posix
@pytest.mark.parametrize("entry", ["cli", "app"])
@pytest.mark.parametrize("library", ["numpy", "numpy._core._multiarray_umath", "platformdirs"])
def test_ctrl_c_at_start_up_is_quiet(entry, library):
    code = f"""
import os, sys
def interrupt(event, details):
    if event == "import" and details[0] == {library!r}:
        os.kill(os.getpid(), {signal.SIGINT.value})
sys.addaudithook(interrupt)
from lowdim.gui.{entry} import main
sys.exit(main(["sample:iris"] if {entry!r} == "app" else ["embed", "sample:iris"]))
"""
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60)
    assert (said.returncode, said.stderr) == (130, b"")


@posix
def test_a_name_that_is_not_utf_8_is_read_and_written(table):
    name = os.fsdecode(b"caf\xe9")
    Path(f"{name}.csv").write_bytes(Path(table).read_bytes())
    for out in (f"{name}.parquet", f"{name}.xlsx", f"{name}.lowdim"):
        assert main(["embed", f"{name}.csv", "--method", "pca", "--out", out]) == 0
        assert main(["inspect", out]) == main(["score", f"{name}.csv", out]) == 0
    assert main(["embed", table, "--labels", f"{name}.csv", "--method", "pca"]) == 0
    assert open_project(f"{name}.lowdim").data.reading.path.samefile(f"{name}.csv")


def test_streams_that_are_closed_from_the_start_are_no_fault(table, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["embed", table, "--method", "pca", "--out", "m.csv"]) == 0
    assert len(load("m.csv")) == 30
