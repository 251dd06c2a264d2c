"""The process in which a library that may crash is called."""

import subprocess
import sys
from importlib import import_module

import psutil
import pytest

from lowdim.engine import LowdimError
from lowdim.engine.runtime import child
from lowdim.engine.runtime.progress import Stopped, listening

JOBS = """
import time
def count(emit, up_to):
    for number in range(int(up_to)):
        emit(number=number)
def wait(emit):
    time.sleep(60)
"""


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    (tmp_path / "child_jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(child, "_idle", [])
    return import_module("child_jobs")


def test_child_outlives_an_abandoned_job_and_a_failed_one(jobs):
    def counted():
        return [int(reply["number"]) for reply in child.in_child(jobs.count, "Counting", up_to=3)]

    expected, process = counted(), child._idle[0].process
    replies = child.in_child(jobs.count, "Counting", up_to=3)
    next(replies)
    del replies
    with pytest.raises(LowdimError, match="Counting failed: TypeError"):
        list(child.in_child(jobs.count, "Counting"))
    assert counted() == expected == [0, 1, 2] and child._idle[0].process is process


def test_stop_kills_a_working_child_and_a_lost_one_is_reported(jobs, monkeypatch):
    started = []

    def start():
        started.append(child._Child())
        return started[-1]

    def stop(_stage, _fraction):
        raise Stopped

    monkeypatch.setattr(child, "_take_child", start)
    with listening(stop), pytest.raises(Stopped):
        list(child.in_child(jobs.wait, "Waiting"))
    assert started[0].process.poll() is not None
    with (
        listening(lambda *_: started[-1].process.kill()),
        pytest.raises(LowdimError, match="ended unexpectedly"),
    ):
        list(child.in_child(jobs.wait, "Waiting"))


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
