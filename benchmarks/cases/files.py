"""Reading, exporting and the command line"""

import gzip
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import polars as pl
from scipy.io import savemat

from lowdim.engine import embed, load, open_project, save_project
from lowdim.engine.saving.tables import save_map, save_table

from ..inputs import mixture, write_csv
from ..timing import Row, timed


def _readers(folder: Path, count: int) -> Iterator[Row]:
    points = mixture(count, 20).round(5)
    table = pl.DataFrame(points, schema=[f"m{column}" for column in range(20)])
    rows = table.write_csv(include_header=False)
    attributes = "".join(f"@attribute {name} numeric\n" for name in table.columns)

    def write_hdf5(path: Path) -> None:
        with h5py.File(path, "w") as file:
            file["points"] = points

    writers = {
        "csv": table.write_csv,
        "csv.gz": lambda path: path.write_bytes(gzip.compress(table.write_csv().encode(), 1)),
        "txt": partial(table.write_csv, separator=";", decimal_comma=True),
        "arff": lambda path: path.write_text(f"@relation r\n{attributes}@data\n{rows}"),
        "xlsx": partial(save_table, table=table),
        "parquet": table.write_parquet,
        "feather": table.write_ipc,
        "json": table.write_json,
        "jsonl": table.write_ndjson,
        "npy": partial(np.save, arr=points),
        "mat": partial(savemat, mdict={"points": points}),
        "h5": write_hdf5,
    }
    for suffix, write in writers.items():
        write(path := folder / f"{count}.{suffix}")
        seconds, data = timed(partial(load, path), 2)
        yield Row(
            f"open .{suffix}, {count:,} x 20", seconds, sound=np.allclose(data.values, points)
        )


def _exports(folder: Path, source: Path) -> Iterator[Row]:
    data = load(source)
    result, size = embed(data, "pca"), f"{len(data):,} rows"
    for suffix in ("csv", "parquet", "npy", "xlsx"):
        write = partial(save_map, folder / f"map.{suffix}", data, result.coords)
        yield Row(f"export .{suffix}, {size}", timed(write, 2)[0])
    project = folder / "work.lowdim"
    yield Row(f"save a project, {size}", timed(partial(save_project, project, data, [result]))[0])
    yield Row(f"open a project, {size}", timed(partial(open_project, project))[0])


def _commands(folder: Path, source: Path, size: str) -> Iterator[Row]:
    program = Path(sys.executable).with_name("lowdim-cli")
    for name, options in [
        ("inspect", []),
        ("embed", ["--out", "map.csv"]),
        ("embed", ["--plot", "map.png"]),
        ("score", ["map.csv"]),
    ]:
        run = partial(
            subprocess.run,
            [program, name, source, *options],
            cwd=folder,
            check=True,
            capture_output=True,
        )
        yield Row(f"lowdim-cli {' '.join([name, *options])}, {size}", timed(run, 2)[0])


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large = (
            write_csv(folder / "small.csv", 1_000),
            write_csv(folder / "large.csv", 230_000),
        )
        seconds, peer_seconds = (timed(partial(read, large), 5)[0] for read in (load, pl.read_csv))
        job = f"open a CSV of {large.stat().st_size / 1e6:.0f} MB"
        yield Row(job, seconds, "polars", peer_seconds, 1 / 3)
        for count in (500, 50_000):
            yield from _readers(folder, count)
        for source, size in ((small, "1,000 x 50"), (large, "230,000 x 50")):
            yield from _exports(folder, source)
            yield from _commands(folder, source, size)
