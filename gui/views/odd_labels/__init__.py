"""Rows whose label disagrees with their neighbours', and the means to correct them."""

from collections.abc import Callable

import numpy as np

from ....engine.data.edits import edited_rows
from ....engine.errors import LowdimError
from ....engine.preparing.prepare import Prepared
from ....engine.statistics.odd_labels import odd_labels_in
from ....engine.wording import counted, percent
from ...model.cards import Describer, distances_on_show
from ...model.model import Model
from ...model.relabelling import LabelEditor
from ...pane import View
from ...tasks.jobs import Jobs
from ...widgets.builders import button, column, configured, elided_label, row, tooltip
from ...widgets.label_edit import LabelEdit
from ...widgets.picker import Picker
from .tiles import MOST_LISTED, OddTiles, Ranking

_LANE = "odd labels"


class OddLabelsView(View):
    def __init__(
        self,
        model: Model,
        jobs: Jobs,
        editor: LabelEditor,
        export: Callable[[], None],
    ) -> None:
        super().__init__(model, jobs)
        self._editor = editor
        self.picker = configured(Picker(tip="The label to check."), maximumWidth=140)
        self.picker.picked.connect(lambda title: self.viewing.change(colour_by=("label", title)))
        self.summary, self.tiles = elided_label(), OddTiles()
        self.again = button("Rank again", self._rank, "link", "With the labels as they now are.")
        self.edited = button("", self._select_edited, "link", "Select the rows that were edited.")
        self.accept = button(
            "Accept", self._accept, tip="Give the chosen rows the suggested label (Enter)."
        )
        self.other = button(
            "Other…", self._ask_other, tip="Give the chosen rows another label (F2)."
        )
        self.export = button("Export…", export, "link", "Export the labels, with your edits.")
        self.tiles.selectionModel().selectionChanged.connect(self._share_choice)
        self.tiles.pointed.connect(self._point_at)
        self.tiles.accepted.connect(self._accept)
        self.tiles.other_wanted.connect(self._ask_other)
        links = self.again, self.edited, self.export
        top = row(self.picker, self.accept, self.other, (self.summary, 1), *links)
        self.setLayout(column(top, (self.tiles, 1), margin=5, spacing=4))
        self.setFocusProxy(self.tiles)
        self._asked: tuple[str, Prepared] | None = None
        self._colouring, self._is_waiting = None, False
        session = self.session
        jobs.changed.connect(self._notice_stop)
        session.rows_changing.connect(self._forget)
        self.viewing.look_changed.connect(self._follow_colours)
        self.watch(
            self._refresh,
            session.columns_changed,
            session.current_changed,
            session.prepared_changed,
        )
        self.watch(self._follow_selection, session.selection_changed)

    def _follow_colours(self) -> None:
        if self.viewing.colouring is not self._colouring:
            self.put_off(self._refresh)

    def _forget(self) -> None:
        self._asked, self._is_waiting = None, False
        self.jobs.cancel(_LANE)
        self.tiles.show_ranking(None)

    def _refresh(self) -> None:
        describer, prepared = Describer(self.session, self.viewing), distances_on_show(self.session)
        self.tiles.describe_with(describer)
        self._colouring, titles = self.viewing.colouring, describer.group_labels
        title = self.picker.current
        if titles and (title not in titles or self.viewing.colour_by == ("label", titles[0])):
            title = titles[0]
        self.picker.set_entries([one for one in describer.data.labels if one in titles])
        self.picker.set_current(title)
        self.picker.setEnabled(bool(titles))
        if not (titles and prepared):
            self._forget()
            lack = "No label has groups. The File menu adds labels."
            self._say((self.session.objection or "Preparing the data…") if titles else lack)
        elif not (self._asked and self._asked[0] == title and _are_alike(self._asked[1], prepared)):
            self._rank()
        else:
            self._offer()

    def _rank(self) -> None:
        data, title = self.session.data, self.picker.current
        if not (prepared := distances_on_show(self.session)):
            return

        def work() -> Ranking:
            odd = odd_labels_in(prepared, data, title)
            return Ranking(title, data.labels[title], prepared, odd)

        def refuse(error: LowdimError) -> None:
            self._say(str(error))

        self._asked, self._is_waiting = (title, prepared), False
        self.tiles.show_ranking(None)
        self.jobs.start(_LANE, work, self._show, title="Comparing labels", on_error=refuse)
        self._say("Comparing each row's label with its neighbours'…", is_waiting=True)

    def _notice_stop(self) -> None:
        if self._is_waiting and not self.jobs.busy(_LANE):
            self._say("Stopped.")

    def _show(self, ranking: Ranking) -> None:
        self.tiles.show_ranking(ranking)
        self._say(_in_words(ranking))

    def _say(self, words: str, is_waiting: bool = False) -> None:
        self._is_waiting = is_waiting
        configured(self.summary, text=words, toolTip=tooltip(words))
        self._offer()

    def _offer(self) -> None:
        data, ranking, title = self.session.data, self.tiles.ranking, self.picker.current
        is_stale = not ranking or ranking.values is not data.labels.get(ranking.title)
        self.again.setVisible(bool(self._asked) and is_stale and not self._is_waiting)
        count = len(edited_rows(data, title)) if title in data.unedited else 0
        configured(self.edited, text=f"{count:,} edited", visible=count > 0)
        self.export.setVisible(bool(data.labels))
        for one in (self.accept, self.other):
            one.setEnabled(bool(self.tiles.chosen()))

    def _rows(self) -> list[int]:
        ranking = self.tiles.ranking
        return ranking.odd.rows[self.tiles.chosen()].tolist() if ranking else []

    def _point_at(self, place: int) -> None:
        ranking = self.tiles.ranking
        self.viewing.set_hover(int(ranking.odd.rows[place]) if ranking and place >= 0 else -1)

    def _share_choice(self) -> None:
        if rows := self._rows():
            self.model.go_to(rows)
        for one in (self.accept, self.other):
            one.setEnabled(bool(rows))

    def _follow_selection(self) -> None:
        """Accept must never act on other rows than those that the window shows as selected."""
        rows, ranking = np.flatnonzero(self.session.selection), self.tiles.ranking
        if not ranking or np.array_equal(rows, sorted(self._rows())):
            return
        self.tiles.clearSelection()
        if len(rows) == 1:
            for place in np.flatnonzero(ranking.odd.rows[:MOST_LISTED] == rows[0]):
                self.tiles.go_to(int(place))

    def _accept(self) -> None:
        """A row that has been corrected since the ranking keeps its correction."""
        if not ((ranking := self.tiles.ranking) and (places := self.tiles.chosen())):
            return
        now, odd = self.session.data.labels[ranking.title], ranking.odd
        suggested = {int(odd.rows[place]): odd.suggested[place] for place in places}
        if rows := [row for row in suggested if now[row] == ranking.values[row]]:
            groups = [suggested[row] for row in rows]
            self._then_move_on(lambda: self._editor.accept_labels(ranking.title, rows, groups))
        else:
            self.tiles.go_to(places[-1] + 1)

    def _ask_other(self) -> None:
        if (ranking := self.tiles.ranking) and (rows := self._rows()):

            def apply(text: str) -> None:
                self._then_move_on(lambda: self._editor.type_label(ranking.title, rows, text))

            LabelEdit(
                self.tiles, self.tiles.label_cell(), "", self._editor.choices(ranking.title), apply
            )

    def _then_move_on(self, edit: Callable[[], None]) -> None:
        """One undo takes back both the edit and the step to the next row."""
        places = self.tiles.chosen()
        with self.session.one_step(f"relabelling {counted(len(places), 'row')}"):
            edit()
            self.tiles.go_to(places[-1] + 1)
        self.tiles.setFocus()

    def _select_edited(self) -> None:
        self.model.go_to(edited_rows(self.session.data, self.picker.current))


def _are_alike(first: Prepared, second: Prepared) -> bool:
    return first is second or first.has_distances_of(second)


def _in_words(ranking: Ranking) -> str:
    """What matters most comes first, as the line may be cut short."""
    count, compared = len(ranking.odd.rows), ranking.odd.compared
    if not count:
        words = "Every label agrees with its neighbours'."
    elif count > 0.4 * compared:
        words = f"This label hardly follows the data: {percent(count / compared)} of rows are odd."
    else:
        words = f"{counted(count, 'odd label')}, the oddest first."
    if count > MOST_LISTED:
        words += f" The first {MOST_LISTED:,} are listed."
    if ranking.title in ranking.prepared.categories:
        words += " The distances use this label, which may hide some."
    return words
