import numpy as np

from ..exhibits import Arrows, Chart
from ..geometry.components import principal_components
from ..registry import method
from ..solvers.placement import ByProjection
from ..task import Layout, Task


@method(
    "pca",
    "PCA",
    family="Linear",
    reference="Pearson 1901; Hotelling 1933",
    needs_columns=True,
    uses_metric=False,
    keeps_units=True,
    exact_rows=None,
)
def pca(task: Task) -> Layout:
    """The quickest first look: the flat view with the most variance, whose axes can be read.

    Principal component analysis projects the rows onto the leading eigenvectors of the columns'
    covariance. The loadings show how each column bears on the map.
    """
    space, dims = task.space, task.dims
    found = principal_components(space.points, space.weights, dims)
    shares = found.variances / found.total_variance
    task.notes.append(f"The map holds {shares.sum():.1%} of the variance.")
    return Layout(
        found.scores,
        ByProjection(found.mean, found.axes),
        details={"explained": shares, "loadings": found.axes},
        exhibits=[
            Arrows("Loadings", tuple(task.columns), found.axes * np.sqrt(found.variances)),
            Chart("Variance", "Axis", "Share", np.arange(1, dims + 1), shares, bars=True),
        ],
    )
