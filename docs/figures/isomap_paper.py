"""Remake the seven figures of Mishra and Pradhan's paper, into docs/images/."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image
from scipy.spatial import procrustes

from lowdim.engine import Embedding, embed
from lowdim.engine.arrays import Array
from lowdim.engine.core.exhibits import Links
from lowdim.engine.data.samples import sample

IMAGES = Path(__file__).parents[1] / "images"
TEXTBOOK = {"geodesics": "shortest-path"}
MAPS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "2-mds": ("Classical MDS", "classical-mds", {}),
    "3-automatic": ("Isomap, no option touched", "isomap", {}),
    "4-k5": ("Isomap, K = 5", "isomap", {"k": 5, **TEXTBOOK}),
    "5-k4": ("Isomap, K = 4", "isomap", {"k": 4, **TEXTBOOK}),
    "6-k9": ("Isomap, K = 9", "isomap", {"k": 9, **TEXTBOOK}),
    "7-similarity": ("Similarity Isomap, divisor 8", "similarity-isomap", {"divisor": 8}),
}
LINK_COLOURS = {"plain": "#c4c4c4", "added": "#d55e00", "dropped": "#cc79a7"}


def draw_roll(points: Array, along: Array) -> Figure:
    figure = Figure((5.6, 3.6), layout="constrained")
    axes: Any = figure.add_subplot(projection="3d", title=f"A Swiss roll of {len(points):,} points")
    axes.scatter(*points.T, c=along, s=7, linewidths=0, depthshade=False)
    axes.view_init(10, -78)
    axes.set_box_aspect(np.ptp(points, axis=0), zoom=1.05)
    axes.locator_params(nbins=3)
    return figure


def draw_map(result: Embedding, along: Array, title: str) -> Figure:
    figure = Figure((5.6, 3.6 if result.method == "classical-mds" else 2.3), layout="constrained")
    axes = figure.add_subplot(title=title, aspect="equal")
    for links in result.exhibits:
        if isinstance(links, Links):
            lines, colour = list(result.coords[links.pairs]), LINK_COLOURS[links.style]
            width = 0.4 if links.style == "plain" else 1.5
            axes.add_collection(LineCollection(lines, colors=colour, linewidths=width, zorder=0))
    axes.scatter(*result.coords.T, c=along, s=7, linewidths=0)
    return figure


def save(figure: Figure, name: str) -> None:
    path = IMAGES / f"isomap-{name}.png"
    figure.savefig(path, dpi=100)
    # A palette makes the file a third of the size.
    Image.open(path).convert("RGB").quantize(255, Image.Quantize.FASTOCTREE).save(
        path, optimize=True
    )


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    roll = sample("swiss-roll", 1_000)
    along = np.array(roll.labels["along the roll"])
    sheet = np.column_stack([along, roll.numbers[:, 1]])
    save(draw_roll(roll.numbers, along), "1-roll")
    for name, (title, method, params) in MAPS.items():
        result = embed(roll, method, **params)
        title += f": disparity {procrustes(sheet, result.coords)[2]:.5f}"
        save(draw_map(result, along, title), name)
        print(title, *result.notes, sep="\n    ")


if __name__ == "__main__":
    main()
