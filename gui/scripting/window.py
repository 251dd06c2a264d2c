"""The window as a program opens it: it answers questions, and hands its work back as it closes."""

import itertools
import pickle
import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import IO, Any

from PySide6.QtCore import Qt, QTimer, Signal, qInstallMessageHandler
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication

from ...engine.core.embedding import Embedding
from ...engine.data.dataset import Dataset
from ...engine.errors import LowdimError
from ...engine.runtime.faults import explained
from ...engine.runtime.progress import report
from ..model.runs import RunRecord
from ..shell.application import start_window, warm_up_once_idle
from ..shell.window import MainWindow
from ..shell.workbench import get_ready_for
from .messages import Run, ToProgram, shared_parts

_POLL_SECONDS = 0.05
_QUESTIONS = ("selection", "data", "runs", "map count")


class ProgramsWindow(MainWindow):
    asked = Signal(object)  # a question, or None once the program has ended

    def begin(
        self, data: Dataset, results: list[Embedding], send: Callable[[int | str, Any], Any]
    ) -> None:
        self._send, self._has_program, self._may_close = send, True, False
        self._given = {result.id for result in results}
        self._readings: dict[int, Future[Dataset | str]] = {}  # those that are awaited
        self._turns = itertools.count()
        self.asked.connect(self._hear, Qt.ConnectionType.QueuedConnection)
        model = self.workbench.model
        model.open_data(data)
        model.document.offer_reader(self._read_again)
        with model.document.still_opening():
            for record in map(RunRecord.of, results):
                record.name = model.session.unique_name(record.name)
                model.session.add_run(record)
            if results:
                model.session.choose(model.session.runs[-1])
        self.show_welcome(False)
        self.workbench.map.canvas.setFocus()
        if not (results or data.maps):
            self.workbench.make_first_map()

    def listen(self, incoming: IO[bytes]) -> None:
        """This takes a thread for as long as the program lives."""
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self.asked.emit(pickle.load(incoming))
        self.asked.emit(None)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Nothing is lost while there is a program to take it, so only a project is asked about."""
        if self._has_program and not (self._may_close or self.workbench.model.document.file):
            event.ignore()
            self._put_aside_and_close()
            return
        super().closeEvent(event)
        if event.isAccepted():
            self._send("closed", {one: self._answer(one, self._given) for one in _QUESTIONS})
            QApplication.exit()

    def _put_aside_and_close(self) -> None:
        workbench = self.workbench
        document = workbench.model.document

        def close() -> None:
            if was_kept:
                self._send("news", "Lowdim has also kept your work, under File > Open recent.")
            document.note_handed_over()
            self._may_close = True
            self.close()

        def later() -> None:
            # Qt ignores a close within a close, and the keeper tells of its draft after this.
            QTimer.singleShot(0, self, close)

        was_kept: list[str] = []
        workbench.tasks.keeper.set_aside.connect(was_kept.append)
        workbench.tasks.runner.settle(lambda: workbench.commands.keeping.make_room(later))

    def _hear(self, message: tuple[int, str, dict[str, Any]] | None) -> None:
        if message is None:
            self._carry_on_alone()
            return
        turn, question, details = message
        if question == "read":
            if reading := self._readings.get(turn):
                reading.set_result(details["outcome"])
            return
        if "select" in details:
            rows = details["select"]
            self.workbench.model.go_to(rows[rows < len(self.workbench.model.session.data)])
        self._send(turn, self._answer(question, details.get("known", ())))
        if details.get("close"):
            self._put_aside_and_close()

    def _answer(self, question: str, known: Collection[str]) -> Any:
        model = self.workbench.model
        session = model.session
        if question == "selection":
            return session.selection
        if question == "data":
            return session.data
        if question == "map count":
            return len(session.finished)
        return [
            Run(
                run.result.id,
                run.name,
                None if run.result.id in known else run.to_keep(),
                run is session.current,
                model.arranging.turn_of(run),
            )
            for run in session.runs
            if run.result
        ]

    def _read_again(self, **options: Any) -> Dataset:
        """Only the program has the frame. This is called within a job."""
        reading = self._readings[turn := next(self._turns)] = Future()
        try:
            self._send("read", (turn, options))
            while self._has_program and wait([reading], _POLL_SECONDS).not_done:
                report("Reading the frame")
        finally:
            del self._readings[turn]
        outcome = reading.result() if reading.done() else "Python has ended, and the frame with it."
        if isinstance(outcome, str):
            raise LowdimError(outcome)
        return outcome

    def _carry_on_alone(self) -> None:
        self._has_program = False
        document, running = self.workbench.model.document, self.workbench.tasks.runner.record
        if document.has_edits or (running and running is not document.first_map):
            self.banner.tell("Python has ended. Save your work as a project to keep it.")
        else:
            self.close()


def run_window(incoming: IO[bytes], outgoing: IO[bytes]) -> None:
    window = start_window(ProgramsWindow)
    qInstallMessageHandler(None)  # There is a display.
    data, results = pickle.load(incoming)
    shared = shared_parts(data)

    def write(subject: int | str, content: Any) -> None:
        try:
            ToProgram(outgoing, shared).dump((subject, content))
            outgoing.flush()
        except (OSError, ValueError):
            pass  # The program has ended.
        except Exception as fault:
            # After half a message the program could only wait for ever.
            explained(fault)
            outgoing.close()

    get_ready_for(len(data))
    # On another thread, so that a large answer does not hold the window up.
    with ThreadPoolExecutor(1) as writer:
        window.begin(data, results, lambda *message: writer.submit(write, *message))
        window.show()
        threading.Thread(target=window.listen, args=[incoming], daemon=True).start()
        warm_up_once_idle(window)
        QApplication.exec()
