"""Values in the form that the report's script reads."""

import base64
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....engine.arrays import Array
from ....engine.runtime.progress import report
from ....engine.runtime.threads import spans
from ....engine.wording import printable

_CHUNK, _BYTES = 10_000, 2**18


@dataclass(frozen=True)
class Packed:
    kind: str  # a NumPy code such as "f4"
    content: bytes


def packed(values: Array, kind: str) -> Packed:
    return Packed(kind, np.ascontiguousarray(values, f"<{kind}").tobytes())


def packed_codes(codes: Array) -> Packed:
    """In as few bytes as hold them."""
    return packed(codes, f"u{np.min_scalar_type(int(codes.max(initial=0))).itemsize}")


def hex_colour(colour: Sequence[int]) -> str:
    return f"#{bytes(map(int, colour)).hex()}" if len(colour) else ""


def brief(text: str, most: int = 200) -> str:
    return printable(text if len(text) <= most else f"{text[: most - 1]}…")


def script_json(value: Any) -> list[str]:
    """In pieces. It has no "<", so that no text in it can end its element."""
    return [part.replace("<", "\\u003c") for part in _parts(value)]


def in_chunks(rows: Array) -> Iterator[list[int]]:
    for span in spans(len(rows), _CHUNK):
        report("Writing the report")
        yield rows[span].tolist()


def _parts(value: Any) -> Iterator[str]:
    """A little at a time, as the encoder holds the interpreter, and with it the window."""
    if isinstance(value, dict):
        yield "{"
        for turn, (key, item) in enumerate(value.items()):
            yield f'{"," if turn else ""}"{key}":'
            yield from _parts(item)
        yield "}"
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for turn, item in enumerate(value):
            yield "," if turn else "["
            yield from _parts(item)
        yield "]"
    elif isinstance(value, list) and len(value) > _CHUNK:
        for span in spans(len(value), _CHUNK):
            report("Writing the report")
            yield ("," if span.start else "[") + _dumped(value[span])[1:-1]
        yield "]"
    elif isinstance(value, Packed):
        yield f'{{"kind":"{value.kind}","base64":"'
        # Three bytes make four letters, so such pieces can be joined.
        for start in range(0, len(value.content), 3 * _BYTES):
            yield base64.b64encode(value.content[start : start + 3 * _BYTES]).decode()
        yield '"}'
    else:
        yield _dumped(value)


def _dumped(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
