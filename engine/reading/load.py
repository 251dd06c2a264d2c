"""Opening a file or pasted text as a Dataset."""

import io
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..data.dataset import Dataset, Role
from ..data.matrices import SIMILARITY_RULES
from ..errors import LowdimError
from ..runtime.paths import expanded, file_stamp
from ..wording import shown_name
from .assemble import assemble
from .formats.choosing import SUFFIXES, read_file, read_text
from .joining import joined
from .options import Options

__all__ = ["SIMILARITY_RULES", "SUFFIXES", "join_labels", "load", "load_text"]


def load(
    path: str | Path,
    *,
    sheet: str | None = None,
    header: int | None = None,
    kind: str | None = None,
    transpose: bool | None = None,
    similarity: str | None = None,
    roles: Mapping[str, Role] | None = None,
    labels: str | Path | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read a table or a matrix. Whatever is left at None is inferred, and told in the notes.

    sheet: the name of the sheet or array to read.
    header: the line with the column names, from 1; 0 for none.
    kind: "table", "distances" or "similarities".
    transpose: whether the columns are what is to be mapped.
    similarity: how similarities become distances; a key of `SIMILARITY_RULES`.
    roles: "measurement", "label", "name" or "ignored", by the column's name in the file.
    labels: a second file whose columns are joined as labels.
    separator, decimal, encoding: how a text file is written.
    """
    path = expanded(path)
    options = Options(
        sheet,
        header,
        kind,
        transpose,
        similarity,
        roles,
        _named(labels),
        separator,
        decimal,
        encoding,
    )
    stamp = file_stamp(path)
    with _refusing(f'"{shown_name(path)}"'):
        data = assemble(read_file(path, options), options, path)
    assert data.reading
    reading = replace(data.reading, path=path.absolute(), stamp=stamp)
    data = replace(data, reading=reading, inputs=(path.absolute(),))
    return data if labels is None else join_labels(data, labels)


def load_text(text: str, *, labels: str | Path | None = None, **choices: Any) -> Dataset:
    """Read a table or a matrix that was pasted. The options are those of `load`."""
    options = Options(labels=_named(labels), **choices)
    with _refusing("the pasted text"):
        stream = io.BytesIO(text.encode(errors="replace"))
        data = assemble(read_text(stream, replace(options, encoding="utf-8")), options, None)
    return data if labels is None else join_labels(data, labels)


def join_labels(data: Dataset, path: str | Path) -> Dataset:
    """Add a second file's columns as labels: by row name, or by position if there are none."""
    path = expanded(path)
    with _refusing(f'"{shown_name(path)}"', parameter="labels"):
        cells = read_file(path, Options())
        # Names such as "Site 4" are one cell each, unless their first words are row names.
        is_split = cells.is_spaced_text and not all(cells.titles)
        if is_split and not set(cells.text(0)) & set(data.names):
            cells = read_file(path, Options(separator="\t"))
    data = replace(joined(data, cells, shown_name(path)), inputs=(*data.inputs, path.absolute()))
    if data.reading is None:
        return data
    options = data.reading.options | {"labels": str(path.absolute())}
    return replace(data, reading=replace(data.reading, options=options))


def _named(path: str | Path | None) -> str | None:
    return None if path is None else str(path)


@contextmanager
def _refusing(subject: str, parameter: str | None = None) -> Generator[None]:
    """Say in every refusal which file it is about."""
    try:
        yield
    except LowdimError as error:
        raise LowdimError(
            f"Cannot read {subject}. {error}", parameter=parameter or error.parameter
        ) from error.__cause__
    except MemoryError:
        raise LowdimError(
            f"Cannot read {subject}. It does not fit in the free memory.",
            remedy="Save a part of its rows or columns as a smaller file.",
            parameter=parameter,
        ) from None
