import os
from pathlib import Path

import pytest


@pytest.fixture
def write(tmp_path):
    def write(content, name="file.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def real_files():
    if not (folder := os.environ.get("LOWDIM_SAMPLES")):
        pytest.skip("LOWDIM_SAMPLES is not set")
    return Path(folder)
