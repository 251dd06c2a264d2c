"""A ZIP file of one JSON document and the arrays that it points to."""

import json
import zipfile
from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import is_sparse
from ..records import KINDS, TAGS, Malformed, Unknown, built, conforms, fields_of
from ..runtime.memory import require_memory
from ..runtime.progress import report

_DOCUMENT = "project.json"
_LIST_CHUNK = 50_000
# The keys that each kind of value has beside "$".
_FORMS: dict[str, dict[str, Any]] = {
    "array": {"file": str},
    "numbers": {"file": str},
    "texts": {"files": list[str]},
    "csr": {"shape": list[int], "parts": list},
    "record": {"type": str, "fields": dict},
    "object": {"items": list[list]},
    "tuple": {"items": list | dict},
    "float": {"text": str},
    "path": {"text": str},
}


class ArchiveWriter:
    """A value that JSON cannot hold becomes an object whose "$" says what it is."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        # Each value is kept beside its entry, so that no other can take its id.
        self._written: dict[int, tuple[Any, Any]] = {}

    def write(self, document: dict[str, Any]) -> None:
        text = json.dumps(self._encoded(document), indent=1, allow_nan=False)
        self._archive.writestr(_DOCUMENT, text, zipfile.ZIP_DEFLATED)

    def _encoded(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return self._encoded(value.item())
        if isinstance(value, float) and not np.isfinite(value):
            return {"$": "float", "text": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if id(value) not in self._written:
            self._written[id(value)] = value, self._encoded_anew(value)
        return self._written[id(value)][1]

    def _encoded_anew(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return {"$": "array", "file": self._store_array(value)}
        if is_sparse(value):
            parts = [value.data, value.indices, value.indptr]
            return {"$": "csr", "shape": list(value.shape), "parts": self._encoded(parts)}
        if type(value) in TAGS:
            return self._encoded(Unknown(TAGS[type(value)], fields_of(value)))
        if isinstance(value, Unknown):
            return {"$": "record", "type": value.tag, "fields": self._encoded(value.fields)}
        if isinstance(value, Mapping):
            items = {str(key): self._encoded(item) for key, item in value.items()}
            return {"$": "object", "items": list(items.items())} if "$" in items else items
        if isinstance(value, tuple):
            return {"$": "tuple", "items": self._encoded(list(value))}
        if isinstance(value, list):
            return self._encoded_list(value)
        if isinstance(value, Path):
            return {"$": "path", "text": str(value)}
        raise TypeError(f"a project cannot hold a {type(value).__name__}, which has no tag")

    def _encoded_list(self, items: list[Any]) -> Any:
        kinds = set(map(type, items)) if len(items) > 100 else None
        if kinds == {float}:
            return {"$": "numbers", "file": self._store_array(np.array(items))}
        if kinds != {str}:
            return [self._encoded(item) for item in items]
        # In pieces, so that a million names never hold the interpreter for long.
        files = []
        for start in range(0, len(items), _LIST_CHUNK):
            files.append(self._next_name("json"))
            text = json.dumps(items[start : start + _LIST_CHUNK])
            self._archive.writestr(files[-1], text, zipfile.ZIP_DEFLATED, compresslevel=1)
        return {"$": "texts", "files": files}

    def _store_array(self, array: np.ndarray) -> str:
        name = self._next_name("npy")
        entry = zipfile.ZipInfo(name)
        # Large arrays of measurements take long to compress, and hardly shrink.
        entry.compress_type = zipfile.ZIP_DEFLATED if array.nbytes < 2**21 else zipfile.ZIP_STORED
        with self._archive.open(entry, "w", force_zip64=True) as member:
            plain = array.astype(str) if array.dtype.hasobject else array
            np.lib.format.write_array(member, plain, allow_pickle=False)
        return name

    def _next_name(self, suffix: str) -> str:
        report("Saving the project")
        return f"parts/{len(self._archive.filelist)}.{suffix}"


@contextmanager
def _parsing() -> Generator[None]:
    """Around calls to libraries alone, which meet bad bytes with errors of every kind."""
    try:
        yield
    except Exception as error:
        raise Malformed(f"{type(error).__name__}: {error}") from error


class ArchiveReader:
    """Builds only plain values, arrays and tagged records, so no file can run code."""

    def __init__(self, file: Any) -> None:
        with _parsing():
            self._archive = zipfile.ZipFile(file)
        size = sum(member.file_size for member in self._archive.filelist)
        require_memory(2 * size, "This project", remedy="Close other programs to free memory.")
        self.raw = self._json(_DOCUMENT)
        self._read: dict[str, Any] = {}

    def decoded(self, value: Any, tag_of: Callable[[str], str] = str) -> Any:
        """`tag_of` turns the type that a record has in the file into its tag."""
        if isinstance(value, list):
            return [self.decoded(item, tag_of) for item in value]
        if not isinstance(value, dict):
            return value
        if "$" not in value:
            return {key: self.decoded(item, tag_of) for key, item in value.items()}
        form = _FORMS.get(str(value["$"]))
        if not form or not all(conforms(value.get(key), hint) for key, hint in form.items()):
            raise Malformed(f"a value of the kind {value['$']}")
        if value["$"] in ("array", "numbers", "texts", "csr"):
            # What was one object when it was saved is one again.
            if (key := repr(value)) not in self._read:
                self._read[key] = self._from_parts(value)
            return self._read[key]
        if value["$"] == "record":
            tag, fields = tag_of(value["type"]), self.decoded(value["fields"], tag_of)
            return built(KINDS[tag], fields) if tag in KINDS else Unknown(tag, fields)
        kind = {"object": dict, "tuple": tuple, "float": float, "path": Path}[value["$"]]
        content = self.decoded(value[next(iter(form))], tag_of)
        with _parsing():
            return kind(content)

    def _from_parts(self, value: dict[str, Any]) -> Any:
        if value["$"] == "texts":
            pieces = [self._json(name) for name in value["files"]]
            if not conforms(pieces, list[list[str]]):
                raise Malformed("a list of texts")
            return [text for piece in pieces for text in piece]
        if value["$"] == "csr":
            from scipy.sparse import csr_array

            parts = tuple(self.decoded(value["parts"]))
            with _parsing():
                matrix = csr_array(parts, tuple(value["shape"]))
                matrix.check_format(full_check=True)
            return matrix
        report("Opening the project")
        with _parsing(), self._archive.open(value["file"]) as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
            if member.read():  # The checksum is tested at the end.
                raise ValueError("an array is longer than its header says")
        return array if value["$"] == "array" else array.tolist()

    def _json(self, name: str) -> Any:
        with _parsing():
            return json.loads(self._archive.read(name))
