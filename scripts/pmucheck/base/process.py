"""Child processes that are read line by line against a deadline, and never left behind."""

from __future__ import annotations

import ctypes
import os
import select
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

_PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None)


def die_with_parent() -> None:
    """For preexec_fn: a lab that is killed outright must not leave a guest spinning."""
    _LIBC.prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))


class Lines:
    """What a process prints. Iterating raises TimeoutError when `progress` is overdue."""

    def __init__(self, process: subprocess.Popen[bytes], timeout: float) -> None:
        self.process = process
        self._timeout = timeout
        self.progress()

    def progress(self) -> None:
        self._deadline = time.monotonic() + self._timeout

    def __iter__(self) -> Iterator[str]:
        assert self.process.stdout
        pipe, rest = self.process.stdout.fileno(), b""
        while True:
            left = self._deadline - time.monotonic()
            is_late = left <= 0 or not select.select([pipe], [], [], left)[0]
            data = b"" if is_late else os.read(pipe, 1 << 16)
            *lines, rest = (rest + data).split(b"\n")
            # The last message of a kernel that has crashed may lack its newline.
            for line in [rest] if rest and not data else lines:
                yield line.decode(errors="replace").replace("\r", "")
            if is_late:
                raise TimeoutError
            if not data:
                return


def logged(command: Sequence[str], cwd: Path, env: Mapping[str, str], log: Path) -> int:
    """Runs a command with its output added to `log`. An interruption ends its children too."""
    with open(log, "a") as output:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env={**os.environ, **env},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            preexec_fn=die_with_parent,
        )
    try:
        return process.wait()
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
            process.wait()


@contextmanager
def started(
    command: Sequence[str], timeout: float, stderr: int, grace: float = 0, keep: Sequence[int] = ()
) -> Iterator[Lines]:
    """Starts a process, which inherits the descriptors in `keep`, and yields its output.

    On leaving, its standard input is closed, and it is killed unless it exits in `grace` seconds.
    """
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        pass_fds=keep,
        preexec_fn=die_with_parent,
    )
    assert process.stdin and process.stdout
    try:
        yield Lines(process, timeout)
    finally:
        process.stdin.close()
        try:
            process.wait(grace)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        process.stdout.close()
