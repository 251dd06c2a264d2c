"""Numbers and missing values in the ways that people write them."""

import re
from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..runtime.polars import pl

# Which mark is the decimal one in a column. With EITHER, a lone mark of any kind is.
POINT, COMMA, EITHER = 0, 1, 2

NOT_DETECTED = frozenset({"nd", "n.d.", "n.d", "n/d", "n. d.", "not detected"})  # or "no data"
MISSING = NOT_DETECTED | frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "nat", "null", "none", "nil", "missing"}
    | {":", "?", ".", "..", "...", "-", "--", "---", "–", "—", "*", "\\n", "#na"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv", "1.#qnan"}
)
# What is missing in most columns, and a value in some. Its text is kept until that is known.
MAYBE_MISSING = NOT_DETECTED | {"none", "nil"}
CURRENCY = "[$€£¥₹₩₽₺₪]"
CURRENCY_CODE = r"(?:EUR|USD|GBP|CHF|JPY|CNY|INR|AUD|BRL|SEK|NOK|DKK|PLN)(?= )|[A-Z]{1,2}\$"
_FLAGGED_GAP = r"^: ?@?[a-zA-Z]{1,3}$"  # as Eurostat writes ": c" for confidential
UNDER_LIMIT = re.compile(
    r"(<|b|below )\s?\.?(l\.?o\.?[dqr]|l?loq|[mi]?d\.?l|[mr]?rl|[lp]?ql|l[dq])\.?"
    r"|<|<\s?n\.?d\.?|lo[dq]|below (the )?(detection|limit).*|\*?non[- ]?detect(ed)?"
    r"|undetect(ed|able)|traces?",
    re.IGNORECASE,
)
# Cells that stand among numbers as well as in a header, and so tell nothing about their row.
_UNTELLING = re.compile(
    rf"[<>≤≥]=?\s?[\d.,]+(e-?\d+)?|[\d.,]+ (?-i:[bep]|be|ep|[UJE])|\+|\*+|n\.?s\.?|{_FLAGGED_GAP}"
    rf"|{UNDER_LIMIT.pattern}",
    re.IGNORECASE,
)

_NUMERAL = re.compile(
    rf"\(?[-+−]?{CURRENCY}?\s?[-+−]?"
    r"(?:(?:\d{1,3}(?:[,.'’\s]\d{3})+|\d+)(?:[.,．]\d*)?|[.,]\d+)(?:[ed][-+−]?\d+)?"
    rf"\s?(?:%|{CURRENCY})?[-)]?(?:[*†]{{1,3}}| ?± ?[\d.,]+)?|[-+]?inf(?:inity)?",
    re.IGNORECASE,
)
_WITH_COMMA = r"^[-+]?([1-9]\d{0,2}(\.\d{3})+(,\d*)?|\d*,\d+([eE][-+]?\d+)?)$"
_WITH_GROUPS = r"^[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$"
_UNDECIDED = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"


def is_number(cell: str) -> bool:
    """A quick look at one cell, in any convention, for telling headers from data."""
    return _NUMERAL.fullmatch(cell.strip()) is not None


def is_word(cell: str) -> bool:
    cell = cell.strip()
    return not (cell.lower() in MISSING or is_number(cell) or _UNTELLING.fullmatch(cell))


def strings(cells: Sequence[str | None]) -> pl.Series:
    return pl.Series(cells, dtype=pl.String)


def cleaned(cells: pl.Series) -> pl.Series:
    """Text without what cannot be seen, so that labels which look alike are alike."""
    cells = cells.fill_null("")
    if cells.str.contains(r"[^ -~]").any():
        cells = cells.str.replace_all(r"\x1b\[[0-9;]*m|[\x00\ufeff\u200b]", "")
        cells = cells.str.replace_all("\xa0", " ", literal=True).str.normalize("NFC")
    return cells.str.strip_chars()


def is_missing(cells: pl.Series) -> Array:
    is_listed = cells.str.to_lowercase().is_in(list(MISSING))
    return (is_listed | cells.str.contains(_FLAGGED_GAP)).to_numpy()


