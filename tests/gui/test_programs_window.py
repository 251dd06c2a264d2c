"""The window's side of `show`, with this test as the program."""

import pandas as pd
import pytest

from lowdim.engine import embed, load, open_project, sample
from lowdim.engine.core.source import dataset_for
from lowdim.gui.model import drafts
from lowdim.gui.scripting.window import ProgramsWindow

IRIS = sample("iris")
FRAME = pd.DataFrame(IRIS.values, columns=IRIS.columns)


@pytest.fixture
def shown(new_user, monkeypatch):
    def show(data, *results):
        user, sent = new_user(ProgramsWindow), {}

        def take(subject, content):
            sent[subject] = content
            if subject == "read":
                outcome = load(FRAME, **content[1])
                user.window.asked.emit((content[0], "read", {"outcome": outcome}))

        user.window.begin(dataset_for(data, {}), list(results), take)
        user.settle()
        return user, sent

    monkeypatch.setattr("PySide6.QtWidgets.QApplication.exit", lambda: None)
    return show


@pytest.mark.parametrize("data", [FRAME, IRIS.values], ids=["frame", "array"])
def test_closing_asks_nothing_hands_the_work_back_and_keeps_a_draft(shown, data):
    user, sent = shown(data)
    asked = user.answer("Cancel")
    user.add_label("kept", ["yes"] * 150)
    user.select([3, 4])
    user.start_slowly()
    user.window.close()
    user.until(lambda: "closed" in sent)
    assert not asked and "Open recent" in sent["news"]
    assert sent["closed"]["selection"].nonzero()[0].tolist() == [3, 4]
    assert sent["closed"]["data"].labels["kept"] == ["yes"] * 150
    (run,) = sent["closed"]["runs"]
    (draft,) = drafts.drafts()
    assert [one.id for one in open_project(draft.path).runs] == [run.result.id]


def test_maps_that_were_given_are_no_unsaved_work(shown):
    user, sent = shown(FRAME, embed(FRAME, "pca"), embed(FRAME, "fastmap"))
    assert user.settings.method.name == "fastmap"
    user.window.asked.emit(None)
    user.until(lambda: "closed" in sent)
    assert "news" not in sent and not drafts.drafts()


def test_work_outlives_the_program_and_is_then_asked_about(shown):
    user, _ = shown(FRAME)
    user.run("pca")
    user.window.asked.emit(None)
    user.settle()
    asked = user.answer("Cancel")
    assert not user.window.close() and asked


def test_the_roles_of_a_frames_columns_can_be_corrected(shown):
    user, _ = shown(FRAME)
    user.set_role(0, "Ignored")
    assert user.session.data.columns == IRIS.columns[1:]
