"""Project files: the data, its runs and the window's state. docs/projects.md has the format."""

import dataclasses
import sys
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..data.coerce import as_dataset
from ..data.dataset import Dataset, Reading
from ..embedding import Embedding, Fit
from ..errors import LowdimError
from ..imported import method_of
from ..preparing.cache import PreparedCache
from ..registry import all_methods
from .archive import ArchiveReader, ArchiveWriter
from .files import replacing

FORMAT_VERSION = 1
_RECORD_HOMES = tuple(f"lowdim.engine.{home}" for home in ("exhibits", "geometry.", "solvers."))
_RUN_FIELDS = [one.name for one in dataclasses.fields(Embedding) if one.name != "fit"]
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError, OverflowError)
_DAMAGE += (AttributeError, LookupError, TypeError, ValueError)


@dataclass(frozen=True, eq=False)
class Project:
    data: Dataset
    runs: list[Embedding]
    window: dict[str, Any] = field(default_factory=dict)  # selection, views, names of runs


def save_project(
    path: str | Path,
    data: Any,
    runs: Sequence[Embedding] = (),
    window: dict[str, Any] | None = None,
) -> None:
    """Write the data and its runs to one file, which opens without the source."""
    data = as_dataset(data, any(run.params["metric"] == "precomputed" for run in runs))
    for number, run in enumerate(runs, start=1):
        if run.fit.prepared.data.numbers.shape != data.numbers.shape:
            raise LowdimError(
                f"Run {number} was made from other data.", remedy="Save it with its own data."
            )
    document = {
        "format": "lowdim",
        "version": FORMAT_VERSION,
        "data": {one.name: getattr(data, one.name) for one in dataclasses.fields(data)},
        "runs": [_stored(run) for run in runs],
        "window": window or {},
    }
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        ArchiveWriter(archive).write(document)


def open_project(path: str | Path) -> Project:
    """Read what `save_project` or the window wrote."""
    name = Path(path).name
    try:
        with zipfile.ZipFile(Path(path).expanduser()) as archive:
            reader = ArchiveReader(archive, _record_types())
            if (version := reader.raw["version"]) > FORMAT_VERSION:
                raise LowdimError(
                    f'"{name}" was saved by a newer Lowdim, in format {version}; '
                    f"this one reads up to {FORMAT_VERSION}.",
                    remedy="Update Lowdim to open it.",
                )
            return _rebuilt(reader.decoded(reader.raw))
    except OSError as error:
        raise LowdimError(f'Cannot open "{path}": {error.strerror or error}.') from error
    except _DAMAGE as error:
        raise LowdimError(
            f'"{name}" is damaged, or is not a Lowdim project.', remedy="Open a copy or a backup."
        ) from error


def _stored(run: Embedding) -> dict[str, Any]:
    fit, prepared = run.fit, run.fit.prepared
    return {name: getattr(run, name) for name in _RUN_FIELDS} | {
        "preparation": prepared.settings,
        "rows": prepared.rows,
        "labels": list(prepared.basis.labels),
        "fitted": prepared.sources[fit.rows],
        "placement": fit.place,
        "unit": fit.unit,
    }


def _rebuilt(document: dict[str, Any]) -> Project:
    data = Dataset(**document["data"])
    if data.reading and data.reading.path:
        data = replace(data, reading=replace(data.reading, path=Path(data.reading.path)))
    if {len(data.names), *map(len, data.labels.values())} != {len(data)}:
        raise ValueError("the rows' names or labels do not match the rows")
    cache, runs = PreparedCache(data, most=None), []
    for stored in document["runs"]:
        method_of(stored["method"])
        if np.shape(stored["coords"]) != (len(data), stored["params"]["dims"]):
            raise ValueError("a map does not match the rows")
        prepared = cache.get(stored["preparation"], stored["rows"], stored["labels"])
        fit = Fit(prepared, prepared.targets[stored["fitted"]], stored["placement"], stored["unit"])
        runs.append(Embedding(**{name: stored[name] for name in _RUN_FIELDS}, fit=fit))
    return Project(data, runs, document["window"])


def _record_types() -> dict[str, type]:
    """The exhibits and placements that the methods use, by name."""
    all_methods()
    return {"Reading": Reading} | {
        name: found
        for home, module in list(sys.modules.items())
        if home.startswith(_RECORD_HOMES)
        for name, found in vars(module).items()
        if isinstance(found, type) and dataclasses.is_dataclass(found) and found.__module__ == home
    }
