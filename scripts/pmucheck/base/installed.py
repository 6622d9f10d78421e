"""Finds this machine's own pmucheck."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from .errors import UsageError
from .host import checkout


def installed_binary(given: str | None = None) -> Path | None:
    """Tries `given`, $PMUCHECK, the checkout's build, Python's own folder, and then PATH."""
    given = given or os.environ.get("PMUCHECK")
    if given:
        if not (os.path.isfile(given) and os.access(given, os.X_OK)):
            raise UsageError(f"{given} is not a program; give the path of pmucheck")
        return Path(given).absolute()
    source = checkout()
    folders = [*([source / "build"] if source else []), Path(sys.executable).parent]
    path = os.pathsep.join([*map(str, folders), *os.get_exec_path()])
    found = shutil.which("pmucheck", path=path)
    return Path(found).absolute() if found else None


def lab_program() -> str:
    source = checkout()
    return str(source / "scripts" / "lab") if source else "pmucheck-lab"
