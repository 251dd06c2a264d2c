"""From the clusters of the sample to those of every row."""

import numpy as np

from ...arrays import Array, Table
from ...runtime.threads import in_parallel, spans
from .coordinates import Sample
from .graph import means_of, membership

_STRAY = 3  # times the distance from a cluster's mean within which nine tenths of it lie


def labels_of_all(
    sample: Sample, graph: Table, labels: Array, rows: int, allow_strays: bool
) -> Array:
    """A row that was not in the sample joins the nearest that was. A stray gets -1."""
    means = means_of(sample.points, labels)
    away = np.linalg.norm(sample.points - means[labels], axis=1)
    limits = np.array([_STRAY * np.quantile(away[labels == one], 0.9) for one in range(len(means))])
    limits += 1e-6 if allow_strays else np.inf
    # A row that has equals is in the sample several times, and they must share a cluster.
    sampled, places = np.unique(sample.rows, return_inverse=True)
    found = np.full(rows, -1)
    found[sampled] = (membership(places) @ membership(labels).T).toarray().argmax(axis=1)
    found[sample.rows[away > limits[labels]]] = -1
    guides = _smoothed(sample.points, graph, labels).astype(np.float32)
    halves = np.sum(guides**2, axis=1) / 2

    def join(some: Array) -> None:
        points = sample.place(some)
        closeness = points.astype(np.float32) @ guides.T
        closeness -= halves
        own = labels[closeness.argmax(axis=1)]
        found[some] = np.where(np.linalg.norm(points - means[own], axis=1) > limits[own], -1, own)

    rest = np.arange(rows) if sample.is_blurred else np.delete(np.arange(rows), sampled)
    in_parallel(join, [rest[span] for span in spans(len(rest), 256)], "Joining rows to clusters")
    return found


def _smoothed(points: Array, graph: Table, labels: Array) -> Array:
    """Each point at the mean of its neighbours in its cluster, so that noise guides no row."""
    from scipy.sparse import csr_array

    links = graph.tocoo()
    own = csr_array(
        (labels[links.row] == labels[links.col], (links.row, links.col)),
        dtype=float,
        shape=graph.shape,
    )
    return (points + own @ points) / (1 + own.sum(axis=1))[:, None]


def central_rows(sample: Sample, sampled: Array, labels: Array, clusters: Array) -> Array:
    """For each of the clusters, the row of the sample that is nearest to its mean."""
    means, own = means_of(sample.points, sampled), labels[sample.rows]
    away = np.where(own >= 0, np.linalg.norm(sample.points - means[own], axis=1), np.inf)
    return sample.rows[[np.where(own == one, away, np.inf).argmin() for one in clusters]]
