"""Writing a file so that a kill or a full disk leaves the earlier one whole."""

import os
import shutil
import uuid
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ..errors import LowdimError

TABLE_FORMATS = {
    ".csv": "CSV",
    ".tsv": "Tab-separated text",
    ".xlsx": "Excel workbook",
    ".parquet": "Parquet",
    ".npy": "NumPy array",
}


def require_format(path: str | Path, formats: Mapping[str, str]) -> str:
    """The file's suffix, if it is one of `formats`."""
    if (suffix := Path(path).suffix.lower()) not in formats:
        raise LowdimError(
            f'Cannot tell what format to write "{Path(path).name}" in.',
            remedy=f"End its name with one of {', '.join(formats)}.",
        )
    return suffix


@contextmanager
def replacing(path: str | Path) -> Generator[Path]:
    """Yield a path beside `path` to write to. It takes the place of `path` once it is complete."""
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}.part{target.suffix}")
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(None, "it is not a file that may be changed")
        draft.touch()
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise LowdimError(
            f'Cannot write "{path}": {error.strerror or error}.',
            remedy="Choose another place or make room; any earlier file is unchanged.",
        ) from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()
