import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
FOLDERS = ("engine", "gui", "resources")


def test_the_wheel_holds_every_module_and_resource(tmp_path):
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, tmp_path)
    files = (
        path for folder in FOLDERS for path in (tmp_path / folder).rglob("*") if path.is_file()
    )
    expected = {f"lowdim/{path.relative_to(tmp_path).as_posix()}" for path in files}

    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run(build, cwd=tmp_path, check=True, capture_output=True)

    names = zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))).namelist()
    assert {name for name in names if ".dist-info" not in name} == expected


def test_the_engine_refuses_a_second_name():
    script = "import sys; sys.path.insert(0, '.'); import engine"
    attempt = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True)
    assert b"as lowdim.engine" in attempt.stderr
