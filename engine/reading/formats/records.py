"""JSON and JSON Lines: records, columns or rows, nested or not."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from ...errors import LowdimError
from ...runtime.memory import require_memory
from ...runtime.progress import report
from ...wording import valid_text
from ..cell_buffer import from_lists
from ..cells import Cells, require_room
from ..options import Options, require_choice
from .annotated import Margin, annotated
from .bundles import entry_of
from .columns import Column, from_columns, of_vectors
from .damage import blaming, require
from .source import Text

_START = re.compile(r'\s*((//|```).*\s+)*(\{\s*["}]|\[\s*([\[{\]"]|[-\d.eE+]+\s*,|$))')
_SPACE = re.compile(r"(\s+|```\w*|//.*)*")  # Also what surrounds JSON that was pasted.


def is_json(head: str) -> bool:
    return _START.match(head) is not None


def read(text: Text, options: Options) -> Cells:
    require_memory(12 * text.size, "The JSON file", remedy="Save it as CSV or Parquet.")
    try:
        documents = list(_documents("".join(text.chunks())))
        if len(documents) == 1 and _is_biom(documents[0]):
            with blaming("a BIOM table"):
                return _biom(documents[0])
        tables = dict(_tables(documents[0] if len(documents) == 1 else documents, ""))
        if not tables:
            raise LowdimError(
                "The JSON holds no list of records, rows or columns.",
                remedy='Write it as [{"a": 1, "b": 2}, ...], with one record for each row.',
            )
        require_choice("sheet", options.sheet, tables)
        name = options.sheet or max(tables, key=lambda key: _size(tables[key]))
        cells = _cells(tables[name], options)
    except json.JSONDecodeError as error:
        raise LowdimError(
            f"The JSON is broken on line {error.lineno:,}, at character {error.colno:,}: "
            f"{error.msg.removesuffix(' at').lower()}.",
            remedy="Correct it there. JSON allows no comma after the last item.",
        ) from None
    except (RecursionError, OverflowError):
        raise LowdimError(
            "The JSON is nested too deeply, or holds too large a number.",
            remedy="Save the table as CSV.",
        ) from None
    if name:
        cells.sheets, cells.sheet = list(tables), name
    return cells


def _documents(content: str) -> Iterator[Any]:
    seen = count()

    def pause(record: dict[str, Any]) -> dict[str, Any]:
        # Coming back to Python lets other threads run, and lets the user stop.
        if next(seen) % 5000 == 0:
            report("Reading records")
        return record

    decoder, place = json.JSONDecoder(object_hook=pause, strict=False), 0
    while (space := _SPACE.match(content, place)) and space.end() < len(content):
        try:
            document, place = decoder.raw_decode(content, space.end())
        except json.JSONDecodeError:
            raise
        except ValueError as error:  # Python refuses an integer of thousands of digits.
            raise OverflowError from error
        yield document


def _is_biom(document: Any) -> bool:
    return isinstance(document, dict) and {"matrix_type", "rows", "columns"} <= document.keys()


def _biom(document: dict[str, Any]) -> Cells:
    """QIIME's first table format, in which the samples are the columns."""
    axes, data = [document["columns"], document["rows"]], document.get("data", "")
    is_named = all(_are(axis, dict) and all("id" in item for item in axis) for axis in axes)
    require(is_named and _are(data, list), "it lacks its rows, columns or counts")
    samples, taxa = axes
    require_room(len(samples), len(taxa))
    is_dense = document["matrix_type"] == "dense"
    misfit = "its counts do not fit its rows and columns"
    width = len(samples) if is_dense else 3
    require(all(len(row) == width and _are(row, int | float | None) for row in data), misfit)
    numbers = np.array(data, float).reshape(len(data), width)
    if is_dense:
        require(len(data) == len(taxa), misfit)
        counts = numbers
    else:
        counts, places = np.zeros((len(taxa), len(samples))), numbers[:, :2]
        fits = (places >= 0) & (places < counts.shape) & (places == places.round())
        require(fits.all(), misfit)
        counts[*places.astype(int).T] = numbers[:, 2]
    return annotated(entry_of(counts.T), _biom_margin(samples), _biom_margin(taxa), "reads")


def _biom_margin(items: list[dict[str, Any]]) -> Margin:
    margin = Margin([_spelled(item["id"]) for item in items])
    notes = [item["metadata"] if isinstance(item.get("metadata"), dict) else {} for item in items]
    for title in dict.fromkeys(key for note in notes for key in note):
        values = (note.get(title) for note in notes)
        parts = (value if isinstance(value, list) else [value] for value in values)
        margin.add_texts(valid_text(title), ["; ".join(map(_spelled, part)) for part in parts])
    return margin


