"""Finding the header and the first row of data among the first rows of a sheet or a text."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ...data.dataset import Role
from ...errors import LowdimError
from ...wording import counted
from ..numerals import EITHER, is_number, is_word, parse, strings
from ..raw_rows import RULE, SEEN, Row, is_staircase
from .header_lines import described_columns, stated_header
from .headers import is_axis, tidied, uncommented, with_groups, with_parts
from .vocabulary import is_title

_UNIT = re.compile(r"[(\[].*[)\]]|.{0,3}|.{1,4}/.{1,4}|units?", re.IGNORECASE)


@dataclass
class Layout:
    titles: list[str]  # one for each column
    body: list[Row]  # the rows of data among those that were looked at
    needed: int  # a row of data with fewer cells is cut short
    header: int | None = None
    roles: dict[int, Role] = field(default_factory=dict)
    across: dict[str, list[str]] = field(default_factory=dict)
    lacks_header: bool = False  # one was looked for, and none was found
    notes: list[str] = field(default_factory=list)


def find_layout(rows: list[Row], header: int | None, *, spaced: bool = False) -> Layout:
    """`spaced` says that cells were split at spaces, so that any sentence looks like a row."""
    rows = [row for row in rows if row.extent and not RULE.fullmatch("".join(row.filled))]
    if not rows:
        raise LowdimError("There is no data in it.", remedy="Check that it was saved in full.")
    profile = _Profile(rows)
    if header:
        chosen = next((i for i, row in enumerate(rows) if row.line == header), None)
        if chosen is None:
            raise LowdimError(
                f"Line {header} cannot be the header: it is empty, or too far down.",
                remedy="Give the line that holds the column names, or 0 for none.",
                parameter="header",
            )
        block = profile.header_block(chosen)
    elif header == 0:
        chosen, block = None, range(profile.first_row(keep_words=True))
    else:
        chosen, block = stated_header(rows) or profile.find_header(spaced)
    body = rows[block.stop :]
    if not body:
        raise LowdimError(
            f"There are no rows of data below line {rows[-1].line}.",
            remedy="Check that the file was saved in full.",
        )
    layout = Layout([""] * profile.width, body, max(profile.numeric, default=0) + 1, header=0)
    if chosen is not None:
        others = [rows[i] for i in block if i != chosen]
        _name_columns(layout, rows[chosen], others, spaced)
        layout.across |= described_columns(rows[:chosen], len(layout.titles))
    elif header is None:
        layout.lacks_header = True
    if skipped := [row.line for row in rows[: block.stop] if row.line != layout.header]:
        layout.notes.append(
            f"Left out {counted(len(skipped), 'line')} of titles, comments or units above the "
            f"data, which starts on line {body[0].line}."
        )
    return layout


class _Profile:
    """What the rows of data look like, to tell other rows from them."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        plain = [row for row in rows if not row.is_comment]
        if not plain or (plain == rows[:1] and len(rows) > 2):  # The rows may be "#1", "#2" ...
            plain = rows
        counting = [row for row in plain if any(map(is_number, row.cells[:SEEN]))] or plain
        self.typical = counting[len(counting) // 3 :][:60]
        lengths = Counter(len(row.cells) for row in self.typical)
        # On a tie the first row settles it, so that the odd row is the one to be blamed.
        self.width = max(lengths, key=lambda n: (lengths[n], n == len(plain[0].cells), n))
        votes = Counter[int]()
        for row in self.typical:
            for j, cell in enumerate(row.cells[: min(self.width, SEEN)]):
                votes[j] += 1 if is_number(cell) else -is_word(cell)
        self.numeric = sorted(j for j, vote in votes.items() if vote > 0)
        self.used = max(len(row.filled) for row in self.typical)
        if self.width > SEEN:
            last = self.typical[-1].cells[: self.width]
            self.numeric += [j for j in range(SEEN, len(last)) if is_number(last[j])][-1:]

    def tally(self, row: Row) -> tuple[int, int]:
        """How many numbers and how many words stand where numbers belong."""
        cells = [row.cells[j] for j in self.numeric if j < len(row.cells)]
        return sum(map(is_number, cells)), sum(map(is_word, cells))

    def is_data(self, row: Row) -> bool:
        numbers, words = self.tally(row)
        if row.is_comment and (words or 0 in self.numeric or len(row.cells) != self.width):
            return False
        return numbers > words and not row.cells[0].rstrip().endswith(":")

    def could_be_header(self, row: Row, spaced: bool) -> bool:
        cells = uncommented(row, spaced)
        if (spaced or row.is_comment) and self.width - len(cells) not in (0, 1):
            return False
        if spaced and row.is_comment and len(cells) != self.width:
            return False
        is_one_word = len(cells) == self.used - 1 == 1 and " " not in cells[0].strip()
        return 2 * len(row.filled) > self.used or is_one_word

    def first_row(self, *, keep_words: bool = False) -> int:
        """Where the data starts if there is no header."""
        for index, row in enumerate(self.rows):
            fits = len(row.cells) == self.width and not row.is_comment
            if index == 0 and (self._states_size() or (not fits and self._is_detail(0))):
                continue
            is_apex = fits and is_staircase(self.rows[index : index + 4])
            if self.is_data(row) or is_apex or (fits and (keep_words or len(row.filled) > 1)):
                return index
        return 0

    def find_header(self, spaced: bool) -> tuple[int | None, range]:
        """The header, and the run of rows around it that are not data."""
        if not self.numeric:
            return self._header_of_text()
        rows, candidates = self.rows, []
        # R and pandas leave the corner above the row numbers empty, and those may be all numbers.
        is_indexed = self.numeric == [0] and not rows[0].cells[0].strip()
        if is_indexed and len(rows[0].filled) == self.width - 1 and not self._recurs(rows[0]):
            return 0, self.header_block(0)
        for index, row in enumerate(rows):
            is_first = not candidates or rows[candidates[-1]].is_comment
            if self._is_detail(index):
                continue
            if self.is_data(row):
                if is_first and self.could_be_header(row, spaced) and self._names_series(index):
                    candidates.append(index)
                    break
                if not is_first or 4 * len(row.filled) >= 3 * self.used:
                    break
            elif self.could_be_header(row, spaced):
                _, words = self.tally(row)
                if (words or len(row.cells) < self.width) and (is_first or self._is_heading(row)):
                    candidates.append(index)
                elif not row.is_comment and not row.cells[0].rstrip().endswith(":"):
                    break
        if not candidates:
            return None, range(self.first_row())
        chosen = self._best(candidates)
        start = chosen
        while start and rows[start - 1].line == rows[start].line - 1 and chosen - start < 2:
            start -= 1
        return chosen, range(start, max(self.header_block(chosen).stop, candidates[-1] + 1))

    def _is_heading(self, row: Row) -> bool:
        """Whether a row holds names or units, and is not merely data with a stray word."""
        numbers, words = self.tally(row)
        is_spread = 3 * words >= len(self.numeric) or not row.cells[0].strip()
        return not numbers and words > 0 and is_spread and not self._recurs(row)

    def _recurs(self, row: Row) -> bool:
        """Whether most of a row's cells come again in their columns, as answers do."""
        others = [other.cells for other in self.typical if other.cells != row.cells]
        again = [
            any(cells[j : j + 1] == [cell] for cells in others)
            for j, cell in enumerate(row.cells[:SEEN])
            if cell.strip()
        ]
        return 2 * sum(again) > len(again)

    def _states_size(self) -> bool:
        """Whether the first row counts the rows and columns, and perhaps names the classes."""
        first, *rest = self.rows[0].cells
        width = self.width - (len(rest) > 1)
        is_size = first.isdecimal() and rest[:1] == [str(width)] and all(map(is_word, rest[1:]))
        return is_size and self.width > 2 and self.tally(self.rows[0])[1] >= len(rest[1:]) / 2

    def _is_detail(self, index: int) -> bool:
        """Whether a row gives the table's size, or is like "Rows, 150" above a wider header."""
        cells = self.rows[index].cells
        if index == 0 and self._states_size():
            return True
        if len(self.rows[index].filled) > 2 or not cells[0]:
            return False
        wider = (row for row in self.rows[index + 1 : index + 30] if len(row.filled) > 2)
        header = next(wider, None)
        return header is not None and self.tally(header)[0] == 0 < self.tally(header)[1] - 1

    def header_block(self, chosen: int) -> range:
        """The header with the rows of units or types below it."""
        end = chosen + 1
        for row in self.rows[end : end + 5]:
            # pandas gives the name of the index a line of its own under a header of two rows.
            top = self.rows[0]
            is_deep = end > 1 and (len(top.filled) > 2 or not top.cells[0].strip())
            is_index = is_deep and row.extent <= max(1, min(self.numeric, default=0))
            if self.is_data(row) or not (self._is_heading(row) or row.is_comment or is_index):
                break
            end += 1
        return range(chosen, end)

    def _best(self, candidates: list[int]) -> int:
        plain = [index for index in candidates if not self.rows[index].is_comment]
        if not plain:
            return candidates[-1]

        def merit(index: int) -> tuple[int, bool, int]:
            cells = self.rows[index].filled
            units = all(_UNIT.fullmatch(cell.strip()) for cell in cells) and index > plain[0]
            # Under the questions' codes may stand their whole text.
            is_text = len("".join(cells)) > 1.5 * len("".join(self.rows[plain[0]].filled)) + 50
            return len(cells) + len(set(cells)), not (units or is_text), index

        return max(plain, key=merit)

    def _names_series(self, index: int) -> bool:
        """Whether a row of numbers is a header: years, wavelengths, or numbered samples."""
        row, below = self.rows[index], self.rows[index + 1 : index + 31]
        below = [other for other in below if len(other.cells) == self.width]
        if not below or len(set(row.filled)) < len(row.filled):
            return False
        if len(row.cells) != self.width:
            return len(row.cells) == self.width - 1 and len(below) > 1 and _has_names(below)
        corner = row.cells[0].strip()
        if not corner and len(row.filled) >= self.used - 1 and _has_names(below):
            return True
        columns = [j for j in self.numeric if is_number(row.cells[j])]
        if len(columns) < 2:
            return False
        cells = strings([other.cells[j] for other in [row, *below] for j in columns])
        buffer = parse(cells, np.array([EITHER])).reshape(-1, len(columns))
        is_titled = is_title(corner) and not any(is_title(other.cells[0]) for other in below)
        if is_titled and (buffer[0] == buffer[0].round()).all():
            return True
        return is_axis(buffer[0], buffer[1:], has_words=is_titled or self.tally(row)[1] > 0)

    def _header_of_text(self) -> tuple[int | None, range]:
        """With no numbers to go by, a header is a row whose cells do not come again."""
        start = self.first_row(keep_words=True)
        for index, row in enumerate(self.rows[:start]):
            if len(row.cells) == self.width > 1 and is_title(row.cells[0]):
                return index, self.header_block(index)
        # Above answers, which recur, may stand a title or a line of groups as well as the header.
        end = next((i for i, row in enumerate(self.rows[:8]) if self._recurs(row)), 0)
        if end > start + 1 and len(self.typical) > 8:
            seen = {cell for row in self.rows[end:] for cell in row.filled}
            if not any(seen & set(row.filled) for row in self.rows[start:end]):
                return self._best(list(range(start, end))), range(start, end)
        first, below = self.rows[start], self.rows[start + 1 :]
        if start and self.width - len(self.rows[start - 1].cells) == 1 and _has_names(below):
            return start - 1, range(start - 1, start)
        columns = [Counter(row.cells[j] for row in below if j < len(row.cells)) for j in range(9)]
        # A tick box holds its own title, or nothing.
        pairs = [(seen, cell) for seen, cell in zip(columns, first.cells, strict=False) if cell]
        ticks = [cell for seen, cell in pairs if seen.keys() == {cell, ""} and len(cell) > 1]
        is_ticked = len(set(ticks)) > 2 and all(first.cells[1:])
        recurs = any(seen[cell] for seen, cell in pairs if not (is_ticked and cell in ticks))
        is_lone = len(below) > 3 and min(columns[0].values()) > 1
        if not recurs and (self.width > 1 or is_lone or is_title(first.cells[0])):
            return start, self.header_block(start)
        return None, range(start)


def _has_names(rows: list[Row]) -> bool:
    firsts = [row.cells[0].strip() for row in rows]
    is_distinct = len(set(firsts)) == len(firsts) and all(firsts)
    return is_distinct and not any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell) for cell in firsts)


