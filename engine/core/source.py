"""From whatever a program passes in to the Dataset whose rows are to be mapped."""

from collections.abc import Mapping
from typing import Any

from ..data.dataset import Dataset, Role
from ..preparing.step_list import Stage, of_stage
from ..reading.objects import dataset_of
from ..reading.options import Options
from ..reading.orientation import oriented


def dataset_for(data: Any, settings: Mapping[str, Any], needs_columns: bool = False) -> Dataset:
    """An array that is plainly a distance matrix is one, unless `settings` are for a table."""
    steps = settings.get("steps", ())
    is_for_table = (
        needs_columns
        or bool(settings.keys() & {"treat_as", "metric", "scale", "transform", "transpose"})
        or len(of_stage(steps, Stage.ROWS)) < len(steps)
    )
    precomputed = settings.get("metric") == "precomputed" or (False if is_for_table else None)
    options = Options(
        kind="table" if precomputed is False else None, transpose=settings.get("transpose")
    )
    return oriented(dataset_of(data, precomputed, options), options.transpose)


def new_rows_for(rows: Any, known: Dataset) -> Any:
    """A frame's columns take their roles in the known data, whatever they look like."""
    if _is_named_row(rows, known):
        rows = rows.to_frame().T.infer_objects()
    titles = getattr(rows, "column_names", getattr(rows, "columns", ()))
    if isinstance(rows, Dataset) or known.bare or known.kind == "distances":
        return rows
    if hasattr(rows, "obs_names"):
        return dataset_of(rows)
    roles: dict[str, Role] = dict.fromkeys(known.labels, "label")
    roles |= dict.fromkeys(known.columns, "measurement")
    roles = {title: roles[title] for title in map(str, titles) if title in roles}
    return dataset_of(rows, options=Options(kind="table", roles=roles)) if len(titles) else rows


def _is_named_row(rows: Any, known: Dataset) -> bool:
    """Whether it is a pandas Series that names the known columns, as `frame.iloc[0]` does."""
    is_series = hasattr(rows, "iloc") and rows.ndim == 1
    return is_series and set(known.columns) <= set(map(str, rows.index))
