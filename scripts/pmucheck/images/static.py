"""Static builds of pmucheck, cached by the content of the sources."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from ..base.architectures import Architecture, architecture_of, is_static
from ..base.cache import cache_path, cached_folder, keep_newest, locked
from ..base.errors import LabError, UsageError
from ..base.host import build_jobs, checkout, need_compiler, need_program, output_of, say
from ..base.installed import installed_binary
from ..base.trees import content_hash, mirror_tree, read_tree
from .archive import Archive, base_suite
from .programs import local_program

SOURCES = ("CMakeLists.txt", "cmake/**/*", "harness/**/*", "cases/*", "arch/*", "reports/templ*")
TEST_DATA = ("fixtures/**/*", "reports/schema.json")
LIBRARIES = (
    "libbpf-dev",
    "libcli11-dev",
    "libelf-dev",
    "libfmt-dev",
    "libgmock-dev",
    "libgtest-dev",
    "libpfm4-dev",
    "libpugixml-dev",
    "libyaml-cpp-dev",
    "libzstd-dev",
    "nlohmann-json3-dev",
    "zlib1g-dev",
)
# The cases that read a profile back need the names of the workloads' functions.
KEPT_SYMBOLS = ("--keep-symbol=brstack_*", "--keep-symbol=stacks_*")
BINARIES_KEPT = 8


def build(arch: Architecture, root: Path, targets: Sequence[str], out: Path) -> None:
    """Builds programs from `root` in the cache's tree for the architecture; puts them in `out`."""
    need_compiler(arch, "g++")
    need_program("cmake")
    need_program("ninja", "ninja-build")
    need_program("ccache")
    name = "sysroot-" + hashlib.sha256(" ".join(LIBRARIES).encode()).hexdigest()[:8]
    sysroot = Archive(base_suite(), arch.debian).unpacked(name, LIBRARIES)

    tree = cache_path("build", f"{arch.name}-{sysroot.name}")
    source, objects = tree / "source", tree / "objects"
    failure = f"the static build for {arch.name} failed"
    with locked(tree):
        say(f"Building {', '.join(targets)} for {arch.name}")
        mirror_tree(read_tree(root, SOURCES + TEST_DATA), source)
        if not (objects / "build.ninja").exists():
            options = [
                f"-DCMAKE_TOOLCHAIN_FILE={source}/cmake/toolchains/{arch.name}.cmake",
                f"-DPMUCHECK_SYSROOT={sysroot}",
                "-DPMUCHECK_STATIC=ON",
                "-DCMAKE_UNITY_BUILD=ON",
                "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache",
            ]
            output_of(["cmake", "-S", source, "-B", objects, "-G", "Ninja", *options], failure)
        output_of(["ninja", "-C", objects, "-j", build_jobs(), *targets], failure)
        for target in targets:
            output_of([f"{arch.triplet}-strip", "--wildcard", *KEPT_SYMBOLS, "-o", out / target,
                       objects / target], failure)


def _built(arch: Architecture, root: Path, targets: Sequence[str], keyed: Sequence[str]) -> Path:
    """Returns a cached folder of the programs. They are rebuilt if a file in `keyed` changes."""
    folder = cache_path("binaries", arch.name, "+".join(targets),
                        content_hash(read_tree(root, keyed)))
    cached_folder(folder, lambda out: build(arch, root, targets, out))
    keep_newest(folder, BINARIES_KEPT)
    return folder


def unit_tests(arch: Architecture, programs: Sequence[str]) -> list[Path]:
    root = checkout()
    if not root:
        raise UsageError("the unit tests need the sources; set PMUCHECK_SOURCE to a checkout")
    folder = _built(arch, root, programs, SOURCES + TEST_DATA)
    return [folder / program for program in programs]


def _fits(program: Path, arch: Architecture) -> bool:
    return program.is_file() and architecture_of(program) == arch.name and is_static(program)


def static_binary(arch: Architecture, own: Path | None = None) -> Path:
    """Returns a static pmucheck for the architecture, which is `own` if `own` is one."""
    if own and _fits(own, arch):
        return own
    if os.environ.get("PMUCHECK_STATIC_DIR"):
        given = Path(os.environ["PMUCHECK_STATIC_DIR"], f"pmucheck-{arch.name}").absolute()
        if not _fits(given, arch):
            raise UsageError(
                f"{given} is missing, or not a static program for {arch.name}; "
                f"'scripts/lab build --arch {arch.name}' makes one to copy there"
            )
        return given
    root = checkout()
    if not root:
        raise LabError(
            f"there is no static pmucheck for {arch.name}; set PMUCHECK_STATIC_DIR to a folder "
            f"that holds pmucheck-{arch.name}, or PMUCHECK_SOURCE to a checkout to build it from"
        )
    return _built(arch, root, ["pmucheck"], SOURCES) / "pmucheck"


def guest_binary(arch: Architecture, own: Path | None = None) -> Path:
    """A static pmucheck. With no way to get one, the installed program serves its architecture."""
    if not (os.environ.get("PMUCHECK_STATIC_DIR") or checkout()):
        installed = own or installed_binary()
        if installed and architecture_of(installed) == arch.name:
            return installed
    return static_binary(arch, own)


def libraries_of(binary: Path, arch: Architecture) -> dict[str, bytes]:
    """The files that a guest needs beside this pmucheck, by their paths there."""
    files = {} if is_static(binary) else local_program(binary, arch)
    return {name: data for name, data in files.items() if not name.startswith("bin/")}
