"""The test kernel's planted faults, which fixtures/test-kernel/faults holds as data."""

from __future__ import annotations

import configparser
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.errors import LabError
from ..base.host import checkout
from .csource import one_line

ARCHITECTURES = ("aarch64", "s390x", "x86_64")
CORE, RING_BUFFER = "kernel/events/core.c", "kernel/events/ring_buffer.c"
FOLDER = Path("fixtures", "test-kernel", "faults")
# Maps each action to the key that holds its C code. A change that names no action is "first":
# its code runs at the start of the function.
ACTIONS = {"replace": "by", "drop": "", "before": "do", "after": "do", "first": "do"}
FAULT_KEYS = {"seen", "on", "cpus", "upstream"}


@dataclass(frozen=True)
class Change:
    file: str
    function: str
    action: str
    words: str
    code: str = ""
    when: str = "1"
    span: tuple[int, int] | None = None  # a mutation's offsets, since its words may recur


@dataclass(frozen=True)
class Fault:
    name: str
    seen: str  # how a user would see it
    changes: tuple[Change, ...]
    area: str = ""
    architectures: tuple[str, ...] = ARCHITECTURES
    cpus: int = 1
    upstream: str = ""  # the commit that repaired a mistake of this kind

    @property
    def layer(self) -> str:
        """The layer that a result under this fault must name."""
        return "perf" if self.changes and self.changes[0].file.startswith("tools/") else "kernel"

    @property
    def symbol(self) -> str:
        """The C identifier of the fault in the kernel."""
        return self.name.replace("-", "_")


def _change(keys: Mapping[str, str], also: set[str]) -> Change:
    action = next((each for each in ACTIONS if each in keys), "first")
    needed = {"in", action, ACTIONS[action]} - {"", "first"}
    missing, unknown = needed - keys.keys(), keys.keys() - needed - also - {"when"}
    if missing or unknown:
        raise ValueError(f"it lacks '{min(missing)}'" if missing else f"drop '{min(unknown)}'")
    file, _, function = keys["in"].rpartition(" ")
    return Change(file or CORE, function, action, keys.get(action, ""),
                  keys.get(ACTIONS[action], ""), keys.get("when", "1"))


def _fault(name: str, area: str, keys: Mapping[str, str]) -> Fault:
    architectures = tuple(keys["on"].split()) if "on" in keys else ARCHITECTURES
    for holds, remedy in (
        (re.fullmatch(r"[a-z][a-z0-9-]*", name), "name it with a-z, 0-9 and '-'"),
        (keys.get("seen"), "say in 'seen' how a user would see it"),
        (set(architectures) <= set(ARCHITECTURES), f"'on' takes {', '.join(ARCHITECTURES)}"),
        (keys.get("cpus", "1") in ("1", "2"), "'cpus' is 1 or 2"),
        (re.fullmatch(r"([0-9a-f]{12})?", keys.get("upstream", "")), "'upstream' takes 12 digits"),
    ):
        if not holds:
            raise ValueError(remedy)
    return Fault(name, keys["seen"], (_change(keys, FAULT_KEYS),), area, architectures,
                 int(keys.get("cpus", "1")), keys.get("upstream", ""))


def parse_faults(areas: Mapping[str, str]) -> dict[str, Fault]:
    """Parses the .faults files. `areas` maps the name of each area to the text of its file."""
    faults: dict[str, Fault] = {}
    for area, text in areas.items():
        parser = configparser.ConfigParser(delimiters="=", comment_prefixes="#", interpolation=None)
        try:
            parser.read_string(text, f"{area}.faults")
        except configparser.Error as error:
            raise LabError(one_line(str(error))) from error
        for section in parser.sections():
            keys = {key: one_line(value) for key, value in parser[section].items()}
            name, _, further = section.partition(" ")
            try:
                if (name in faults) != bool(further):
                    raise ValueError("no such fault comes before it" if further else "it is taken")
                if further:
                    changes = (*faults[name].changes, _change(keys, set()))
                    faults[name] = replace(faults[name], changes=changes)
                else:
                    faults[name] = _fault(name, area, keys)
            except ValueError as error:
                raise LabError(f"{area}.faults, [{section}]: {error}") from error
    return faults


def faults_in(folder: Path) -> list[Fault]:
    """The faults in a folder of the checkout. Without a checkout there are none."""
    root = checkout()
    paths = sorted((root / folder).glob("*.faults")) if root else []
    return list(parse_faults({path.stem: path.read_text() for path in paths}).values())


def planted_faults(arch: str | None = None) -> list[Fault]:
    """Returns the kernel's faults that can show on `arch`."""
    return [each for each in faults_in(FOLDER) if not arch or arch in each.architectures]
