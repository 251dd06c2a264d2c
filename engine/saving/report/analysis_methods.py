"""How the map and its data were analysed, as a paper would say it."""

import math
from collections.abc import Iterator

from ...references import Bibliography
from ...statistics.clusters.result import Clusters
from ...statistics.group_wording import permutations_in_words, sample_in_words
from ...statistics.shuffles import LEVEL, enough_for_holm
from ...wording import counted, joined
from .findings import Asked, Findings

_PERMANOVA = "Anderson 2001; McArdle & Anderson 2001"


def analysis_sentences(found: Findings, sources: Bibliography) -> Iterator[str]:
    if baseline := found.baseline:
        sample = f", for a sample of {baseline.rows:,} rows" if baseline.is_sampled else ""
        yield (
            f"The fit was compared with that of {counted(baseline.repeats, 'shuffled data set')}"
            f"{sample}, in which {baseline.scheme[0].lower()}{baseline.scheme[1:]}"
        )
    if steady := found.stability:
        yield (
            f"The stability of the map was judged from {counted(steady.repeats, 'refit')} to "
            "resampled data, each aligned with the map by Procrustes superimposition."
        )
        yield from steady.notes
    for turn, test in enumerate(found.tests):
        yield _on_test(test, sources.cite("" if turn else _PERMANOVA))
    yield from _on_further_tests(found, sources)
    if found.drivers:
        yield from _on_drivers(found.drivers, found.result.coords.shape[1], sources)
    if found.clusters:
        yield _on_clusters(found.clusters)


def _on_test(test: Asked, cited: str) -> str:
    values = test.answer
    subject = "Differences among the groups of" if values["groups"] else "Changes with"
    after = f", after allowing for {values['after']}," if values["after"] else ""
    rows = sample_in_words(values) or counted(values["rows"], "row")
    text = (
        f"{subject} {values['label']}{after} were {'measured' if values['reason'] else 'tested'} "
        f"by PERMANOVA{cited} on {values['distances']} ({rows}), "
    )
    if values["reason"]:
        return f"{text}with no p-value: {values['reason']}."
    return f"{text}with {permutations_in_words(values)} in which {values['scheme']}."


def _on_further_tests(found: Findings, sources: Bibliography) -> Iterator[str]:
    tests = [one for one in found.tests if one.answer["groups"] and not one.answer["reason"]]
    if not tests:
        return
    is_uneven = any(len(set(one.answer["groups"].values())) > 1 for one in tests)
    corrected = ", with and without a correction for unequal group sizes" if is_uneven else ""
    cited = sources.cite(
        "Anderson 2006", "Stier, Geange, Hanson & Bolker 2013" if is_uneven else ""
    )
    yield (
        f"Under the same scheme of permutation, the groups were compared by ANOSIM"
        f"{sources.cite('Clarke 1993')}, and their dispersions by the distances to their "
        f"centroids{corrected}{cited}."
    )
    counts = [
        f"{enough_for_holm(one.permutations, len(pairs)):,} permutations"
        + (f" for {one.answer['label']}" if len(tests) > 1 else "")
        for one in tests
        if len(pairs := one.answer["pairs"] or ()) > 1
    ]
    if counts:
        yield (
            f"Each pair of groups was tested by PERMANOVA ({joined(counts)}, or every possible "
            f"one where those were few), with Holm's correction{sources.cite('Holm 1979')}."
        )


def _on_drivers(drivers: Asked, dims: int, sources: Bibliography) -> Iterator[str]:
    labels = [fit for fit in drivers.answer if fit["source"] == "label"]
    fitted = [fit for fit in drivers.answer if not math.isnan(fit["r2"])]
    ways = {
        "quantity": "quantities as vectors, by linear regression",
        "groups": "categories by the centroids of their groups",
    }
    used = [words for kind, words in ways.items() if any(fit["kind"] == kind for fit in fitted)]
    if used:
        axes = f"{dims} axes" if dims > 1 else "axis"
        yield f"Variables were fitted to the map's {axes}: {', and '.join(used)}."
    schemes: dict[str, list[str]] = {}
    for fit in labels:
        if not math.isnan(fit["p"]):
            schemes.setdefault(fit["note"][0].lower() + fit["note"][1:], []).append(fit["name"])
    if schemes:
        how = "; ".join(
            f"{joined(names)}: {scheme}" if len(schemes) > 1 else scheme
            for scheme, names in schemes.items()
        )
        yield (
            "The R² of each variable that had no part in the map was tested by "
            f"{enough_for_holm(drivers.permutations, len(labels)):,} permutations, or every "
            f"possible one where those were few ({how}), with Holm's correction"
            f"{sources.cite('Holm 1979')}."
        )


def _on_clusters(clusters: Clusters) -> str:
    distances = f", by {clusters.distances}," if clusters.distances else ""
    count = f" They were then joined or split to give the {clusters.asked} that were asked for."
    return (
        f"Clusters were sought in the data{distances} and not on the map: spectral clustering cut "
        "the nearest-neighbour graph into small pieces, and neighbouring pieces were joined unless "
        f"a gap parted them (p ≤ {LEVEL}, against simulated data of one group)."
    ) + (count if clusters.asked else "")
