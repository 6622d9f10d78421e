"""The target that is a real machine, reached over SSH."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

from ..base.architectures import Architecture, architecture
from ..base.errors import UsageError
from ..base.host import need_program
from ..base.installed import lab_program
from ..images.static import static_binary
from .shell import ShellTarget


class Ssh(ShellTarget):
    def __init__(self, url: str, binary: Path | None = None) -> None:
        place = re.fullmatch(r"ssh://((\w[\w.+-]*@)?(\w[\w.-]*|\[[\da-fA-F:]+\])(:\d+)?)/?", url)
        if not place:
            raise UsageError(f"'{url}' is not an SSH target; write ssh://[USER@]HOST[:PORT]")
        self.url = f"ssh://{place[1]}"
        self.label = "ssh-" + re.sub(r"[^\w.@+-]", "-", place[1])
        self._binary = binary

    def shell(self, script: str) -> list[str]:
        ssh = shlex.split(os.environ.get("PMUCHECK_SSH", ""))
        return [
            *(ssh or [need_program("ssh", "openssh-client")]),
            # The keep-alives notice a machine that has died without closing the connection.
            *("-T", "-oBatchMode=yes", "-oServerAliveInterval=15", "-oServerAliveCountMax=4"),
            *("--", self.url, f"sh -c {shlex.quote(script)}"),
        ]

    def launcher(self, out: Path) -> list[str]:
        return [lab_program(), "run", "--target", self.url, "--out", str(out), "--"]

    def inputs(self) -> list[Path]:
        return [self._binary] if self._binary else []

    def architecture(self) -> Architecture:
        return architecture(self.ask_text("uname -m"))

    def place_binary(self, path: str) -> None:
        self.send(static_binary(self.architecture(), self._binary).read_bytes(), path)
