"""Write docs/methods.md from the registry, and draw each method's map into docs/images/methods/."""

from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from lowdim.engine import embed
from lowdim.engine.core.exhibits import Arrows, Cells, Links, Markers
from lowdim.engine.core.parameters import Parameter
from lowdim.engine.core.registry import Method, all_methods
from lowdim.engine.core.request import PREPARATION, SHARED
from lowdim.engine.data.samples import SAMPLES, sample
from lowdim.engine.references import works_in

PAGE = Path(__file__).parents[1] / "methods.md"
PICTURES = "images/methods"
# The sample that shows what a method, or else its family, is for. The rest get the wines.
SHOWN_ON = {
    "Manifold": "swiss-roll",
    "Spectral": "s-curve",
    "Neighbour embedding": "digits",
    "hessian-lle": "swiss-roll",
    "laplacian-eigenmaps": "digits",
    "diffusion-maps": "helix",
    "som": "digits",
    "correspondence": "digits",
}
INTRODUCTION = """\
# Methods

<!-- Written by docs/figures/methods_page.py from the methods' declarations. Edit those instead. -->

Each method has one name, for `embed(data, "name")` and `lowdim-cli embed --method name`. Every one
maps every row, and places new rows with `transform`. The pictures show a built-in sample, coloured
by its label, with no option touched.

Under each method, **Large data** says when the map is fitted on a sample of the rows, called
landmarks, and the others are placed against them. **Objective** names the number that a run
reports. [Isomap](isomap.md) and [t-SNE and UMAP](neighbour-maps.md) have pages of their own too."""


def page() -> str:
    methods = list(all_methods().values())
    overview = [(f"[{one.title}](#{_anchor(one)})", one.family, one.when) for one in methods]
    parts = [INTRODUCTION, _table(("Method", "Family", "When to use it"), overview)]
    parts += ["## Parameters of every method", _parameters({**SHARED, **PREPARATION})]
    for family, members in groupby(methods, key=lambda one: one.family):
        parts += [f"## {family} methods", *map(_section, members)]
    return "\n\n".join(parts) + "\n"


def _anchor(method: Method) -> str:
    kept = (letter for letter in method.title.lower() if letter.isalnum() or letter in " -")
    return "".join(kept).replace(" ", "-")


def _sample_name(method: Method) -> str:
    return SHOWN_ON.get(method.name) or SHOWN_ON.get(method.family, "wine")


def _section(method: Method) -> str:
    shown, (fewest, most) = SAMPLES[_sample_name(method)].title, method.dims
    takes = "a table" if method.needs_columns else "a table or a distance matrix"
    if method.needs_labels:
        takes += ", with a label column"
    if method.allows_gaps:
        takes += ", which may have missing pairs"
    if not method.uses_metric:
        takes += "; the chosen distance is not used"
    large = "needs no landmarks"
    if method.exact_rows is not None:
        large = f"past {method.exact_rows:,} rows, fitted on {method.landmarks:,} landmarks"
    facts = {
        "Name": f"`{method.name}`",
        "Takes": takes,
        "Dimensions": f"{fewest} only" if fewest == most else f"{fewest} to {most}",
        "Large data": large,
        "Objective": method.objective,
        "Presets": "; ".join(_preset(*each) for each in method.presets.items()),
        "Basis": method.basis,
    }
    lines = (f"- **{name}:** {fact}" for name, fact in facts.items() if fact)
    works = (f"  - {work.markdown}" for work in works_in(method.reference))
    parts = [
        f"### {method.title}",
        f'<img src="{PICTURES}/{method.name}.png" width="300" alt="{method.title} of {shown}">',
        method.description,
        "\n".join([*lines, "- **References:**", *works]),
        _parameters(method.parameters) if method.parameters else "",
    ]
    return "\n\n".join(filter(None, parts))


def _preset(name: str, settings: Mapping[str, Any]) -> str:
    given = ", ".join(f"{key}={value!r}" for key, value in settings.items())
    return f"`preset={name!r}` stands for `{given}`"


def _parameters(parameters: dict[str, Parameter]) -> str:
    rows = [
        (
            f"`{name}`",
            "automatic" if one.default is None else f"`{one.default!r}`",
            one.allowed,
            one.info.help,
        )
        for name, one in parameters.items()
    ]
    return _table(("Parameter", "Default", "Values", "Meaning"), rows)


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "\n".join(
        f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |" for line in lines
    )


def draw(method: Method, path: Path) -> None:
    # Imported here, so that the page's text can be checked without them.
    from matplotlib.figure import Figure
    from PIL import Image

    data = sample(_sample_name(method))
    result, label = embed(data, method.name), np.asarray(next(iter(data.labels.values())))
    figure = Figure((3.6, 2.7), layout="constrained")
    axes = figure.add_subplot(xticks=[], yticks=[])
    axes.set_title(data.title, fontsize=9)
    axes.set_aspect("equal", "datalim")
    colours: dict[str, Any] = {"c": label, "cmap": "viridis"}
    if label.dtype.kind != "f":
        colours = {"c": np.unique(label, return_inverse=True)[1], "cmap": "tab10", "vmax": 9}
    axes.scatter(*result.coords.T, s=10 if len(data) < 500 else 3, lw=0, zorder=2, **colours)
    if result.exhibits:
        _draw_exhibit(axes, result.exhibits, result.coords)
    figure.savefig(path, dpi=125)
    Image.open(path).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(
        path, optimize=True
    )


def _draw_exhibit(axes: Any, exhibits: Any, coords: Any) -> None:
    """The first exhibit that lies on the map and does not hide it."""
    from matplotlib.collections import LineCollection, PolyCollection

    for exhibit in exhibits:
        match exhibit:
            case Arrows():
                tips = exhibit.vectors * 0.8 * np.ptp(coords, axis=0).min() / 2
                tips /= np.linalg.norm(exhibit.vectors, axis=1).max()
                spokes = np.stack([0 * tips, tips], axis=1) + coords.mean(axis=0)
                axes.add_collection(LineCollection(list(spokes), color="0.4", lw=0.6))
            case Markers():
                # The rarest columns of a table of counts lie far beyond its rows.
                weights = (
                    np.ones(len(exhibit.names)) if exhibit.weights is None else exhibit.weights
                )
                places = exhibit.places[weights >= np.median(weights)]
                axes.scatter(*places.T, s=45, facecolors="none", edgecolors="k", lw=0.7)
            case Links() if len(exhibit.pairs) < len(coords) < 500:
                axes.add_collection(LineCollection(coords[exhibit.pairs], color="0.6", lw=0.5))
            case Cells():
                tiles = exhibit.places[:, None] + exhibit.outline
                shading = {"array": exhibit.values, "cmap": "Greys", "alpha": 0.5, "lw": 0}
                axes.add_collection(PolyCollection(tiles, **shading))
            case _:
                continue
        axes.autoscale_view()
        return


def main() -> None:
    folder = PAGE.parent / PICTURES
    folder.mkdir(parents=True, exist_ok=True)
    for method in all_methods().values():
        draw(method, folder / f"{method.name}.png")
    PAGE.write_text(page(), encoding="utf-8")


if __name__ == "__main__":
    main()
