"""Rules of the window's design that import-linter cannot hold."""

import re
from pathlib import Path

GUI = Path(__file__).parent.parent.parent / "gui"


def lines_matching(pattern, outside=""):
    return [
        f"{path.name}: {line.strip()}"
        for path in GUI.rglob("*.py")
        if path.parent.name != outside
        for line in path.read_text(encoding="utf-8").splitlines()
        if re.search(pattern, line)
    ]


def test_only_an_owner_emits_its_signals():
    assert len(lines_matching(r"self\.\w+\.emit\b")) > 30
    assert lines_matching(r"(?<!self)\.\w+\.emit\b") == []


def test_only_the_model_assigns_its_state():
    assert lines_matching(r"\b_?(session|viewing|settings|document)\.\w+ \|?= ", "model") == []
