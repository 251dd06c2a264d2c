from dataclasses import replace

import numpy as np
import pytest

from lowdim.engine.data.coerce import as_dataset


@pytest.fixture
def meadow():
    """Counts of 14 species in 12 plots at 3 seasons, made by a formula so that R gets the same."""
    row, species = np.arange(36)[:, None], np.arange(14)
    wet = np.sin(1.7 * row) + 0.35 * (row % 3) + 0.3 * (row >= 21)
    noise = np.sin(row * row * 0.37 + species * (row + 1.3))
    counts, rows = np.floor(7 * np.exp(-((wet - species / 4 + 1) ** 2) + noise)), row[:, 0]
    labels = {
        "plot": [f"g{n // 3}" for n in rows],
        "season": [("may", "july", "sept")[n % 3] for n in rows],
        "grazed": ["yes" if n >= 21 else "no" for n in rows],
        "soil": ["abcde"[n * n % 11 % 5] for n in rows],
        "depth": (wet[:, 0] + 2 * np.cos(5.1 * rows)).round(2).tolist(),
    }
    return replace(as_dataset(counts), labels=labels, own_labels=None, treat_as="abundances")
