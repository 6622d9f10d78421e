"""caught-by.json: the case that last caught each planted fault, which a score tries first."""

from __future__ import annotations

import json
from pathlib import Path

from ..base.host import checkout
from ..base.outputs import write_output
from ..testkernel.faults import FOLDER, planted_faults
from ..testkernel.perf import perf_faults
from .catching import Catch
from .sheet import Sheet


def caught_by_path() -> Path:
    return (checkout() or Path()) / FOLDER / "caught-by.json"


def _read() -> dict[str, dict[str, str]]:
    """For each architecture and fault, the number of CPUs and the case that caught it."""
    return dict(json.loads(caught_by_path().read_text())) if caught_by_path().exists() else {}


def last_catches(arch: str) -> dict[str, Catch]:
    pairs = {name: text.split() for name, text in _read().get(arch, {}).items()}
    return {name: (int(cpus), case) for name, (cpus, case) in pairs.items()}


def likely_catches(arch: str) -> dict[str, Catch]:
    """Where this architecture has no catch of a fault, another architecture's is the best guess."""
    catches = last_catches(arch)
    for other in _read():
        catches = last_catches(other) | catches
    return catches


def remember_catches(arch: str, sheet: Sheet) -> None:
    earlier = {name: each for name, each in last_catches(arch).items() if name not in sheet.faults}
    names = {fault.name for fault in [*planted_faults(arch), *perf_faults()]}
    own = {name: f"{cpus} {case}"
           for name, (cpus, case) in (earlier | sheet.catches()).items() if name in names}
    text = json.dumps({**_read(), arch: own}, indent=1, sort_keys=True)
    write_output(caught_by_path(), f"{text}\n".encode())
