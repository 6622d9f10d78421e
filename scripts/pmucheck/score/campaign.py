"""Runs the baselines and the faults that a sheet still lacks."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from multiprocessing.pool import ThreadPool

from ..base.host import say
from ..testkernel.faults import Fault
from .catching import Catch, Outcome, explored, outcome, plan
from .guests import Booter
from .sheet import Sheet


def fill_sheet(
    sheet: Sheet, booter: Booter, chosen: Sequence[Fault], last: dict[str, Catch],
    jobs: int, whole: bool,
) -> None:
    """Boots `jobs` guests at a time, and saves the sheet after each result."""

    def score_one(fault: Fault) -> tuple[Fault, Outcome]:
        shutil.rmtree(booter.out / "faults" / fault.name, ignore_errors=True)
        if booter.command == "explore":
            return fault, explored(fault, sheet.baselines, booter.results)
        boots = plan(fault, sheet.baselines, last.get(fault.name), whole)
        return fault, outcome(fault, sheet.baselines, boots, booter.results)

    # Only this thread writes the sheet, so a guest that an interrupt kills is not saved as a catch.
    with ThreadPool(jobs) as pool:
        counts = [cpus for cpus in sheet.subject["cpus"] if cpus not in sheet.baselines]
        if counts:
            say(f"Running with no fault on, on {' and '.join(map(str, counts))} CPU")
        for cpus, baseline in zip(counts, pool.imap(booter.baseline, counts)):
            sheet.baselines[cpus] = baseline
            sheet.save(booter.out, chosen)
        sheet.drop_stale_catches()
        left = [fault for fault in chosen if not sheet.has(fault)]
        for number, (fault, result) in enumerate(pool.imap_unordered(score_one, left), 1):
            sheet.add(fault, result)
            sheet.save(booter.out, chosen)
            say(f"{number:>3}/{len(left)} {fault.name}: {result.status} {result.case}".rstrip())
    sheet.save(booter.out, chosen)
