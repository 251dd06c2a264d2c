import io
import json
import pickle
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal, assert_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from lowdim.engine import Dataset, LowdimError, embed, open_project, sample, save_project, score
from lowdim.engine.core.analysis import Analysis
from lowdim.engine.core.run import remake
from lowdim.engine.data.coerce import as_dataset
from lowdim.engine.data.rows import some_rows, with_rows
from lowdim.engine.saving import document


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def edited(path, change):
    def change_document(members):
        change(found := json.loads(members["project.json"]))
        members["project.json"] = json.dumps(found)

    return rewritten(path, change_document)


@pytest.fixture
def saved(tmp_path):
    data = sample("iris")
    save_project(tmp_path / "iris.lowdim", data, [embed(data, "pca")])
    return tmp_path / "iris.lowdim"


def test_several_runs_come_back_whole(tmp_path):
    data = sample("wine")
    data.values[3, 2] = np.nan
    runs = [
        embed(data, "sammon", dims=3, seed=5, landmarks=60),
        embed(data, "isomap", k=9, rows=range(20, 150)),
        embed(data, "nonmetric-mds", preset="metaMDS", starts=1),
        embed(data, "classical-mds", metric="gower"),
        embed(data, "som", grid=(4, 5)),
    ]
    save_project(
        tmp_path / "wine.lowdim",
        replace(data, labels=data.labels | {"later": ["a", "b"] * 89}),
        runs,
    )

    project = open_project(tmp_path / "wine.lowdim")

    assert_array_equal(project.data.values, data.values)
    assert (project.data.names, project.data.notes) == (data.names, data.notes)
    nudged = replace(data, numbers=data.values * 1.01)
    for then, now in zip(runs, project.runs, strict=True):
        for part in ("method", "coords", "objective", "params", "notes", "details"):
            assert_equal(getattr(now, part), getattr(then, part))
        assert_array_equal(now.transform(nudged), then.transform(nudged))
        assert score(project.data, now) == score(data, then)


@pytest.mark.parametrize("kind", ["sparse", "matrix"])
def test_other_kinds_of_data_come_back(tmp_path, kind):
    points = sample("clusters", 30).values
    data = sparse.csr_array(points) if kind == "sparse" else squareform(pdist(points))
    result = embed(data, metric="precomputed" if kind == "matrix" else "cosine")
    save_project(tmp_path / "p.lowdim", data, [result])
    project = open_project(tmp_path / "p.lowdim")
    assert abs(project.data.numbers - data).max() == 0
    assert_array_equal(project.runs[0].transform(data[:3] * 1.1), result.transform(data[:3] * 1.1))


@given(
    st.dictionaries(
        st.text(max_size=3) | st.just("$"),
        st.lists(st.text(), min_size=2, max_size=2) | st.lists(st.floats(), min_size=2, max_size=2),
    )
)
def test_any_labels_come_back(tmp_path, labels):
    save_project(tmp_path / "p.lowdim", replace(as_dataset(np.eye(2)), labels=labels))
    assert_equal(open_project(tmp_path / "p.lowdim").data.labels, labels)


def test_a_newer_file_says_so(saved):
    def advance(members):
        members["project.json"] = json.dumps(json.loads(members["project.json"]) | {"version": 99})

    with pytest.raises(LowdimError, match="newer"):
        open_project(rewritten(saved, advance))


def test_a_damaged_file_is_refused_or_unharmed(saved):
    whole, rng = saved.read_bytes(), np.random.default_rng(0)
    coords = open_project(saved).runs[0].coords
    for place in rng.integers(len(whole), size=150).tolist():
        for damaged in (
            whole[:place],
            whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :],
        ):
            saved.write_bytes(damaged)
            try:
                assert_array_equal(open_project(saved).runs[0].coords, coords)
            except LowdimError as refusal:
                assert "iris.lowdim" in str(refusal)


def test_a_pickle_is_not_loaded(saved):
    def plant(members):
        np.save(pickled := io.BytesIO(), np.array([{}], object), allow_pickle=True)
        members["parts/0.npy"] = pickled.getvalue()

    with pytest.raises(LowdimError, match="damaged"):
        open_project(rewritten(saved, plant))


