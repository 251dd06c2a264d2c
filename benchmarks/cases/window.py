"""The window"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..timing import Row, in_new_process, peak_gigabytes, timed

_LONGEST_STALL = 0.1
_LEAVE_WHEN_PAINTED = "import os; {}.paintEvent = lambda *_: os._exit(0); "
_OURS = (
    "from lowdim.gui import app; from lowdim.gui.shell.window import MainWindow; "
    + _LEAVE_WHEN_PAINTED.format("MainWindow")
    + "app.main([])"
)
_BARE = (
    "import pyqtgraph as pg; "
    + _LEAVE_WHEN_PAINTED.format("pg.PlotWidget")
    + "app = pg.mkQApp(); plot = pg.PlotWidget(); plot.show(); app.exec()"
)


def _first_window() -> Row:
    ours, bare = (
        timed(
            partial(subprocess.run, [sys.executable, "-c", code], check=True, capture_output=True),
            5,
        )[0]
        for code in (_OURS, _BARE)
    )
    return Row("first window", ours, "a bare window", bare, 1 / 1.5)


def _cold_start(cache: str) -> list[Row]:
    """The user clicks a sample at once, with nothing compiled."""
    os.environ["NUMBA_CACHE_DIR"], began = cache, time.perf_counter()
    from lowdim.engine.warmup import start_warm_up

    from ..driver import Driver

    driver, child = Driver(), start_warm_up()
    driver.window.open_sample("swiss-roll")
    driver.until(
        lambda: driver.window.pages.currentIndex() and driver.window.workbench.model.session.shown
    )
    driver.until(lambda: driver.window.workbench.model.session.shown.iteration > 0)
    seconds, remark = time.perf_counter() - began, f"longest stall {1000 * driver.stall:.0f} ms"
    child.kill()
    driver.close()
    return [Row("start to a moving Sammon map, nothing compiled", seconds, limit=5, remark=remark)]


def _everyday_use(source: Path, size: str) -> list[Row]:
    from PySide6.QtCore import QPoint, QPointF, Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QFileDialog

    from lowdim.gui.drawing.frames import Snapshot
    from lowdim.gui.drawing.printing.settings import FigureSettings
    from lowdim.gui.drawing.screen.opengl_support import opengl_works
    from lowdim.gui.drawing.screen.tools import Tool
    from lowdim.gui.shell.tabs import QUESTIONS

    from ..driver import Driver

    driver, found = Driver(), list[Row]()
    window = driver.window
    driver.settle()
    bench, jobs = window.workbench, window.jobs
    session, viewing, canvas = bench.model.session, bench.model.viewing, bench.map.canvas
    bench.transport.hurry.trigger()

    def measure(
        job: str,
        do: Callable[[], Any],
        done: Callable[[], Any] = lambda: not jobs.busy(),
        limit: float | None = None,
    ) -> None:
        seconds = driver.timed(do, done)
        remark, sound = (
            f"longest stall {1000 * driver.stall:.0f} ms",
            driver.stall <= _LONGEST_STALL,
        )
        found.append(Row(f"{job}, {size}", seconds, limit=limit, remark=remark, sound=sound))

    def frames(job: str, draw: Callable[[int], Any], limit: float | None) -> None:
        began = time.perf_counter()
        for frame in range(20):
            draw(frame)
            bench.map.catch_up()
            driver.until_painted(canvas)
        seconds = (time.perf_counter() - began) / 20
        found.append(
            Row(f"{job}, {size}", seconds, limit=limit, remark=f"{1 / seconds:.0f} frames a second")
        )

    def export(suffix: str, do: Callable[[], Any]) -> None:
        QFileDialog.getSaveFileName = lambda *_: (str(source.with_name(f"out{suffix}")), "")
        measure(f"export {suffix}", do)

    def lasso() -> None:
        viewing.set_tool(Tool.LASSO)
        middle, left = canvas.rect().center(), Qt.MouseButton.LeftButton
        QTest.mousePress(canvas, left, pos=middle)
        for corner in (QPoint(150, 0), QPoint(150, 120), QPoint(0, 120)):
            QTest.mouseMove(canvas, middle + corner)
        QTest.mouseRelease(canvas, left, pos=middle)

    def moving_points(job: str, limit: float | None) -> None:
        coords, rng = session.shown.coords, np.random.default_rng(0)
        two = [Snapshot(0, coords + rng.normal(0, 0.01, coords.shape)) for _ in range(2)]
        frames(job, lambda frame: session.show(two[frame % 2]), limit)

    def press_left(_frame: int) -> None:
        QTest.keyClick(canvas, Qt.Key.Key_Left)

    measure("open a CSV and map it", partial(window.open_file, source), lambda: session.result)
    for method in ("pca", "isomap", "som", "sammon"):
        measure(f"run {method}", partial(driver.run, method), lambda: not bench.tasks.runner.worker)
    count = len(session.data)
    moving_points("draw moving points", 1 / 30 if count <= 10**5 else None)
    frames("pan", lambda _: canvas.pan(2, 0), 1 / 15)
    frames(
        "hover",
        lambda n: viewing.set_hover(canvas.row_at(QPointF(*canvas.page()[n].tolist()))),
        None,
    )
    measure("lasso", lasso)
    measure("recolour", partial(viewing.change, colour_by=("column", "m1")))
    for tab in QUESTIONS:
        measure(f"show the {tab} tab", partial(bench.show_tab, tab))
    header = bench.show_tab("Table").table.horizontalHeader()
    measure(
        "sort the table by name", partial(header.setSortIndicator, 0, Qt.SortOrder.DescendingOrder)
    )
    export(".csv", bench.commands.exports.coordinates.trigger)
    for suffix in (".png", ".pdf"):
        export(
            suffix,
            lambda: bench.commands.exports.save_figure(
                bench.map.figures()["Map"], FigureSettings(), "map"
            ),
        )
    export(".lowdim", bench.commands.keeping.save)
    bench.drawer.close()
    driver.timed(partial(driver.run, "pca", dims=3), lambda: not bench.tasks.runner.worker)
    driver.until(lambda: canvas.uses_opengl or not opengl_works())
    moving_points("draw moving points in 3-D", 1 / 15)
    frames("orbit", press_left, 1 / 15)
    driver.run("nonmetric-mds")
    driver.pause(0.1 if count < 10**4 else 1)
    measure("stop a run", bench.tasks.runner.stop, lambda: not bench.tasks.runner.worker, 0.5)
    driver.close()
    found[0] = replace(
        found[0], remark=f"{found[0].remark}; peak over all these jobs {peak_gigabytes():.1f} GB"
    )
    return found


def rows() -> Iterator[Row]:
    from ..inputs import write_csv

    yield _first_window()
    with tempfile.TemporaryDirectory() as folder:
        yield from in_new_process(_cold_start, folder)
        for count in (2_000, 100_000, 1_000_000):
            source = write_csv(Path(folder, "table.csv"), count)
            yield from in_new_process(_everyday_use, source, f"{count:,} x 50")