def _name_columns(layout: Layout, header: Row, others: list[Row], spaced: bool) -> None:
    width, body = len(layout.titles), [row for row in layout.body if not row.is_comment]
    cells = uncommented(header, spaced)
    reach = max((row.extent for row in body if len(row.cells) == width), default=width)
    named = Row(0, cells).extent
    is_short = len(cells) == width - 1 and named < reach
    if is_short and _has_names(body):
        cells = ["", *cells]
        layout.roles[0] = "name"
    elif is_short and all(is_word(row.cells[0]) and is_number(row.cells[-1]) for row in body):
        cells = ["", *cells]
    elif len(cells) < reach - 1 or (spaced and named > width):
        raise LowdimError(
            f"The header on line {header.line} has {counted(named, 'name')}, but line "
            f"{layout.body[0].line} has {counted(len(layout.body[0].cells), 'cell')}.",
            remedy="Check the separator, and put quotes around cells that contain it.",
        )
    width = max(width, named)
    titles = tidied(cells, width)
    for row in others:
        if row.is_comment or len(row.filled) < 2:
            continue
        extra = tidied(row.cells, width)
        if row.line > header.line and not any(titles[: row.extent]):  # pandas names its index
            titles[: row.extent] = extra[: row.extent]
            continue
        layout.across[extra[0] or f"line {row.line}"] = extra
        if len(row.cells) >= reach:
            titles = (with_groups if row.line < header.line else with_parts)(titles, extra)
    layout.titles, layout.header = titles, header.line
