"""Recognising a long list, which has a line for each sample and species, gene or parameter."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...arrays import Array, is_sparse
from ...data.dataset import Role, TreatAs
from ...errors import LowdimError
from ..cells import Cells, is_whole
from . import vocabulary
from .label_values import loose_group

# What a list's variables are. Where several columns qualify, the earlier kind is meant.
_VARIABLES = {
    kind: re.compile(rf"(\w+ )?({titles})( ?(name|code|id|symbol|no|key|label))?")
    for kind, titles in {
        "parameters": "parameter|param|analyte|variable|characteristic|determinand|indicator"
        "|measure|metric|element|substance|pollutant|trait|question|item|attribute|marker",
        "genes": "gene|transcript|protein|peptide|metabolite|compound|lipid|probe|feature",
        "reads": "otu|asv|zotu",
        "taxa": "species|spp?|taxon|taxa|(scientific|latin|common|vernacular) ?name|binomial"
        "|morphospecies|espece|especie|art",
        "higher taxa": "genus|family|phylum",
    }.items()
}
_AMOUNT = re.compile(
    r"\b(counts?|abundances?|abund|cover|reads|individuals|biomass|density|freq|frequency|presence"
    r"|catch|cpue|quantity|anzahl)\b|^(n|num|number|total|amount|present)$|^(number|no) of "
)
_VALUE = re.compile(
    r"\b(values?|results?|concentration|conc|expression|expr|intensity|tpm|fpkm|cpm|score|response"
    r"|rating|answer|measurement|peak area)\b"
)
_ABOUT_VALUE = re.compile(r"\b(limit|lod|loq|mdl|sd|se|error|uncertainty|flag|qualifier|units?)\b")
# These tell apart the entries of one sample, and never the samples.
_ABOUT_ENTRY = re.compile(
    r"\b(sex|stage|size|length|height|mass|weight|dbh|notes?|comments?|remarks?|observer|layer)\b"
)
_PLACE = re.compile(f"{vocabulary.SITES}|sample|locality|location")
_SETTINGS = ("place", "condition")
_MOST_COLUMNS = 120


@dataclass
class LongList:
    variable: int  # the column whose entries become columns
    genus: int | None  # what goes before those entries, if they are epithets
    value: int | None  # with none, an entry means presence
    keys: list[int]  # the columns that together tell the sample
    samples: Array  # each line's sample and variable, numbered as they first come
    variables: Array
    labels: list[int]  # the columns that are constant within a sample
    are_amounts: bool  # so that repeats add up, and an absent pair is zero
    treat_as: TreatAs | None

    def roles(self, width: int) -> list[Role]:
        known: dict[int | None, Role] = dict.fromkeys(self.labels, "label")
        known[self.genus] = "label"
        known |= dict.fromkeys(self.keys, "name")
        known[self.variable], known[self.value] = "variable", "measurement"
        return [known.get(index, "ignored") for index in range(width)]


def find_list(
    cells: Cells, roles: list[Role], chosen: Mapping[int, Role], *, demanded: bool
) -> LongList | None:
    """The list in the cells, or None for an ordinary table. `chosen` are the user's roles."""
    is_possible = not is_sparse(cells.numbers) and (demanded or 1 < len(roles) <= _MOST_COLUMNS)
    found = _Search(cells, roles, chosen, demanded).run() if is_possible else None
    if demanded and found is None:
        raise LowdimError(
            "A long list needs a column of samples, one of variables, and at most one of values.",
            remedy='Give those columns the roles "name", "variable" and "measurement".',
            parameter="kind",
        )
    return found


