"""Which of a project's runs a command works on, and writing the project back."""

import argparse
from collections.abc import Sequence
from typing import Any

from ..core.embedding import Embedding
from ..errors import LowdimError
from ..runtime.paths import real
from ..saving.files import ANY_STAMP
from ..saving.project import Project, write_project
from ..wording import counted


def numbered_run(runs: Sequence[Embedding], number: int) -> Embedding:
    if not 1 <= number <= len(runs):
        raise LowdimError(f"There is no run {number}: the file has {counted(len(runs), 'run')}.")
    return runs[number - 1]


def stored_run(
    args: argparse.Namespace, project: Project | None, settings: dict[str, Any]
) -> Embedding | None:
    """The project's run, unless the options ask for something else."""
    runs = project.runs if project else []
    if args.run is None:
        return runs[-1] if runs and not settings else None
    run = numbered_run(runs, args.run)
    if settings:
        raise LowdimError(
            f"A stored run has its own {next(iter(settings))}.", remedy="Leave out that, or --run."
        )
    return run


def write_out(args: argparse.Namespace, project: Project) -> None:
    """Write to `--out`. The project's own file must not have changed since it was read."""
    over = project.stamp if real(args.out) == real(args.file) else ANY_STAMP
    write_project(args.out, project, over)
