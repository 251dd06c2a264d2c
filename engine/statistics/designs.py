"""Which rows may be exchanged: finding paired, repeated and nested designs in the other labels."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import LowdimError
from ..runtime.progress import report
from .terms import CHUNK, Term, names_title, term_for

_FEWEST_SUBJECTS, _MANY_SUBJECTS = 6, 12
_SMALL = 30  # rows in one subject
_MOSTLY = 0.8
_SUBJECT_NAME = re.compile(
    r"subj|patient|participant|person|individual|animal|mouse|donor|host|plot|block|site|station"
    r"|volunteer|transect|pair|tank|cage|litter|(?<![a-z])id(?![a-z])|(?-i:[a-z]I[Dd]$)",
    re.IGNORECASE,
)
# Such as the cells of a factorial experiment, which look like subjects of like size.
_TREATMENT_NAME = re.compile(r"^(trt|treat|condition|dose)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Design:
    """A label is shuffled among the units, or else the rows, within each block."""

    units: Term | None = None
    blocks: Term | None = None

    def take(self, rows: Array) -> "Design":
        return Design(*(term.take(rows) if term else None for term in (self.units, self.blocks)))

    @property
    def subject(self) -> Term | None:
        return self.units or self.blocks

    @property
    def kind(self) -> Literal["free", "paired", "repeated", "nested"]:
        if self.units or not self.blocks:
            return "nested" if self.units else "free"
        return "paired" if self.blocks.sizes.max() == 2 else "repeated"

    @property
    def in_words(self) -> str:
        """To follow "shuffled"."""
        within = f"within each {self.blocks.name}" if self.blocks else ""
        if self.units:
            return f"{within} with each {self.units.name} kept whole".lstrip()
        return within or "freely among the rows"


def subject_codes(subject: Term | None, count: int) -> Array:
    """Numbered without a gap. A row with no subject is a subject of its own."""
    if subject is None:
        return np.arange(count)
    codes, blank = subject.codes.copy(), ~subject.known
    codes[blank] = len(subject.sizes) + np.arange(np.count_nonzero(blank))
    return codes


def varies_within(term: Term, subject: Term) -> Array:
    """For each subject with several rows, whether the term takes several values among them."""
    report("Looking for the design")
    codes = subject_codes(subject, len(term.values))
    sizes, one = np.bincount(codes), np.empty(codes.max() + 1, term.values.dtype)
    one[codes] = term.values
    return (np.bincount(codes, term.values != one[codes]) > 0)[sizes > 1]


def possible_subjects(data: Dataset, mapped: Collection[str] = ()) -> list[Term]:
    """The labels that put rows together, and owe nothing to the measurements."""
    found, candidates = [], dict(data.labels)
    if len(set(some := data.names[:CHUNK])) < len(some):
        candidates.setdefault(names_title(data), data.names)
    for name, values in candidates.items():
        if name in data.derived or name in mapped:
            continue
        term = Term.of(name, values)
        numbers = term.values[term.known]
        if np.array_equal(numbers, numbers.round()) and 1 < len(term.sizes) < len(numbers):
            found.append(term)
    return found


def design_for(data: Dataset, within: Any, term: Term, rows: Array, others: list[Term]) -> Design:
    """`term` and `others` hold only the `rows`. `within` is as in `group_test`."""
    if within is False:
        return Design()
    if within is None or within is True:
        return _found_design(term, others)
    subject = term_for(data, within, "within").take(rows)
    varies = varies_within(term, subject)
    if not len(varies):
        raise LowdimError(
            f'No two rows have the same "{subject.name}", so it cannot be the subject.',
            remedy="Choose another label, or shuffle freely.",
            parameter="within",
        )
    if varies.any():
        return Design(blocks=subject)
    if _is_alias(term, subject):
        raise LowdimError(
            f'Each group of "{term.name}" is a single "{subject.name}", so a difference between '
            "the groups cannot be told from one between those.",
            remedy="This design cannot be tested: it takes several in a group.",
            parameter="within",
        )
    return Design(units=subject)


def design_of_label(data: Dataset, label: str, mapped: Collection[str]) -> Design:
    """The design that a test of this label finds by itself, with a value for every row."""
    term = term_for(data, label, "label")
    subjects = {one.name: one for one in possible_subjects(data, mapped) if one.name != label}
    rows = np.flatnonzero(term.known)
    found = _found_design(term.take(rows), [one.take(rows) for one in subjects.values()])
    return Design(*(subjects[one.name] if one else None for one in (found.units, found.blocks)))


def _found_design(term: Term, others: list[Term]) -> Design:
    varies = {one: varies_within(term, one) for one in others if _has_many_groups(one)}
    nests = [one for one in varies if not varies[one].any() and not _is_alias(term, one)]
    # To miss a nesting makes p far too low, and chance makes none in a dozen named groups.
    nests = [
        one for one in nests if _is_like_subjects(one, len(one.groups or ()) >= _MANY_SUBJECTS)
    ]
    crossed = [one for one in varies if varies[one].all() and _is_like_subjects(one, False)]
    crossed = [one for one in crossed if not _is_like_scores(one)]
    # The largest units are the ones that are independent, and the smallest blocks the most alike.
    units = min(nests, key=lambda one: len(one.sizes), default=None)
    if units:
        crossed = [one for one in crossed if not varies_within(_filled(one), units).any()]
    blocks = max(
        crossed, key=lambda one: (is_named_as_subject(one.name), len(one.sizes)), default=None
    )
    return Design(units, blocks)


def _filled(subject: Term) -> Term:
    return replace(subject, values=subject_codes(subject, len(subject.values)))


def _is_alias(term: Term, subject: Term) -> bool:
    """Whether a subject, within which the term is constant, only renames its groups."""
    count = len(subject.sizes) + np.count_nonzero(~subject.known)
    return term.groups is not None and count == len(term.groups)


def is_named_as_subject(name: str) -> bool:
    return bool(_SUBJECT_NAME.search(name))


def _has_many_groups(label: Term) -> bool:
    is_treatment = _TREATMENT_NAME.search(label.name) and not is_named_as_subject(label.name)
    return len(label.sizes) >= _FEWEST_SUBJECTS and not is_treatment


def _is_like_subjects(label: Term, is_likely: bool) -> bool:
    """Whether its groups are small, and mostly of like size."""
    sizes, usual = label.sizes, np.median(label.sizes)
    if is_likely or is_named_as_subject(label.name):
        ratio = 4  # Subjects drop out, or are followed for long.
    elif not 1 < usual <= max(_SMALL, len(sizes)):
        return False
    elif label.groups is None and np.mean(sizes == usual) < _MOSTLY:
        return False  # Ages and years fall into small groups too, but not into equal ones.
    else:
        ratio = 2
    alike = (sizes >= usual / ratio) & (sizes <= ratio * usual)
    return bool(alike.mean() > 0.6 and sizes[alike & (sizes > 1)].sum() > len(label.values) / 2)


def _is_like_scores(label: Term) -> bool:
    """Readings on a scale make numbered groups too, but unequal ones that lie all over the file."""
    if label.groups is None or is_named_as_subject(label.name):
        return False
    are_numbers = all(re.fullmatch(r"-?\d+", group) for group in label.groups)
    runs = 1 + np.count_nonzero(np.diff(label.codes[label.known]))
    are_equal = np.mean(label.sizes == np.median(label.sizes)) >= _MOSTLY
    return bool(are_numbers and runs > len(label.sizes) and not are_equal)


def offered_subjects(term: Term, others: list[Term]) -> dict[str, str]:
    """The labels that a user may name as the subject, and the scheme that each would give."""
    offers = {}
    for other in others:
        varies = varies_within(term, other)
        if len(other.sizes) < 2 or not len(varies):
            continue
        is_named = other.groups is not None or is_named_as_subject(other.name)
        if not is_named and np.median(other.sizes) == 1:  # A quantity with a few ties.
            continue
        if varies.any():
            offers[other.name] = "within"
        elif not _is_alias(term, other):
            offers[other.name] = "whole"
    return offers


def unapplied_design_notes(design: Design, term: Term, offers: dict[str, str]) -> list[str]:
    """Where a label hints that rows belong together, though the design leaves it out."""
    if design.units:
        return []
    likely = sorted(offers, key=lambda name: not is_named_as_subject(name))
    for name in likely:
        if offers[name] == "whole":
            hint = f'"{term.name}" never varies within one "{name}"'
        elif is_named_as_subject(name) and not design.blocks:
            hint = f'Several rows have the same "{name}"'
        else:
            continue
        return [f"{hint}. If rows that share one are not independent, name it as the subject."]
    return []
