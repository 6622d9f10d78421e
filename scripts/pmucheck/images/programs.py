"""A dynamically linked program, with no more libraries than it needs to start in a guest."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..base.architectures import Architecture
from ..base.errors import LabError
from ..base.host import need_program, output_of


def _needed_libraries(path: Path) -> list[str]:
    table = output_of([need_program("readelf", "binutils"), "--dynamic", path],
                      f"readelf cannot read {path}", env={"LC_ALL": "C"})
    return re.findall(r"\(NEEDED\).*\[(.+)\]", table)


def library_folders(root: Path, arch: Architecture) -> list[Path]:
    return [root / top / arch.triplet for top in ("usr/lib", "lib")]


def with_libraries(program: Path, folders: Sequence[Path], remedy: str) -> dict[str, bytes]:
    """The files that a guest needs to run `program`, by their paths there."""
    files = {f"bin/{program.name}": program.read_bytes()}
    wanted = _needed_libraries(program)
    while wanted:
        name = wanted.pop()
        if f"lib/{name}" in files:
            continue
        library = next((each / name for each in folders if (each / name).is_file()), None)
        if not library:
            raise LabError(f"{program.name} needs {name}, which is not in {folders[0]}; {remedy}")
        files[f"lib/{name}"] = library.read_bytes()
        wanted += _needed_libraries(library)
    # The loader is one of libc's libraries. The programs of x86 and POWER look for it in /lib64.
    return files | {name.replace("lib/", "lib64/"): data
                    for name, data in files.items() if re.match(r"lib/ld(-|64)", name)}


def local_program(program: Path, arch: Architecture) -> dict[str, bytes]:
    """The same for a program that takes its libraries from this machine."""
    given = [Path(each) for each in os.environ.get("LD_LIBRARY_PATH", "").split(":") if each]
    folders = [*library_folders(Path("/"), arch), Path("/usr", arch.triplet, "lib"),
               *map(Path, ("/usr/local/lib", "/usr/local/lib64", "/usr/lib64"))]
    return with_libraries(program, given + folders,
                          f"add its folder to LD_LIBRARY_PATH, or link {program.name} statically")


def side_by_side(*programs: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files of several programs. A library that two need comes with the newer glibc, since a
    program runs on a later release's libraries and not on an earlier one's."""
    def glibc(files: Mapping[str, bytes]) -> int:
        versions = re.findall(rb"GLIBC_2\.(\d+)", files.get("lib/libc.so.6", b""))
        return max(map(int, versions), default=0)

    return {name: data for files in sorted(programs, key=glibc) for name, data in files.items()}


def packaged_program(roots: Sequence[Path], program: str, arch: Architecture) -> dict[str, bytes]:
    """The same for a program of the packages that are unpacked in the first of `roots`."""
    folders = [folder for root in roots for folder in library_folders(root, arch)]
    return with_libraries(roots[0] / "usr/bin" / program, folders,
                          f"remove {roots[-1]}, so that the lab fetches it again")
