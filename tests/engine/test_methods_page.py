"""The reference page says what the registry says."""

import runpy
from pathlib import Path

from lowdim.engine.core.registry import all_methods

DOCS = Path(__file__).parents[2] / "docs"
ADVICE = "run python docs/figures/methods_page.py"


def test_page_is_current():
    page = runpy.run_path(str(DOCS / "figures" / "methods_page.py"))["page"]()
    assert (DOCS / "methods.md").read_text(encoding="utf-8") == page, ADVICE


def test_every_method_has_a_picture():
    pictures = {path.stem for path in (DOCS / "images" / "methods").glob("*.png")}
    assert pictures == set(all_methods()), ADVICE
