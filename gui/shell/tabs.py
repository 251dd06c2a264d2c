"""What the drawer holds."""

from functools import partial

from ..commands.all_commands import AllCommands
from ..model.model import Model
from ..pane import View
from ..panels.notes import NotesView
from ..tasks.jobs import Jobs

# Each tab's title, with the question that it answers.
QUESTIONS = {
    "Trust": "Can I &trust this map?",
    "Shepard": "Which &pairs are badly placed?",
    "Dimension": "How many &axes does the data need?",
    "Groups": "Do the &groups differ?",
    "Drivers": "What &drives the map?",
    "Clusters": "What &clusters are there?",
    "Odd labels": "Which &labels look wrong?",
    "Compare": "Which &run is best?",
    "Progress": "How did the &error fall?",
    "Table": "What is in each ro&w?",
    "Notes": "What was &inferred or changed?",
}


def make_view(model: Model, jobs: Jobs, commands: AllCommands, title: str) -> View:
    # Imported here, as the first map needs none of them.
    from ..views.clusters import ClustersView
    from ..views.dimension import DimensionView
    from ..views.drivers import DriversView
    from ..views.groups import GroupsView
    from ..views.odd_labels import OddLabelsView
    from ..views.progress import ProgressView
    from ..views.scoreboard import ScoreboardView
    from ..views.shepard import ShepardView
    from ..views.table import TableView
    from ..views.trust import TrustView

    save_table, runs = commands.exports.write_table, commands.runs
    views = {
        "Trust": (TrustView, save_table),
        "Shepard": (ShepardView,),
        "Dimension": (DimensionView, partial(runs.sweep, "dims")),
        "Groups": (GroupsView, save_table, commands.files.make_groups),
        "Drivers": (DriversView, save_table),
        "Clusters": (ClustersView, save_table),
        "Odd labels": (OddLabelsView, commands.edits, commands.exports.labels),
        "Compare": (ScoreboardView, runs.compare),
        "Progress": (ProgressView,),
        "Table": (TableView, commands.edits),
        "Notes": (NotesView, commands.steps.keep_units),
    }
    view, *needs = views[title]
    return view(model, jobs, *needs)
