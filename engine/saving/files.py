"""Writing a file so that a kill or a full disk leaves the earlier one whole."""

import os
import shutil
import uuid
from collections.abc import Generator, Iterable, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import LowdimError
from ..runtime.paths import expanded, file_stamp, real

PROJECT_SUFFIX = ".lowdim"
ANY_STAMP = "*"
TABLE_FORMATS = {
    ".csv": "CSV",
    ".tsv": "Tab-separated text",
    ".xlsx": "Excel workbook",
    ".parquet": "Parquet",
    ".npy": "NumPy array",
}
REPORT_FORMATS = {".html": "Web page"}


class ChangedOnDisk(LowdimError):
    """A file is no longer the one that was opened, so writing over it would lose work."""


def is_project(path: str | Path) -> bool:
    return Path(path).suffix.lower() == PROJECT_SUFFIX


def require_no_input(path: str | Path, inputs: Iterable[str | Path]) -> None:
    """Refuse to write over a file that was read, under whatever name or link."""
    for source in inputs:
        with suppress(OSError):
            if expanded(path).samefile(expanded(source)):
                raise LowdimError(
                    f'The output would replace the input "{Path(source).name}".',
                    remedy="Give it another name.",
                )


def require_format(path: str | Path, formats: Mapping[str, str]) -> str:
    """The file's suffix, if it is one of `formats`."""
    if (suffix := Path(path).suffix.lower()) not in formats:
        raise LowdimError(
            f'Cannot tell what format to write "{Path(path).name}" in.',
            remedy=f"End its name with one of {', '.join(formats)}.",
        )
    return suffix


@contextmanager
def replacing(path: str | Path, over: str | None = ANY_STAMP) -> Generator[Path]:
    """Yield a path beside `path` to write to. It takes the place of `path` once it is complete.

    A file that is there by then must have the stamp `over`, if one is given.
    """
    target = real(path)
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}.part{target.suffix}")
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(None, "it is not a file that may be changed")
        draft.touch()
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if over != ANY_STAMP and file_stamp(target) not in (over, None):
            verb = "has" if over else "may have"
            raise ChangedOnDisk(
                f'"{target.name}" {verb} changed on disk since it was opened.',
                remedy="Save under another name, so that neither version is lost.",
            )
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        remedy = "Choose another place or make room"
        if isinstance(error, PermissionError) and os.name == "nt":
            remedy = "Close it if another program has it open, or choose another place"
        raise LowdimError(
            f'Cannot write "{path}": {error.strerror or error}.',
            remedy=f"{remedy}; any earlier file is unchanged.",
        ) from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()
