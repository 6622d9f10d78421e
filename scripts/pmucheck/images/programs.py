"""A dynamically linked program of Debian's, with no more of its packages than it needs to start."""

from __future__ import annotations

import re
from pathlib import Path

from ..base.architectures import Architecture
from ..base.errors import LabError
from ..base.host import need_program, output_of


def _needed_libraries(path: Path) -> list[str]:
    table = output_of([need_program("readelf", "binutils"), "--dynamic", path],
                      f"readelf cannot read {path}", env={"LC_ALL": "C"})
    return re.findall(r"\(NEEDED\).*\[(.+)\]", table)


def with_libraries(root: Path, program: str, arch: Architecture) -> dict[str, bytes]:
    """The files that a guest needs to run `program` of the packages unpacked in `root`."""
    folder = root / "usr/lib" / arch.triplet
    files = {f"bin/{program}": (root / "usr/bin" / program).read_bytes()}
    wanted = _needed_libraries(root / "usr/bin" / program)
    while wanted:
        name = wanted.pop()
        if f"lib/{name}" in files:
            continue
        if not (folder / name).exists():
            raise LabError(f"{program} needs {name}, which is not in {folder}; "
                           f"remove {root}, so that the lab fetches it again")
        files[f"lib/{name}"] = (folder / name).read_bytes()
        wanted += _needed_libraries(folder / name)
    # The loader is one of libc's libraries. x86's programs look for it in /lib64.
    return files | {name.replace("lib/", "lib64/"): data
                    for name, data in files.items() if name.startswith("lib/ld-")}
