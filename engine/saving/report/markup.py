"""The parts of a report, as plain values, and their HTML. Users' text stays text in it."""

import base64
import html
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...wording import printable, readable


def escaped(text: str) -> str:
    return html.escape(printable(text), quote=False).replace('"', "&quot;")


def number(value: float, digits: int = 3) -> str:
    """For a cell, which is empty where a figure does not apply."""
    return "" if math.isnan(value) else readable(value, digits, padded=True).replace("-", "−")


@dataclass(frozen=True)
class Table:
    caption: str
    titles: Sequence[str]
    lines: Sequence[Sequence[str]]
    of_words: Sequence[int] = (0,)  # the columns that hold no numbers

    def html(self, count: int) -> str:
        """A column that is empty throughout is left out."""
        used = [side for side in range(len(self.titles)) if any(one[side] for one in self.lines)]

        def row(cells: Sequence[str], tag: str) -> str:
            kinds = ("" if side in self.of_words else ' class="number"' for side in used)
            pairs = zip(kinds, (escaped(cells[side]) for side in used), strict=True)
            return f"<tr>{''.join(f'<{tag}{kind}>{text}</{tag}>' for kind, text in pairs)}</tr>"

        return (
            f'<div class="table"><table><caption><b>Table {count}.</b> {escaped(self.caption)}'
            f"</caption>\n<thead>{row(self.titles, 'th')}</thead><tbody>\n"
            + "\n".join(row(line, "td") for line in self.lines)
            + "</tbody></table></div>"
        )


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    svg: bytes = field(repr=False)
    # The HTML that takes the picture's place where scripts run. It may be vast, so it is in pieces.
    explorer: Sequence[str] = field(default=(), repr=False)

    def html(self, count: int) -> Iterator[str]:
        # As an image, a drawing keeps its ids and its styles to itself.
        source = f"data:image/svg+xml;base64,{base64.b64encode(self.svg).decode()}"
        yield f'<figure><img alt="{escaped(self.title)}" src="{source}">'
        yield from self.explorer
        yield f"\n<figcaption><b>Figure {count}.</b> {escaped(self.caption)}</figcaption></figure>"


@dataclass(frozen=True)
class Notes:
    texts: Sequence[str]

    def html(self) -> str:
        items = "".join(f"<li>{escaped(text)}</li>" for text in dict.fromkeys(self.texts))
        return f'<ul class="notes">{items}</ul>' if items else ""


Part = str | Table | Figure | Notes  # a text is a paragraph
