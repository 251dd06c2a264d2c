"""Install Lowdim-setup.exe under Wine, use it, test it and remove it. Arguments go to pytest."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from fetching import install_wheels
from for_windows import INSTALLER
from project import BUILD, CONSTRAINTS, HERE, PROJECT, ROOT, digest, emptied, matching, remove
from systems import WINDOWS
from trying import AWKWARD, photograph_window, step, wait_for, write_table
from wine import Wine, windows_path

RESULTS = BUILD / "tried-windows"
_REGISTRY_KEYS = (
    r"HKCU\Software\Classes\.lowdim",
    r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Lowdim",
)


class Trial:
    def __init__(self, wine: Wine) -> None:
        self.wine = wine
        self.home = next(one for one in wine.drive.glob("users/*") if one.name != "Public")
        self.folder = self.home / "AppData" / "Local" / "Programs" / f"Lowdim {AWKWARD}"
        self.program = self.folder / "program"
        self.work = self.home / AWKWARD
        self.drafts = self.home / "AppData" / "Local" / "Lowdim" / "Lowdim" / "unsaved"
        remove(self.folder, self.work, self.drafts)
        self.table = write_table(self.work)

    def setup(self) -> None:
        # The installer takes the rest of its line for the folder, and wants no quotes round it.
        self.wine.run(INSTALLER, "/S", *f"/D={windows_path(self.folder)}".split())

    def output(self, *command: object) -> str:
        return self.wine.start(*command).communicate()[0]

    def traces(self) -> list[bool]:
        shortcut = self.home.glob("AppData/Roaming/Microsoft/Windows/Start Menu/*/Lowdim.lnk")
        keys = ["REG_SZ" in self.output("reg", "query", key) for key in _REGISTRY_KEYS]
        return [self.folder.exists(), any(shortcut), *keys]

    def kept_work(self) -> tuple[str, list[Path]]:
        settings = self.output("reg", "query", r"HKCU\Software\Lowdim", "/s")
        return settings, matching(self.drafts, "*.lowdim")

    def install(self) -> None:
        step("Install")
        self.setup()
        assert all(self.traces())
        assert (self.program / "licences" / "LGPL-3.txt").exists()
        print(f"{INSTALLER.stat().st_size / 1e6:.0f} MB, into {self.folder.name}")

    def use_command_line(self) -> None:
        step("The command line, into a pipe")
        print(said := self.output(self.program / "lowdim-cli.exe", "inspect", self.table))
        assert "вид" in said

    def use_window(self) -> None:
        step("The window, with no console")
        script = HERE / "use_window.py", self.work, RESULTS
        try:
            self.wine.run("start", "/wait", self.program / "pythonw.exe", *script)
        finally:
            print((RESULTS / "window.log").read_text("utf-8"), end="")

    def double_click(self) -> None:
        step("A double click on the project")
        (project,) = self.work.glob("*.lowdim")
        # Wine 8 looks only at the whole machine's file types, and not at the user's.
        classes = (rf"{root}\Software\Classes" for root in ("HKCU", "HKLM"))
        self.output("reg", "copy", *classes, "/s", "/f")
        window = self.wine.start("start", "/wait", project, stdout=subprocess.DEVNULL)
        photograph_window(r"\.lowdim.*Lowdim", RESULTS / "6-double-click.png")
        with suppress(subprocess.CalledProcessError):
            self.setup()
            raise AssertionError("it installed over a running Lowdim")
        print("It opened, and the installer left it alone while it ran")
        self.wine.run("taskkill", "/im", "Lowdim.exe")
        window.communicate(timeout=120)

    def upgrade(self) -> None:
        step("Install over it")
        (stale := self.program / "Lib" / "site-packages" / "lowdim" / "older.py").touch()
        settings, drafts = before = self.kept_work()
        assert "geometry" in settings and drafts
        self.setup()
        assert all(self.traces()) and not stale.exists() and self.kept_work() == before
        print("Settings and drafts are kept, and a stale file is gone")

    def run_tests(self, arguments: list[str]) -> None:
        step("The test suite")
        wanted = PROJECT["optional-dependencies"]["dev"]
        tools = BUILD / f"windows-test-tools-{digest(CONSTRAINTS, *wanted)}"
        if not tools.exists():
            install_wheels(WINDOWS, emptied(unfinished := BUILD / "unfinished"), *wanted)
            unfinished.rename(tools)
        # Last on the path, so that all that is bundled is tested as it was installed.
        with (self.program / WINDOWS.path_file.name).open("a", encoding="utf-8") as paths:
            print(windows_path(tools), file=paths)
        self.wine.run(
            *(self.program / "python.exe", "-m", "pytest", "-q", "-n", "2", "--dist", "loadfile"),
            *("--basetemp", self.work / "tests", "-p", "no:cacheprovider"),
            # Wine 8 lacks CopyFile2, which building a wheel needs.
            *("-k", "not test_the_wheel_holds", *arguments),
            cwd=ROOT,
        )

    def uninstall(self) -> None:
        step("Uninstall")
        before = self.kept_work()
        self.wine.run(self.folder / "Uninstall.exe", "/S")
        wait_for(lambda: not any(self.traces()), "the uninstaller")
        assert self.kept_work() == before and self.table.exists()
        print("The program, its shortcut and its keys are gone, and the user's work is kept")


def main() -> None:
    emptied(RESULTS)
    with Wine(BUILD / "wine-for-trials") as wine:
        trial = Trial(wine)
        trial.install()
        trial.use_command_line()
        trial.use_window()
        trial.double_click()
        trial.upgrade()
        try:
            trial.run_tests(sys.argv[1:])
        finally:
            trial.uninstall()
    print(f"\nAll is well. The screenshots are in {RESULTS}.")


if __name__ == "__main__":
    main()
