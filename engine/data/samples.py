"""Sample data: generated shapes, simulated tables, and scikit-learn's small real ones."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import LowdimError
from . import field_samples as fields
from .dataset import Dataset, TreatAs, numbered

Shape = Callable[[int, np.random.Generator], tuple[Array, dict[str, Array]]]


@dataclass(frozen=True)
class Sample:
    title: str
    summary: str
    make: Shape
    columns: tuple[str, ...] = ("x", "y", "z")
    generated: bool = True  # takes a size and noise
    credit: str = ""
    treat_as: TreatAs = "measurements"
    method: str | None = None  # the one that its field would begin with


def _swiss_roll(size: int, rng: np.random.Generator) -> tuple[Array, dict[str, Array]]:
    turn, height = rng.uniform(1.5 * np.pi, 4.5 * np.pi, size), rng.uniform(0, 21, size)
    length = (turn * np.hypot(1, turn) + np.arcsinh(turn)) / 2
    points = np.column_stack([turn * np.cos(turn), height, turn * np.sin(turn)])
    return points, {"along the roll": length - length.min()}


def _s_curve(size: int, rng: np.random.Generator) -> tuple[Array, dict[str, Array]]:
    turn, height = rng.uniform(-1.5 * np.pi, 1.5 * np.pi, size), rng.uniform(0, 2, size)
    points = np.column_stack([np.sin(turn), height, np.sign(turn) * (np.cos(turn) - 1)])
    return 7 * points, {"along the curve": 7 * turn}


def _sphere(size: int, rng: np.random.Generator) -> tuple[Array, dict[str, Array]]:
    points = rng.standard_normal((size, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return 10 * points, {"latitude": np.degrees(np.arcsin(points[:, 2]))}


def _helix(size: int, rng: np.random.Generator) -> tuple[Array, dict[str, Array]]:
    turns = np.linspace(0, 4, size)
    angle = 2 * np.pi * turns
    return np.column_stack([8 * np.cos(angle), 8 * np.sin(angle), 6 * turns]), {"turns": turns}


def _clusters(size: int, rng: np.random.Generator) -> tuple[Array, dict[str, Array]]:
    cluster = np.arange(size) * 5 // size
    points = rng.normal(scale=7, size=(5, 6))[cluster] + rng.normal(scale=1.6, size=(size, 6))
    return points, {"cluster": np.array(list("ABCDE"))[cluster]}


def _bundled(file: str, label: str, classes: str) -> Shape:
    """Read one of scikit-learn's files directly, as importing it takes seconds."""

    def read(_size: int, _rng: np.random.Generator) -> tuple[Array, dict[str, Array]]:
        package = find_spec("sklearn")
        assert package and package.origin
        path = Path(package.origin).parent / "datasets" / "data" / file
        zipped = path.suffix == ".gz"
        table = np.loadtxt(path, delimiter=",", skiprows=0 if zipped else 1, encoding="utf-8")
        return table[:, :-1], {label: np.array(classes.split(","))[table[:, -1].astype(int)]}

    return read


def _simulated(
    title: str, summary: str, make: Shape, columns: tuple[str, ...], kind: TreatAs, method: str
) -> Sample:
    return Sample(title, summary, make, columns, False, "This data is simulated.", kind, method)


_WINE_COLUMNS = (
    "alcohol,malic acid,ash,alkalinity of ash,magnesium,total phenols,flavanoids,"
    "nonflavanoid phenols,proanthocyanins,colour intensity,hue,OD280/OD315,proline"
)

SAMPLES = {
    "iris": Sample(
        "Iris",
        "Measurements",
        _bundled("iris.csv", "species", "setosa,versicolor,virginica"),
        ("sepal length", "sepal width", "petal length", "petal width"),
        generated=False,
        credit="Fisher's iris data (1936), as shipped with scikit-learn.",
    ),
    "meadows": _simulated(
        "Meadows", "Species counts", fields.meadows, fields.PLANTS, "abundances", "nonmetric-mds"
    ),
    "gut": _simulated(
        "Gut", "Microbial reads", fields.gut, fields.MICROBES, "reads", "classical-mds"
    ),
    "cells": _simulated(
        "Cells", "Gene expression", fields.cells, fields.GENES, "expression", "umap"
    ),
    "genotypes": _simulated(
        "Populations", "Genotypes", fields.genotypes, fields.MARKERS, "genotypes", "pca"
    ),
    "survey": _simulated("Survey", "Ratings", fields.survey, fields.QUESTIONS, "answers", "pca"),
    "words": _simulated("Words", "Embeddings", fields.words, fields.AXES, "embeddings", "sammon"),
    "swiss-roll": Sample("Swiss roll", "A sheet, rolled up", _swiss_roll),
    "s-curve": Sample("S-curve", "A sheet, bent twice", _s_curve),
    "sphere": Sample("Sphere", "No flat map is true", _sphere),
    "helix": Sample("Helix", "A line, coiled", _helix),
    "clusters": Sample(
        "Clusters", "Five groups in 6-D", _clusters, tuple(f"axis {n}" for n in range(1, 7))
    ),
    "wine": Sample(
        "Wine",
        "13 unlike measures",
        _bundled("wine_data.csv", "cultivar", "1,2,3"),
        tuple(_WINE_COLUMNS.split(",")),
        generated=False,
        credit="Wine data of Forina and others (UCI), as shipped with scikit-learn.",
    ),
    "digits": Sample(
        "Digits",
        "1,797 small images",
        _bundled("digits.csv.gz", "digit", "0,1,2,3,4,5,6,7,8,9"),
        tuple(f"pixel {row},{column}" for row in range(8) for column in range(8)),
        generated=False,
        credit="Handwritten digits of Alpaydin and Kaynak (UCI), as shipped with scikit-learn.",
    ),
}


def sample(name: str, size: int = 1_000, noise: float = 0.0, seed: int = 0) -> Dataset:
    """A sample data set. Generated shapes are about 20 units across; `noise` is in those units.

    >>> sample("swiss-roll", 2_000, noise=0.5).values.shape
    (2000, 3)
    """
    if name not in SAMPLES:
        raise LowdimError(f'There is no sample "{name}".', remedy=f"Use {', '.join(SAMPLES)}.")
    if not (2 <= size <= 10_000_000 and 0 <= noise < np.inf and (seed or 0) >= 0):
        raise LowdimError(
            f"A sample cannot have size {size}, noise {noise} and seed {seed}.",
            remedy="Use 2 to 10,000,000 rows, and noise and a seed of 0 or more.",
        )
    chosen, size = SAMPLES[name], int(size)
    rng = np.random.default_rng(seed if chosen.generated else 0)
    points, labels = chosen.make(size, rng)
    names = labels.pop("name").tolist() if "name" in labels else numbered(len(points))
    if chosen.generated and noise:
        points += rng.normal(scale=noise, size=points.shape)
    return Dataset(
        "table",
        points,
        names,
        list(chosen.columns),
        {label: values.tolist() for label, values in labels.items()},
        [chosen.credit] if chosen.credit else [],
        chosen.title,
        sample={"name": name}
        | ({"size": size, "noise": noise, "seed": seed} if chosen.generated else {}),
        treat_as=chosen.treat_as,
    )
