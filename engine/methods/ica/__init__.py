from typing import Annotated

import numpy as np

from ...core.parameters import Param
from ...core.registry import method
from ...core.task import Layout, Task
from ...errors import LowdimError
from ...geometry.sphering import sphered
from ...linalg.axes import axis_signs
from ...placement.linear import flat_axes_notes, sphered_view
from ...wording import counted
from .fastica import negentropy, unmixing


@method(
    "ica",
    "ICA",
    axis="IC",
    family="Linear",
    reference="Hyvärinen 1999",
    needs_columns=True,
    uses_metric=False,
    exact_rows=None,
)
def ica(
    task: Task,
    *,
    sources: Annotated[
        int | None,
        Param(
            "How many signals are mixed in the columns. The map shows the least Gaussian of them. "
            "Automatic unmixes one for each axis.",
            min=1,
            max=100,
        ),
    ] = None,
) -> Layout:
    """For columns that are mixtures of separate signals: gives each signal an axis of its own.

    Independent component analysis scales the leading principal components to unit variance, and
    turns them until each is as far from Gaussian as it can be (FastICA, with the log cosh
    contrast). The least Gaussian source comes first.
    """
    data = sphered(task.space, sources or task.dims)
    rank = task.chosen["sources"] = data.rows.shape[1]
    if sources and sources > rank:
        raise LowdimError(
            f"The data cannot be unmixed into {sources} sources: "
            f"it varies in {counted(rank, 'direction')}.",
            remedy=f"Use at most {rank}, or leave the sources on automatic.",
            parameter="sources",
        )
    frame, settled = unmixing(data, task.rng())
    if not settled:
        task.notes.append(
            "The unmixing did not settle, as happens when sources are close to Gaussian. "
            "The axes' directions mean little."
        )
    signals = data.rows @ frame
    interest = negentropy(signals, data.shares)
    shown = np.argsort(-interest, kind="stable")[: task.dims]
    frame = (frame * axis_signs(signals))[:, shown]
    layout = sphered_view(task, data, frame, negentropy=interest[shown])
    task.notes.extend(flat_axes_notes(layout.coords))
    return layout
