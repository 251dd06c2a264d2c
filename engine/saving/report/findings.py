"""The analyses of one map, as they hold for the labels of today."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ...core.analysis import Analysis
from ...core.embedding import Embedding
from ...data.dataset import Dataset
from ...errors import LowdimError
from ...quality.assess import Assessment
from ...quality.verdict import judge
from ...statistics.clusters.result import CLUSTERS, Clusters
from ...statistics.findings import current
from ...statistics.fitting import DRIVERS, fit_variables, from_stored
from ...statistics.group_wording import GROUP_TEST, distances_in_words
from ...statistics.groups import GroupTest
from ...statistics.resampling.shuffled import Baseline, baseline_among, shuffles
from ...statistics.resampling.uncertainty import Stability, stability_among
from ...statistics.shuffles import USUAL_PERMUTATIONS


@dataclass(frozen=True, eq=False)
class Asked:
    """An answer, and how many permutations were asked for."""

    answer: Any
    permutations: int


@dataclass(frozen=True, eq=False)
class Findings:
    result: Embedding
    data: Dataset  # with the labels as they are now
    assessment: Assessment
    baseline: Baseline | None
    stability: Stability | None
    tests: Sequence[Asked]  # each with the values of a group test
    drivers: Asked | None  # with a list of fits
    clusters: Clusters | None
    notes: Sequence[str]  # on analyses that no longer hold

    @classmethod
    def of(
        cls,
        result: Embedding,
        data: Dataset | None = None,
        analyses: Sequence[Analysis] = (),
        assessment: Assessment | None = None,
    ) -> "Findings":
        """A test or a fit that is unfinished, or older than the labels, is made again."""
        data, notes = data or result.data, []
        if not (assessment and assessment.verdict):
            assessment = judge(result)
        if not (baseline := baseline_among(analyses, result)):
            with suppress(LowdimError):
                *_, baseline = shuffles(result)
        tests = list(_answers(GROUP_TEST, analyses, result, data, notes))
        drivers = next(_answers(DRIVERS, analyses, result, data, notes), None)
        found = [Clusters.from_analysis(one) for one in analyses if one.kind == CLUSTERS]
        clusters = _beside(found[-1], result) if found else None
        steady = stability_among(analyses, result)
        return cls(result, data, assessment, baseline, steady, tests, drivers, clusters, notes)


def _answers(
    kind: str, analyses: Sequence[Analysis], result: Embedding, data: Dataset, notes: list[str]
) -> Iterator[Asked]:
    holding = current(analyses, kind, result, data)
    for one in (one for one in analyses if (one.kind, one.run) == (kind, result.id)):
        request = {name: value for name, value in one.request.items() if name != "labels"}
        try:
            # A test for a figure stops short of its pairs.
            if one in holding and one.results.get("pairs", ()) is not None:
                answer = one.results if kind == GROUP_TEST else from_stored(one.results)
            elif kind == GROUP_TEST:
                answer = dict(GroupTest(result.fit.seen, data, **request))
            else:
                answer = list(fit_variables(data, result, **request).values())
        except LowdimError as refusal:
            what = f'test of "{request["label"]}"' if kind == GROUP_TEST else "fit of the variables"
            notes.append(f"The {what} is left out, as it cannot be made now. {refusal}")
            continue
        yield Asked(answer, request.get("permutations", USUAL_PERMUTATIONS))


def _beside(clusters: Clusters, result: Embedding) -> Clusters:
    """Clusters are kept for the data, and so may have been found with another run's steps."""
    judged = result.fit.prepared
    is_in_one = clusters.of_rows(len(result.coords)) >= 0
    has_other_rows = (is_in_one & (judged.rows.targets < 0)).any()
    if has_other_rows or clusters.distances not in ("", distances_in_words(judged)):
        note = "These clusters were found for another map, of other rows or other distances."
        return replace(clusters, notes=[note, *clusters.notes])
    return clusters
