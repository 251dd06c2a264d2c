"""Taking a second reading of the same file in place of the first, with what was added since."""

from dataclasses import replace

from ..arrays import equal_tables
from .dataset import Dataset
from .rows import ADDED_LABEL, continued


def has_same_rows(data: Dataset, reread: Dataset) -> bool:
    """Whether two readings of a file hold the same rows, whatever the roles of its columns."""
    first, second = data.reading, reread.reading
    if not (first and second and data.kind == reread.kind):
        return False
    if (first.sheet, first.transposed) != (second.sheet, second.transposed):
        return False
    count = len(reread)
    if count != len(data) and (count > len(data) or ADDED_LABEL not in " ".join(data.annotations)):
        return False
    if data.kind == "distances":
        return equal_tables(data.numbers[:count, :count], reread.numbers)
    places = {name: place for place, name in enumerate(data.columns)}
    shared = [place for place, name in enumerate(reread.columns) if name in places]
    if not shared:
        return first.stamp is not None and first.stamp == second.stamp
    ours = [places[reread.columns[place]] for place in shared]
    return equal_tables(data.numbers[:count][:, ours], reread.numbers[:, shared])


def with_additions(reread: Dataset, data: Dataset) -> Dataset:
    """`reread`, with the rows and the labels that were added to `data`, which has the same rows."""
    whole = continued(reread, data) if len(reread) < len(data) else reread
    labels = dict(whole.labels)
    for name, values in data.annotations.items():
        labels[whole.annotation_title(name)] = values
    inputs = tuple(dict.fromkeys(data.inputs + whole.inputs))
    return replace(whole, labels=labels, inputs=inputs, is_reread=True)
