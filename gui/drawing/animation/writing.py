"""Pictures as one animated file. They share a palette, so no colour flickers."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image

from ....engine.runtime.progress import report
from ..printing.painter import pillow_image
from .film import Film

_COLOURS = 127  # Pillow adds one, for the pixels that stay as they were.
_SAMPLES = 5
_SLIGHT = 20  # of 255
_OPTIONS = {
    ".gif": {"format": "GIF"},
    ".webp": {"format": "WEBP", "lossless": True, "quality": 10, "method": 1},
    ".apng": {"format": "PNG"},
}


def film_bytes(film: Film, suffix: str) -> bytes:
    file, reel = _File(), _Reel(_pictures(film), len(film))
    reel.save(file, save_all=True, duration=film.pauses, loop=0, **_OPTIONS[suffix])
    return file.getvalue()


def _pictures(film: Film) -> Iterator[Image.Image]:
    """A pixel that would barely change is left as it is, which makes the file much smaller."""
    palette, before = _palette_of(film), None
    colours = np.array(palette.getpalette(), int).reshape(-1, 3)
    is_slight = np.abs(colours[:, None] - colours).max(axis=2) < _SLIGHT
    is_slight[0] = is_slight[:, 0] = False  # A faint line must come, and go, on the paper.
    for place in range(len(film)):
        drawn = pillow_image(film.image(place))
        picture = drawn.quantize(palette=palette, dither=Image.Dither.NONE)
        codes = np.array(picture)
        if before is not None and place < len(film) - 1:
            changed = np.flatnonzero(codes != before)
            held = changed[is_slight[before.flat[changed], codes.flat[changed]]]
            codes.flat[held] = before.flat[held]
            picture.frombytes(codes.tobytes())
        before = codes
        yield picture


def _palette_of(film: Film) -> Image.Image:
    seen = []
    for place in np.linspace(0, len(film) - 1, _SAMPLES, dtype=int).tolist():
        report("Choosing the colours")
        pixels = np.asarray(pillow_image(film.image(place))).reshape(-1, 3)
        # Pillow matches colours roughly, and would take one that is nearly white for the paper.
        inked = pixels[pixels.min(axis=1) < 244]
        seen.append(inked[:: len(inked) // 40_000 + 1])
    sample = Image.fromarray(np.vstack([np.zeros((1, 3), np.uint8), *seen])[None])
    colours = sample.quantize(_COLOURS - 1, Image.Quantize.FASTOCTREE).getpalette() or []
    palette = Image.new("P", (1, 1))
    palette.putpalette([255, 255, 255, *colours[: 3 * (_COLOURS - 1)]])
    return palette


class _Reel(Image.Image):
    """Draws each picture as Pillow comes to it, which is where the writing can be stopped."""

    def __init__(self, pictures: Iterator[Image.Image], count: int) -> None:
        super().__init__()
        self._coming, self._drawn = pictures, list[Image.Image]()
        self.n_frames, self.is_animated = count, True
        self.seek(0)

    def seek(self, frame: int) -> None:
        if frame >= self.n_frames:
            raise EOFError
        report("Drawing the animation", frame / self.n_frames)
        while len(self._drawn) <= frame:
            self._drawn.append(next(self._coming))
        picture = self._drawn[frame]
        self.im, self._mode, self._size = picture.im, picture.mode, picture.size
        self.palette, self._place = picture.palette, frame

    def tell(self) -> int:
        return self._place


class _File(io.BytesIO):
    def write(self, data: bytes) -> int:  # type: ignore
        report("Writing the animation")
        return super().write(data)
