"""Words as one line that a shell splits into the same words again."""

import os
import re
import shlex
from collections.abc import Iterable


def shell_line(words: Iterable[str]) -> str:
    """For this system's shell, which on Windows is the Command Prompt."""
    return " ".join(map(quoted_for_windows if os.name == "nt" else shlex.quote, words))


def quoted_for_windows(word: str) -> str:
    """The Command Prompt reads the line first, and then the program's C runtime."""
    if re.fullmatch(r"[\w=:./\\+-]+", word):
        return word
    # Backslashes are special only before a quote. A doubled quote leaves & and | within quotes.
    word = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word)
    quoted = '"' + word.replace('"', '""') + '"'
    if word.count("%") < 2:
        return quoted
    # The prompt expands %NAME% even within quotes. So these are hidden from it, and all else too.
    return re.sub(r'["%^&|<>()]', r"^\g<0>", quoted)
