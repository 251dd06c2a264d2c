"""The methods, each declared once by `@method` in a file under `methods/`."""

import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache, cached_property
from importlib import import_module
from typing import Any, Literal, TypeVar, get_args

from ..data.dataset import Dataset
from ..errors import LowdimError
from .parameters import Parameter, parameters_of
from .task import Layout, Task

MethodFunction = Callable[..., Layout | Iterator[Layout]]
R = TypeVar("R", bound=MethodFunction)
Family = Literal[
    "Distance preserving",
    "Manifold",
    "Linear",
    "Spectral",
    "Topology preserving",
    "Evolutionary",
    "Neighbour embedding",
]
# What a method tries to keep, and so what its map is judged by. A view is chosen for other ends.
Aim = Literal["distances", "order", "geodesics", "neighbourhoods", "variance", "inertia", "view"]
_AIMS: dict[Family, Aim] = {
    "Distance preserving": "distances",
    "Evolutionary": "distances",
    "Manifold": "geodesics",
    "Linear": "view",
}
DEFAULT_METHOD = "sammon"
# What most people come for. Lists of methods begin with these, in this order.
USUAL_METHODS = (DEFAULT_METHOD, "pca", "classical-mds", "nonmetric-mds", "isomap", "tsne", "umap")
IMPORTED = "imported"  # the method of a map that was read from a file
# The usual values of a method's `basis`.
RECALLED = "Written from the literature as recalled, and not checked against the original paper."
RECONSTRUCTED = "A reconstruction: the original was not available, so this follows its outline."


@dataclass(frozen=True, eq=False)
class Method:
    """Its `recipe` takes a `Task` and keyword parameters. It returns a layout, or yields many.

    The first paragraph of its docstring says when to use it, and the rest how it works.
    """

    recipe: MethodFunction
    name: str
    title: str
    family: Family
    reference: str
    short_title: str = ""  # in the name of a run that has more to say
    axis: str = "Axis "  # what stands before an axis's number, as in PC1
    objective: str = ""  # the name of its own error
    keeps: Aim | None = None  # if not what its family keeps
    basis: str = ""  # for a method that is reconstructed, or not checked against its paper
    needs_columns: bool = False  # cannot work from distances alone
    uses_metric: bool = True  # False if it works on the columns and ignores the distance
    finds_components: bool = False  # so a last step that takes them would only hide the columns
    on_counts: bool = False  # works on the rows' profiles, so it wants counts, not their transform
    needs_labels: bool = False
    allows_gaps: bool = False  # takes a matrix with missing pairs
    keeps_units: bool = False  # the map is in the prepared data's units
    pins: bool = False  # can carry on from a map, around rows that are held still
    carries_on: bool = False  # a dragged slider moves the map on show, and starts no new one
    dims: tuple[int, int] = (1, 50)
    exact_rows: int | None = 5_000  # past this many distinct rows it is fitted on landmarks
    landmarks: int = 2_000
    bytes_per_pair: int = 0  # the memory that an exact run needs for each pair of rows
    bytes_per_row: int = 0  # likewise for each row. Landmarks are taken where it is not free.
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @property
    def can_run(self) -> bool:
        return self.recipe is not _cannot_remake

    @property
    def aim(self) -> Aim:
        return self.keeps or _AIMS.get(self.family, "neighbourhoods")

    @property
    def turns_freely(self) -> bool:
        """Whether its map is as good any way round, so that no direction is special."""
        return self.live and self.family in ("Distance preserving", "Neighbour embedding")

    @property
    def has_axis_units(self) -> bool:
        """Whether equal steps along an axis mean the same all over its map."""
        return self.keeps_units or self.aim != "neighbourhoods"

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return parameters_of(self.recipe)

    @property
    def live(self) -> bool:
        return inspect.isgeneratorfunction(self.recipe)

    @property
    def description(self) -> str:
        return inspect.getdoc(self.recipe) or ""

    @property
    def when(self) -> str:
        return " ".join(self.description.split("\n\n")[0].split())

    def objection(self, data: Dataset, has_gaps: bool = False) -> str | None:
        """Why this method cannot take `data`, if it cannot."""
        if self.needs_columns and data.kind == "distances":
            return f"{self.title} needs a table of measurements, and this is a distance matrix."
        if self.needs_labels and not data.labels:
            return f"{self.title} needs a label column, and the data has none."
        if has_gaps and not self.allows_gaps:
            return f"{self.title} needs every distance, and some pairs are missing."
        return None


_declared: dict[str, Method] = {}


def method(name: str, title: str, **traits: Any) -> Callable[[R], R]:
    """Declare a method. `traits` are the fields of `Method`."""

    def declare(recipe: R) -> R:
        _declared[name] = Method(recipe, name, title, **traits)
        return recipe

    return declare


@cache
def all_methods() -> dict[str, Method]:
    """Every method by name, grouped by family, the default first."""
    folder = import_module("..methods", __package__)
    for module in pkgutil.iter_modules(folder.__path__):
        import_module(f"{folder.__name__}.{module.name}")

    def rank(found: Method) -> tuple[Any, ...]:
        return get_args(Family).index(found.family), found.name != DEFAULT_METHOD, found.title

    return {found.name: found for found in sorted(_declared.values(), key=rank)}


def methods_by_heading() -> dict[str, list[Method]]:
    """Every method once, as people are offered them: the usual few, then the rest by family."""
    methods = all_methods()
    headings = {"Usual": [methods[name] for name in USUAL_METHODS]}
    for name, found in methods.items():
        if name not in USUAL_METHODS:
            headings.setdefault(found.family, []).append(found)
    return headings


def spelled_method(name: object) -> str:
    return str(name).lower().replace("_", "-")


def find_method(name: str) -> Method:
    methods = all_methods()
    wanted = spelled_method(name)
    if wanted not in methods:
        close = get_close_matches(wanted, methods, n=1)
        hint = f'Did you mean "{close[0]}"? ' if close else ""
        raise LowdimError(
            f'There is no method "{name}".', remedy=f"{hint}The methods are {', '.join(methods)}."
        )
    return methods[wanted]


def method_of(name: str) -> Method:
    """The method that a finished map names. One that Lowdim lacks has only a title."""
    title = "Imported map" if name == IMPORTED else name
    return all_methods().get(name) or Method(_cannot_remake, name, title, "Linear", "")


def _cannot_remake(task: Task) -> Layout:
    """A map that was made elsewhere."""
    raise LowdimError("This map was made elsewhere, and cannot be made again here.")
