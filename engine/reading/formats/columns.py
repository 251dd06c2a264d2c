"""Making Cells of typed columns, as data frames and their files hold them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array
from ...data.dataset import Role
from ...data.images import Images
from ...runtime.forks import require_own_polars
from ...runtime.polars import pl
from ...runtime.progress import report
from ..cells import Cells, Written, is_whole, require_room, spelled
from ..image_columns import small_copies
from ..numerals import cleaned, decimal_marks, is_missing, is_number, parse, strings
from ..options import Options
from .vectors import padded, place_titles, spread_spelled_vectors, state_vectors, usual_length

BATTERY = 3  # So many columns with the same ordered answers are a questionnaire.
_UNTITLED = re.compile(r"Unnamed: \d+(_level_\d+)?|__index_level_\d+__")  # as pandas calls them


class Column(NamedTuple):
    title: str
    values: Any  # an array of numbers, or of a vector for each row; or texts, in a list or a Series
    codes: Array | None = None  # which of the texts each row holds, with -1 for none
    is_category: bool = False
    is_ordered: bool = False  # the texts rank, from the lowest
    is_index: bool = False
    role: Role | None = None
    ranks: Array | None = None  # the number that each of the texts stands for

    @property
    def is_text(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @property
    def is_vector(self) -> bool:
        return not self.is_text and self.values.ndim > 1

    @property
    def height(self) -> int:
        return len(self.values if self.codes is None else self.codes)

    @property
    def width(self) -> int:
        return int(np.prod(self.values.shape[1:])) if self.is_vector else 1

    def texts(self) -> list[str]:
        if not self.is_text:
            return spelled(self.values.astype(float))
        texts = [text or "" for text in self.values]
        return texts if self.codes is None else np.array([*texts, ""], object)[self.codes].tolist()


def plain_title(title: object) -> str:
    """Also for the tuple of a header with several levels."""
    if isinstance(title, str) and re.fullmatch(r"\('[^']*'(, '[^']*')+\)", title):
        title = tuple(title[2:-2].split("', '"))  # as Parquet spells it
    parts = (str(part).strip() for part in (title if isinstance(title, tuple) else [title]))
    return " ".join(part for part in parts if part and not _UNTITLED.fullmatch(part))


def of_numbers(title: str, values: Array) -> Column:
    """A float would lose the last digits of a long code, so that is kept as text."""
    is_long = values.dtype.kind in "iu" and values.ndim == 1 and values.dtype.itemsize == 8
    if is_long and max(-int(values.min(initial=0)), int(values.max(initial=0))) >= 2**53:
        return Column(title, values.astype(str).tolist())
    return Column(title, values)


def of_vectors(title: str, cells: Sequence[Any]) -> Column | None:
    """A column whose cells are lists or arrays of numbers, or empty. None for any other."""
    sizes = [len(cell) if _is_list(cell) else 0 for cell in cells]
    if not (length := usual_length(sizes)):
        return None
    whole = [cell for cell, size in zip(cells, sizes, strict=True) if size == length]
    if isinstance(whole[0][0], str | dict):
        return None
    require_room(len(cells), length)
    try:
        block = np.array(whole, np.float32 if getattr(whole[0], "dtype", "") == "f4" else float)
    except (TypeError, ValueError):
        return None
    return Column(title, padded(block, np.array(sizes) == length))


def _is_list(cell: Any) -> bool:
    return isinstance(cell, list | tuple) or (isinstance(cell, np.ndarray) and cell.ndim > 0)


def from_columns(columns: list[Column], options: Options, images: Images | None = None) -> Cells:
    if images:
        columns = [*columns, *_pixels_if_needed(columns, images)]
    columns = _with_ranks(columns)
    count = columns[0].height if columns else 0
    starts = np.cumsum([0] + [column.width for column in columns]).tolist()
    require_room(count, starts[-1])
    kinds = {column.values.dtype for column in columns if not column.is_text}
    kind = np.float32 if kinds == {np.dtype(np.float32)} else float
    cells = Cells([], np.empty((count, starts[-1]), kind, order="F"), images=images)
    for column, start in zip(columns, starts, strict=False):
        report("Reading columns", start / starts[-1])
        title = plain_title(column.title)
        if column.is_vector:
            cells.titles += place_titles(title, column.width)
            _store_vectors(cells.numbers[:, start : start + column.width], column.values)
            continue
        cells.titles.append(title)
        if column.is_text:
            _store_text(cells, start, column, options.decimal)
        else:
            cells.numbers[:, start] = column.values
        if column.role:
            cells.roles[start] = column.role
    cells.notes = list(dict.fromkeys(cells.notes))
    placed = dict(zip(starts, columns, strict=False))
    _state_index(cells, [j for j, column in placed.items() if column.is_index and column.width < 2])
    _state_categories(cells, placed)
    if count:
        state_vectors(cells, {j: its.values for j, its in placed.items() if its.is_vector})
        spread_spelled_vectors(cells)
    if 2 * sum(column.ranks is not None for column in columns) > len(cells.titles):
        cells.treat_as = "answers"
    return cells


def _pixels_if_needed(columns: list[Column], images: Images) -> list[Column]:
    """Beside images, whole numbers in a column or two are their classes, and not the data."""
    numbers = [column for column in columns if not column.is_text]
    if len(numbers) > 2 or any(its.is_vector or not is_whole(its.values * 1.0) for its in numbers):
        return []
    pixels = small_copies(images)
    return [] if pixels is None else [Column("pixel", pixels)]


def _with_ranks(columns: list[Column]) -> list[Column]:
    """Ordered categories are ratings where several columns share them, whatever their words."""
    scales = [tuple(c.values) if c.is_ordered and c.ranks is None else () for c in columns]
    shared = Counter(scales)
    return [
        column._replace(ranks=np.arange(1.0, len(scale) + 1))
        if len(scale) > 2 and shared[scale] >= BATTERY and not re.match(r"[(\[]", scale[0])
        else column
        for column, scale in zip(columns, scales, strict=True)
    ]


def _store_vectors(target: Array, vectors: Array) -> None:
    # Rows become columns in memory, which is several times quicker in pieces that fit the cache.
    for start in range(0, len(target), 256):
        part = target[start : start + 256]
        part[:] = vectors[start : start + 256].reshape(part.shape)


def _store_text(cells: Cells, index: int, column: Column, decimal: str | None) -> None:
    require_own_polars()
    text = column.values if isinstance(column.values, pl.Series) else strings(column.values)
    rows: Any = slice(None)
    if column.codes is not None:
        text, rows = pl.concat([text, strings([""]).alias(text.name)]), column.codes
    text = cleaned(text)
    values = text.cast(pl.Float64, strict=False)
    if column.ranks is not None:
        values = np.append(column.ranks, np.nan)
    # Finding a column's marks takes milliseconds, and plain numbers among words have none to find.
    elif decimal is None and not text.filter(values.is_null()).str.contains(r"\d").any():
        values = values.to_numpy()
    else:
        marks, notes = decimal_marks(text.head(2000), 1, decimal, None)
        values = parse(text, marks)
        cells.notes += notes
    cells.numbers[:, index] = values[rows]
    is_word = np.isnan(values) & ~is_missing(text)
    cells.written[index] = Written(text.to_numpy(writable=True)[rows], is_word[rows])
    if column.is_ordered:
        cells.orders[cells.titles[index]] = [word for word in text.to_list() if word]


def _state_index(cells: Cells, levels: list[int]) -> None:
    """The level of an index that tells the rows apart names them. The others are labels."""
    cells.roles |= dict.fromkeys(levels, "label")
    is_bare = len(levels) == 1 and not cells.titles[levels[0]] and levels[0] not in cells.written
    if is_bare and has_names(cells):
        cells.roles[levels[0]] = "ignored"
        return
    least = len(cells) if len(levels) > 1 else len(cells) / 2
    for index in reversed(levels):
        if len(set(cells.text(index))) >= least:
            cells.roles[index] = "name"
            return


def has_names(cells: Cells) -> bool:
    """Text that tells the rows apart says more than the numbers that pandas gave them."""
    tops = (text[:1000] for text, is_word in cells.written.values() if is_word.any())
    return any(len(set(top)) == len(top) for top in tops)


def _state_categories(cells: Cells, placed: dict[int, Column]) -> None:
    """Categories that are spelled with digits are no measurements, unless nothing else is."""
    free = {j: column for j, column in placed.items() if j not in cells.roles}
    has_numbers = any(not its.is_text or its.ranks is not None for its in free.values())
    for index, column in free.items():
        if column.is_category and column.ranks is None:
            groups = set(cells.text(index, slice(1000))) - {""}
            has_digits = any(re.search(r"\d", group) for group in groups)
            if has_digits and (has_numbers or not all(map(is_number, groups))):
                cells.roles[index] = "label"
