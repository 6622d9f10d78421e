"""What a run asks of the machine that it runs on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from pathlib import Path

from ..base.installed import installed_binary
from .journal import Json
from .plan import Defaults, Job

CONSOLE_LOG = "console.log"
JOURNAL = "journal.jsonl"
Files = dict[str, bytes]


class Target(ABC):
    """A machine that runs pmucheck."""

    label: str  # names the target's output folder and its pytest node
    defaults: Defaults = {}
    where_to_look = CONSOLE_LOG
    kernel_log: Sequence[str] = ()  # what the kernel has logged since the running case began

    @abstractmethod
    def launcher(self, out: Path) -> list[str]:
        """The words that run pmucheck on the target again, with its files coming back to `out`."""

    def inputs(self) -> list[Path]:
        """The user's files that the target itself reads, such as a kernel image."""
        return []

    def host_program(self) -> str:
        return str(installed_binary() or "pmucheck")

    @abstractmethod
    def execute(self, job: Job, log: Path, timeout: float) -> Generator[Json, None, Files]:
        """Yields the journal's events and returns the job's files, or raises Stopped.

        `timeout` is the longest wait for the next event.
        """
