"""The program's exit statuses and path flags, from the file that it is built with."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

_INTERFACE = json.loads(Path(__file__).with_name("interface.json").read_text())


@dataclass(frozen=True)
class ExitStatuses:
    held: int
    failed: int
    error: int
    bad_usage: int
    nothing_judged: int


DEFAULT = ExitStatuses(**_INTERFACE["exit_statuses"]["default"])
BISECT = ExitStatuses(**_INTERFACE["exit_statuses"]["bisect"])
PATH_FLAGS: dict[str, str] = _INTERFACE["path_flags"]
COMMANDS_WITH_PATH_OPERANDS: list[str] = _INTERFACE["commands_with_path_operands"]
