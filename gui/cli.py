"""`lowdim-cli`: the engine's command line, given the means to draw. Qt loads only for a plot."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..engine.cli.main import run_command
from ..engine.errors import LowdimError
from ..engine.wording import listed

if TYPE_CHECKING:
    from ..engine.embedding import Embedding


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(sys.argv[1:] if argv is None else argv, _plot)


def _plot(path: str, result: "Embedding", colour: str | None) -> None:
    from PySide6.QtGui import QGuiApplication

    from .drawing.figure import Page, save_figure, scene_drawing
    from .jobs import Jobs
    from .layers import map_scene
    from .records import RunRecord
    from .workspace import Workspace

    # Only on Linux has the offscreen platform any fonts, and only there can a display be absent.
    app = QGuiApplication.instance() or QGuiApplication(
        ["lowdim", *["-platform", "offscreen"] * (sys.platform == "linux")]
    )
    data = result.data
    if colour is not None and colour not in (*data.labels, *data.columns):
        raise LowdimError(
            f'There is no label or column "{colour}".',
            remedy=f"Use one of {listed([*data.labels, *data.columns], 8)}.",
        )
    record = RunRecord.of("", result)
    workspace = Workspace(Jobs(app), app)
    workspace.reset(data)
    if colour is not None:
        workspace.colour_by = ("label" if colour in data.labels else "column", colour)
    workspace.prepared, workspace.colouring = result.fit.prepared, workspace.new_colouring()
    scene = map_scene(workspace, record.history.frames[-1])
    page = Page(title=f"{record.method.title}: {data.title}")
    save_figure(path, scene_drawing(scene, workspace.cameras["map"]), page)
