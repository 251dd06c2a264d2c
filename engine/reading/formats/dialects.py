"""Text formats that describe themselves in their first lines, whatever the file is called."""

import io
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import numpy as np

from ...data.dataset import Role
from ...errors import LowdimError
from ...wording import counted
from ..cell_buffer import from_rows
from ..cells import Cells, require_room
from ..inference.layout import Layout
from ..numerals import is_number, is_word
from ..options import Options
from ..raw_rows import COMMENT, Row
from . import arff
from .annotated import Margin, annotated
from .bundles import entry_of
from .ragged_matrices import read_counted
from .source import Text, split_lines
from .splitting import tokens

_COUNT = re.compile(
    r"\s*(\d{1,9})((?:\s+(?:a?symmetric|labell?ed|(?:row|col)_labels|axis=\d))*)\s*"
)
_SOM_PAK = re.compile(r"\s*(\d{1,9})(\s+(hexa|rect)(\s+\w+)*)?\s*")
_LRN = re.compile(r"%\s*(\d+)\s*\n%\s*(\d+)\s*\n%([ \t]*\d[\d \t]*)\n")
_SVMLIGHT = re.compile(r"([-+\d.,eE]*\s+)?(qid:\d+\s+)?(\d+:[-+\d.eE]+(\s+|$))+(#.*)?")


def read(text: Text, head: str, options: Options) -> Cells | None:
    """The file's cells, or None if it is plain delimited text."""
    lines = [line for line in split_lines(head) if line.strip()]
    top = [line for line in lines if not COMMENT.match(line)][:30]
    if any(line.lstrip().lower().startswith(("@relation", "@attribute")) for line in top[:3]):
        return arff.read(text)
    if stated := _LRN.match("\n".join([line for line in lines if line[0] != "#"][:4])):
        return _databionic(text, int(stated[1]), stated[3].split(), options)
    if len(top) < 2:
        return None
    if _is_svmlight(top):
        return _svmlight(text)
    count, rows = _COUNT.fullmatch(top[0]), [tokens(line) for line in top[1:]]
    if (stated := _SOM_PAK.fullmatch(top[0])) and _is_som_pak(int(stated[1]), rows, text):
        return _som_pak(text, int(stated[1]), options)
    if count and (count[2] or _is_phylip(int(count[1]), rows)):
        return read_counted(int(count[1]), count[2], _below_count(text), options)
    sizes = top[0].split()
    if len(sizes) == 2 and all(size.isdecimal() and len(size) < 10 for size in sizes):
        total, width = map(int, sizes)
        is_filled = all(len(row) > width and is_number(row[-1]) for row in rows)
        if width > 1 and is_filled and any(is_word(row[0]) for row in rows):
            return _word_vectors(text, total, width, options)
    return None


def _below_count(text: Text) -> Iterator[tuple[int, str]]:
    return islice((entry for entry in text.numbered_lines() if entry[1][0] != "#"), 1, None)


def _is_som_pak(width: int, rows: list[list[str]], text: Text) -> bool:
    def fits(row: list[str]) -> bool:
        return len(row) >= width and all(cell == "x" or is_number(cell) for cell in row[:width])

    # A matrix whose objects have numbers for names starts alike, but has a zero diagonal.
    is_matrix = any(
        all(
            row[i + shift : i + shift + 1] and not row[i + shift].strip("0.")
            for i, row in enumerate(rows)
        )
        for shift in (0, 1)
    )
    return width > 1 and all(map(fits, rows[:3])) and not (is_matrix and text.lines > width)


def _is_phylip(size: int, rows: list[list[str]]) -> bool:
    has_distances = any(len(row) > 1 and is_number(row[-1]) for row in rows)
    is_header = len(rows[0]) > 3 and not any(map(is_number, rows[0]))
    return size > 1 and has_distances and not is_header


def _table(
    titles: list[str], roles: dict[int, Role], rows: Iterator[Row], text: Text, options: Options
) -> Cells:
    layout = Layout(titles, list(islice(rows, 200)), len(titles), roles=roles)
    cells = from_rows(layout, rows, text.lines, options.decimal, " ")
    cells.kind, cells.is_oriented = "table", True
    return cells


