"""Filling Numba's cache from another process, as compiling in this one would stall the window.

Run as a module, it maps a little data in the ways that a user is likeliest to.
"""

import subprocess
import sys
from contextlib import suppress

import psutil


def start_warm_up() -> subprocess.Popen[bytes]:
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__], stdin=quiet, stdout=quiet, stderr=quiet
    )
    with suppress(psutil.Error):
        psutil.Process(child.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    return child


def _exercise() -> None:
    import numpy as np

    from .core.run import embed
    from .quality.assess import assess

    rng = np.random.default_rng(0)
    tables = [rng.normal(size=(rows, columns)) for columns in (3, 16) for rows in (500, 40)]
    tables += [np.vstack([table, table[:1]]) for table in tables]
    for table in tables:
        embed(table, iterations=3)
    for table in tables[:2]:
        result = embed(table, "pca")
        assess(result.fit.prepared, result.coords)
        for method in ("isomap", "nonmetric-mds", "classical-mds"):
            embed(table, method)
        embed(table, dims=3, iterations=3)


if __name__ == "__main__":
    _exercise()
