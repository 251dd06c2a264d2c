"""Making a Dataset of a table, with its samples as rows and its kind recognised."""

from dataclasses import replace
from typing import Any

from ..arrays import Table, is_sparse
from ..data.dataset import Dataset, Reading, filled_names, numbered
from ..errors import LowdimError
from ..wording import listed
from .cells import Cells
from .image_columns import images_of
from .inference import vocabulary
from .inference.feature_names import located_kind, named_kind
from .inference.kinds import kind_when_turned, recognised
from .inference.label_values import labels_of, near_misses
from .inference.roles import distinct_titles
from .options import Options


def as_table(
    cells: Cells, values: Table, options: Options, reading: Reading, notes: list[str]
) -> Dataset:
    titles, roles = list(reading.roles), list(reading.roles.values())
    measured = [j for j, role in enumerate(roles) if role == "measurement"]
    columns, labels = [titles[j] for j in measured], labels_of(cells, reading)
    name = roles.index("name") if "name" in roles else None
    names = cells.names if name is None else cells.text(name)
    corner = "" if name is None else cells.titles[name]
    orders = {title: order for title, order in cells.orders.items() if title in labels}
    data = Dataset(
        "table",
        values,
        filled_names(names) if names else numbered(values.shape[0]),
        columns,
        labels,
        notes + near_misses(labels),
        reading=reading,
        orders=orders,
        maps=cells.maps,
        images=images_of(cells, reading.path),
    )
    is_open = options.transpose is None and not (cells.is_oriented or cells.keeps_rows)
    features = _feature_title(corner, data)
    may_turn = is_open or options.transpose
    kind = kind_when_turned(values, data.names, features, columns) if may_turn else None
    if options.transpose or kind:
        across = {title: [row[j] for j in measured] for title, row in cells.across.items()}
        own_titles = [cells.titles[j] for j in measured]
        data = _turned(data, own_titles, names or [""] * len(data), across)
        return replace(data, treat_as=recognised(data, cells.treat_as or kind, features, ""))
    reading = replace(reading, may_be_transposed=is_open and _may_be_turned(cells, names, corner))
    if reading.may_be_transposed:
        data.notes.append("The samples may be in the columns. If so, transpose the table.")
    return replace(data, reading=reading, treat_as=recognised(data, cells.treat_as, "", corner))


def oriented(data: Dataset, transpose: bool | None) -> Dataset:
    """With the columns of its file or array as its rows, or not. None leaves it as it is."""
    reading = data.reading or Reading(None, {})
    if transpose in (None, reading.transposed):
        return data
    if data.kind == "distances" or not data.columns:
        raise LowdimError("Only a table of numbers can be transposed.", parameter="transpose")
    reading = replace(reading, options=reading.options | {"transpose": transpose})
    turned = _turned(replace(data, reading=reading), data.columns, data.names, {})
    if data.bare:
        return turned
    kind = kind_when_turned(data.numbers, data.names, "", data.columns)
    return replace(turned, treat_as=recognised(turned, kind, "", ""))


def _turned(
    data: Dataset, names: list[str], columns: list[str], labels: dict[str, list[Any]]
) -> Dataset:
    assert data.reading
    reading = replace(data.reading, transposed=not data.reading.transposed, may_be_transposed=False)
    lost = (
        f" Left out {listed(list(data.labels))}, which described its rows." if data.labels else ""
    )
    return Dataset(
        "table",
        data.numbers.T.tocsr() if is_sparse(data.numbers) else data.numbers.T,
        filled_names(names),
        distinct_titles(columns),
        labels,
        [*data.notes, f"The table was transposed, so that its columns are what is mapped.{lost}"],
        title=data.title,
        reading=reading,
        bare=data.bare,
        sample=data.sample,
        inputs=data.inputs,
    )


def _feature_title(corner: str, data: Dataset) -> str:
    """What the file calls its rows. Where they are only numbered, a label beside them may say."""
    for title, values in list(data.labels.items())[:12]:
        if located := located_kind(title):
            return located
        is_naming = isinstance(values[0], str) and 2 * len(set(values[:200])) > len(values[:200])
        is_feature = is_naming and named_kind([], title) in ("reads", "expression")
        if is_feature and not named_kind([], corner):
            return title
    return corner


def _may_be_turned(cells: Cells, names: list[str] | None, corner: str) -> bool:
    count, width = cells.numbers.shape
    if names is None:
        is_flat = not any(cells.titles) and count <= 10 and width >= 50 * count
        return is_flat or (cells.lines is None and bool(cells.across) and not cells.labels)
    is_variable = vocabulary.FEATURE.fullmatch(vocabulary.key(corner)) is not None
    return is_variable or named_kind(names, corner) in ("reads", "expression")
