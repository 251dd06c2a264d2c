"""Small builders for the window. Text that passes through here is never taken for markup."""

import html
import math
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...engine.wording import readable
from .icons import icon
from .theme import theme

Made = TypeVar("Made", bound=QObject)
Index = QModelIndex | QPersistentModelIndex


def configured(made: Made, **properties: Any) -> Made:
    """Set Qt properties by name. Constructors take them too, but PySide's stubs do not say so."""
    for name, value in properties.items():
        getattr(made, f"set{name[0].upper()}{name[1:]}")(value)
    return made


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    if wrap:
        # One long word must not widen the window.
        made.setMinimumWidth(1)
    return made


class _ElidedLabel(QLabel):
    """It gives way where room is short. A snug one asks for just the room that its text needs."""

    cut = Qt.TextElideMode.ElideRight

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def sizeHint(self) -> QSize:
        return super().sizeHint() if self.property("snug") else self.minimumSizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), self.cut, room.width())
        with QPainter(self) as painter:
            painter.drawText(room, self.alignment() | Qt.TextFlag.TextSingleLine, text)


def elided_label(role: str = "", snug: bool = False, keeps_end: bool = False) -> QLabel:
    made = _ElidedLabel(textFormat=Qt.TextFormat.PlainText)
    if keeps_end:
        made.cut = Qt.TextElideMode.ElideMiddle
    made.setProperty("role", role)
    made.setProperty("snug", snug)
    made.setSizePolicy(
        QSizePolicy.Policy.Preferred if snug else QSizePolicy.Policy.Expanding,
        QSizePolicy.Policy.Fixed,
    )
    return made


def tooltip(text: str) -> str:
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def caption(text: str) -> str:
    """A user's text for a menu or a button, where & would mark a shortcut."""
    return " ".join(text.split()).replace("&", "&&")


class Action(QAction):
    """An action whose icon follows the theme."""

    def __init__(
        self,
        parent: QObject,
        text: str,
        do: Callable[[], Any],
        keys: str | QKeySequence.StandardKey = "",
        picture: str = "",
        tip: str = "",
    ) -> None:
        super().__init__(text, parent)
        self._do, self._picture = do, picture
        self.setShortcut(QKeySequence(keys))
        shortcut = self.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.setToolTip(tooltip((tip or self.iconText()) + (f" ({shortcut})" if keys else "")))
        self.triggered.connect(self._run)
        if picture:
            self.set_picture(picture)
            theme.changed.connect(self._repaint)

    def set_picture(self, picture: str) -> None:
        self._picture = picture
        self._repaint()

    def _repaint(self) -> None:
        self.setIcon(icon(self._picture))

    def _run(self) -> None:
        self._do()


def add_action(
    menu: QMenu, text: str, do: Callable[[], Any], keys: Any = "", checked: bool | None = None
) -> Action:
    made = Action(menu, text, do, keys)
    made.setCheckable(checked is not None)
    made.setChecked(bool(checked))
    menu.addAction(made)
    return made


def lazy_menu(title: str, parent: QWidget, fill: Callable[[QMenu], None]) -> QMenu:
    """A menu that is filled afresh each time it opens."""
    menu = QMenu(title, parent)

    def refill() -> None:
        menu.clear()
        for child in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            child.deleteLater()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu


def button(text: str, do: Callable[[], Any], role: str = "", tip: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setProperty("role", role)
    made.setToolTip(tooltip(tip))
    made.clicked.connect(lambda: do())
    if role == "link":
        made.setCursor(Qt.CursorShape.PointingHandCursor)
    return made


def tool_button(action: QAction, side: int = 20) -> QToolButton:
    return _dress_as_tool(QToolButton(), action, side)


def _dress_as_tool(made: QToolButton, action: QAction, side: int) -> QToolButton:
    made.setProperty("role", "tool")
    made.setDefaultAction(action)
    made.setIconSize(QSize(side, side))
    made.setAccessibleName(action.iconText())
    return made


def menu_button(text: str, picture: str, fill: Callable[[QMenu], None]) -> QToolButton:
    made = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    _dress_as_tool(made, Action(made, text, lambda: None, picture=picture), 20)
    made.setMenu(lazy_menu("", made, fill))
    return made


def combo_box(tip: str = "") -> QComboBox:
    """A drop-down that takes the width it is given, however long its entries are."""
    made = QComboBox(minimumContentsLength=6, maxVisibleItems=32)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    made.setToolTip(tooltip(tip))
    ignore_stray_wheel(made)
    return made


def offer_clearing(box: QLineEdit) -> None:
    """The button comes with the first text, as Qt is slow to find its icon."""
    box.textChanged.connect(lambda: box.setClearButtonEnabled(True))


class _WheelGuard(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        stray = event.type() == QEvent.Type.Wheel and not watched.property("focus")
        if stray:
            event.ignore()
        return stray


def ignore_stray_wheel(control: QWidget) -> None:
    """Scrolling past a control must not change it."""
    control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    control.installEventFilter(_WheelGuard(control))


def restyle(widget: QWidget, name: str, value: Any) -> None:
    """Change a property that the style sheet selects on."""
    widget.setProperty(name, value)
    widget.style().unpolish(widget)
    widget.style().polish(widget)


Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def row(*items: Item, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Items side by side. Pair one with a number to stretch it; None is empty space."""
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def _filled(box: QBoxLayout, items: tuple[Item, ...], margin: int, spacing: int) -> QBoxLayout:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box


def holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def clear_layout(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def form_layout() -> QFormLayout:
    form = QFormLayout(horizontalSpacing=8, verticalSpacing=4)
    form.setContentsMargins(0, 0, 0, 0)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


class _FieldName(QLabel):
    """Names are all one width, so that the fields of separate forms line up."""

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.Polish):
            self.fit()
        return super().event(event)

    def fit(self) -> None:
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("Neighbours (K)") + 4)


def add_field(form: QFormLayout, name: str, field: QWidget, tip: str) -> None:
    caption = _FieldName(name, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    caption.fit()
    caption.setMinimumHeight(min(field.sizeHint().height(), caption.fontMetrics().height() + 8))
    for part in (caption, field):
        part.setToolTip(tooltip(tip))
    form.addRow(caption, field)


def selected_rows(view: QAbstractItemView) -> list[int]:
    """In order. Qt's own list makes an index for each, which is slow for many."""
    selection = view.selectionModel().selection()
    spans = map(selection.at, range(selection.count()))
    return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})


def cell_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if math.isnan(value) else readable(value, 6)
