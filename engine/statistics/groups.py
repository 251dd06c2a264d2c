"""Do the groups differ? `group_test`, and the answer that it gives."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from ..arrays import Array
from ..core.embedding import Embedding
from ..core.request import PREPARING, preparation_settings
from ..core.source import dataset_for
from ..data.dataset import Dataset
from ..data.tabular import Columns, Tabular
from ..errors import LowdimError
from ..preparing.cache import PreparedCache
from ..preparing.prepare import Prepared
from ..quality.score import distances_to_judge
from ..runtime.progress import report
from ..runtime.progress_bar import progress_bar
from ..wording import counted, listed
from .designs import Design, design_for, offered_subjects, possible_subjects, unapplied_design_notes
from .group_wording import distances_in_words, sentence, table_of_test
from .pair_sums import Pairs
from .permanova import Outcome, anosim, anova, centroid_distances, permanova
from .shuffles import USUAL_PERMUTATIONS, Shuffler, enough_for_holm, holm, sample_of
from .terms import Term, mapped_names, reason_for_no_p, term_for
from .tested_rows import usable_rows

MOST_PAIRED_GROUPS = 20
_FEW_VALUES = 6
_DOUBLE_PRECISION_ROWS = 1_000
# The keys that are worked out when first read, under the attribute that holds them.
_LATER = {
    "_dispersion": ("dispersion_f", "dispersion_p", "dispersion_p_adjusted", "spreads"),
    "_sentence": ("sentence",),
    "_anosim": ("anosim_r", "anosim_p"),
    "_each_pair": ("pairs",),
}
# What stands in for the slowest of those until they are known.
_SLOW: dict[str, Any] = {"anosim_r": math.nan, "anosim_p": math.nan, "pairs": None}


@progress_bar()
def group_test(
    data: Any,
    label: Any,
    *,
    after: Any = None,
    within: Any = None,
    permutations: int = USUAL_PERMUTATIONS,
    seed: int = 0,
    **preparation: Any,
) -> "GroupTest":
    """Test by PERMANOVA whether the rows differ with a label, allowing for `after` first.

    `data` is anything that `embed` takes, with the same keywords of preparation, or a finished map,
    whose own distances are then used. A label is a name, or a value for each row. `within` names
    the subject of a paired, repeated or nested design: None finds it, and False shuffles freely.

    >>> found = group_test(sample("iris"), "species")
    >>> round(found["r2"], 2), found["p"]
    (0.87, 0.001)
    """
    if unknown := [name for name in preparation if name not in PREPARING]:
        raise LowdimError(
            f"The test has no option {listed(unknown)}.",
            remedy=f"It takes after, within, permutations, seed, {', '.join(PREPARING)}.",
        )
    if isinstance(data, Embedding):
        prepared = (
            distances_to_judge(data.data, data, preparation) if preparation else data.fit.seen
        )
    else:
        settings = preparation_settings(preparation)
        prepared = PreparedCache(dataset_for(data, settings)).get(settings)
    return GroupTest(prepared, prepared.data, label, after, within, permutations, seed)


class GroupTest(Mapping[str, Any], Tabular):
    """Plain values by name; docs/groups.md lists them. One that does not apply is NaN."""

    def __init__(
        self,
        prepared: Prepared,
        data: Dataset,
        label: Any,
        after: Any = None,
        within: Any = None,
        permutations: int = USUAL_PERMUTATIONS,
        seed: int = 0,
    ) -> None:
        """The labels are those of `data`, which may have gained some since it was prepared."""
        shuffler = Shuffler(Design(), permutations, seed)
        term = term_for(data, label, "label")
        first = None if after is None else term_for(data, after, "after")
        rows, notes = usable_rows(prepared, [term, first] if first else [term])
        term, first = _varying(term.take(rows)), first and _varying(first.take(rows))
        mapped = mapped_names(prepared)
        subjects = possible_subjects(data, mapped)
        others = [other.take(rows) for other in subjects if other.name != term.name]
        design = design_for(data, within, term, rows, others)
        offers = offered_subjects(term, others)

        some, self._space = sample_of(term, design, shuffler.seed), prepared.space
        self._rows = prepared.rows.targets[rows[some]]
        self._term = _varying(term.take(some))
        self._after = first and _varying(first.take(some))
        self._design = design.take(some)
        names = [term.name, first.name] if first else [term.name]
        reasons = (reason_for_no_p(data, name, mapped) for name in names)
        reason = next(filter(None, reasons), "")
        self._shuffler = None if reason else replace(shuffler, design=self._design)
        self._pairs = self._pairs_among(self._rows)
        found = self._tested(self._pairs, self._term, self._after, self._shuffler)
        chance, groups = found.chance, self._term.groups
        if within is None:
            notes += unapplied_design_notes(design, term, offers)
        notes += _remarks(
            self._term, design, is_column=term.name not in data.labels and bool(reason)
        )
        self._known: dict[str, Any] = {
            "label": term.name,
            "after": first.name if first else None,
            "f": found.f,
            "r2": found.r2,
            "p": chance.p if chance else math.nan,
            "df": found.df,
            "residual_df": found.residual_df,
            "scheme": f"{term.name} was shuffled {design.in_words}",
            "design": design.kind,
            "subject": design.subject.name if design.subject else None,
            "offers": offers,
            "permutations": chance.tried if chance else 0,
            "exact": bool(chance and chance.is_exact),
            "least_p": chance.least if chance else math.nan,
            "reason": reason,
            "groups": dict(zip(groups, self._term.sizes.tolist(), strict=True)) if groups else {},
            "rows": len(some),
            "sampled_from": len(rows) if len(some) < len(rows) else None,
            "distances": distances_in_words(prepared),
            "notes": notes,
        }

    def __getitem__(self, key: str) -> Any:
        for part, keys in _LATER.items():
            if key in keys:
                with progress_bar():
                    return getattr(self, part)[key]
        return self._known[key]

    def __iter__(self) -> Iterator[str]:
        return iter([*self._known, *(key for keys in _LATER.values() for key in keys)])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def in_stages(self) -> Iterator[dict[str, Any]]:
        """The values so far, as each of the slow ones comes. The first has the sentence."""
        found = {key: self[key] for key in self if key not in _SLOW} | _SLOW
        yield found
        for keys in (_LATER["_anosim"], _LATER["_each_pair"]):
            found = found | {key: self[key] for key in keys}
            yield found

    def __repr__(self) -> str:
        return self["sentence"]

    def _table(self) -> tuple[Columns, Any]:
        return table_of_test(self), None

    def _pairs_among(self, rows: Array) -> Pairs:
        # Subjects or a first label may hold nearly all the variance, leaving the rest to rounding.
        is_plain = self._design.kind == "free" and not self._after
        single = is_plain and len(rows) > _DOUBLE_PRECISION_ROWS
        return Pairs.squared(self._space, rows, np.float32 if single else np.float64)

    @staticmethod
    def _tested(pairs: Pairs, term: Term, after: Term | None, shuffler: Shuffler | None) -> Outcome:
        found = permanova(pairs, term, after, shuffler)
        if shuffler and shuffler.design.subject and found.chance and found.chance.least == 1:
            raise LowdimError(
                f'Every shuffle that "{shuffler.design.subject.name}" allows gives the same '
                f'result, so this design cannot test "{term.name}".',
                remedy="It takes more subjects, or another label as the subject.",
                parameter="within",
            )
        return found

    @cached_property
    def _sentence(self) -> dict[str, Any]:
        return {"sentence": sentence(self)}

    @cached_property
    def _dispersion(self) -> dict[str, Any]:
        term, shuffler = self._term, self._shuffler
        if term.groups is None:
            return dict.fromkeys(_LATER["_dispersion"], math.nan) | {"spreads": {}}
        distances = centroid_distances(self._pairs, term)
        f, p = anova(distances, term, shuffler)
        # A small group's centroid is drawn towards its rows (Stier and others 2013).
        sizes, adjusted = term.sizes[term.codes], p
        if shuffler and np.ptp(sizes):
            rows = np.flatnonzero(sizes > 1)
            unbiased = distances[rows] * np.sqrt(sizes[rows] / (sizes[rows] - 1))
            among_them = replace(shuffler, design=self._design.take(rows))
            adjusted = anova(unbiased, term.take(rows), among_them)[1]
        means = np.bincount(term.codes, distances) / term.sizes * self._space.unit
        return {
            "dispersion_f": f,
            "dispersion_p": p,
            "dispersion_p_adjusted": adjusted,
            "spreads": dict(zip(term.groups, means.tolist(), strict=True)),
        }

    @cached_property
    def _anosim(self) -> dict[str, Any]:
        r = p = math.nan
        if self._term.groups is not None:
            r, p = anosim(self._pairs, self._term, self._shuffler)
        return {"anosim_r": r, "anosim_p": p}

    @cached_property
    def _each_pair(self) -> dict[str, Any]:
        groups = self._term.groups or []
        if len(groups) > MOST_PAIRED_GROUPS:
            return {"pairs": []}
        couples, lines = list(combinations(range(len(groups)), 2)), []
        for turn, couple in enumerate(couples):
            report("Comparing each pair of groups", turn / len(couples))
            figures = self._of_pair(couple, len(couples)) if len(couples) > 1 else self
            names = {"first": groups[couple[0]], "second": groups[couple[1]]}
            lines.append(names | {key: figures[key] for key in ("f", "r2", "p")})
        adjusted = holm(np.array([line["p"] for line in lines])).tolist()
        return {"pairs": [line | {"p_holm": p} for line, p in zip(lines, adjusted, strict=True)]}

    def _of_pair(self, couple: tuple[int, int], count: int) -> dict[str, float]:
        rows = np.flatnonzero(np.isin(self._term.codes, couple))
        after, shuffler = self._after and self._after.take(rows), self._shuffler
        if after and len(after.sizes) < 2:
            after = None
        if shuffler:
            permutations = enough_for_holm(shuffler.permutations, count)
            shuffler = Shuffler(self._design.take(rows), permutations, shuffler.seed)
        pairs = self._pairs_among(self._rows[rows])
        try:
            found = self._tested(pairs, self._term.take(rows), after, shuffler)
        except LowdimError:  # Two groups of one, say, or two that share no subject.
            return dict.fromkeys(("f", "r2", "p"), math.nan)
        return {"f": found.f, "r2": found.r2, "p": found.chance.p if found.chance else math.nan}


def _varying(term: Term) -> Term:
    """A quantity with two values is two groups."""
    if len(term.sizes) < 2:
        raise LowdimError(
            f'"{term.name}" has {counted(len(term.sizes), "value")} among the rows that are '
            "compared, and a test needs at least 2.",
            remedy="Choose another label.",
        )
    return term.as_groups() if len(term.sizes) == 2 else term


def _remarks(term: Term, design: Design, is_column: bool) -> Iterator[str]:
    if is_column:
        yield f'To test "{term.name}", give its column the role of a label.'
    elif term.groups is None and len(term.sizes) <= _FEW_VALUES:
        yield (
            f'"{term.name}" is taken as a quantity. To compare its {len(term.sizes)} values as '
            "groups, give its column the role of a group."
        )
    if design.blocks:
        yield (
            f'F and R² count what sets one "{design.blocks.name}" apart from another as '
            "unexplained, so they can be small though p is low."
        )
    if len(term.groups or ()) > MOST_PAIRED_GROUPS:
        yield f"Pairs are compared for at most {MOST_PAIRED_GROUPS} groups."