class _Search:
    def __init__(
        self, cells: Cells, roles: list[Role], chosen: Mapping[int, Role], demanded: bool
    ) -> None:
        self.cells, self.roles, self.chosen, self.demanded = cells, roles, chosen, demanded
        self.keys = [vocabulary.key(title) for title in cells.titles]
        self.used = [j for j, role in enumerate(roles) if role != "ignored"]
        self.free = [j for j in self.used if j not in chosen]
        self.codes = cache(self._codes)

    def run(self) -> LongList | None:
        variable, kind = self._variable()
        if variable is None or (not self.demanded and len(self._given("measurement")) > 1):
            return None
        value, genus = self._value(variable, kind), self._genus(variable, kind)
        variables = _combined(*(self.codes(j) for j in (genus, variable) if j is not None))
        if kind == "taxa" and genus is None:
            variables = self._without_slips(variable)
        others = [j for j in self.used if j not in (variable, genus, value)]
        keys = self._given("name") or self._sample_keys(variables, others)
        if not keys or len(self._given("measurement")) > 1:
            return None
        samples = _combined(*map(self.codes, keys))
        labels = [j for j in others if _follows(self.codes(j), samples)]
        amounts = None if value is None else self.cells.column(value)
        if amounts is None or value is None:
            are_amounts = True
        elif kind == "genes":
            are_amounts = is_whole(amounts) and not (amounts < 0).any()
        else:
            is_named = kind in ("reads", "taxa", "higher taxa") or _AMOUNT.search(self.keys[value])
            is_tally = not kind and is_whole(amounts) and np.nanmin(amounts) == 1
            are_amounts = bool(is_named or is_tally) and not (amounts < 0).any()
        are_reads = kind == "reads" or (value is not None and "reads" in self.keys[value])
        treat_as: TreatAs | None = None
        if kind == "genes":
            treat_as = "expression"
        elif are_amounts and are_reads:
            treat_as = "reads"
        elif are_amounts and kind == "taxa":
            treat_as = "abundances"
        found = LongList(
            variable, genus, value, keys, samples, variables, labels, are_amounts, treat_as
        )
        return found if self.demanded or self._is_convincing(found, kind, others) else None

    def _given(self, role: Role) -> list[int]:
        return [j for j, its in self.chosen.items() if its == role]

    def _codes(self, index: int) -> Array:
        if not self.cells.is_text(index):
            return _combined(np.unique(self.cells.column(index), return_inverse=True)[1])
        seen: dict[str, int] = {}
        return np.array([seen.setdefault(cell, len(seen)) for cell in self.cells.text(index)])

    def _without_slips(self, index: int) -> Array:
        """Codes under which "Poa annua" and "poa annua." are one species. CO is not Co."""
        codes, text = self.codes(index), self.cells.text(index)
        names = (text[row] for row in np.unique(codes, return_index=True)[1].tolist())
        plain = [loose_group(name) if len(name) > 4 else name for name in names]
        return _combined(np.unique(plain, return_inverse=True)[1])[codes]

    def _is_design(self, index: int) -> bool:
        return vocabulary.DESIGN.search(self.keys[index]) is not None

    def _is_numbering(self, index: int) -> bool:
        """Whether a column runs 1, 2, 3 ... with no gap, and is not titled as a value."""
        values, key = self.cells.column(index), self.keys[index]
        is_titled = _AMOUNT.search(key) or _VALUE.search(key) or vocabulary.context(key)
        return not is_titled and is_whole(values) and np.ptp(values) == self.codes(index).max()

    def _kind(self, index: int) -> str:
        return next((k for k, title in _VARIABLES.items() if title.fullmatch(self.keys[index])), "")

    def _variable(self) -> tuple[int | None, str]:
        if given := self._given("variable"):
            return (given[0], self._kind(given[0])) if len(given) == 1 else (None, "")
        columns = [j for j in self.free if self.roles[j] != "measurement" or self.demanded]
        measured = [j for j in self.used if self.roles[j] == "measurement"]
        # Searching a large table takes time, so its titles must give some hope.
        has_value = any(_AMOUNT.search(key) or _VALUE.search(key) for key in self.keys)
        most = 12 if has_value or len(self.cells) < 20_000 else 2
        if not self.demanded and len(measured) > most:
            return None, ""
        for kind in _VARIABLES:
            if titled := [j for j in columns if self._kind(j) == kind]:
                # Of a species' code and its name, the name makes the better title.
                best = max(titled, key=lambda j: (self.codes(j).max(), self.cells.is_text(j), j))
                return best, kind
        texts = [j for j in columns if self.cells.is_text(j)]
        if texts and self.keys[texts[-1]] in ("name", "key") and "value" in self.keys:
            return texts[-1], "parameters"  # as tidyr calls them
        places = [j for j in self.used if j not in texts and _PLACE.match(self.keys[j])]
        is_bare = len(self.used) == 3 and len(texts) + len(places) == 2 > len(places)
        if not (is_bare or self.demanded):
            return None, ""
        columns = texts or [j for j in self.free if j not in measured[-1:]]
        return max(columns, key=lambda j: (not self._is_design(j), j), default=None), ""

    def _genus(self, variable: int, kind: str) -> int | None:
        entries = self.cells.text(variable, slice(200))
        epithets = sum(cell.islower() and " " not in cell for cell in entries)
        has_genus = kind == "taxa" and 2 * epithets > len(entries) and "genus" in self.keys
        return self.keys.index("genus") if has_genus else None

    def _value(self, variable: int, kind: str) -> int | None:
        if given := self._given("measurement"):
            return given[0]
        numeric = [j for j in self.free if j != variable and not self.cells.is_text(j)]
        numeric = [j for j in numeric if not _ABOUT_VALUE.search(self.keys[j])]
        for title in (_AMOUNT, _VALUE):
            if titled := [j for j in numeric if title.search(self.keys[j])]:
                # A sample's own cover or total is not its species'.
                least = len(self.cells) / 4
                varied = (j for j in titled if np.count_nonzero(np.diff(self.codes(j))) > least)
                return next(varied, titled[0])
        # A plot's area or pH is no value of a species, but a peak's area is that of a compound.
        settings = ("annotation",) if kind == "genes" else _SETTINGS if kind else ()
        plain = (j for j in numeric if self.roles[j] == "measurement" and not self._is_design(j))
        return max(
            (j for j in plain if vocabulary.context(self.keys[j]) not in settings), default=None
        )

    def _sample_keys(self, variables: Array, others: list[int]) -> list[int]:
        """The fewest columns under which a variable comes once, as far as any can see to that."""
        count = len(variables)
        candidates = [
            j
            for j in others
            if j in self.free
            and not _ABOUT_VALUE.search(self.keys[j])
            and (self._is_design(j) or not _ABOUT_ENTRY.search(self.keys[j]))
            and (self._is_design(j) or self.roles[j] != "measurement" or self._is_numbering(j))
            and not _follows(self.codes(j), variables)
        ]
        keys: list[int] = []
        samples, repeats = np.zeros(count, int), count - 1 - variables.max()
        is_stated = {j: self._is_design(j) or self.keys[j].endswith("id") for j in candidates}
        for index in sorted(candidates, key=lambda j: not is_stated[j]):
            finer = _combined(samples, self.codes(index))
            left = count - 1 - _combined(finer, variables).max()
            # A column with no telling title must explain more than a few repeated entries.
            is_needed = left < repeats if is_stated[index] else left < 0.9 * repeats > 0.2 * count
            if (is_needed or not keys) and 1.5 * (finer.max() + 1) <= count:
                keys, samples, repeats = [*keys, index], finer, left
        for index in keys[:]:
            rest = [self.codes(j) for j in keys if j != index]
            if rest and _follows(self.codes(index), _combined(*rest)):
                keys.remove(index)
        return sorted(keys)

    def _is_convincing(self, found: LongList, kind: str, others: list[int]) -> bool:
        count, rows, columns = len(self.cells), found.samples.max() + 1, found.variables.max() + 1
        pairs = _combined(found.samples, found.variables).max() + 1
        settings = (*_SETTINGS, "annotation") if kind == "genes" else _SETTINGS
        is_counted = found.value is not None and _AMOUNT.search(self.keys[found.value])
        for index in others:
            key = self.keys[index]
            is_aside = _ABOUT_VALUE.search(key) or _AMOUNT.search(key) or _VALUE.search(key)
            is_measured = self.roles[index] == "measurement" and index not in found.labels
            is_setting = self._is_design(index) or vocabulary.context(key) in settings
            is_aside = is_aside or (is_counted and _ABOUT_ENTRY.search(key))
            is_own = is_measured and not (is_aside or is_setting)
            if is_own and not _follows(self.codes(index), found.variables):
                return False  # Each line is a case with several measurements.
        if rows < 3 or pairs < 1.2 * columns or pairs < 1.5 * rows:
            return False
        if not found.are_amounts and pairs < 0.05 * rows * columns:
            return False
        if found.value is None:
            has_place = any(map(self._is_design, found.keys)) or not others[1:]
            return kind in ("taxa", "reads") and columns >= 5 and has_place
        title = self.keys[found.value]
        if not found.are_amounts and _follows(self.codes(found.value), found.samples):
            return False
        if kind and (_AMOUNT.search(title) or _VALUE.search(title)):
            return columns >= 3 and (found.are_amounts or 5 * pairs >= count)
        return min(rows, columns) >= 4 and pairs >= 0.95 * count and not _ABOUT_ENTRY.search(title)


def _combined(*columns: Array) -> Array:
    """A number for each combination of codes, in the order in which they first come."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        both = codes * (column.max() + 1) + column
        _, firsts, inverse = np.unique(both, return_index=True, return_inverse=True)
        codes = np.argsort(np.argsort(firsts))[inverse]
    return codes


def _follows(codes: Array, groups: Array) -> bool:
    """Whether `codes` are constant within each group."""
    one = np.empty(groups.max() + 1, codes.dtype)
    one[groups] = codes
    return bool((one[groups] == codes).all())
