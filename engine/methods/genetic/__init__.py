"""The two evolutionary methods. Importing them declares them."""

from . import features, mapping

__all__ = ["features", "mapping"]
