"""Takes apart a guest's console, which the kernel, the journal and the returning files share."""

from __future__ import annotations

import base64
import gzip
import re
import zlib

from ..base.errors import LabError
from ..job.journal import Json, parse_event

BOOTED, FILES_BEGIN, FILES_END = "@@pmucheck booted", "@@pmucheck files", "@@pmucheck done"
# The time stamp, and with CONFIG_PRINTK_CALLER the task, that open a kernel message.
STAMP = re.compile(r"\[ *\d+\.\d{6}\](\[ *[TC]\d+\])? ")
KERNEL_LINES_KEPT = 60


class Console:
    def __init__(self) -> None:
        self.booted = False
        self.done = False
        self.panic = ""
        self.kernel_lines: list[str] = []  # only the first are kept, since they name the cause
        self._payload: list[str] | None = None
        self._torn = ""

    def feed(self, line: str) -> tuple[Json | None, str | None]:
        """Returns the event that the line completes, and the text to log."""
        # A kernel message lands in the middle of whatever line is being written. It ends that line,
        # so it starts at the last stamp; an earlier one may be quoted inside an event.
        whole = self._torn + line
        event = parse_event(whole)
        stamps = [] if event else list(STAMP.finditer(line))
        if stamps:
            at = stamps[-1].start() if stamps[0].start() else 0
            self._torn += line[:at]
            self._note_kernel(line[at:])
            return None, line[at:]
        self._torn = ""
        if event:
            self.kernel_lines.clear()
            return event, f"pmucheck: case {event['id']}" if event["event"] == "case" else None
        return None, self._other(whole)

    def _note_kernel(self, message: str) -> None:
        if len(self.kernel_lines) < KERNEL_LINES_KEPT:
            self.kernel_lines.append(message)
        panic = re.search(r"Kernel panic - not syncing: (.*)", message)
        if panic and not self.panic:
            self.panic = panic[1].strip()

    def _other(self, line: str) -> str | None:
        if line.endswith(BOOTED):
            self.booted = True
            self.kernel_lines.clear()
        elif line.endswith(FILES_BEGIN):
            self._payload = []
        elif line == FILES_END:
            self.done = True
        elif self._payload is not None:
            self._payload.append(line)
            return None
        return line

    def payload(self) -> bytes:
        try:
            return gzip.decompress(base64.b64decode("".join(self._payload or [])))
        except (ValueError, OSError, EOFError, zlib.error) as error:
            raise LabError(
                f"the files from the guest arrived damaged ({error}); see the console log"
            ) from error
