"""Choosing a reader by what a file holds. Each is imported when first needed."""

import re
import tarfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import IO, Any

from ...errors import LowdimError
from ...runtime.forks import require_own_polars
from ...runtime.memory import require_memory
from ...wording import listed, valid_text
from ..cells import Cells
from ..options import Options, require_choice
from .damage import blaming
from .source import PACKED, as_text, gathered, opened, peek, unpacked

_TEXT = ".csv .tsv .txt .data .dat .tab .arff .lrn .vec .dist .dst .phy .shared .mtx .json .jsonl"
_BINARY = ".xlsx .xlsm .xls .ods .parquet .feather .arrow .npy .npz .mat .h5 .hdf5 .h5ad"
_MORE = ".ndjson .svm .libsvm .loom .biom .sav .zsav .por .dta .zip .tar .tgz"
SUFFIXES = (*_TEXT.split(), *_BINARY.split(), *_MORE.split(), *PACKED)

_HIDDEN = re.compile(r"^__MACOSX|(^|/)\.|/$")
OF_THREE = re.compile(r"(?i)(\.mtx|(barcodes|features|genes)\.(tsv|txt))(\.gz)?$")
_PROSE = re.compile(r"(?i)(^|/)(read_?me|licen[cs]e)[^/]*$")
_MOST_FILES = 20_000  # looked at in a folder, which may be someone's whole disk

_HDF5 = b"\x89HDF\r\n\x1a\n"
# What a file starts with, the module and function that read it, and what to call it.
_READERS = [
    (rb"\xd0\xcf\x11\xe0", "workbooks", "read", "an Excel workbook"),
    (rb"PAR1\x15", "frames", "read_parquet", "a Parquet file"),
    (rb"ARROW1|\xff\xff\xff\xff", "frames", "read_arrow", "a Feather file"),
    (rb"\x93NUMPY", "numpy_files", "read_npy", "a NumPy array"),
    (rb"(.{512})?" + _HDF5, "hdf5", "read", "an HDF5 file"),
    (rb"MATLAB 5|.{124}(\x00\x01IM|\x01\x00MI)", "matlab", "read", "a MATLAB file"),
    (rb"\$FL[23]|.{0,200}ASCII SPSS PORT FILE", "labelled", "read", "an SPSS file"),
    (rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "labelled", "read", "a Stata file"),
    (rb"%%MatrixMarket", "numpy_files", "read_market", "a Matrix Market file"),
]
_REFUSED = [
    (rb"\x80[\x02-\x05]", "a Python pickle, which could run code when opened"),
    (rb"RD[XA][23]\n|X\n\x00\x00\x00", "in R's own format"),
    (rb"FEA1", "in the first version of Feather"),
    (rb"%PDF-", "a PDF document"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "a picture"),
    (rb"SQLite format", "a database"),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml)", "a web page or XML, not a table"),
    (rb"version https://git-lfs", "only a Git LFS pointer to the real file"),
]


def read_file(path: Path, options: Options) -> Cells:
    try:
        with ExitStack() as stack:
            if (cells := _read_folder(path, options)) is None:
                with blaming("a compressed file"):
                    stream = stack.enter_context(opened(path))
                cells = _read(stream, path.suffix.lower(), options)
    except OSError as error:
        cause = f"{error.strerror or error}."
        raise LowdimError(cause, remedy="Check its name and its folder.") from error
    if options.sheet is not None and cells.sheet is None:
        raise LowdimError("It has no sheets or arrays to choose from.", parameter="sheet")
    return cells


def _read_folder(path: Path, options: Options) -> Cells | None:
    """A matrix with its lists of cells and genes, from their folder or from any of the three."""
    is_folder = path.is_dir()
    if not (is_folder or (OF_THREE.search(path.name) and path.is_file())):
        return None
    from .matrix_folders import read_trios, trios_among

    folder, trios = path if is_folder else path.parent, []
    for pattern in ("*", "*/*", "*/*/*", "*/*/*/*") if is_folder else ("*",):
        found = islice(folder.glob(pattern), _MOST_FILES)
        if trios := trios_among(file.relative_to(folder).as_posix() for file in found):
            break
    if trios := [trio for trio in trios if is_folder or path.name in trio]:
        return read_trios(trios, lambda name: opened(folder / name), options)
    if is_folder:
        raise LowdimError(
            "It is a folder, and holds no matrix.mtx with its barcodes and features.",
            remedy="Open one of the files in it.",
        )
    return None


