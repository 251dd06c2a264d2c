"""t-SNE, UMAP, and the child process that they run in."""

import subprocess
import sys

import numpy as np
import psutil
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from lowdim.engine import LowdimError, embed, iterate
from lowdim.engine.methods.neighbour_embedding.library_jobs import run_umap
from lowdim.engine.runtime import child
from lowdim.engine.runtime.progress import Stopped, listening

POINTS = np.random.default_rng(0).normal(size=(30, 3))


@pytest.mark.parametrize("name", ["tsne", "umap"])
def test_digits_are_grouped_and_new_ones_join_their_kind(name):
    images, digits = load_digits(return_X_y=True)
    result = embed(images[:400], name)
    nearest = cdist(result.transform(images[400:500]), result.coords).argmin(axis=1)
    assert np.mean(digits[nearest] == digits[400:500]) > 0.85
    others = np.argsort(cdist(result.coords, result.coords), axis=1)[:, 1]
    assert np.mean(digits[others] == digits[:400]) > 0.97


def test_tsne_adapts_or_refuses_its_perplexity():
    assert embed(POINTS, "tsne", iterations=1).params["perplexity"] == pytest.approx(29 / 3)
    with pytest.raises(LowdimError, match="at most 9"):
        embed(POINTS, "tsne", perplexity=30)


def test_child_outlives_an_abandoned_run_and_a_failed_one():
    expected, process = embed(POINTS, "tsne", iterations=1).coords, child._idle[0].process
    frames = iterate(POINTS, "tsne")
    next(frames)
    del frames
    with pytest.raises(LowdimError, match="UMAP failed: TypeError"):
        list(child.in_child(run_umap, "UMAP"))
    assert_array_equal(embed(POINTS, "tsne", iterations=1).coords, expected)
    assert child._idle[0].process is process


def test_stop_kills_a_working_child_and_a_lost_one_is_reported(monkeypatch):
    started = []

    def start():
        started.append(child._Child())
        return started[-1]

    def stop(stage, _fraction):
        if stage == "UMAP":
            raise Stopped

    monkeypatch.setattr(child, "_take_child", start)
    with listening(stop), pytest.raises(Stopped):
        embed(POINTS, "umap")
    assert started[0].process.poll() is not None
    with (
        listening(lambda *_: started[-1].process.kill()),
        pytest.raises(LowdimError, match="ended unexpectedly"),
    ):
        embed(POINTS, "umap")


def test_child_ends_when_its_parent_is_killed(tmp_path):
    script = "from lowdim.engine.runtime.child import _Child; print(_Child().process.pid); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-u", "-c", script], cwd=tmp_path, **pipes) as parent:
        orphan = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    for _ in range(600):
        try:
            if orphan.status() == psutil.STATUS_ZOMBIE:
                return
            orphan.wait(0.05)
        except psutil.TimeoutExpired:
            continue
        except psutil.NoSuchProcess:
            return
    pytest.fail("the child is still running")
