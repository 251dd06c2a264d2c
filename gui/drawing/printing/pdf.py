"""A figure as PDF, with its fonts embedded."""

import re
import zlib
from collections.abc import Callable, Sequence

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPdfWriter

from ....engine.runtime.progress import report
from ....engine.wording import printable
from .painter import pillow_image
from .settings import MM_PER_INCH, FigureSettings

_RESOLUTION = 1_200
_ROWS_AT_ONCE = 256
_PAGE_WIDTH = re.compile(rb"(?<=Box \[0 0 )\d+\.\d{6}(?= )")
_IMAGE = re.compile(
    rb"\n(\d+) 0 obj\s*<<\s*/Type /XObject\s*/Subtype /Image\s*/Width (\d+)\s*/Height 1\s"
    rb"[^>]*?/SMask (\d+) 0 R"
)


def pdf_bytes(
    paint: Callable[[QPaintDevice, float], Sequence[QImage]], size: QSizeF, settings: FigureSettings
) -> bytes:
    """`paint` takes a device and a scale, and returns the images that it has stand-ins for."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    pdf = QPdfWriter(buffer)
    exact = QPageSize.SizeMatchPolicy.ExactMatch
    pdf.setPageSize(QPageSize(size, QPageSize.Unit.Millimeter, "", exact))
    pdf.setPageMargins(QMarginsF())
    pdf.setResolution(_RESOLUTION)
    pdf.setTitle(printable(settings.title))
    pdf.setCreator("Lowdim")
    images = paint(pdf, _RESOLUTION / MM_PER_INCH / settings.units_per_mm)
    content, objects = _with_width(bytes(buffer.data().data()), size.width()), {}
    for number, width, mask in _IMAGE.findall(content):
        objects[int(number)], objects[int(mask)] = _image_objects(images[int(width) - 1], int(mask))
    return _updated(content, objects) if objects else content


def _with_width(content: bytes, width: float) -> bytes:
    """Qt rounds a page to whole points. No byte may move, as a table tells where each object is."""
    exact = b"%.12f" % (width / MM_PER_INCH * 72)
    return _PAGE_WIDTH.sub(lambda found: exact[: len(found[0])], content)


def _image_objects(image: QImage, mask: int) -> tuple[bytes, bytes]:
    """Its colours, and its opacity as the object that has the number `mask`."""
    whole, objects = pillow_image(image), []
    for bands, space in (("RGB", f"/DeviceRGB /SMask {mask} 0 R"), ("A", "/DeviceGray")):
        packer, stream = zlib.compressobj(4), bytearray()
        for top in range(0, whole.height, _ROWS_AT_ONCE):
            report("Compressing the points", top / whole.height)
            strip = whole.crop((0, top, whole.width, min(top + _ROWS_AT_ONCE, whole.height)))
            stream += packer.compress(strip.tobytes("raw", bands))
        stream += packer.flush()
        head = (
            f"<< /Type /XObject /Subtype /Image /Width {whole.width} /Height {whole.height} "
            f"/BitsPerComponent 8 /ColorSpace {space} /Filter /FlateDecode /Length {len(stream)} >>"
        )
        objects.append(b"%s\nstream\n%s\nendstream" % (head.encode(), stream))
    return objects[0], objects[1]


def _updated(content: bytes, objects: dict[int, bytes]) -> bytes:
    """A PDF takes new versions of its objects at its end, with a table of where they are."""
    trailer, _, end = content[content.rindex(b"trailer") :].partition(b"startxref")
    whole, table = bytearray(content), b"xref\n0 1\n0000000000 65535 f \n"
    for number, body in sorted(objects.items()):
        table += b"%d 1\n%010d 00000 n \n" % (number, len(whole))
        whole += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = trailer.replace(b"<<", b"<<\n/Prev %d" % int(end.split()[0]), 1)
    return bytes(whole + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(whole))
