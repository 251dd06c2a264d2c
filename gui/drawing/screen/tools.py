"""What a drag on the points does."""

from enum import Enum


class Tool(Enum):
    NAVIGATE = "navigate"
    BOX = "box"
    LASSO = "lasso"
    PIN = "pin"
