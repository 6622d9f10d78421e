"""What differs between the guests' architectures, and how to tell a file's architecture."""

from __future__ import annotations

import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

from .errors import UsageError


@dataclass(frozen=True)
class Architecture:
    name: str  # as `uname -m` prints it
    debian: str
    triplet: str
    elf_machine: int
    flavour: str  # the suffix of Debian's kernel packages
    qemu: str
    qemu_package: str
    machine: str  # QEMU's options for the machine type and the CPU model
    console: str
    kbuild_arch: str
    kbuild_image: str


ARCHITECTURES = {
    each.name: each
    for each in (
        Architecture(
            name="x86_64",
            debian="amd64",
            triplet="x86_64-linux-gnu",
            elf_machine=62,
            flavour="cloud-amd64",
            qemu="qemu-system-x86_64",
            qemu_package="qemu-system-x86",
            machine="-M q35 -cpu qemu64",
            console="ttyS0",
            kbuild_arch="x86_64",
            kbuild_image="arch/x86/boot/bzImage",
        ),
        Architecture(
            name="s390x",
            debian="s390x",
            triplet="s390x-linux-gnu",
            elf_machine=22,
            flavour="s390x",
            qemu="qemu-system-s390x",
            qemu_package="qemu-system-s390x",
            machine="-M s390-ccw-virtio -cpu max",
            console="ttysclp0",
            kbuild_arch="s390",
            kbuild_image="arch/s390/boot/bzImage",
        ),
        Architecture(
            name="aarch64",
            debian="arm64",
            triplet="aarch64-linux-gnu",
            elf_machine=183,
            flavour="cloud-arm64",
            qemu="qemu-system-aarch64",
            qemu_package="qemu-system-arm",
            machine="-M virt -cpu cortex-a57",
            console="ttyAMA0",
            kbuild_arch="arm64",
            kbuild_image="arch/arm64/boot/Image",
        ),
        Architecture(
            name="ppc64le",
            debian="ppc64el",
            triplet="powerpc64le-linux-gnu",
            elf_machine=21,
            flavour="powerpc64le",
            qemu="qemu-system-ppc64",
            qemu_package="qemu-system-ppc",
            machine="-M pseries,x-vof=on -cpu power10",
            console="hvc0",
            kbuild_arch="powerpc",
            kbuild_image="vmlinux",
        ),
    )
}


def architecture(name: str) -> Architecture:
    """Takes the kernel's name for an architecture, or Debian's."""
    for each in ARCHITECTURES.values():
        if name in (each.name, each.debian):
            return each
    raise UsageError(f"'{name}' is not an architecture of the lab; use {', '.join(ARCHITECTURES)}")


def _byte_order(elf: bytes) -> str:
    return ">" if elf[5] == 2 else "<"


def architecture_of(path: Path) -> str | None:
    """The architecture of a kernel image or a program; None if it is none of the lab's."""
    with open(path, "rb") as file:
        head = file.read(1 << 18)
    if head.startswith(b"\x1f\x8b"):
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, 1 << 18)
        except zlib.error:
            return None
    if head.startswith(b"\x7fELF") and len(head) >= 64:
        (machine,) = struct.unpack_from(_byte_order(head) + "H", head, 18)
        return next((a.name for a in ARCHITECTURES.values() if a.elf_machine == machine), None)
    magics = {"aarch64": (0x38, b"ARMd"), "x86_64": (0x202, b"HdrS"), "s390x": (0x10008, b"S390EP")}
    return next((name for name, (at, magic) in magics.items() if head.startswith(magic, at)), None)


def is_static(program: Path) -> bool:
    """Whether the file is a 64-bit ELF program that asks for no dynamic loader."""
    elf = program.read_bytes()
    if not elf.startswith(b"\x7fELF\x02"):
        return False
    order, interpreter = _byte_order(elf), (3,)
    try:
        table, size, count = struct.unpack_from(order + "Q14xHH", elf, 32)
        headers = range(table, table + size * count, size)
        return all(struct.unpack_from(order + "I", elf, at) != interpreter for at in headers)
    except (struct.error, ValueError):
        return False
