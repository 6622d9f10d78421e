"""score.json: what is known so far, what of it a later run may keep, and the table for people."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..base.errors import UsageError
from ..base.outputs import write_output
from ..job.journal import Json
from ..testkernel.faults import Fault
from ..testkernel.hits import Hits
from .catching import (CAUGHT, MISSED, NEVER_REACHED, STOPS_BOOT, WRONG_LAYER, Baseline, Catch,
                       Outcome, false_alarms)

SCORE, EARLIER_SCORE = "score.json", "score.earlier.json"


@dataclass
class Sheet:
    subject: Json  # all that a result depends on: the program, the kernel, the arguments
    baselines: dict[int, Baseline] = field(default_factory=dict)
    faults: dict[str, Json] = field(default_factory=dict)

    def add(self, fault: Fault, outcome: Outcome) -> None:
        about = {"seen": fault.seen, "area": fault.area, "upstream": fault.upstream}
        self.faults[fault.name] = {**about, **asdict(outcome), "carried_over": False}

    def has(self, fault: Fault) -> bool:
        """Compares `seen` too, since a mutation's name stands for other code in another kernel."""
        return bool(self.faults.get(fault.name, {}).get("seen") == fault.seen)

    def catches(self) -> dict[str, Catch]:
        return {name: (each["cpus"], each["case"])
                for name, each in self.faults.items() if each["status"] == CAUGHT}

    def drop_stale_catches(self) -> None:
        """A catch that was carried over stands only while its case runs, and is no false alarm."""
        alarms = false_alarms(self.baselines)
        for name, (cpus, case) in self.catches().items():
            # A finding of `explore` has an id that no baseline can have.
            runs = (self.subject.get("command") == "explore"
                    or case in self.baselines.get(cpus, Baseline({})).statuses)
            if case in alarms or not runs:
                del self.faults[name]

    def summary(self, chosen: Sequence[Fault]) -> Json:
        rows = [self.faults[each.name] for each in chosen if self.has(each)]
        statuses = [row["status"] for row in rows]
        scored = len(rows) - statuses.count(STOPS_BOOT)
        return {
            "chosen": len(chosen),
            "scored": scored,
            "caught": statuses.count(CAUGHT),
            "missed_though_reached": statuses.count(MISSED),
            "missed_never_reached": statuses.count(NEVER_REACHED),
            "wrong_layer": statuses.count(WRONG_LAYER),
            "stop_the_boot": statuses.count(STOPS_BOOT),
            "carried_over": sum(row["carried_over"] for row in rows),
            "false_alarms": len(false_alarms(self.baselines)),
            "percent": 100 * statuses.count(CAUGHT) / scored if scored else 0.0,
        }

    def save(self, folder: Path, chosen: Sequence[Fault]) -> None:
        document = {
            "schema": 1,
            "subject": self.subject,
            "summary": self.summary(chosen),
            "false_alarms": sorted(false_alarms(self.baselines)),
            "faults": self.faults,
            "baselines": {cpus: asdict(each) for cpus, each in self.baselines.items()},
        }
        write_output(folder / SCORE, (json.dumps(document, indent=1) + "\n").encode())


def load(folder: Path) -> Sheet | None:
    if not (folder / SCORE).exists():
        return None
    try:
        document = json.loads((folder / SCORE).read_text())
        baselines = {
            int(cpus): Baseline(each["statuses"], each["alarms"],
                                {symbol: Hits(**hits) for symbol, hits in each["hits"].items()})
            for cpus, each in document["baselines"].items()
        }
        return Sheet(document["subject"], baselines, document["faults"])
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UsageError(f"{folder / SCORE} is no score; remove it, or choose another --out") \
            from error


def resumed(earlier: Sheet, subject: Json, only_missed: bool) -> tuple[Sheet, str]:
    """The sheet to go on with, and what to tell the user about it."""
    caught = {name: earlier.faults[name] for name in earlier.catches()}
    if earlier.subject == subject:
        kept = caught if only_missed else earlier.faults
        return Sheet(subject, earlier.baselines, dict(kept)), f"Keeping {len(kept)} results"
    keys = [key for key in {**subject, **earlier.subject}
            if subject.get(key) != earlier.subject.get(key)]
    differs = " and ".join(keys)
    if not only_missed or {"arch", "command", "pmu"} & set(keys):
        return Sheet(subject), f"The earlier score differs in its {differs}; starting afresh"
    kept = {name: {**row, "carried_over": True} for name, row in caught.items()}
    return Sheet(subject, faults=kept), (
        f"The earlier score differs in its {differs}; carrying over its {len(kept)} catches")


def _row(fault: Fault, row: Json, width: int) -> str:
    if row["status"] == CAUGHT:
        detail = row["case"] + " (carried over)" * row["carried_over"]
        # A mutation's name is only a number, so its change is printed too.
        detail += "" if fault.area else f"\n  {'':<{width}}  {fault.seen}"
    else:
        blunted = [f"{case} ({status})" for case, status in row["blunted"].items()]
        more = [f"{len(blunted) - 3} more"] if len(blunted) > 3 else []
        note = row["reason"] or ", ".join(blunted[:3] + more)
        detail = fault.seen + (f"\n  {'':<{width}}  {note}" if note else "")
    return f"  {fault.name:<{width}}  {detail}"


def table(sheet: Sheet, chosen: Sequence[Fault]) -> str:
    width = max(len(fault.name) for fault in chosen)
    lines = []
    for status, title in ((CAUGHT, "Caught"), (MISSED, "Missed, though reached"),
                          (NEVER_REACHED, "Missed, never reached"),
                          (WRONG_LAYER, "Put down to the wrong layer"),
                          (STOPS_BOOT, "Stop the boot")):
        rows = [_row(fault, sheet.faults[fault.name], width)
                for fault in chosen if sheet.faults[fault.name]["status"] == status]
        lines += [f"{title}:", *rows] if rows else []
    alarms = [f"  {case} on {cpus} CPU: {reason}"
              for cpus, each in sheet.baselines.items() for case, reason in each.alarms.items()]
    errors = [f"  {case} on {cpus} CPU" for cpus, each in sheet.baselines.items()
              for case, status in each.statuses.items() if status == "error"]
    lines += ["False alarms:", *alarms] if alarms else []
    lines += ["Errors with no fault on:", *errors] if errors else []
    return "\n".join([*lines, caught_line(sheet.summary(chosen))])


def caught_line(summary: Json) -> str:
    carried = f", {summary['carried_over']} of them carried over" * bool(summary["carried_over"])
    return (f"Caught {summary['caught']} of {summary['scored']} ({summary['percent']:.1f}%)"
            f"{carried}; false alarms: {summary['false_alarms']}")
