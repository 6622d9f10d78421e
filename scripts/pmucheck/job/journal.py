"""Follows `pmucheck run --journal`, so that a report outlives the machine that it is about."""

from __future__ import annotations

import json
from typing import Any

Json = dict[str, Any]


def parse_event(line: str) -> Json | None:
    """Returns None if the line is not a whole event of the journal."""
    try:
        event = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return event if isinstance(event, dict) and "event" in event else None


class Journal:
    def __init__(self) -> None:
        self.header: Json | None = None
        self.planned: list[str] = []
        self._results: dict[str, Json] = {}
        self.running: Json | None = None
        self.warnings: list[str] = []
        self.stopped_in = ""
        self.files: dict[str, str] = {}  # an exploration's case files, which a hang would lose

    @property
    def results(self) -> list[Json]:
        return list(self._results.values())

    def add(self, event: Json) -> None:
        if "file" in event:
            self.files[event["file"]] = event["text"]
        if event["event"] == "start":
            self.header, self.planned = event["report"], event["planned"]
        elif event["event"] == "case":
            self.running = event
        elif event["event"] == "result":
            self._results.pop(event["result"]["id"], None)
            self._results[event["result"]["id"]] = event["result"]
            self.running = None

    def stop(self, what: str, shape: str, remedy: str, kernel_log: list[str]) -> Json | None:
        """Ends the run early, and returns the result of the case that was running.

        With a shape the kernel is to blame, and the case fails. Without one it is an error.
        """
        done = set(self._results)
        running, self.running = self.running, None
        self.stopped_in = running["id"] if running else ""
        left = [case for case in self.planned if case not in done and case != self.stopped_in]
        self.warnings.append(f"{what}; {len(left)} of {len(self.planned)} cases were not started"
                             if self.planned else what)
        if not running:
            return None
        result = {
            "id": running["id"],
            "check": running["check"],
            "status": "fail" if shape else "error",
            "shape": shape,
            "reason": f"{what} during this case",
            "remedy": remedy,
            "metrics": {},
            "limits": {},
            "kernel_log": kernel_log,
        }
        self._results[result["id"]] = result
        return result

    def report(self) -> Json:
        """The report of a run that has not finished."""
        assert self.header is not None
        statuses = [result["status"] for result in self.results]
        return {
            **self.header,
            "results": self.results,
            "summary": {status: statuses.count(status) for status in self.header["summary"]},
            "warnings": self.header.get("warnings", []) + self.warnings,
            "complete": False,
            "running": self.running["id"] if self.running else self.stopped_in,
        }
