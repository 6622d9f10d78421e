"""Builds the test perf: the test kernel's tools/perf, with BPF skeletons and planted faults."""

from __future__ import annotations

import platform
from pathlib import Path

from ..base.architectures import Architecture
from ..base.cache import cache_path, cached_folder, keep_newest, locked
from ..base.errors import LabError, UsageError
from ..base.host import build_jobs, checkout, install, output_of, say
from ..base.process import logged
from ..base.trees import content_hash, overlay_tree
from ..images.perf import TEST_PERF
from .faults import Fault, faults_in
from .image import OUR_FOLDER, kernel_source
from .planting import planted

FOLDER = Path("fixtures", "perf")
PACKAGES = ("make", "gcc", "flex", "bison", "ccache", "pkg-config", "python3", "clang-19",
            "llvm-19", "libelf-dev", "libdw-dev", "libssl-dev", "libtraceevent-dev", "libzstd-dev")
# It records, counts and reads back. Interpreters, disassemblers and the TUI are left out.
WITHOUT = ("LIBPYTHON", "LIBPERL", "SLANG", "LIBLLVM", "CAPSTONE", "JVMTI", "LIBBABELTRACE",
           "BABELTRACE2", "LIBNUMA", "LIBPFM4", "SDT", "LIBDEBUGINFOD", "JEVENTS", "RUST",
           "SHELLCHECK", "DEMANGLE", "PERF_READ_VDSO32", "PERF_READ_VDSOX32")
BUILDS_KEPT = 4


def perf_faults() -> list[Fault]:
    return faults_in(FOLDER / "faults")


def perf_named(arch: Architecture, perf: str) -> str:
    """The value of --perf, with the test perf's name replaced by its path."""
    return str(built_perf(arch)) if perf == TEST_PERF else perf


def is_test_perf(perf: str) -> bool:
    return Path(perf).is_relative_to(cache_path("test-perf"))


def _changed_files(pristine: Path) -> dict[Path, bytes]:
    root = checkout()
    if not root:
        raise UsageError("the test perf needs the sources; set PMUCHECK_SOURCE to a checkout")
    files = {OUR_FOLDER / "fault.h": (root / FOLDER / "fault.h").read_bytes(),
             OUR_FOLDER / "kernel-fault.h": (root / "fixtures/test-kernel/fault.h").read_bytes()}
    faults = perf_faults()
    for name in dict.fromkeys(change.file for fault in faults for change in fault.changes):
        files[Path(name)] = planted(name, (pristine / name).read_text(), faults).encode()
    return files


def built_perf(arch: Architecture) -> Path:
    """The program, from the cache if nothing that goes into it has changed."""
    if arch.name != platform.machine():
        raise UsageError(f"the test perf is built for this machine's {platform.machine()} only; "
                         f"for {arch.name}, give --perf a series such as 6.12, or a file")
    pristine = kernel_source()
    files = _changed_files(pristine)

    def fill(folder: Path) -> None:
        install(*PACKAGES)
        work = cache_path("test-perf", "build", pristine.name)
        with locked(work):
            say("Building the test perf; the first build takes 5 minutes on two cores, and its "
                f"log is {work / 'log'}")
            overlay_tree(work / "source", pristine, files)
            (work / "objects").mkdir(exist_ok=True)
            (work / "log").unlink(missing_ok=True)
            command = ["make", "-f", "Makefile.perf", f"-j{build_jobs()}", f"O={work}/objects/",
                       "CC=ccache gcc", "CLANG=clang-19", "LLVM_STRIP=llvm-strip-19",
                       "BUILD_BPF_SKEL=1", "WERROR=0", "EXTRA_CFLAGS=-O1 -g0",
                       *(f"NO_{name}=1" for name in WITHOUT), f"{work}/objects/perf"]
            if logged(command, work / "source/tools/perf", {}, work / "log"):
                raise LabError(f"the test perf does not build; see {work / 'log'}")
            output_of(["strip", "--strip-debug", "-o", folder / "perf", work / "objects/perf"],
                      "cannot copy the test perf")

    key = content_hash({**files, Path("recipe"): f"{pristine.name} {WITHOUT}".encode()})
    folder = cached_folder(cache_path("test-perf", "programs", key), fill)
    keep_newest(folder, BUILDS_KEPT)
    return folder / "perf"
