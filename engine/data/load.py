"""Opening a file or pasted text as a Dataset."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import LowdimError
from .dataset import Dataset, Reading, Role
from .matrices import SIMILARITY_RULES

__all__ = ["SIMILARITY_RULES", "SUFFIXES", "join_labels", "load", "load_text"]

SUFFIXES = (".csv", ".tsv", ".txt")


def load(path: str | Path, **options: Any) -> Dataset:
    path = Path(path)
    try:
        return _table(path.read_bytes(), path, options)
    except OSError as error:
        raise LowdimError(f'"{path.name}" cannot be opened: {error.strerror}.') from error


def load_text(text: str, **options: Any) -> Dataset:
    return _table(text.encode(), None, options)


def join_labels(data: Dataset, path: str | Path) -> Dataset:
    return replace(data, labels=data.labels | load(path).labels)


def _table(raw: bytes, path: Path | None, options: dict[str, Any]) -> Dataset:
    import polars as pl

    separator = "\t" if b"\t" in raw[:1000] else ","
    try:
        frame = pl.read_csv(raw, separator=separator, null_values="NA", infer_schema_length=None)
    except pl.exceptions.PolarsError as error:
        raise LowdimError("The text is not a table.") from error
    roles: dict[str, Role] = {
        c.name: "measurement" if c.dtype.is_numeric() else "label" for c in frame
    }
    columns = [name for name, role in roles.items() if role == "measurement"]
    preview = [[str(cell) for cell in row] for row in frame.head(30).rows()]
    return Dataset(
        "table",
        frame.select(columns).to_numpy().astype(float),
        [str(row + 1) for row in range(len(frame))],
        columns,
        {c.name: c.cast(str).fill_null("").to_list() for c in frame if roles[c.name] == "label"},
        title=path.name if path else "Pasted table",
        reading=Reading(path, options, header=1, roles=roles, preview=preview),
    )
