"""Shows the progress of a run on standard error."""

from __future__ import annotations

import time

from ..base.host import say
from ..job.run import Run


def follow(run: Run) -> None:
    began = time.monotonic()
    for number, result in enumerate(run.results(), 1):
        place = f"{number}/{len(run.journal.planned)}" if run.journal.planned else ""
        say(f"{time.monotonic() - began:5.0f} s {place:>7} {result['status']:<5} {result['id']}")
    if run.stderr:
        say(run.stderr.rstrip())
    if run.stopped:
        say(f"lab: {run.stopped}")
