"""Refusing a job that would not fit, before anything large is allocated."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from ..errors import LowdimError

_PROCESS = Path("/proc/self")
# For each version of cgroups: the files of the cap and of the use, and the prefix of the
# statistics that include nested groups.
_CGROUP_NAMES = {
    "cgroup": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
    "cgroup2": ("memory.max", "memory.current", ""),
}


def available_bytes() -> int:
    """What is free on the machine, or less if a ulimit, a container or a cluster's job says so."""
    free = [psutil.virtual_memory().available, *_left_by_ulimits()]
    # Other systems have no cgroups, and a sandbox may hide them.
    with suppress(OSError, ValueError):
        free.extend(_left_by_cgroups())
    return max(0, min(free))


def require_memory(size: float, job: str, *, remedy: str, parameter: str | None = None) -> None:
    """Refuse `job`, a phrase that can start a sentence, if it needs more bytes than are free."""
    if size > 2**26 and size > (free := available_bytes()):
        raise LowdimError(
            f"{job} needs about {size / 1e9:,.1f} GB of memory, but {free / 1e9:,.1f} GB is free.",
            remedy=remedy,
            parameter=parameter,
        )


def _left_by_ulimits() -> Iterator[int]:
    # Windows has no such limits, and macOS does not enforce them.
    if sys.platform == "linux":
        import resource

        held = psutil.Process().memory_info()
        for kind, used in ((resource.RLIMIT_AS, held.vms), (resource.RLIMIT_DATA, held.data)):
            if (cap := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                yield cap - used


def _left_by_cgroups() -> Iterator[int]:
    for version, folder in _cgroups():
        cap_file, use_file, prefix = _CGROUP_NAMES[version]
        # A group with no cap lacks the file, or has "max" in it.
        with suppress(OSError, ValueError):
            cap, used = (int((folder / name).read_text()) for name in (cap_file, use_file))
            words = (folder / "memory.stat").read_text().split()
            stats = dict(zip(words[::2], map(int, words[1::2]), strict=True))
            # Version 1 also tells of a cap that lies above the groups that can be seen.
            cap = min(cap, stats.get("hierarchical_memory_limit", cap))
            # Cached files count as used, but give way when the memory is wanted.
            cached = sum(stats.get(f"{prefix}{age}_file", 0) for age in ("active", "inactive"))
            yield cap - used + cached


def _cgroups() -> Iterator[tuple[str, Path]]:
    """The version and folder of this process's memory group, and of each group that holds it."""
    groups: dict[str, Path] = {}
    for line in (_PROCESS / "cgroup").read_text(errors="replace").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers:
            groups["cgroup2"] = Path(path)
        elif "memory" in controllers.split(","):
            groups["cgroup"] = Path(path)
    for line in (_PROCESS / "mountinfo").read_text(errors="replace").splitlines():
        _, _, _, root, mount, *_, version, _, options = line.split(" ")
        if version in groups and (version == "cgroup2" or "memory" in options.split(",")):
            # A container mounts only its own part of the tree.
            group = groups[version]
            inner = group.relative_to(root) if group.is_relative_to(root) else Path()
            for each in (inner, *inner.parents):
                yield version, mount / each
