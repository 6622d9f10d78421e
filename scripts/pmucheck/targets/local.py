"""The target that is this machine."""

from __future__ import annotations

import os
from pathlib import Path

from .shell import ShellTarget


class Local(ShellTarget):
    label = "local"

    def __init__(self, binary: Path) -> None:
        self._binary = binary

    def shell(self, script: str) -> list[str]:
        return ["sh", "-c", script]

    def launcher(self, out: Path) -> list[str]:
        return [self.host_program()]

    def inputs(self) -> list[Path]:
        return [self._binary]

    def host_program(self) -> str:
        return str(self._binary.absolute())

    def place_binary(self, path: str) -> None:
        # A link keeps the capabilities that the file may have been given.
        os.symlink(self._binary.absolute(), path)
