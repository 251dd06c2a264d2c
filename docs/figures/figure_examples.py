"""Make the pictures of the page on figures. Run by `make pictures`."""

from dataclasses import replace
from pathlib import Path

from PIL import Image

from benchmarks.driver import Driver
from lowdim.gui.dialogs.figure import FigureDialog
from lowdim.gui.drawing.printing.figure import save_figure
from lowdim.gui.drawing.printing.settings import PRESETS, FigureSettings

IMAGES = Path(__file__).parent.parent / "images"


def main() -> None:
    driver = Driver()
    window = driver.window
    bench = window.workbench
    viewing = bench.model.viewing

    window.open_sample("meadows")
    driver.settle()
    driver.run("nonmetric-mds")
    driver.settle()
    viewing.change(layers={"Group hulls": True, "Species": True}, species_count=10)
    viewing.change_figure("Map", **PRESETS["One column"], facts=["stress", "distance"])
    bench.commands.exports.figure.trigger()
    dialog = window.findChild(FigureDialog)
    assert dialog
    dialog.resize(1000, 620)
    driver.pause(1)
    driver.settle()
    dialog.grab().save(str(path := IMAGES / "figure-dialog.png"))
    Image.open(path).convert("RGB").save(path, optimize=True)
    dialog.reject()

    window.open_sample("swiss-roll")
    driver.settle()
    for method in ("isomap", "umap"):
        driver.run(method)
        driver.settle()
    viewing.show_gallery(bench.model.session.runs)
    driver.settle()
    panels = bench.figures()["Side by side"]
    save_figure(IMAGES / "figure-panels.png", panels, replace(FigureSettings(), dpi=150))
    driver.close()


if __name__ == "__main__":
    main()
