"""A file that is named on the command line, and the warm-up behind the window."""

import subprocess
import sys

import h5py
import numpy as np
from PySide6.QtGui import QFileOpenEvent

from lowdim.engine.core.registry import all_methods
from lowdim.engine.warmup import usual_runs
from lowdim.gui.shell import application


def _start_with(user, path):
    user.let_files_map_themselves()
    user.window.open_file(path)
    user.settle()
    return [run.method.name for run in user.session.runs]


def test_a_table_is_mapped_at_once_and_its_project_is_not_mapped_again(user, iris_csv, tmp_path):
    assert _start_with(user, iris_csv) == ["sammon"]
    user.with_file(tmp_path / "p.lowdim", "File", "Save project")
    assert _start_with(user, tmp_path / "p.lowdim") == ["sammon"]


def test_a_file_dropped_on_the_icon_opens(user, qapp, iris_csv, monkeypatch):
    monkeypatch.setattr(sys, "orig_argv", ["python", "main.py"])
    qapp.installEventFilter(application.FileOpener(user.window))
    qapp.sendEvent(qapp, QFileOpenEvent("main.py"))
    assert not user.window.jobs.busy("open")
    qapp.sendEvent(qapp, QFileOpenEvent(str(iris_csv)))
    user.settle()
    assert len(user.session.data) == 150 and user.session.data.reading.path == iris_csv


def test_stored_maps_are_shown_instead(user, tmp_path):
    rng = np.random.default_rng(0)
    with h5py.File(path := tmp_path / "cells.h5ad", "w") as file:
        file["X"], file["obsm/X_umap"] = rng.poisson(2, (30, 60)), rng.random((30, 2))
        file["obs/_index"], file["var/_index"] = ([f"n{k}" for k in range(n)] for n in (30, 60))
    assert _start_with(user, path) == ["imported"]


def test_the_warm_up_waits_for_the_first_run(user, iris_csv, monkeypatch):
    results = []
    monkeypatch.setattr(application, "has_bundled_kernels", lambda: False)
    monkeypatch.setattr(application, "start_warm_up", lambda: results.append(user.session.result))
    user.let_files_map_themselves()
    user.window.open_file(iris_csv)
    application.warm_up_once_idle(user.window)
    user.until(lambda: results)
    assert results[0].method == "sammon"


def test_the_warm_up_covers_every_method():
    assert {name for name, *_ in usual_runs()} == set(all_methods())


def test_the_window_opens_without_the_libraries_that_are_slow_to_import():
    code = """
import sys
import lowdim.gui.shell.workbench
from lowdim.engine.core.registry import all_methods
all_methods()
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split())
    slow = {"scipy.linalg", "scipy.sparse", "scipy.special", "OpenGL", "qtawesome", "h5py"}
    assert "pyqtgraph" in loaded and not loaded & slow


_LATE_JOB = """
import sys, time
from PySide6.QtCore import QSettings, QStandardPaths, QTimer
from lowdim.gui import app
from lowdim.gui.shell import application

def close_and_start_a_job(window):
    def act():
        window.close()
        window.jobs.start("late", lambda: time.sleep(1))
    QTimer.singleShot(0, act)

QStandardPaths.setTestModeEnabled(True)
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
application.warm_up_once_idle = close_and_start_a_job
sys.exit(app.main([]))
"""


def test_a_job_that_starts_as_the_window_closes_does_not_crash_it():
    subprocess.run([sys.executable, "-c", _LATE_JOB], check=True, timeout=120)
