"""A ZIP file of one JSON document and the arrays that it points to."""

import dataclasses
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import is_sparse
from ..memory import require_memory
from ..progress import report

_DOCUMENT = "project.json"
_LIST_CHUNK = 50_000


class ArchiveWriter:
    """A value that JSON cannot hold becomes an object whose "$" says what it is."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def write(self, document: dict[str, Any]) -> None:
        text = json.dumps(self._encoded(document), indent=1, allow_nan=False)
        self._archive.writestr(_DOCUMENT, text, zipfile.ZIP_DEFLATED)

    def _encoded(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return {"$": "array", "file": self._store_array(value)}
        if isinstance(value, np.generic):
            return self._encoded(value.item())
        if is_sparse(value):
            parts = [value.data, value.indices, value.indptr]
            return {"$": "csr", "shape": list(value.shape), "parts": self._encoded(parts)}
        if dataclasses.is_dataclass(value):
            fields = {one.name: getattr(value, one.name) for one in dataclasses.fields(value)}
            return {"$": "record", "type": type(value).__name__, "fields": self._encoded(fields)}
        if isinstance(value, Mapping):
            items = {str(key): self._encoded(item) for key, item in value.items()}
            return {"$": "object", "items": list(items.items())} if "$" in items else items
        if isinstance(value, tuple):
            return {"$": "tuple", "items": self._encoded(list(value))}
        if isinstance(value, list):
            return self._encoded_list(value)
        if isinstance(value, float) and not np.isfinite(value):
            return {"$": "float", "text": str(value)}
        return str(value) if isinstance(value, Path) else value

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


class ArchiveReader:
    """Builds only plain values, arrays and the given `records`, so no file can run code."""

    def __init__(self, archive: zipfile.ZipFile, records: Mapping[str, type]) -> None:
        self._archive, self._records = archive, records
        size = sum(member.file_size for member in archive.filelist)
        require_memory(2 * size, "This project", remedy="Close other programs to free memory.")
        self.raw = json.loads(archive.read(_DOCUMENT))

    def decoded(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.decoded(item) for item in value]
        if not isinstance(value, dict):
            return value
        match value.get("$"):
            case None:
                return {key: self.decoded(item) for key, item in value.items()}
            case "array":
                return self._array(value["file"])
            case "numbers":
                return self._array(value["file"]).tolist()
            case "texts":
                return [t for name in value["files"] for t in json.loads(self._archive.read(name))]
            case "csr":
                from scipy.sparse import csr_array

                matrix = csr_array(tuple(self.decoded(value["parts"])), tuple(value["shape"]))
                matrix.check_format(full_check=True)
                return matrix
            case "record":
                return self._records[value["type"]](**self.decoded(value["fields"]))
            case "object":
                return dict(self.decoded(value["items"]))
            case "tuple":
                return tuple(self.decoded(value["items"]))
            case "float":
                return float(value["text"])
        raise ValueError(f"unknown kind of value {value['$']}")

    def _array(self, name: str) -> np.ndarray:
        report("Opening the project")
        with self._archive.open(name) as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
            member.read()  # The checksum is tested at the end.
        return array
