"""Reading a map from a file: a table with a column for each axis, or a project's last run."""

from pathlib import Path

from ..data.dataset import Dataset
from ..errors import LowdimError
from ..reading.load import load
from ..wording import shown_name
from .files import is_project
from .project import Project, open_project


def read_map(path: str | Path) -> Dataset:
    return last_map(open_project(path), path) if is_project(path) else load(path, kind="table")


def last_map(project: Project, path: str | Path) -> Dataset:
    title = shown_name(Path(path))
    if not project.runs:
        raise LowdimError(f'"{title}" holds no map.', remedy="Give a project with a run in it.")
    coords = project.runs[-1].coords
    axes = [f"dim{axis + 1}" for axis in range(coords.shape[1])]
    return Dataset("table", coords, project.data.names, axes, title=title)
