"""Run by a bundle's own Python, to leave every kernel compiled beside its source.

A kernel is compiled for each set of types that it is called with. The warm-up meets the usual ones,
and signatures.txt lists all that the tests meet. `make signatures` records it, with --record.
"""

import os
import runpy
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from lowdim.engine.runtime.bundled import MARK, has_bundled_kernels

SIGNATURES = Path(__file__).with_name("signatures.txt")
_PACKAGE = MARK.parents[2]


def all_kernels() -> dict[str, Any]:
    kernels = {}
    for path in (*_PACKAGE.glob("engine/**/*.py"), *_PACKAGE.glob("gui/**/*.py")):
        if b"kernel\ndef " in path.read_bytes():
            name = ".".join(path.relative_to(_PACKAGE).with_suffix("").parts)
            module = import_module(f"lowdim.{name.removesuffix('.__init__')}")
            for one in vars(module).values():
                if hasattr(one, "py_func") and one.__module__ == module.__name__:
                    kernels[f"{name}.{one.__name__}"] = one
    return kernels


def record() -> None:
    lines = {
        f"{name} {signature!r}\n"
        for name, kernel in all_kernels().items()
        if hasattr(kernel._cache, "_cache_file")
        for signature, *_ in kernel._cache._cache_file._load_index()
        if "lanes(" not in repr(signature)  # Only other kernels call these.
    }
    SIGNATURES.write_text("".join(sorted(lines)))


def compile_all() -> None:
    os.environ.pop("NUMBA_CACHE_DIR", None)
    MARK.touch()
    if not has_bundled_kernels():
        raise SystemExit("This processor is too old to run the kernels that it must compile.")
    import numba
    import numpy as np
    from numba.core import errors, types

    generator = numba.typeof(np.random.default_rng())
    names = vars(types) | {"bool": types.boolean, repr(generator): generator}
    kernels, stale = all_kernels(), set()
    for line in SIGNATURES.read_text().splitlines():
        name, _, signature = line.partition(" ")
        try:
            kernels[name].compile(eval(signature, names))
        except (KeyError, TypeError, errors.NumbaError):
            stale.add(name)
    if stale:
        print(f"  These have changed, so run `make signatures`: {', '.join(sorted(stale))}")
    import_module("lowdim.gui.drawing.points.sprites").compile_kernels(crowded=True)
    runpy.run_module("lowdim.engine.warmup", run_name="__main__")
    print(f"  {len(list(_PACKAGE.rglob('*.nbc')))} forms of the kernels are compiled")


if __name__ == "__main__":
    if "--record" in sys.argv:
        record()
    else:
        compile_all()
