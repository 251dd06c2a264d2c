"""Whether OpenGL can be used, and loading it. Remote desktops often lack it."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib import import_module
from typing import Any

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext


@cache
def opengl_works() -> bool:
    # These may give a context, but a widget that uses it stays blank.
    if QGuiApplication.platformName() in ("offscreen", "minimal", "vnc"):
        return False
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        return False
    context.doneCurrent()
    return not context.isOpenGLES() and context.format().version() >= (2, 1)  # type: ignore


@cache
def loading_opengl() -> Future[Any]:
    """The class of the OpenGL view, or None. Importing it would hold the window up."""
    with_one_thread = ThreadPoolExecutor(1)
    loading = with_one_thread.submit(_import_view)
    with_one_thread.shutdown(wait=False)
    return loading


def _import_view() -> Any:
    try:
        return import_module(".opengl", __package__).SolidView
    except (ImportError, AttributeError, OSError):  # How PyOpenGL says that it found no library.
        return None