def _are(items: Any, kind: Any) -> bool:
    """Whether `items` is a list of that kind."""
    return isinstance(items, list) and all(isinstance(item, kind) for item in items)


def _tables(node: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Each part of the document that could be a table, by its path."""
    if isinstance(node, list) and node:
        yield path, node
    elif isinstance(node, dict) and node:
        parts = list(node.values())
        are_lists = all(isinstance(part, list) and part and _is_flat(part) for part in parts)
        if _is_split(node) or (are_lists and len(set(map(len, parts))) == 1) or _is_keyed(parts):
            yield path, node
        else:
            for key, part in node.items():
                yield from _tables(part, valid_text(f"{path}.{key}" if path else key))


def _is_split(node: dict[str, Any]) -> bool:
    """Whether the titles stand apart from the rows, as in pandas' orientation "split"."""
    return isinstance(node.get("columns"), list) and _are(node.get("data"), list)


def _is_flat(values: list[Any]) -> bool:
    return not isinstance(values[0], dict | list)


def _is_keyed(parts: list[Any]) -> bool:
    """Whether these are records that share their fields."""
    if len(parts) < 2 or not all(isinstance(part, dict) for part in parts):
        return False
    return 2 * len(parts[0].keys() & parts[1].keys()) > len(parts[0])


def _size(table: Any) -> int:
    first = next(iter(table.values() if isinstance(table, dict) else table))
    return len(table) * (len(first) if isinstance(first, dict | list) else 1)


def _cells(table: Any, options: Options) -> Cells:
    names = None
    if isinstance(table, dict):
        names, table = _records_of(table)
    if all(isinstance(row, list) for row in table):
        rows = [[_spelled(cell) for cell in row] for row in table]
        has_words = any(isinstance(cell, str) for row in table[:1] for cell in row)
        cells = from_lists(rows, options.header if has_words else 0, options.decimal)
    else:
        cells = from_columns(_columns(table), options)
    if names is not None and len(names) == len(cells):
        cells.names = [valid_text(str(name)) for name in names]
    return cells


def _records_of(table: dict[str, Any]) -> tuple[list[Any] | None, list[Any]]:
    """Row names and records from the ways in which pandas writes a table, and named vectors."""
    if _is_split(table):
        titles = [str(title) for title in table["columns"]]
        rows = [dict(zip(titles, row, strict=False)) for row in table["data"]]
        index = table.get("index")
        return index if isinstance(index, list) else None, rows
    parts = list(table.values())
    if isinstance(parts[0], list):
        if len(parts) > len(parts[0]) and not any(isinstance(part[0], str) for part in parts):
            return list(table), parts
        return None, [dict(zip(table, row, strict=True)) for row in zip(*parts, strict=True)]
    inner = list(dict.fromkeys(key for part in parts for key in part))
    # A column holds one type of value, and a table has more rows than columns.
    is_mixed = any(
        len({isinstance(v, str) for v in part.values() if v is not None}) > 1 for part in parts[:20]
    )
    has_text = any(isinstance(value, str) for part in parts[:200] for value in part.values())
    is_counted = all(map(str.isdigit, inner)) and not all(map(str.isdigit, table))
    if is_mixed or not (has_text or is_counted or len(inner) > len(parts)):
        return list(table), parts
    return inner, [{title: part.get(key) for title, part in table.items()} for key in inner]


def _columns(records: list[Any]) -> list[Column]:
    columns: dict[str, list[Any]] = {}

    def put(row: int, title: str, value: Any) -> None:
        if isinstance(value, dict):
            for key, part in value.items():
                put(row, f"{title}.{key}" if title else key, part)
        else:
            if title not in columns:
                require_room(len(records), len(columns) + 1)
                columns[title] = [None] * len(records)
            columns[title][row] = value

    for row, record in enumerate(records):
        if row % 2000 == 0:
            report("Reading records", row / len(records))
        put(row, "", record)
    return [_column(valid_text(title), values) for title, values in columns.items()]


def _column(title: str, values: list[Any]) -> Column:
    types = set(map(type, values)) - {type(None)}
    if types <= {int, float} and not any(type(v) is int and abs(v) >= 2**53 for v in values):
        return Column(title, np.array(values, float))
    vectors = of_vectors(title, values) if types == {list} else None
    return vectors or Column(title, [_spelled(value) for value in values])


def _spelled(value: Any) -> str:
    if isinstance(value, str):
        text = value
    else:
        text = "" if value is None else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()  # JSON can spell a lone surrogate.
