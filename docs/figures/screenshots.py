"""Take the README's and the tutorial's screenshots of the real window. Run by `make pictures`."""

from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.driver import Driver

IMAGES = Path(__file__).parent.parent / "images"


def main() -> None:
    driver = Driver()
    window = driver.window
    bench = window.workbench
    session, viewing = bench.model.session, bench.model.viewing

    def shoot(name: str) -> None:
        driver.settle()
        path = IMAGES / f"{name}.png"
        window.screen().grabWindow(window.winId()).save(str(path))
        Image.open(path).save(path, optimize=True)

    def show(sample: str) -> None:
        window.open_sample(sample)
        driver.settle()

    show("digits")
    shoot("window")

    show("iris")
    session.select(np.array(session.data.labels["species"]) == "virginica")
    viewing.set_layer("Group hulls", True)
    bench.show_tab("Selection")
    shoot("tutorial-select")

    show("swiss-roll")
    for method in ("classical-mds", "isomap"):
        driver.run(method)
        driver.settle()
    along = np.array(session.data.labels["along the roll"])
    session.select(np.isin(np.arange(len(along)), [np.abs(along - at).argmin() for at in (10, 55)]))
    bench.show_tab("Quality")
    shoot("tutorial-path")

    session.select(np.zeros(len(along), bool))
    viewing.show_gallery(session.runs)
    bench.show_tab("Compare")
    shoot("tutorial-compare")
    driver.close()


if __name__ == "__main__":
    main()
