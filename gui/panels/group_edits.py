"""What can be done to the groups of a legend, by a gesture or from its menu."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QMenu, QWidget

from ..drawing.colours.keys import Group, GroupKey
from ..drawing.colours.looks import Look
from ..drawing.colours.palettes import PALETTES, palette_named
from ..model.model import Model
from ..model.view_state import Viewing
from ..widgets.builders import add_action, caption

_NO_KEYS = Qt.KeyboardModifier.NoModifier
_REORDERING = "reordering the groups"


def add_palette_menu(menu: QMenu, viewing: Viewing) -> None:
    palettes, style = menu.addMenu("&Palette"), viewing.state.style
    for name in PALETTES:
        choose = partial(viewing.change, style=replace(style, palette=name))
        add_action(palettes, name, choose, checked=name == style.palette)


@dataclass(frozen=True)
class GroupEdits:
    """Each takes a group's place in the key."""

    model: Model
    key: GroupKey

    @property
    def look(self) -> Look:
        return self.model.viewing.look_of(self.key.variable)

    @property
    def movable(self) -> int:
        return len(self.key.groups) - self.key.ungrouped

    def select(self, place: int, keys: Qt.KeyboardModifier = _NO_KEYS) -> None:
        """Only its rows that are on show. Done twice, it selects nothing."""
        session, shown = self.model.session, self.model.viewing.colouring.shown
        rows = self.key.codes == place
        if shown is not None:
            rows &= shown
        if keys == _NO_KEYS and np.array_equal(rows, session.selection):
            rows = np.zeros_like(rows)
        session.select(rows, keys)

    def toggle(self, place: int) -> None:
        hidden, values = set(self.look.hidden), set(self.key.groups[place].values)
        self._change(hidden=sorted(hidden - values if hidden >= values else hidden | values))

    def isolate(self, place: int) -> None:
        """Done twice, it shows them all again."""
        groups = self.key.groups
        others = sorted(value for one in groups if one is not groups[place] for value in one.values)
        self._change(hidden=[] if others == self.look.hidden else others)

    def rename(self, place: int, name: str) -> None:
        """An empty name gives the group its own again."""
        group, name = self.key.groups[place], " ".join(name.split())
        if name == group.name:
            return
        names = {key: one for key, one in self.look.names.items() if key != group.key}
        if name not in ("", group.key):
            names[group.key] = name
        self._edit("renaming a group", names=names)

    def move(self, place: int, to: int) -> None:
        order = [group.key for group in self.key.groups[: self.movable]]
        if place < len(order) and 0 <= to < len(order) and to != place:
            order.insert(to, order.pop(place))
            self._set_order(order)

    def ask_for_colour(self, place: int, parent: QWidget) -> None:
        group = self.key.groups[place]
        palette = palette_named(self.model.viewing.state.style.palette)
        for slot, colour in enumerate(palette.group_colours()[: QColorDialog.customCount()]):
            QColorDialog.setCustomColor(slot, QColor(*colour))
        chosen = QColorDialog.getColor(QColor(*group.colour), parent, f"Colour of {group.name}")
        if chosen.isValid():
            self._edit(
                "recolouring a group", colours=self.look.colours | {group.key: chosen.name()}
            )

    def fill_menu(self, menu: QMenu, place: int, start_renaming: Callable[[], None]) -> None:
        group, look = self.key.groups[place], self.look
        add_action(menu, caption(group.name[:40]), lambda: None).setEnabled(False)
        add_action(menu, "&Select\tEnter", partial(self.select, place)).setEnabled(group.shown > 0)
        hide = "S&how" if group.is_hidden else "&Hide"
        add_action(menu, f"{hide}\tDel", partial(self.toggle, place))
        add_action(menu, "Show &only this", partial(self.isolate, place))
        add_action(menu, "Show &all", partial(self._change, hidden=[])).setEnabled(
            bool(look.hidden)
        )
        menu.addSeparator()
        if group.colour:
            parent = menu.parentWidget()
            assert parent
            add_action(menu, "&Colour…", partial(self.ask_for_colour, place, parent))
        add_action(menu, "&Rename\tF2", start_renaming)
        for text, to in (("Move &up\tAlt+Up", place - 1), ("Move &down\tAlt+Down", place + 1)):
            moving = add_action(menu, text, partial(self.move, place, to))
            moving.setEnabled(place < self.movable and 0 <= to < self.movable)
        menu.addSeparator()
        add_action(menu, "&Largest first", self._sort_by_size)
        if look.order:
            add_action(menu, "Reset the order", partial(self._edit, _REORDERING, order=[]))
        if look.names or look.colours:
            reset = partial(self._edit, "resetting the legend", names={}, colours={})
            add_action(menu, "Reset names and colours", reset)
        if self.key.is_quantity and look.as_groups:
            add_action(
                menu, "Show as a &quantity", partial(self._change, as_groups=False, hidden=[])
            )
        if group.colour:
            add_palette_menu(menu, self.model.viewing)

    def _sort_by_size(self) -> None:
        groups: Sequence[Group] = self.key.groups[: self.movable]
        self._set_order([group.key for group in sorted(groups, key=lambda one: -one.count)])

    def _set_order(self, order: list[str]) -> None:
        """Groups that this key pools keep their places among themselves."""
        listed = set(order)
        pooled = [key for key in self.look.order if key not in listed]
        self._edit(_REORDERING, order=[*order, *pooled])

    def _edit(self, action: str, **changes: object) -> None:
        self.model.viewing.edit_look(self.key.variable, action, **changes)

    def _change(self, **changes: object) -> None:
        self.model.viewing.change_look(self.key.variable, **changes)