def _require_rows(cells: Cells, stated: int) -> None:
    if len(cells) != stated:
        raise LowdimError(
            f"The file announces {counted(stated, 'row')}, but has {len(cells):,}.",
            remedy="Correct the count, or save the file again if it was cut short.",
        )


def _som_pak(text: Text, width: int, options: Options) -> Cells:
    def row(number: int, line: str) -> Row:
        cells = tokens(line)
        values = ["" if cell == "x" else cell for cell in cells[:width]]
        return Row(number, [*values, " ".join(cells[width:])] if len(values) == width else values)

    rows = (row(*entry) for entry in _below_count(text))
    return _table([""] * (width + 1), {width: "label"}, rows, text, options)


def _word_vectors(text: Text, total: int, width: int, options: Options) -> Cells:
    def row(number: int, line: str) -> Row:
        return Row(number, line.replace("\t", " ").rstrip(" ").rsplit(" ", width))

    rows = (row(*entry) for entry in islice(text.numbered_lines(), 1, None))
    cells = _table([""] * (width + 1), {0: "name"}, rows, text, options)
    _require_rows(cells, total)
    cells.roles |= dict.fromkeys(range(1, width + 1), "measurement")
    cells.treat_as = "embeddings"
    return cells


def _is_svmlight(lines: list[str]) -> bool:
    """Unlike times and ratios, its indices rise along each line."""
    entries = [line.partition("#")[0] for line in lines if _SVMLIGHT.fullmatch(line)]
    pairs = [re.findall(r"(\d{1,12}):(\S+)", line) for line in entries]
    are_times = all(
        int(hour) <= 24 and re.fullmatch(r"[0-5]\d", rest) for line in pairs for hour, rest in line
    )
    rising = sum(all(int(a) < int(b) for (a, _), (b, _) in pairwise(line)) for line in pairs)
    return (
        not are_times and 2 * rising > sum(len(line.split()) > 1 for line in lines) and bool(rising)
    )


def _svmlight(text: Text) -> Cells:
    from sklearn.datasets import load_svmlight_file

    require_room(text.lines, text.size // text.lines // 4)
    # Some start with the numbers of rows, columns and classes.
    content = re.sub(rb"\A\d+ \d+ \d+\n", b"", "".join(text.chunks()).encode())
    try:
        found: Any = load_svmlight_file(io.BytesIO(content), multilabel=True, query_id=True)
    except (ValueError, OverflowError) as error:
        raise LowdimError(
            f"It starts as a LIBSVM file, but is not one throughout ({error}).",
            remedy='Write each row as "class index:value index:value".',
        ) from error
    (values, targets, queries), rows = found, Margin()
    if all(len(target) == 1 for target in targets):
        rows.add_values("target", np.array(targets))
    elif any(targets):
        rows.labels["target"] = [", ".join(f"{one:g}" for one in target) for target in targets]
    if len(queries) == len(targets):
        rows.labels["query"] = list(map(str, queries.tolist()))
    return annotated(entry_of(values), rows, Margin(), None)


def _databionic(text: Text, total: int, codes: list[str], options: Options) -> Cells:
    def split(line: str) -> list[str]:
        return line.strip().split("\t") if "\t" in line.strip() else tokens(line)

    stated = [line for _, line in islice(text.numbered_lines(), 200) if line[0] == "%"]
    titles = [title.strip() for title in split(stated[3][1:])] if len(stated) > 3 else []
    meaning: dict[str, Role] = {"9": "name", "0": "ignored", "3": "label"}
    roles: dict[int, Role] = {j: meaning[code] for j, code in enumerate(codes) if code in meaning}
    rows = (Row(n, split(line)) for n, line in text.numbered_lines() if line[0] not in "#%")
    cells = _table((titles + [""] * len(codes))[: len(codes)], roles, rows, text, options)
    _require_rows(cells, total)
    return cells
