"""Which cases to run under a fault, and what counts as catching it."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count

from ..base.errors import KernelError, Stopped
from ..job.journal import Json
from ..testkernel.faults import Fault
from ..testkernel.hits import Hits

CAUGHT, MISSED, NEVER_REACHED = "caught", "missed", "missed, never reached"
STOPS_BOOT = "stops the boot"
WRONG_LAYER = "put down to the wrong layer"
Catch = tuple[int, str]  # the number of CPUs, and the case
# Takes the fault, the number of CPUs, the cases, and the number of this boot under the fault.
Boot = Callable[[Fault, int, Sequence[str], int], Generator[Json, None, None]]


@dataclass(frozen=True)
class Baseline:
    """A run with no fault on."""

    statuses: dict[str, str]
    alarms: dict[str, str] = field(default_factory=dict)  # the reason of each case that failed
    hits: dict[str, Hits] = field(default_factory=dict)  # empty if the run was cut short


Baselines = Mapping[int, Baseline]  # by the number of CPUs


@dataclass(frozen=True)
class Outcome:
    status: str
    case: str = ""
    cpus: int = 0
    reason: str = ""
    # Cases that the fault turned into a skip, an error or an xfail, which catches nothing.
    blunted: dict[str, str] = field(default_factory=dict)


def false_alarms(baselines: Baselines) -> set[str]:
    return {case for baseline in baselines.values() for case in baseline.alarms}


def is_reached(fault: Fault, baselines: Baselines) -> bool:
    counts = [each.hits.get(fault.symbol) for cpus, each in baselines.items() if cpus >= fault.cpus]
    return any(not hits or hits.count for hits in counts)


def plan(
    fault: Fault, baselines: Baselines, last: Catch | None = None, whole: bool = False
) -> list[tuple[int, list[str]]]:
    """The boots to try in turn, each with its number of CPUs and its cases.

    A case that never reaches the faulty branch runs as it does without the fault, and is left out.
    """
    alarms = false_alarms(baselines)
    sound = {cpus: [case for case in baselines[cpus].statuses if case not in alarms]
             for cpus in sorted(baselines) if cpus >= fault.cpus}
    first = [(last[0], [last[1]])] if last and last[1] in sound.get(last[0], []) else []
    boots = []
    judged: set[str] = set()
    for cpus, cases in sound.items():
        hits = baselines[cpus].hits.get(fault.symbol)
        if not whole and hits and hits.cases is not None:
            cases = [case for case in cases if case in hits.cases]
        cases = [case for case in cases if whole or case not in judged]
        judged |= {case for case in cases if baselines[cpus].statuses[case] != "skip"}
        boots.append((cpus, [case for case in cases if (cpus, case) != last]))
    boots = [(cpus, cases) for cpus, cases in [*first, *boots] if cases]
    if not boots and is_reached(fault, baselines):
        # The fault is reached only during the boot, so one case shows whether the guest survives.
        return [(cpus, cases[:1]) for cpus, cases in sound.items() if cases][:1]
    return boots


def explored(fault: Fault, baselines: Baselines, boot: Boot) -> Outcome:
    """Stops at the first finding that the kernel does not give without the fault."""
    if not is_reached(fault, baselines):
        return Outcome(NEVER_REACHED)
    cpus = min(each for each in baselines if each >= fault.cpus)
    alarms = false_alarms(baselines)
    try:
        with closing(boot(fault, cpus, (), 1)) as results:
            for result in results:
                if result["status"] == "fail" and result["id"] not in alarms:
                    return Outcome(CAUGHT, result["id"], cpus, result["reason"])
    except (KernelError, Stopped) as error:
        return Outcome(STOPS_BOOT, cpus=cpus, reason=str(error).splitlines()[0])
    return Outcome(MISSED)


def outcome(
    fault: Fault, baselines: Baselines, boots: Sequence[tuple[int, list[str]]], boot: Boot
) -> Outcome:
    """Tries the boots in turn, and stops at the first case that fails under the fault."""
    blunted: dict[str, str] = {}
    numbers = count(1)
    for cpus, cases in boots:
        # A case that kills pmucheck must not hide the cases after it.
        left, before = list(cases), 0
        while left and len(left) != before:
            before = len(left)
            try:
                with closing(boot(fault, cpus, tuple(left), next(numbers))) as results:
                    for result in (each for each in results if each["id"] in left):
                        case, status = result["id"], result["status"]
                        left.remove(case)
                        if status == "fail":
                            is_placed = result.get("layer", "kernel") == fault.layer
                            return Outcome(CAUGHT if is_placed else WRONG_LAYER, case, cpus,
                                           result["reason"], blunted)
                        if status not in ("pass", baselines[cpus].statuses[case]):
                            blunted[case] = status
            except (KernelError, Stopped) as error:
                return Outcome(STOPS_BOOT, cpus=cpus, reason=str(error).splitlines()[0])
    return Outcome(MISSED if is_reached(fault, baselines) else NEVER_REACHED, blunted=blunted)
