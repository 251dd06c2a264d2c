"""What a figure can say of its map: the stress, the distance and the test of groups."""

from collections.abc import Iterator, Sequence

from ....engine.core.analysis import Analysis
from ....engine.core.registry import method_of
from ....engine.preparing.prose import named_distance
from ....engine.statistics.findings import current
from ....engine.statistics.group_wording import GROUP_TEST, p_text
from ....engine.wording import readable
from ..frames import Snapshot
from ..scenes.staging import Staging
from .settings import Fact


def facts_of(staging: Staging, frame: Snapshot, wanted: Sequence[Fact]) -> Iterator[str]:
    """Those that are wanted and known. Spaces at which a line must not break are no-break ones."""
    if not (result := staging.result):
        return
    method, dims = method_of(result.method), frame.coords.shape[1]
    if "stress" in wanted and frame.objective is not None and "stress" in method.objective:
        # Kruskal's is the one that goes by the bare name.
        name = "Stress" if method.aim == "order" else method.objective
        axes = "" if dims == len(staging.arrangement.axes_of(dims)) else f" in {dims}-D"
        yield _unbroken(f"{name}{axes} {_equal_to(frame.objective)}")
    if "distance" in wanted and (recipe := result.fit.seen.recipe):
        yield _unbroken(named_distance(recipe.steps)[1])
    if "test" in wanted and (test := shown_test(staging)):
        found = test.results
        after = f" after {found['after']}" if found["after"] else ""
        figures = [f"F = {readable(found['f'])}", f"R² = {readable(found['r2'], 2)}"]
        if not found["reason"]:
            figures.append(f"p = {p_text(found['p'])}")
        yield f"PERMANOVA, {found['label']}{after}: {', '.join(map(_unbroken, figures))}"


def shown_test(staging: Staging) -> Analysis | None:
    """The last test of the groups that colour the map, or else the last of any."""
    if not staging.result:
        return None
    tests = current(staging.analyses, GROUP_TEST, staging.result, staging.data)
    shown = [one for one in tests if one.results["label"] == staging.colouring.title]
    return (shown or tests)[-1] if tests else None


def _equal_to(stress: float) -> str:
    if stress < 1e-4:
        return "< 0.0001"
    return f"= {stress:.3f}" if stress >= 0.01 else f"= {stress:.4f}"


def _unbroken(text: str) -> str:
    return text.replace(" ", "\N{NO-BREAK SPACE}")
