"""Small inputs that several of the engine's tests make."""

from dataclasses import replace

import numpy as np

from lowdim.engine.data.coerce import as_dataset


def gaussian(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def labelled(values, **labels):
    return replace(as_dataset(values), labels=labels, own_labels=None)


def texts(values):
    return [f"g{value}" for value in values]
