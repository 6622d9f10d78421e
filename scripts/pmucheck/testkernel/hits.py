"""Reads a guest's count of how often, and during which cases, each fault's branch was reached."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..job.journal import Json

HITS = "fault-hits"
SAVE_HITS = f"cat /proc/pmucheck_faults >{HITS}"
WATCH_FAULTS = "pmucheck.watch_faults=1"
# The kernel hands a parameter that it does not know to init, as a variable.
PERF_FAULT = "PMUCHECK_PERF_FAULT"


@dataclass(frozen=True)
class Hits:
    count: int
    cases: list[str] | None  # None if the guest could not tell


def saving_perf_hits(symbols: Sequence[str]) -> str:
    """Shell text that adds the test perf's faults to HITS, in rows like the kernel's."""
    return (f"touch /run/perf-hits; awk -v all='{' '.join(symbols)}' '"
            '{ count[$1]++; if (!seen[$0]++) lines[$1] = lines[$1] $2 "," } END { '
            'split(all, names); for (i in names) print names[i], count[names[i]] + 0, '
            f"lines[names[i]] }}' /run/perf-hits >>{HITS}")


def _numbers(ranges: str) -> list[int]:
    """Expands a list such as 1,4-6."""
    bounds = [each.split("-") for each in ranges.split(",") if each]
    return [number for each in bounds for number in range(int(each[0]), int(each[-1]) + 1)]


def parse_hits(text: str, events: Sequence[Json]) -> dict[str, Hits]:
    """Returns the hits of each fault, by the fault's symbol.

    With each hit the kernel notes how many lines had been written to the console. Init writes the
    first line and the journal's `events` are the others, so that number tells the running case.
    """
    head, *rows = text.splitlines()
    written, room = (int(word) for word in head.split() if word.isdecimal())
    cases_are_known = written == 1 + len(events) < room
    # A hit between one case's result and the next case's start is credited to both cases.
    during: dict[int, list[str]] = {}
    between: list[int] = []
    case: list[str] = []
    for lines, event in enumerate(events, 2):
        if event["event"] == "case":
            case = [event["id"]]
            for earlier in between:
                during[earlier] = during[earlier] + case
            between = []
        elif event["event"] == "result":
            between.append(lines)
        during[lines] = case
    hits = {}
    for row in rows:
        symbol, count, *ranges = row.split()
        cases = [each for lines in _numbers("".join(ranges)) for each in during.get(lines, [])]
        hits[symbol] = Hits(int(count), list(dict.fromkeys(cases)) if cases_are_known else None)
    return hits
