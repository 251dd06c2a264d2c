"""Which columns hold ordered words, and the rank of each word."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ..cells import is_whole
from .rating_words import Rating, is_no_answer, plain, rating
from .word_columns import Meanings, WordColumn

_MOST_WORDS = 30  # a scale's points, in each of their spellings
_NUMBERED = re.compile(
    r"[(\[]?([-+]?\d\d?)(?:\s*[-–=:.)\]]\s*|\s+)[(\"]?([^\W\d].*)|(\D+?)\s*[(\[=:]?\s*(-?\d\d?)[)\]]?"
)
_SHORT = {"SD": "strongly disagree", "D": "disagree", "N": "neutral", "U": "undecided"}
_SHORT |= {"A": "agree", "SA": "strongly agree"}


@dataclass
class Scale:
    ranks: Meanings
    is_opinion: bool = True  # unlike low and high, which as often name the groups of an experiment

    @property
    def order(self) -> list[str]:
        ranked = [word for word, rank in self.ranks.items() if rank == rank]
        return sorted(ranked, key=lambda word: self.ranks[word])


def find_scales(columns: list[WordColumn]) -> dict[WordColumn, Scale]:
    few = [c for c in columns if len(c.sample) <= _MOST_WORDS and 0 < len(c.words) <= _MOST_WORDS]
    mixed = [column for column in few if len(column.numbers) and _are_points(column.numbers)]
    worded = [column for column in few if not len(column.numbers)]
    scales = {column: Scale(ranks) for column in worded + mixed if (ranks := _numbered(column))}
    scales |= _between_ends([column for column in mixed if column not in scales])
    scales |= _ranked([column for column in worded if column not in scales])
    for column in worded:
        order = column.cells.orders.get(column.title, [])
        if column not in scales and column.words.keys() <= set(order):  # The format states it.
            scales[column] = Scale({word: rank for rank, word in enumerate(order, 1)}, False)
    return {column: scales[column] for column in columns if column in scales}


def keep_orders(scales: dict[WordColumn, Scale]) -> None:
    """So that a column which stays a label shows its groups in order."""
    for column, scale in scales.items():
        if len(scale.order) > 1 and not len(column.numbers):
            column.cells.orders.setdefault(column.title, scale.order)


def _are_points(numbers: Array) -> bool:
    return is_whole(numbers) and bool(np.abs(numbers).max() <= 10)


def _ranked(columns: list[WordColumn]) -> dict[WordColumn, Scale]:
    subjects = {rating(word).subject for column in columns for word in column.words} - {""}
    uses = Counter(word for column in columns for word in column.words)
    # One word that no other column has, such as "EN" throughout, is no point of their scale.
    columns = [c for c in columns if len(c.words) > 1 or uses[next(iter(c.words))] > 1]
    rated = {column: ratings for column in columns if (ratings := _ratings(column, subjects))}
    scales = {}
    # Columns share a scale, so one that lacks some of its points takes them from the others.
    pools: list[tuple[str, set[Rating], list[WordColumn]]] = []
    for column in sorted(rated, key=lambda column: -len(set(rated[column].values()))):
        own = set(rated[column].values())
        subject = max(its.subject for its in own)
        for shared, points, members in pools:
            if subject in (shared, "") and _is_part(own, points):
                points |= own
                members.append(column)
                break
        else:
            pools.append((subject, own, [column]))
    for subject, points, members in pools:
        places = _places(points)
        is_graded = any(its.is_graded and (its.place or len(places) > 2) for its in points)
        if len(places) > 1 and is_graded:
            for column in members:
                ranks = {word: places.index(its.place) + 1.0 for word, its in rated[column].items()}
                is_opinion = subject not in ("amount", "plus") and len(places) > 2
                scales[column] = Scale(ranks | _unanswered(column), is_opinion)
    return scales


def _is_part(own: set[Rating], points: set[Rating]) -> bool:
    ours, theirs = ({its.place for its in ratings} for ratings in (own, points))
    is_complete = len(ours) > 3 and ours == {-place for place in ours}
    return ours <= theirs or (2 * len(ours & theirs) >= len(ours) and not is_complete)


def _unanswered(column: WordColumn) -> Meanings:
    return {word: np.nan for word in column.words if is_no_answer(word)}


def _numbered(column: WordColumn) -> Meanings | None:
    """Points that carry their number, as in "1 - Never", whether all do or only the ends."""
    ranks, labels, between = _unanswered(column), {}, column.numbers
    for word in [word for word in column.words if word not in ranks]:
        if not (match := _NUMBERED.fullmatch(word)):
            return None
        labels[word] = match[2] or match[3]
        ranks[word] = np.nan if is_no_answer(labels[word]) else float(match[1] or match[4])
    if not labels:
        return ranks if len(between) else None
    # "1 - North" is a code, "3 stars" has a unit, and "5 e" a flag.
    is_rated = any(rating(label).is_graded for label in labels.values())
    are_ends = len(between) > 0 and all(
        re.fullmatch(r"\D{4,}", label) and not between.min() <= ranks[word] <= between.max()
        for word, label in labels.items()
    )
    points = {ranks[word] for word in labels}
    is_distinct = len({label.lower() for label in labels.values()}) >= len(points)
    return ranks if is_distinct and (is_rated or are_ends) else None


def _between_ends(columns: list[WordColumn]) -> dict[WordColumn, Scale]:
    """Words for the ends and perhaps the middle of a scale, and numbers for its other points."""
    ends = {c: {word: rating(word) for word in c.words if not is_no_answer(word)} for c in columns}
    beside: dict[str, set[float]] = {}  # the numbers that each word is seen with, in any column
    for column, ratings in ends.items():
        for word in ratings:
            beside.setdefault(word, set()).update(np.unique(column.numbers).tolist())
    scales = {}
    for column, ratings in ends.items():
        points = set().union(*(beside[word] for word in ratings))
        if (
            len(points) < 2
            or {"yes", "no"} & set(map(plain, ratings))
            or not all(its.is_graded for its in ratings.values())
        ):
            continue
        low, high = min(*points, 2) - 1, max(points) + 1
        ranks = {
            word: (low + high + np.sign(its.place) * (high - low)) / 2
            for word, its in ratings.items()
        }
        if len(set(ranks.values())) == len(set(ratings.values())):
            scales[column] = Scale(ranks | _unanswered(column))
    return scales


def _ratings(column: WordColumn, subjects: set[str]) -> dict[str, Rating] | None:
    """Each word's rating, if all but a few slips rate one thing. `subjects` are the table's."""
    answers = [word for word in column.words if not is_no_answer(word)]
    if {"SA", "SD"} & set(answers) and set(answers) <= _SHORT.keys():
        return {word: rating(_SHORT[word]) for word in answers}
    if ratings := _of_one_subject(column, {word: rating(word) for word in answers}, subjects):
        return ratings
    # "Never true" and "Often true", or "Low risk" and "High risk", differ in their other words.
    parts = {word: plain(word).split() for word in answers}
    counts = Counter(part for its in parts.values() for part in set(its))
    shared = {part for part, count in counts.items() if count >= max(2, len(answers) - 1)}
    rest = {word: " ".join(p for p in its if p not in shared) for word, its in parts.items()}
    if not shared or not all(rest.values()):
        return None
    return _of_one_subject(column, {word: rating(rest[word]) for word in answers}, subjects)


def _of_one_subject(
    column: WordColumn, ratings: dict[str, Rating], subjects: set[str]
) -> dict[str, Rating] | None:
    weights = Counter[str]()
    for word, its in ratings.items():
        # "Important" and "interested" only seem to start with a negation.
        if its.subject[:2] in ("in", "im", "ir") and its.subject[2:] in subjects:
            ratings[word] = Rating(-its.place, its.subject[2:], its.is_graded, True)
        weights[ratings[word].subject] += column.words[word] if its.subject else 0
    subject = max(weights, key=lambda subject: weights[subject], default="")
    count = column.words.total()
    most_slips = max(1, count / 20) if count >= 10 else 0
    if weights.total() - weights[subject] > most_slips:
        return None
    ratings = {word: its for word, its in ratings.items() if its.subject in (subject, "")}
    if subject in ("amount", "frequency", "plus", ""):
        # "None" and "Not at all" are less than "Low".
        nothing = [
            word for word, its in ratings.items() if subject and not its.subject and its.place < 0
        ]
        marks = ("-", "–") if subject == "plus" else ("none", "nil")
        nothing += [gap for gap in column.gaps if gap.lower() in marks]
        ratings |= dict.fromkeys(nothing, Rating(-9, ""))
    return {word: its._replace(subject=subject) for word, its in ratings.items()}


def _places(points: set[Rating]) -> list[float]:
    """In order. A scale with two poles has each degree on both sides, chosen by anyone or not."""
    places = {its.place for its in points}
    opposites = {its.place for its in points if its.is_opposite}
    if len(opposites) > 1 or (opposites and 0 in places):
        mirrored = places | {-place for place in places}
        sides = [sum(place * sign > 0 for place in places) for sign in (-1, 1)]
        # Not so if the sides have other words for the same degree: "strongly" and "completely".
        if len(mirrored - {0}) == 2 * max(sides):
            places = mirrored
    return sorted(places)
