import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from lowdim.engine.runtime import faults

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture
def samples():
    """The folder of real users' files, which is not part of the project."""
    if not (folder := os.environ.get("LOWDIM_SAMPLES")):
        pytest.skip("LOWDIM_SAMPLES is not set")
    return Path(folder)


@pytest.fixture(autouse=True)
def log_file(tmp_path_factory, monkeypatch):
    """No test writes to the user's own log."""
    path = tmp_path_factory.getbasetemp() / "logs" / "lowdim.log"
    monkeypatch.setattr(faults, "LOG_PATH", path)
    return path
