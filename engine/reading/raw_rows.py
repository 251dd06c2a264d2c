"""A row of a text or a sheet as it was written, before it is known to be data."""

import re
from itertools import pairwise
from typing import NamedTuple

# A spreadsheet's errors, such as #N/A and #DIV/0!, start with a comment sign too.
COMMENT = re.compile(r"\s*(#(?!N/?A\b|NV\b|[A-Z/0]+[!?])|%|//|!|```)")
RULE = re.compile(r"[\s|+:]*[-=_]{3,}[-=_\s|+:]*")
SEEN = 300  # Columns enough to judge a row by.


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def extent(self) -> int:
        """How many cells there are, up to the last that holds anything."""
        end = len(self.cells)
        while end and not self.cells[end - 1].strip():
            end -= 1
        return end

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells[:SEEN] if cell.strip()]

    @property
    def is_comment(self) -> bool:
        return bool(self.cells and COMMENT.match(self.cells[0]))


def is_staircase(rows: list[Row]) -> bool:
    """Whether each row is one cell longer than the last, or each is one shorter."""
    steps = {below.extent - above.extent for above, below in pairwise(rows)}
    return len(rows) > 2 and steps in ({1}, {-1})
