import csv
import io
import json
import os
import subprocess
import sys

import pytest
from numpy.testing import assert_array_equal

from lowdim.engine import embed, load, score
from lowdim.gui.cli import main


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


def test_inspect_methods_score_and_compare_speak_json(table, capsys):
    def answer(*words):
        assert main([*words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    assert answer("inspect", table, "--role", "salt=label")["columns"] == ["depth", "width"]
    assert answer("methods")[0]["name"] == "sammon"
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
        ("score t.csv", "the map to score"),
        ("draw", "no command"),
    ],
)
def test_a_refusal_is_one_line_and_status_2(table, capsys, words, cause):
    assert main(words.split()) == 2
    out, err = capsys.readouterr()
    assert not out and err.count("\n") == 1 and cause in err


@pytest.mark.parametrize(
    "words", ["", "embed --method isomap --help", "score --help", "methods", "inspect t.csv"]
)
def test_help_and_listings_print(table, capsys, words):
    try:
        status = main(words.split())
    except SystemExit as leaving:
        status = leaving.code
    assert status == 0 and len(capsys.readouterr().out.splitlines()) > 4


def test_a_figure_is_made_with_no_display(table, tmp_path):
    code = "import sys; from lowdim.gui.cli import main; sys.exit(main())"
    blind = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    subprocess.run(
        [sys.executable, "-c", code, "embed", table, "--plot", "m.svg"], env=blind, check=True
    )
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