def _read(stream: IO[bytes], suffix: str, options: Options) -> Cells:
    start = peek(stream)
    if not start:
        raise LowdimError("The file is empty.", remedy="Save or export it again.")
    if start.startswith(b"PK\x03\x04"):
        return _read_zip(stream, options)
    if start[257:263] in (b"ustar\0", b"ustar "):
        return _read_tar(stream, options)
    for pattern, module, function, name in _READERS:
        if re.match(pattern, start, re.DOTALL):
            return _run(module, function, name, stream, options)
    for pattern, what in _REFUSED:
        if re.match(pattern, start):
            raise LowdimError(f"It is {what}.", remedy="Save the data as CSV, and open that.")
    if suffix == ".mat" and b"\0" in start[:20]:  # Version 4 has no signature.
        return _run("matlab", "read", "a MATLAB file", stream, options)
    return read_text(stream, options)


def _run(module: str, function: str, name: str, stream: IO[bytes], options: Options) -> Cells:
    if module in ("frames", "workbooks"):
        require_own_polars()
    reader = getattr(import_module(f".{module}", __package__), function)
    stream.seek(0)
    # polars parses only these files. For the others it is a tool in our own hands.
    with blaming(name, "polars.") if module == "frames" else blaming(name):
        return reader(stream, options)


def _read_zip(stream: IO[bytes], options: Options) -> Cells:
    with blaming("a workbook or a zip archive"), zipfile.ZipFile(stream) as archive:
        sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
        names = [name for name in sizes if not _HIDDEN.search(name)]
        if "project.json" in names and _is_project(archive):
            raise LowdimError(
                "It is a Lowdim project, not a table.",
                remedy="Open it as a project; in Python, with open_project.",
            )
        if "content.xml" in names or any(name.startswith("xl/") for name in names):
            require_memory(4 * sum(sizes.values()), "The workbook", remedy="Save the sheet as CSV.")
            return _run("workbooks", "read", "a workbook", stream, options)
        if names and all(name.endswith(".npy") for name in names):
            return _run("numpy_files", "read_npz", "a NumPy archive", stream, options)
        return _read_members({name: sizes[name] for name in names}, archive.open, options)


def _read_tar(stream: IO[bytes], options: Options) -> Cells:
    with blaming("a tar archive"), tarfile.open(fileobj=stream, mode="r:") as archive:
        files = {valid_text(f.name).removeprefix("./"): f for f in archive if f.isfile()}
        sizes = {name: file.size for name, file in files.items() if not _HIDDEN.search(name)}
        return _read_members(sizes, lambda name: archive.extractfile(files[name]), options)


def _read_members(sizes: dict[str, int], opener: Callable[[str], Any], options: Options) -> Cells:
    from .matrix_folders import read_trios, trios_among

    def member(name: str) -> IO[bytes]:
        with opener(name) as stream:
            return unpacked(gathered(stream))

    if (trios := trios_among(sizes)) and (
        options.sheet not in sizes or OF_THREE.search(options.sheet)
    ):
        return read_trios(trios, member, options)
    tables = [name for name in sizes if name.lower().endswith(SUFFIXES)]
    if not tables:
        raise LowdimError(
            f"The archive holds no table, only {listed(list(sizes)) or 'folders'}.",
            remedy="Save the data as CSV, and open that.",
        )
    require_choice("sheet", options.sheet, tables)
    name = options.sheet or max(tables, key=lambda key: (not _PROSE.search(key), sizes[key]))
    if re.search(r"(?i)\.(zip|tgz|tar(\.\w+)?)$", name):
        raise LowdimError(f'"{name}" is an archive inside an archive.', remedy="Unpack it first.")
    cells = _read(member(name), Path(name).suffix.lower(), replace(options, sheet=None))
    cells.sheets, cells.sheet = tables, name
    return cells


def _is_project(archive: zipfile.ZipFile) -> bool:
    """Whether project.json is ours, and not a table that happens to have that name."""
    with archive.open("project.json") as document:
        is_stated = re.search(rb'"format":\s*"lowdim"', document.read(4096)) is not None
    return is_stated or any(name.startswith("parts/") for name in archive.namelist())


def read_text(stream: IO[bytes], options: Options) -> Cells:
    require_own_polars()
    from . import delimited, records

    text = as_text(stream, options.encoding)
    try:
        is_json = options.separator is None and records.is_json(next(text.chunks(4096), ""))
        cells = (records if is_json else delimited).read(text, options)
    except UnicodeError as error:
        raise LowdimError(
            f"It is not {text.stream.encoding} text throughout.",
            remedy="Set the encoding, or save it again as UTF-8.",
            parameter="encoding",
        ) from error
    finally:
        text.stream.detach()  # The stream is its opener's to close.
    cells.notes[:0] = text.notes
    return cells
