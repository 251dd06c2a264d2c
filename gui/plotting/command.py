"""The command line's figure. Qt loads only once one is asked for."""

import argparse
from collections.abc import Sequence
from functools import partial
from typing import Any

from ...engine.cli.arguments import Parser, check_output
from ...engine.cli.mapping import Plot
from ...engine.core.embedding import Embedding
from ...engine.core.registry import Method
from ...engine.data.dataset import Dataset
from ...engine.saving.files import require_format
from ...engine.saving.project import Project
from .options import GROUPS, OPTIONS

# Each may be given more than once.
_LISTS = ("show", "hide", "fit", "facts", "flip")


def add_options(parser: Parser) -> None:
    for heading, options in GROUPS.items():
        group = parser.add_argument_group(heading)
        for name, (value, words) in options.items():
            flag, how = f"--{name.replace('_', '-')}", {"dest": f"figure_{name}", "help": words}
            if not value:
                group.add_argument(flag, action=argparse.BooleanOptionalAction, **how)  # type: ignore
            else:
                action = "append" if name in _LISTS else "store"
                group.add_argument(flag, action=action, metavar=value, **how)  # type: ignore


def given_options(args: argparse.Namespace) -> dict[str, Any]:
    given = {name: getattr(args, f"figure_{name}") for name in OPTIONS}
    return {name: value for name, value in given.items() if value is not None}


def plan(
    args: argparse.Namespace,
    file: str,
    data: Dataset,
    project: Project | None,
    maps: Sequence[tuple[Method, int]],
) -> Plot:
    """Refuse what can be refused before the maps are made."""
    from ..drawing.animation.settings import FILM_FORMATS
    from ..drawing.printing.figure import require_pixels
    from ..drawing.printing.settings import MM_PER_INCH
    from ..model.runs import History
    from ..tasks.filming import record
    from .choosing import Subject
    from .figures import FILE_FORMATS, Figure, description_for

    check_output(file, FILE_FORMATS)
    options, suffix = given_options(args), require_format(file, FILE_FORMATS)
    is_film = suffix in FILM_FORMATS
    found = description_for(Subject(data, (), is_film), project, options, maps)
    if suffix == ".png":
        page = found.figure
        # A height that is left to the map is seldom less than half the width.
        sides = page.width, page.height or page.width / 2
        require_pixels(*(side / MM_PER_INCH * page.dpi for side in sides))
    is_watched = options.get("draw") == "curve" or (is_film and found.film.motion != "turning")
    history = History()

    def save(results: Sequence[Embedding]) -> list[str]:
        figure = Figure(results, project, options, is_film, history if history.frames else None)
        figure.save(file)
        return figure.notes

    return Plot(save, partial(record, history) if is_watched else None)
