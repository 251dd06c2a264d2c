"""Reading a second file in the way that the open data was read."""

from pathlib import Path

from ..data.dataset import Dataset, Role
from .load import load


def load_like(path: str | Path, data: Dataset) -> Dataset:
    """A few new rows say too little of what their columns are, so the data's roles decide."""
    table = load(path, kind="table")
    if table.reading is None:
        return table
    known: dict[str, Role] = dict(data.reading.roles) if data.reading else {}
    # An ignored column is read all the same, in case its role changes.
    known |= {name: "label" for name, role in known.items() if role == "ignored"}
    known |= dict.fromkeys(data.columns, "measurement")
    roles = {name: known.get(name, role) for name, role in table.reading.roles.items()}
    if roles == table.reading.roles or table.reading.transposed:
        return table
    return load(path, kind="table", roles=roles)  # type: ignore
