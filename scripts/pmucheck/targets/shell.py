"""Runs a job through a POSIX shell, which is all that the local and SSH targets need."""

from __future__ import annotations

import shlex
import subprocess
import time
from abc import abstractmethod
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

from ..base.errors import LabError, Stopped
from ..base.host import last_lines
from ..base.process import started
from ..job.journal import Json, parse_event
from ..job.plan import PACK, Job, unpack
from ..job.target import CONSOLE_LOG, Files, Target

# The answer begins after this line, since a login script may print text before it.
MARK = "@@pmucheck"
ANSWER_SECONDS = 30
RESTORE_SECONDS = 10
POLL_SECONDS = 3
BOOT_ID = "cat /proc/sys/kernel/random/boot_id"

# The journal goes through cat because /dev/fd cannot reopen a socket. When standard input closes
# the lab has gone, and SIGTERM has pmucheck restore what it tuned.
SCRIPT = """\
cd "$(dirname "$0")/out" || exit
PATH=${{PWD%/out}}:$PATH
echo
{{
  {{ exec {command}; }} 3>&1 4<&- &
  job=$!
  {{ read -r _ <&4; kill "$job"; }} >/dev/null 2>&1 &
  watcher=$!
  wait "$job"
  echo $? >../status
  kill "$watcher" 2>/dev/null
}} 4<&0 | cat
"""


class ShellTarget(Target):
    where_to_look = f"{CONSOLE_LOG}, and the machine's own console or 'journalctl -k -b -1'"

    @abstractmethod
    def shell(self, script: str) -> list[str]:
        """The command that has the target's sh run a line."""

    @abstractmethod
    def place_binary(self, path: str) -> None:
        """Puts a pmucheck at that path on the target."""

    def ask(self, script: str, data: bytes = b"", timeout: float | None = ANSWER_SECONDS) -> bytes:
        """What a line of shell prints on the target, given `data` as its input."""
        command = self.shell(f"echo {MARK}; {script}")
        try:
            done = subprocess.run(command, input=data, capture_output=True, timeout=timeout)
        except subprocess.TimeoutExpired as error:
            raise LabError(
                f"{self.label} did not answer in {timeout} s; check that it is up"
            ) from error
        _, mark, answer = done.stdout.partition(f"{MARK}\n".encode())
        said = last_lines(done.stderr.decode(errors="replace"))
        if not mark:
            raise LabError(
                f"cannot reach {self.label}; check that ssh logs in without a prompt:\n{said}"
            )
        if done.returncode != 0:
            raise LabError(f"'{script}' failed on {self.label}:\n{said}")
        return answer

    def ask_text(self, script: str) -> str:
        return self.ask(script).decode(errors="replace").strip()

    def send(self, data: bytes, path: str) -> None:
        self.ask(f"cat >{shlex.quote(path)} && chmod 700 {shlex.quote(path)}", data, timeout=None)

    def execute(self, job: Job, log: Path, timeout: float) -> Generator[Json, None, Files]:
        folder = self.ask_text('mktemp -d "${TMPDIR:-/tmp}/pmucheck.XXXXXXXX"')
        enter = f"cd {shlex.quote(folder)}"
        try:
            self.ask(f"{enter} && mkdir -p {shlex.join(sorted(job.folders))}")
            self.place_binary(f"{folder}/pmucheck")
            if self.ask_text(f"{enter} && {{ test -x pmucheck || echo noexec; }}"):
                raise LabError(
                    f"{self.label} does not run programs from {folder}; "
                    "set TMPDIR there to a folder that is not mounted noexec"
                )
            for name, path in job.inputs.items():
                self.send(path.read_bytes(), f"{folder}/{name}")
            self.send(SCRIPT.format(command=job.command("/dev/fd/3")).encode(), f"{folder}/job")
            yield from self._watch(f"sh {shlex.quote(folder)}/job", log, timeout)
            return unpack(self.ask(f"{enter} && {PACK}", timeout=None))
        finally:
            # A machine that has hung cannot clean up.
            with suppress(LabError):
                self.ask(f"rm -rf {shlex.quote(folder)}", timeout=RESTORE_SECONDS)

    def _watch(self, script: str, log: Path, timeout: float) -> Generator[Json, None, None]:
        boot = self.ask_text(BOOT_ID)
        with open(log, "a", buffering=1) as saved:
            try:
                with started(self.shell(script), timeout, saved.fileno(), RESTORE_SECONDS) as lines:
                    for line in lines:
                        event = parse_event(line)
                        if event:
                            yield event
                            lines.progress()
                        elif line:
                            print(line, file=saved)
            except TimeoutError:
                raise Stopped("hang", f"{self.label} made no progress for {timeout:g} s") from None
        if lines.process.returncode != 0:
            raise self._why_lost(boot, timeout)

    def _why_lost(self, boot: str, timeout: float) -> Stopped:
        """A dropped connection is the kernel's doing only if the machine went down with it."""
        lost = f"the connection to {self.label} was lost"
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            with suppress(LabError):
                if self.ask_text(BOOT_ID) == boot:
                    return Stopped("", f"{lost}, but the machine stayed up")
                return Stopped("panic", f"{lost}, and the machine rebooted")
            time.sleep(POLL_SECONDS)
        return Stopped("hang", f"{lost}, and the machine stayed silent for {timeout:g} s")