def parse(cells: pl.Series, marks: Array) -> Array:
    """Floats, with NaN for anything else. `marks` has one entry for each column of a row."""
    values = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
    again = np.isnan(values)
    if (marks == COMMA).any():
        pointed = cells.str.contains(".", literal=True).fill_null(False).to_numpy()
        again |= pointed & np.tile(marks == COMMA, len(cells) // len(marks))
    if not again.any():
        return values
    places = np.flatnonzero(again)
    # Superscripts and fractions are left out, as they would turn into plain digits.
    likely = cells.gather(places).str.contains(r"^[^\p{L}\p{No}]*\d[^\p{No}]*$")
    places = places[likely.fill_null(False).to_numpy()]
    if len(places):
        values[places] = _parse_marked(_bare(cells.gather(places)), marks[places % len(marks)])
    return values


def _bare(cells: pl.Series) -> pl.Series:
    """Without currency signs, percent signs and the thousands marks that are never decimal."""
    if not cells.str.contains(r"[^-0-9.,]|\d-$").any():
        return cells
    cells = cleaned(cells).str.normalize("NFKC").str.replace_all("[−–]", "-")
    cells = cells.str.replace(r"([*†]+| ?± ?[\d.,]+)$", "")  # significance, or an error
    cells = cells.str.replace(r"^\((.*\d.*)\)$|^([\d.,]*\d)-$", "-$1$2")  # as accountants write
    cells = cells.str.replace(rf"^([-+]?){CURRENCY} ?", "$1").str.replace(rf" ?(%|{CURRENCY})$", "")
    cells = cells.str.replace(r"^([-+]?\d*\.\d*)[dD]([-+]?\d+)$", "${1}e$2")
    grouped = cells.str.contains(r"^[-+]?\d{1,3}([ '’]\d{3})+([.,]\d*)?$")
    return cells.str.replace_all("[ '’]", "").zip_with(grouped, cells)


def _parse_marked(cells: pl.Series, marks: Array) -> Array:
    def floats(text: pl.Series) -> Array:
        return text.cast(pl.Float64, strict=False).to_numpy()

    with_comma = cells.str.contains(_WITH_COMMA).to_numpy()
    with_groups = cells.str.contains(_WITH_GROUPS).to_numpy()
    plain = floats(cells)
    as_comma = floats(cells.str.replace_all(".", "", literal=True).str.replace(",", "."))
    as_groups = floats(cells.str.replace_all(",", "", literal=True))
    return np.select(
        [
            with_comma & (marks == COMMA),
            ~np.isnan(plain),
            with_groups & ~(with_comma & (marks == EITHER)),
            with_comma,
        ],
        [as_comma, plain, as_groups, as_comma],
        np.nan,
    )


def decimal_marks(
    sample: pl.Series, width: int, decimal: str | None, separator: str | None
) -> tuple[Array, list[str]]:
    """Each column's decimal mark, from its own cells or else the table's, and notes.

    `separator` is None for cells that a program stored, whose points are always decimal.
    """
    if decimal:
        return np.full(width, POINT if decimal == "." else COMMA), []
    cells = _bare(sample.fill_null(""))

    def columns(mask: pl.Series) -> Array:
        return np.asarray(mask.to_numpy().reshape(-1, width).any(axis=0))

    open_ended = cells.str.contains(_UNDECIDED)
    comma = columns(cells.str.contains(_WITH_COMMA) & ~open_ended)
    pointed = cells.str.contains(r"^[-+]?\d*\.\d+([eE][-+]?\d+)?$")
    point = columns((pointed | cells.str.contains(_WITH_GROUPS)) & ~open_ended)
    if separator is None:
        point |= columns(pointed)
    usual, notes = EITHER, []
    if comma.any() or point.any():
        usual = COMMA if comma.sum() > point.sum() else POINT
        notes = ["Commas in numbers were read as decimal marks."] if comma.any() else []
    elif open_ended.any():
        # Three decimals in every cell come from a fixed format, which leaves no bare integers.
        mixed = (columns(open_ended) & columns(cells.str.contains(r"^-?[1-9]\d\d?$"))).any()
        example = cells.filter(open_ended)[0]
        if "," in example:
            usual = POINT if mixed or separator in (",", None) else COMMA
        else:
            usual = COMMA if mixed and separator in (";", "\t") else POINT
        if "," in example or usual == COMMA:
            value = parse(strings([example]), np.array([usual]))[0]
            notes = [
                f'"{example}" could hold a decimal mark or a thousands mark, and was read as '
                f"{value:.15g}. If that is wrong, set the decimal mark."
            ]
    elif separator == ",":
        usual = POINT
    return np.select([comma & ~point, point & ~comma, point], [COMMA, POINT, EITHER], usual), notes
