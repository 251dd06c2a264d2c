"""Random things in random order must end with no exception, no stale frame and no leak."""

import gc
import random

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from lowdim.engine import Dataset, Embedding, sample
from lowdim.gui.drawing.colours.variables import BY_ERROR, BY_NOTHING
from lowdim.gui.drawing.screen.tools import Tool
from lowdim.gui.tasks.jobs import Job
from lowdim.gui.widgets.theme import theme

METHODS = ["sammon", "pca", "isomap", "nonmetric-mds", "som", "triangulation", "hypermap", "lle"]


def deeds(user, rng):
    bench = user.bench

    def open_data():
        name, size = rng.choice(["swiss-roll", "clusters", "iris", "helix"]), rng.randint(3, 260)
        user.window.open_with("", lambda: sample(name, size))

    def run():
        user.pick_method(
            rng.choice(METHODS),
            dims=rng.choice([2, 2, 3]),
            metric=rng.choice(["euclidean", "cosine", "braycurtis"]),
        )
        bench.commands.runs.run()

    def select():
        count = len(user.session.data)
        user.session.select(
            np.isin(np.arange(count), rng.sample(range(count), rng.choice([1, 2, count // 2])))
        )

    def with_runs(do, count=1):
        finished = [run for run in user.session.runs if run.result]
        return lambda: len(finished) >= count and do(*rng.sample(finished, count))

    def trigger():
        transport, edits, runs = bench.transport, bench.commands.edits, bench.commands.runs
        playing = [transport.play, transport.step, transport.stop, transport.hurry]
        rng.choice([*playing, edits.undo, edits.redo, runs.on_selection, runs.unpin]).trigger()

    def variable():
        data = user.session.data
        labels = [("label", name) for name in data.labels]
        return rng.choice([*labels, ("column", data.columns[0]), BY_ERROR, BY_NOTHING])

    layers = ["Row names", "Group hulls", "Group ellipses"]
    return [
        open_data, run, run, run, select, select, trigger, trigger,
        with_runs(user.session.set_current),
        with_runs(lambda run: bench.commands.runs.remove([run])),
        with_runs(bench.commands.runs.morph, 2),
        lambda: user.viewing.show_gallery(rng.choice([[], user.session.runs])),
        lambda: bench.drawer.toggle(rng.choice(list(bench.drawer.tabs))),
        lambda: user.viewing.change(colour_by=variable()),
        lambda: bench.transport.timeline.setValue(rng.randrange(20)),
        lambda: bench.commands.edits.save_selection(rng.choice("abc")),
        lambda: bench.map.canvas.can_drag and bench.commands.runs.pin(0, np.zeros(2)),
        lambda: user.viewing.set_layer(rng.choice(layers), True),
        lambda: user.viewing.set_tool(rng.choice(list(Tool))),
        lambda: rng.random() < 0.1 and theme.choose(rng.choice(["Light", "Dark"])),
    ]  # fmt: skip


def census(user):
    user.runner.stop()
    user.open_sample("iris")
    user.run("sammon")
    for title in user.bench.drawer.tabs:
        user.bench.show_tab(title)
        user.settle()
    gc.unfreeze()  # What the window froze at start-up would not be counted.
    gc.collect()
    alive = [thing for thing in gc.get_objects() if type(thing) in (Dataset, Embedding, Job)]
    return len(alive), len(QApplication.allWidgets())


@pytest.mark.parametrize("seed", [1, 2])
def test_random_use(user, seed):
    rng = random.Random(seed)
    before = census(user)
    for _ in range(150):
        rng.choice(deeds(user, rng))()
        user.pause(rng.choice([0, 0.002, 0.03]))
        assert "went wrong" not in user.complaint
        if user.session.shown:
            assert len(user.session.shown.coords) == len(user.session.data)
            # A run that will replace another is shown before it is listed.
            assert user.session.current in [*user.session.runs, user.runner.record]
    objects, widgets = census(user)
    assert objects <= before[0]
    assert widgets <= before[1] + 4
    user.commands.runs.run()
    assert user.window.close()
