"""Finding what separates the cells of a text, and splitting its lines there."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ...errors import LowdimError
from ..numerals import CURRENCY_CODE, is_number, is_word
from ..raw_rows import COMMENT, Row, is_staircase
from .source import split_lines

SPACE = " "  # any run of spaces and tabs
NONE = "\x1f"  # a single column: this control character stands in no text
_BEFORE_NUMBER = re.compile(rf"^(?:[<>≤≥]|{CURRENCY_CODE})")
_TOKEN = re.compile(r'"((?:[^"\\]|\\.|"")*)"(?![^ \t])|([^ \t]+)')


@dataclass(frozen=True)
class Splitter:
    separator: str
    quoted: bool = True
    joins_names: bool = False  # the words at the start of a line are one name
    name_width: int = 0  # so many places at the start of each line hold its name

    def rows(self, chunk: str, first_line: int) -> Iterator[Row]:
        if self.separator == SPACE:
            for number, line in enumerate(split_lines(chunk), first_line):
                name, cells = line[: self.name_width].strip(), tokens(line[self.name_width :])
                cells = [name, *cells] if name else cells
                yield Row(number, with_joined_name(cells) if self.joins_names else cells)
            return
        reader = csv.reader(
            io.StringIO(chunk),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
        )
        number, start = first_line, 0
        try:
            for cells in reader:
                # The reader lets a quote that is never closed take in the rest of the text.
                is_multiline = reader.line_num > start + 1 and cells[-1].endswith("\n")
                if is_multiline and chunk.endswith(cells[-1]):
                    raise csv.Error
                yield Row(number, cells)
                number, start = first_line + reader.line_num, reader.line_num
        except csv.Error:
            raise LowdimError(
                f"A cell on line {number:,} does not end.",
                remedy="Look for a quote that is never closed, and check the separator.",
            ) from None


def tokens(line: str) -> list[str]:
    if '"' not in line:
        return line.split() if line.isascii() else re.findall(r"[^ \t]+", line)
    return [bare or re.sub(r'[\\"]"', '"', quoted) for quoted, bare in _TOKEN.findall(line)]


def with_joined_name(cells: list[str]) -> list[str]:
    words = next((i for i, cell in enumerate(cells) if i and not is_word(cell)), 0)
    return [" ".join(cells[:words]), *cells[words:]] if words > 1 else cells


def find_splitter(head: str, separator: str | None) -> Splitter:
    lines = [line for line in split_lines(head) if line.strip()]
    plain = [line for line in lines if not COMMENT.match(line)] or lines
    # Titles stand at the top, so the lines further down say more.
    sample = plain[min(len(plain) // 3, 40) :][: 40 if len(head) < 2**20 else 4]
    if separator is None:
        separator = _best_separator(plain[:1] + sample if len(plain) < 4 else sample)
        if separator == "\t" and "\t\t" in head and _tabs_only_align(plain[:2000]):
            separator = SPACE
    if separator != SPACE:
        # Programs that write tabs or lists of words often write a quote like any other letter.
        return Splitter(
            separator, separator not in ("\t", NONE) or _quotes_pair_up(head, separator)
        )
    rows = [tokens(line) for line in plain[:2000]]
    rows = [cells for cells in rows if any(map(is_number, cells[:20]))]
    widths, joined = {len(c) for c in rows}, {len(with_joined_name(c)) for c in rows}
    if len(joined) > 1 and (name_width := _name_width(plain[:2000])):
        return Splitter(SPACE, name_width=name_width)
    return Splitter(SPACE, joins_names=len(joined) < len(widths))


def _name_width(lines: list[str]) -> int:
    """Where the names end in a printed table, as "Fiat 128" cannot be told by its words."""
    if len(lines) < 4 or len(set(map(len, lines))) > 1:
        return 0
    for gap in range(1, min(80, len(lines[0]) - len(lines[0].lstrip()))):
        is_gap = all(line[gap] == " " and is_word(line[:gap]) for line in lines[1:])
        if is_gap and len({len(tokens(line[gap:])) for line in lines}) == 1:
            return gap
    return 0


def _tabs_only_align(lines: list[str]) -> bool:
    """Whether a doubled tab is padding, and not an empty cell."""
    is_uneven = len({line.count("\t") for line in lines[1:]}) > 1
    return is_uneven and len({len(tokens(line)) for line in lines[1:]}) == 1


def _quotes_pair_up(head: str, separator: str) -> bool:
    """Whether quotes enclose cells. Stray ones would enclose whole rows."""
    if '"' not in head:
        return True
    try:
        return all(
            cell.count("\n") < 10 or (separator != NONE and cell.count(separator) < 10)
            for cells in csv.reader(io.StringIO(head), delimiter=separator, strict=True)
            for cell in cells
        )
    except csv.Error:
        return False


def _best_separator(lines: list[str]) -> str:
    splits = {mark: _split(lines, mark) for mark in "\t;|," if any(mark in line for line in lines)}
    splits = {mark: rows for mark, rows in splits.items() if _regularity(rows) > 0}
    spaced = [Row(0, tokens(line)) for line in lines]
    if splits:
        # Ties go to the earlier mark, as a comma is the likeliest to stand inside a cell.
        best = max(splits, key=lambda m: _regularity(splits[m]) * (0.01 + _numeric(splits[m])))
        if not _hides_spaced_numbers(splits[best], spaced, best):
            return best
    is_spread = 2 * sum(len(row.cells) > 1 for row in spaced) > len(spaced)
    is_quoted = all(line.startswith('"') for line in lines)
    has_numbers = 2 * sum(any(map(is_number, row.cells[:20])) for row in spaced) > len(spaced)
    return SPACE if is_spread and (has_numbers or is_quoted) else NONE


def _split(lines: list[str], mark: str) -> list[Row]:
    try:
        return [
            Row(0, next(csv.reader([line], delimiter=mark, skipinitialspace=True)))
            for line in lines
        ]
    except csv.Error:
        return [Row(0, line.split(mark)) for line in lines]


def _regularity(rows: list[Row]) -> float:
    """The share of rows that have the usual number of cells; 0 if most have just one."""
    if is_staircase(rows):
        return 1.0
    widths = Counter(len(row.cells) for row in rows)
    alone = widths.pop(1, 0)
    return max(widths.values()) / len(rows) if 2 * alone <= len(rows) and widths else 0.0


def _numeric(rows: list[Row]) -> float:
    """The share of the text that stands in cells which are numbers."""
    cells = [cell for row in rows for cell in row.cells[:100]]
    # Otherwise "<0,5" would count for the comma alone, which makes a number of its 5.
    numbers = [cell for cell in cells if is_number(_BEFORE_NUMBER.sub("", cell))]
    return sum(len(cell) + 1 for cell in numbers) / sum(len(cell) + 1 for cell in cells)


def _hides_spaced_numbers(rows: list[Row], spaced: list[Row], mark: str) -> bool:
    """Whether the mark is a mere part of cells that spaces separate, as in "1,5 2,5"."""

    def is_run(cell: str) -> bool:
        parts = cell[:200].split()
        numbers = [is_number(part) for part in parts]
        # In "1 and 2", no number follows another.
        is_run = 2 * sum(numbers) > max(2, len(parts)) and any(map(all, pairwise(numbers)))
        return is_run and not is_number(cell)

    def is_glued(token: str) -> bool:
        return mark in token and not is_number(token) and any(map(is_number, token.split(mark)))

    runs = sum(any(map(is_run, row.cells[:100])) for row in rows)
    glued = sum(any(map(is_glued, row.cells[:100])) for row in spaced)
    return 2 * runs > len(rows) and 2 * glued < len(rows)
