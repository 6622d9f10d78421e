"""Finds a QEMU that is new enough for a guest."""

from __future__ import annotations

import platform
import re
import shutil

from .architectures import Architecture, architecture
from .archive import Archive
from .host import need_program, output_of

NEWER_SUITE = "trixie"


def _version(program: str) -> tuple[int, int]:
    found = re.search(r"(\d+)\.(\d+)", output_of([program, "--version"], f"{program} does not run"))
    return (int(found[1]), int(found[2])) if found else (0, 0)


def _unpacked_qemu(arch: Architecture) -> list[str]:
    """A newer release's QEMU with all its libraries, started by that release's own loader."""
    host = architecture(platform.machine())
    archive = Archive(NEWER_SUITE, host.debian)
    root = archive.unpacked(arch.qemu_package, [arch.qemu_package], closure=True)
    libraries = root / "usr" / "lib" / host.triplet
    loader = min(libraries.glob("ld*.so.[0-9]"))
    program = root / "usr" / "bin" / arch.qemu
    firmware = root / "usr" / "share" / "qemu"
    return [str(loader), "--library-path", str(libraries), str(program), "-L", str(firmware)]


def qemu_command(arch: Architecture) -> list[str]:
    if arch.least_qemu == (0, 0):
        return [need_program(arch.qemu, arch.qemu_package)]
    installed = shutil.which(arch.qemu)
    if installed and _version(installed) >= arch.least_qemu:
        return [installed]
    return _unpacked_qemu(arch)
