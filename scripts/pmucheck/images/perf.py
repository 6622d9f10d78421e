"""The perf that a guest gets: Debian's of a series, or a file of the user's."""

from __future__ import annotations

from pathlib import Path

from ..base.architectures import Architecture, architecture_of
from ..base.cache import cache_path, cached_folder
from ..base.errors import LabError, UsageError
from ..base.trees import mirror_tree, read_tree
from .archive import Archive
from .kernels import SUITES, VERSION, is_within
from .programs import local_program, packaged_program

PACKAGE = "linux-perf"
TEST_PERF = "test"  # the name by which a user asks for the perf that the lab builds


def _suite_with(arch: Architecture, wanted: str) -> str:
    found = {}
    for suite in SUITES:
        try:
            version = Archive(suite, arch.debian).versions(f"^{PACKAGE}$").get(PACKAGE, "")
        except LabError:
            continue  # A mirror need not carry every suite.
        if release := VERSION.match(version):
            found[release[0]] = suite
            if is_within(release[0], wanted):
                return suite
    raise UsageError(f"the mirror has no perf {wanted} for {arch.name}; it has "
                     f"{', '.join(found) or 'none'}, and --perf also takes a file")


def _packaged(arch: Architecture, wanted: str) -> dict[str, bytes]:
    def fill(folder: Path) -> None:
        suite = _suite_with(arch, wanted)
        base = suite.removesuffix("-backports")
        # A backport has only its own package, and runs on the libraries of its release.
        roots = [Archive(suite, arch.debian).unpacked("perf", [PACKAGE], closure=suite == base),
                 Archive(base, arch.debian).unpacked("perf", [PACKAGE], closure=True)]
        # Up to Debian 11, perf is a script that chooses among programs such as perf_5.10.
        name = max(path.name for path in (roots[0] / "usr/bin").glob("perf*")
                   if path.name == "perf" or path.name.startswith("perf_"))
        files = packaged_program(roots, name, arch)
        files["bin/perf"] = files.pop(f"bin/{name}")
        mirror_tree({Path(path): data for path, data in files.items()}, folder)

    folder = cached_folder(cache_path("perf", arch.name, wanted), fill)
    return {str(path): data for path, data in read_tree(folder, ["*/*"]).items()}


def perf_files(arch: Architecture, perf: str) -> dict[str, bytes]:
    """The program and its libraries, by their paths in a guest."""
    if VERSION.fullmatch(perf):
        return _packaged(arch, perf)
    program = Path(perf)
    if not program.is_file():
        raise UsageError(f"--perf {perf} is not a series (6.12), '{TEST_PERF}' or a file; "
                         "check the path")
    if architecture_of(program) != arch.name:
        raise UsageError(f"--perf {perf} is no program for {arch.name}; give the binary that was "
                         "built for the guest, and not a script that starts it")
    files = local_program(program, arch)
    files["bin/perf"] = files.pop(f"bin/{program.name}")
    return files
