"""Opening a file or pasted text as a Dataset."""

import io
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from ..data.dataset import Dataset, Role
from ..data.matrices import SIMILARITY_RULES
from ..errors import LowdimError
from ..runtime.paths import expanded, file_stamp
from ..runtime.progress_bar import progress_bar
from ..wording import shown_name
from .assemble import assemble
from .chosen_roles import by_title, with_label_roles
from .formats.choosing import SUFFIXES, read_file, read_text
from .image_columns import named_images
from .joining import joined
from .objects import dataset_of
from .options import Options

__all__ = ["SIMILARITY_RULES", "SUFFIXES", "join_labels", "load", "load_text"]


@progress_bar()
def load(
    path: str | Path | Any,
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

    path: a file; or a data frame or an AnnData object, which keeps its rows.
    sheet: the name of the sheet or array to read.
    header: the line with the column names, from 1; 0 for none.
    kind: "table", "long" (a list of sample, variable and value), "distances" or "similarities".
    transpose: whether the columns are what is to be mapped.
    similarity: how similarities become distances; a key of `SIMILARITY_RULES`.
    roles: a `Role` by the column's name in either file, or by a pattern such as "LFQ *".
    labels: a second file whose columns are joined as labels.
    separator, decimal, encoding: how a text file is written.

    >>> _ = Path("plants.csv").write_text("plant,height,mass\\nfern,3,5\\nmoss,1,2\\noak,9,7")
    >>> data = load("plants.csv")
    >>> data.names, data.columns
    (['fern', 'moss', 'oak'], ['height', 'mass'])
    """
    labels = _named(labels)
    options = Options(
        sheet, header, kind, transpose, similarity, roles, labels, separator, decimal, encoding
    )
    if not isinstance(path, str | PathLike):
        return _labelled(dataset_of(path, options=options), options)
    path = expanded(fspath(path))
    stamp = file_stamp(path)
    with _refusing(f'"{shown_name(path)}"'):
        data = assemble(read_file(path, options), options, path)
    assert data.reading
    reading = replace(data.reading, path=path.absolute(), stamp=stamp)
    data = replace(data, reading=reading, inputs=(path.absolute(),))
    return _labelled(data, options)


def load_text(text: str, *, labels: str | Path | None = None, **choices: Any) -> Dataset:
    """Read a table or a matrix that was pasted. The options are those of `load`."""
    options = Options(labels=_named(labels), **choices)
    with _refusing("the pasted text"):
        stream = io.BytesIO(text.encode(errors="replace"))
        data = assemble(read_text(stream, replace(options, encoding="utf-8")), options, None)
    return _labelled(data, options)


def _labelled(data: Dataset, options: Options) -> Dataset:
    if options.labels is None:
        return data
    return with_label_roles(_join(data, options.labels), options.roles or {})


def join_labels(data: Dataset, path: str | Path) -> Dataset:
    """Add a second file's columns as labels: by row name, or by position if there are none.

    >>> _ = Path("beds.csv").write_text("bed\\n" + "north\\n" * 75 + "south\\n" * 75)
    >>> list(join_labels(sample("iris"), "beds.csv").labels)
    ['species', 'bed']
    """
    if (reading := data.reading) and "labels" in reading.options:
        # A second reading joins this file alone, so it knows no column of the earlier one.
        titles = {*reading.roles, *(data.own_labels or ())}
        given = (reading.options.get("roles") or {}).items()
        roles = {key: role for key, role in given if by_title({key: role}, titles)}
        options = {name: value for name, value in reading.options.items() if name != "roles"}
        options |= {"roles": roles} if roles else {}
        data = replace(data, reading=replace(reading, options=options))
    return _join(data, path)


def _join(data: Dataset, path: str | Path) -> Dataset:
    path = expanded(path)
    with _refusing(f'"{shown_name(path)}"', parameter="labels"):
        cells = read_file(path, Options())
        # Names such as "Site 4" are one cell each, unless their first words are row names.
        is_split = cells.is_spaced_text and not all(cells.titles)
        if is_split and not set(cells.text(0)) & set(data.names):
            cells = read_file(path, Options(separator="\t"))
    data = replace(joined(data, cells, shown_name(path)), inputs=(*data.inputs, path.absolute()))
    if data.images is None:
        data = replace(
            data, images=named_images([("name", data.names), *data.labels.items()], path)
        )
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
