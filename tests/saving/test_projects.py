import io
import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from lowdim.engine import LowdimError, embed, open_project, sample, save_project, score
from lowdim.engine.data.coerce import as_dataset
from lowdim.engine.registry import all_methods

VERSION_1 = Path(__file__).with_name("version-1.lowdim")


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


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


def test_version_1_opens_and_places_rows_as_it_did():
    """It has a run of every method of its time, and where each then put some new rows."""
    project = open_project(VERSION_1)
    assert len(project.runs) >= 24 and {run.method for run in project.runs} <= set(all_methods())
    for run, placed in zip(project.runs, project.window["placed"], strict=True):
        found = run.transform(project.window["new_rows"])
        assert_allclose(found, placed, atol=2e-3 * np.ptp(run.coords), err_msg=run.method)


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
from lowdim.engine.progress import listening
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
