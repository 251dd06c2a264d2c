"""A figure as SVG. What Qt writes is given its true size and its fonts, and is made lean."""

import base64
import io
import math
from collections.abc import Callable, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from PySide6.QtCore import QBuffer, QIODevice, QRectF, QSizeF
from PySide6.QtGui import QImage, QPaintDevice
from PySide6.QtSvg import QSvgGenerator

from ....engine.runtime.progress import report
from ....engine.wording import printable
from .painter import pillow_image
from .settings import FigureSettings

_NAMESPACES = {"xmlns": "http://www.w3.org/2000/svg", "xmlns:xlink": "http://www.w3.org/1999/xlink"}
_LINK = "{http://www.w3.org/1999/xlink}href"
_CHUNK = 1 << 16
# Bytes. As text it must stay under the ten million at which libxml2 gives a file up.
_LARGEST_IMAGE = 7_000_000
_STROKES = {"stroke-linecap": "square", "stroke-linejoin": "bevel"}  # said once, at the root
# Qt says these of everything, though they hold anyway.
_NEEDLESS = {
    ("transform", "matrix(1,0,0,1,0,0)"),
    ("fill-opacity", "1"),
    ("stroke-opacity", "1"),
    *_STROKES.items(),
    ("vector-effect", "none"),
    ("font-weight", "400"),
    ("font-style", "normal"),
}


def svg_bytes(
    paint: Callable[[QPaintDevice, float], Sequence[QImage]], size: QSizeF, settings: FigureSettings
) -> bytes:
    """`paint` takes a device and a scale, and returns the images that it has stand-ins for."""
    buffer, svg = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # Tiny cannot clip.
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    svg.setOutputDevice(buffer)
    page = size * settings.units_per_mm
    svg.setSize(page.toSize())
    svg.setViewBox(QRectF(0, 0, page.width(), page.height()))
    svg.setTitle(printable(settings.title) or "Lowdim figure")
    svg.setDescription("Made with Lowdim")
    images = paint(svg, 1)
    root = _parsed(bytes(buffer.data().data()).decode(errors="replace"))
    _tidy(root, _font_list(settings))
    for element in root.iter("image"):
        _embed(element, images)
    root.attrib |= _NAMESPACES | _STROKES
    root.attrib |= {"width": f"{size.width():g}mm", "height": f"{size.height():g}mm"}
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)


def _parsed(text: str) -> Element:
    parser = ElementTree.XMLParser()
    for start in range(0, len(text), _CHUNK):
        report("Writing the drawing", start / len(text))
        parser.feed(printable(text[start : start + _CHUNK]))
    return parser.close()


def _tidy(element: Element, fonts: str) -> None:
    """Qt opens a group at each change of pen. What shares a clipping path is here one group."""
    element.tag, element.tail = element.tag.rpartition("}")[2], "\n"
    is_text = element.tag == "text"
    element.attrib = {
        name: fonts if name == "font-family" else value
        for name, value in element.attrib.items()
        if _is_needed(name, value, is_text)
    }
    kept: list[Element] = []
    for child in element:
        _tidy(child, fonts)
        if child.tag == "g" and not len(child):
            continue
        if kept and child.tag == kept[-1].tag == "g" and child.attrib == kept[-1].attrib:
            kept[-1].extend(child)
        else:
            kept.append(child)
    element[:] = kept


def _is_needed(name: str, value: str, is_text: bool) -> bool:
    if is_text:
        # It would otherwise take its opacity from the brush of its group.
        return name == "fill-opacity" or (name, value) not in _NEEDLESS
    return not name.startswith("font-") and (name, value) not in _NEEDLESS


def _font_list(settings: FigureSettings) -> str:
    quoted = (f"'{name}'" for name in settings.families)
    return ", ".join([*quoted, settings.generic_family])


def _embed(element: Element, images: Sequence[QImage]) -> None:
    head, _, stand_in = element.attrib.pop(_LINK).partition(",")
    image = images[QImage.fromData(base64.b64decode(stand_in)).width() - 1]
    element.set("xlink:href", f"{head},{base64.b64encode(_png(image)).decode()}")
    element.attrib.pop("image-rendering", None)


def _png(image: QImage) -> bytes:
    whole = shown = pillow_image(image)
    while True:
        report("Compressing the points")
        shown.save(png := io.BytesIO(), "PNG", compress_level=4)
        if png.tell() <= _LARGEST_IMAGE:
            return png.getvalue()
        share = 0.85 * math.sqrt(_LARGEST_IMAGE / png.tell())
        shown = whole.resize((math.ceil(share * shown.width), math.ceil(share * shown.height)))
