import pytest

from lowdim.engine.saving.quoting import quoted_for_windows, shell_line

AWKWARD = [
    r"C:\R&D\a.csv",
    "a|b",
    "age>30",
    "x^2",
    '"Sepal length" > 3 & kind != "a|b"',
    "C:\\My data\\",
    'back\\"slash',
    "10%",
    "%PATH%",
    'a "b" & 50% c, (5%)',
    "$HOME's (old); `copy`",
    "данные 表.csv",
    "",
]


def test_the_shell_gives_back_the_words(shell_words):
    assert shell_words(shell_line(AWKWARD)) == AWKWARD


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\data\a.csv", r"C:\data\a.csv"),
        (r"C:\R&D\a.csv", r'"C:\R&D\a.csv"'),
        ("a|b", '"a|b"'),
        ('"a" > 3', '"""a"" > 3"'),
        ("C:\\My data\\", '"C:\\My data\\\\"'),
    ],
)
def test_quoting_for_the_command_prompt(word, quoted):
    assert quoted_for_windows(word) == quoted
