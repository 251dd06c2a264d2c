"""Whether the groups differ: a click on a label tests it, and the answer is one sentence."""

from collections.abc import Callable, Iterator
from html import escape
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QListWidget, QScrollArea, QWidget

from ....engine.core.embedding import Embedding
from ....engine.data.dataset import Dataset
from ....engine.statistics.group_wording import GROUP_TEST, table_of_test
from ....engine.statistics.groups import GroupTest
from ....engine.statistics.terms import coded_variables, names_title
from ....engine.wording import counted, listed
from ...drawing.colours.variables import telling_label
from ...model.model import Model
from ...pane import View
from ...tasks.inquiry import Inquiry, SaveTable
from ...tasks.jobs import Jobs
from ...widgets.builders import button, column, combo_box, holder, label, restyle, row
from ...widgets.shuffling import Shuffling
from .result_table import GroupTestTable, with_group_names

_LINKS = (
    Qt.TextInteractionFlag.LinksAccessibleByMouse | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
)
_NO_LABELS = (
    "The data has no labels to test. Join a file of labels to it, or give a column the role of "
    "a label, from the File menu."
)


class GroupsView(View):
    def __init__(
        self,
        model: Model,
        jobs: Jobs,
        save_table: SaveTable,
        make_groups: Callable[[str, Callable[[], None]], None],
    ) -> None:
        super().__init__(model, jobs)
        self._save_table, self._make_groups = save_table, make_groups
        self._coded: list[str] = []
        self.codes = label(wrap=True)
        self.codes.setTextFormat(Qt.TextFormat.RichText)
        self.codes.setTextInteractionFlags(_LINKS)
        self.codes.linkActivated.connect(lambda place: self._test_codes(self._coded[int(place)]))
        self.inquiry = Inquiry(self.session, jobs, GROUP_TEST, "Testing the groups", _tested)
        self._request: dict[str, Any] = {}
        self.labels = QListWidget()
        self.labels.setAccessibleName("Label to test")
        self.labels.setFixedWidth(self.fontMetrics().averageCharWidth() * 19)
        self.labels.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.labels.currentTextChanged.connect(self._choose)
        self.after = combo_box("Test only what the label adds to this one, such as a batch.")
        self.after.setAccessibleName("Allow first for")
        self.after.activated.connect(lambda: self._change(after=self.after.currentData()))
        self.shuffling = Shuffling()
        self.shuffling.changed.connect(lambda: self._change(**self.shuffling.request))
        self.sentence, self.notes = label(wrap=True), label("", "muted", wrap=True)
        self.sentence.setTextFormat(Qt.TextFormat.RichText)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.stop = button("Stop", self._stop_or_go_on, "link")
        self.copy = button("Copy sentence", self._copy, "link")
        self.export = button("Export table…", self._export, "link")
        self.table = GroupTestTable()
        self._controls = holder(
            row(label("Allow first for"), (self.after, 2), (self.shuffling, 5), (QWidget(), 2))
        )
        words = QScrollArea(widgetResizable=True)
        words.setWidget(page := holder(column(self.sentence, self.codes, self.notes, None)))
        for part in (page, words.viewport()):
            part.setAutoFillBackground(False)
        links = row(self.stop, self.copy, self.export, None)
        answer = row((column((words, 1), links, spacing=4), 1), (self.table, 1), spacing=12)
        body = column(self._controls, (answer, 1), spacing=4)
        self.setLayout(row(self.labels, (body, 1), margin=6, spacing=12))
        self.inquiry.changed.connect(self._show)
        self.session.rows_changed.connect(self._forget)
        self.watch(self._refresh, self.session.columns_changed, self.session.current_changed)
        self.watch(self._offer_codes, self.session.columns_changed)
        self.watch(self._show, self.viewing.look_changed)

    def _offer_codes(self) -> None:
        data = self.session.data
        read = data.reading
        self._coded = (
            [name for name in coded_variables(data) if name not in data.derived] if read else []
        )
        links = (f'<a href="{place}">{escape(name)}</a>' for place, name in enumerate(self._coded))
        self.codes.setText(f"Numbers may stand for groups. Test as groups: {', '.join(links)}")
        self.codes.setVisible(bool(self._coded))

    def _test_codes(self, name: str) -> None:
        def choose() -> None:
            self._request["label"] = name
            self.viewing.change(colour_by=("label", name))

        self._make_groups(name, choose)

    @property
    def _found(self) -> dict[str, Any] | None:
        """The answer, with its groups named as in the legend."""
        found = self.inquiry.answer
        return found and with_group_names(
            found, self.viewing.look_of(("label", found["label"])).names
        )

    def _forget(self) -> None:
        self._request = {}

    def _refresh(self) -> None:
        labels = self.session.data.labels
        request = self._request or self.inquiry.last_request
        if (name := request.get("label")) not in labels:
            kind, shown = self.viewing.colour_by
            name = shown if kind == "label" else telling_label(labels) or next(iter(labels), None)
        self.labels.blockSignals(True)
        self.labels.clear()
        self.labels.addItems(list(labels))
        self.labels.setCurrentRow(list(labels).index(name) if name in labels else -1)
        self.labels.blockSignals(False)
        self._request = self.shuffling.request | {"within": None} | request
        self._change(label=name)

    def _choose(self, name: str) -> None:
        if name in self.session.data.labels:
            self.viewing.change(colour_by=("label", name))
            self._change(label=name)

    def _change(self, **changes: Any) -> None:
        asked = self._request | changes
        others = [name for name in self.session.data.labels if name != asked["label"]]
        after, within = asked.get("after"), asked["within"]
        subjects = [False, *others, names_title(self.session.data)]
        self._request = {
            "label": asked["label"],
            "after": after if after in others else None,
            "within": within if within in subjects else None,
            "permutations": asked["permutations"],
        }
        self.after.clear()
        for name in (None, *others):
            self.after.addItem(name or "nothing", name)
        self.after.setCurrentIndex([None, *others].index(self._request["after"]))
        self.inquiry.ask(self._request if asked["label"] is not None else None)

    def _show(self) -> None:
        inquiry, found = self.inquiry, self._found
        has_labels = bool(self.session.data.labels)
        for part in (self.labels, self._controls, self.table):
            part.setVisible(has_labels)
        self.shuffling.show_request(self._request, found["offers"] if found else {})
        words = escape(inquiry.refusal or self._waiting())
        self.sentence.setText(_with_bold_claim(found["sentence"]) if found else words)
        restyle(self.sentence, "role", "" if found else "finding" if inquiry.refusal else "muted")
        self.notes.setText(
            " ".join([*self._on_hiding(), *_notes(found, self._request)]) if found else ""
        )
        self.stop.setText("Stop" if inquiry.is_busy else "Go on")
        self.stop.setVisible(inquiry.is_busy or inquiry.was_stopped)
        for link in (self.copy, self.export):
            link.setVisible(found is not None)
        self.table.show_test(found)

    def _on_hiding(self) -> list[str]:
        shown, result = self.viewing.colouring.shown, self.session.result
        if shown is None or not result:
            return []
        if not (count := int((~shown & (result.fit.seen.rows.targets >= 0)).sum())):
            return []
        return [
            f"Hiding does not leave rows out, so the test includes {counted(count, 'hidden row')}. "
            "To test the rest, select all and map them alone."
        ]

    def _waiting(self) -> str:
        if not self.session.data.labels:
            return _NO_LABELS
        if not self.session.result:
            return "The test comes when a run has ended, as it uses that run's distances."
        return "Stopped." if self.inquiry.was_stopped else "Testing…"

    def _stop_or_go_on(self) -> None:
        if self.inquiry.is_busy:
            self.inquiry.stop()
        else:
            self._change()

    def _copy(self) -> None:
        if found := self.inquiry.answer:
            QGuiApplication.clipboard().setText(found["sentence"])

    def _export(self) -> None:
        if found := self._found:
            self._save_table("test", lambda tables: tables.as_frame(table_of_test(found)))


def _tested(result: Embedding, data: Dataset, request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return GroupTest(result.fit.seen, data, **request).in_stages()


def _with_bold_claim(sentence: str) -> str:
    before, test, after = escape(sentence).replace(" = ", "&nbsp;=&nbsp;").partition(" (PERMANOVA")
    return f"<b>{before}</b>{test}{after}"


def _notes(found: dict[str, Any], request: dict[str, Any]) -> list[str]:
    is_unasked = found["design"] == "free" and request.get("within") is None and not found["reason"]
    if not (is_unasked and found["offers"]):
        return found["notes"]
    names = listed(list(found["offers"]))
    return [*found["notes"], f"Shuffle also offers {names} as the subject."]
