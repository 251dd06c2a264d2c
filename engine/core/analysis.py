"""A finding about the data or a run, in a form that a project keeps whatever its kind."""

from dataclasses import dataclass, field
from typing import Any

from ..records import record


@record("analysis")
@dataclass(frozen=True, eq=False)
class Analysis:
    kind: str
    request: dict[str, Any] = field(default_factory=dict)  # what was asked
    results: dict[str, Any] = field(default_factory=dict)  # plain values, arrays and records
    run: str | None = None  # the id of the run that it is about, if any