def test_a_kill_during_a_save_leaves_the_earlier_file(saved):
    script = """
import sys, time
from lowdim.engine import sample, save_project
from lowdim.engine.runtime.progress import listening
heard = []
def stall(*_):
    heard.append(1)
    if len(heard) == 2:
        print("writing", flush=True)
        time.sleep(60)
with listening(stall):
    save_project(sys.argv[1], sample("digits"))
"""
    before = saved.read_bytes()
    with subprocess.Popen([sys.executable, "-c", script, saved], stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"writing"
        child.kill()
    assert len(list(saved.parent.iterdir())) == 2, "the new file had been begun"
    assert saved.read_bytes() == before


def test_analyses_and_any_state_of_the_window_come_back(saved):
    project = open_project(saved)
    results = {"p": 0.01, "radii": np.arange(3.0), "pairs": [("a", "b", np.nan)]}
    analysis = Analysis("some test", {"label": "species"}, results, project.runs[0].id)
    window = {"view": {"anything": [(1, 2)]}}
    save_project(saved, project.data, project.runs, window, [analysis])

    again = open_project(saved)

    assert again.window == window and again.analyses[0].run == again.runs[0].id
    assert_equal(vars(again.analyses[0]), vars(analysis))


def test_runs_of_one_array_store_it_once(tmp_path):
    values = np.random.default_rng(0).integers(0, 2**40, (3_000, 40))
    save_project(path := tmp_path / "p.lowdim", values, [embed(values, "pca") for _ in range(3)])
    assert path.stat().st_size < 1.5 * values.nbytes


def test_a_run_of_an_unknown_method_opens_as_coordinates(saved):
    def from_the_future(found):
        run = found["runs"][0]["fields"]
        run["method"], run["novelty"] = "hologram", 1
        run["placement"]["type"] = run["exhibits"][0]["type"] = "by-magic"

    before = open_project(saved)
    project = open_project(edited(saved, from_the_future))

    (run,) = project.runs
    assert_array_equal(run.coords, before.runs[0].coords)
    assert score(project.data, run) == score(before.data, before.runs[0])
    with pytest.raises(LowdimError, match="newer Lowdim"):
        run.transform(project.data.values[:2] + 1)
    save_project(saved, project.data, project.runs)
    assert zipfile.ZipFile(saved).read("project.json").count(b"by-magic") == 2


def test_a_run_with_an_unknown_step_opens_as_coordinates(saved):
    def from_the_future(found):
        recipe = found["preparations"][0]["fields"]["recipe"]
        recipe["fields"]["shaping"]["items"][0]["type"] = "magic"

    before = open_project(saved).runs[0]
    (run,) = open_project(edited(saved, from_the_future)).runs
    assert_array_equal(run.coords, before.coords)
    assert "newer Lowdim" in run.notes[-1]


@pytest.mark.parametrize("header", [b"{'descr': '<f8', 'shape': (150, 4", b"{'descr': 7}", b"(((("])
def test_a_damaged_array_header_is_refused(saved, header):
    def damage(members):
        array = members["parts/0.npy"]
        members["parts/0.npy"] = array[:10] + header.ljust(117) + array[127:]

    with pytest.raises(LowdimError, match="damaged"):
        open_project(rewritten(saved, damage))


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


@pytest.mark.parametrize("version", [1, 2])
def test_a_document_with_a_wrong_value_is_refused_or_opens(tmp_path, version):
    source = Path(__file__).with_name("version-1-window.lowdim")
    path, rng = tmp_path / "p.lowdim", np.random.default_rng(0)
    project = open_project(source)
    save_project(path, project.data, project.runs)
    whole = (source if version == 1 else path).read_bytes()
    wrong = [None, "x", -1, 10**6, [], {}, {"$": "array", "file": "parts/2.npy"}]

    def spoil(found):
        places = list(places_in(found))
        holder, key = places[rng.integers(len(places))]
        holder[key] = wrong[rng.integers(len(wrong))]

    refusals = 0
    for _ in range(150):
        path.write_bytes(whole)
        try:
            open_project(edited(path, spoil))
        except LowdimError:
            refusals += 1
    assert refusals > 30


def test_our_own_fault_is_not_called_damage(saved, monkeypatch):
    monkeypatch.setattr(document, "Fit", None)
    with pytest.raises(TypeError):
        open_project(saved)


@pytest.mark.parametrize("settings", [{}, {"metric": "gower"}, {"transform": "wisconsin"}])
def test_a_result_can_be_pickled(settings):
    data = sample("wine")
    result, nudged = embed(data, **settings), replace(data, numbers=data.values * 1.01)
    assert_array_equal(
        pickle.loads(pickle.dumps(result)).transform(nudged), result.transform(nudged)
    )


def test_labels_that_a_program_gave_as_arrays_come_back(tmp_path):
    data = replace(as_dataset(np.eye(3)), labels={"size": np.arange(3.0)}, names=[7, 8, 9])
    save_project(tmp_path / "p.lowdim", data, [embed(data, "pca")])
    back = open_project(tmp_path / "p.lowdim").data
    assert (back.labels, back.names) == ({"size": [0, 1, 2]}, ["7", "8", "9"])


def test_a_dataset_as_a_program_might_build_it_comes_back(tmp_path):
    labels = {0: ["a", np.nan, "b", None] * 3, "day": np.arange(12).astype("datetime64[D]")}
    values, names = np.random.default_rng(0).random((12, 2)), ["first", *range(11)]
    data = Dataset("table", values, names, ("x", "y"), labels, ("a note",), Path("mine"))
    result = embed(data, "classical-mds", metric="gower")
    save_project(tmp_path / "p.lowdim", data, [result])
    project = open_project(tmp_path / "p.lowdim")
    assert score(project.data, project.runs[0]) == score(data, result)
    assert project.data.labels["day"][1] == "1970-01-02"


def test_data_that_would_not_open_replaces_no_project(saved):
    before = saved.read_bytes()
    with pytest.raises(LowdimError, match="cannot be saved"):
        save_project(saved, replace(sample("iris"), labels={"short": ["a"]}))
    assert saved.read_bytes() == before


def test_a_run_from_a_starting_map_is_remade_after_rows_were_added():
    data = sample("iris")
    result = embed(data, start=embed(data, "pca").coords, pinned=[3], iterations=5)
    longer = with_rows(data, some_rows(data, np.arange(4)))
    assert_array_equal(remake(result.extended(longer), {}).coords[:150], result.coords)
