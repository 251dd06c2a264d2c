"""Classical and non-metric MDS"""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import pairwise_distances

from lowdim.engine import embed
from lowdim.engine.arrays import Array

from ..inputs import digits, fashion
from ..timing import Row, timed

_MONO_MDS = """
suppressMessages(library(vegan))
file <- commandArgs(TRUE)[1]; n <- as.integer(commandArgs(TRUE)[2])
d <- structure(readBin(file, "double", n * (n - 1) / 2), Size = n, class = "dist")
seconds <- system.time(fit <- monoMDS(d, cmdscale(d)))[["elapsed"]]
writeBin(c(seconds, t(fit$points)), file)
"""


def kruskal_stress(distances: Array, coords: Array) -> float:
    lengths = pdist(coords)
    lengths = lengths[np.lexsort((lengths, distances))]
    return float(np.linalg.norm(lengths - isotonic_regression(lengths).x) / np.linalg.norm(lengths))


def community(sites: int) -> Array:
    """Counts of 100 species along three gradients."""
    rng = np.random.default_rng(14)
    places, optima = (rng.uniform(size=(count, 3)) * [1, 0.6, 0.3] for count in (sites, 100))
    return rng.poisson(15 * np.exp(-np.square(places[:, None] - optima).sum(2) / 0.04)) * 1.0


def _by_eigsh(matrix: Array) -> Array:
    centred = matrix * matrix
    means = centred.mean(axis=0)
    centred -= means
    centred -= (means - means.mean())[:, None]
    centred *= -0.5
    return eigsh(centred, 2, which="LA")[0][::-1]


def _classical(title: str, matrix: Array) -> Row:
    seconds, result = timed(partial(embed, matrix, "classical-mds", metric="precomputed"), 5)
    peer_seconds, values = timed(partial(_by_eigsh, matrix), 5)
    same = np.allclose(result.details["eigenvalues"][:2], values, rtol=1e-9)
    job = f"classical-mds, {len(matrix):,}-row matrix of {title}"
    remark = "same eigenvalues" if same else "other eigenvalues"
    return Row(job, seconds, "centring and eigsh", peer_seconds, 2, remark=remark, sound=same)


def _nonmetric(title: str, points: Array, metric: str = "euclidean") -> Row:
    """Our time includes the distances, and the peer's does not."""
    distances = pdist(points, metric)
    seconds, result = timed(partial(embed, points, "nonmetric-mds", metric=metric), 2)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "distances")
        distances.tofile(file)
        subprocess.run(["Rscript", "-e", _MONO_MDS, file, str(len(points))], check=True)
        answer = np.fromfile(file)
    ours, theirs = (
        kruskal_stress(distances, c) for c in (result.coords, answer[1:].reshape(-1, 2))
    )
    return Row(
        f"nonmetric-mds, {title} {len(points):,} x {points.shape[1]}",
        seconds,
        "monoMDS",
        answer[0],
        ratio=3,
        remark=f"stress {ours:.6f}, the peer's {theirs:.6f}",
        sound=ours <= theirs,
    )


def rows() -> Iterator[Row]:
    yield _classical("fashion", pairwise_distances(fashion(5_000)))
    yield _classical("Bray-Curtis", squareform(pdist(community(5_000), "braycurtis")))
    yield _nonmetric("digits", digits()[:1_000])
    yield _nonmetric("fashion", fashion(1_000))
    yield _nonmetric("Bray-Curtis", community(1_000), "braycurtis")
