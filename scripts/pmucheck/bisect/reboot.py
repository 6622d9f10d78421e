"""Brings a real machine up on a kernel that was just built, by the user's own command."""

from __future__ import annotations

import time
from pathlib import Path

from ..base.errors import KernelError, LabError
from ..base.process import logged
from ..images.kbuild import Built
from ..targets.shell import BOOT_ID, POLL_SECONDS
from ..targets.ssh import Ssh


class Rebooter:
    def __init__(self, ssh: Ssh, command: str, timeout: float) -> None:
        self.ssh = ssh
        self._command = command
        self._timeout = timeout

    def _state(self) -> tuple[str, str] | None:
        """The kernel's release and the boot's id; None while the machine is down."""
        try:
            answer = self.ssh.ask_text(f"uname -r; {BOOT_ID}")
        except LabError:
            return None
        release, _, boot = answer.partition("\n")
        return release, boot

    def running(self, kernel: Built, log: Path) -> Ssh:
        """Returns the target once it runs the kernel, which is installed first if need be."""
        before = self._state()
        if before and kernel.tag in before[0]:
            return self.ssh
        status = logged(["sh", "-ec", self._command], kernel.source, kernel.environment(), log)
        if status == 125:
            raise KernelError(f"the --install command asked to skip it; see {log}")
        if status != 0:
            raise LabError(f"the --install command failed with status {status}; see {log}")

        deadline = time.monotonic() + self._timeout
        while True:
            now = self._state()
            if now and kernel.tag in now[0]:
                return self.ssh
            if now and before and now[1] != before[1]:
                raise KernelError(
                    f"it does not boot: {self.ssh.label} came back with {now[0]}, "
                    f"which lacks the tag {kernel.tag}"
                )
            if time.monotonic() > deadline:
                state = f"still runs {now[0]}" if now else "does not answer"
                raise LabError(
                    f"{self._timeout:g} s after --install, {self.ssh.label} {state}; "
                    "see that the command reboots it, or raise --timeout, and run this again"
                )
            time.sleep(POLL_SECONDS)
