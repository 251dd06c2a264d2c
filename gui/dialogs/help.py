"""The manual, inside the application."""

from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser

from ...engine.core.registry import Method, all_methods
from ...engine.quality.measures import MEASURES
from ..widgets.builders import configured, row
from ..widgets.theme import RESOURCES


def _method_page(method: Method) -> str:
    parameters = (
        f"- **{one.label}** (default: {one.shown(one.default)}). {one.info.help}"
        for one in method.parameters.values()
    )
    basis = f"*{method.basis}*" if method.basis else ""
    return "\n\n".join(
        [
            f"# {method.title}",
            method.description,
            basis,
            "\n".join(parameters),
            f"Reference: {method.reference}.",
        ]
    )


def _pages() -> dict[str, str]:
    chapters = (RESOURCES / "help.md").read_text(encoding="utf-8").split("\n# ")
    pages = {text.lstrip("# ").partition("\n")[0]: f"# {text.lstrip('# ')}" for text in chapters}
    measures = (
        f"- **{one.title}** ({one.better} is better). {one.about}" for one in MEASURES.values()
    )
    pages["Measures"] = "\n".join(["# Measures\n", *measures])
    return pages | {method.title: _method_page(method) for method in all_methods().values()}


class HelpDialog(QDialog):
    def __init__(self, topic: str = "") -> None:
        super().__init__()
        configured(self, windowTitle="Lowdim help")
        pages = _pages()
        self.topics, self.text = QListWidget(), QTextBrowser(openLinks=False)
        self.text.document().setDocumentMargin(16)
        self.topics.addItems(list(pages))
        self.topics.setFixedWidth(220)
        self.topics.currentTextChanged.connect(lambda title: self.text.setMarkdown(pages[title]))
        self.topics.setCurrentRow(list(pages).index(topic) if topic in pages else 0)
        self.setLayout(row(self.topics, (self.text, 1), margin=10))
        self.resize(860, 580)
