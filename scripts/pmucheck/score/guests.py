"""Boots the guests of a score: the suite with no fault on, and chosen cases under one fault."""

from __future__ import annotations

import json
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base.architectures import Architecture
from ..base.errors import LabError, Stopped
from ..job.journal import Json
from ..job.run import Run
from ..job.target import JOURNAL
from ..targets.guest import GuestOptions
from ..testkernel.faults import Fault
from ..testkernel.guest import GuestOnTestKernel, KernelOptions
from ..testkernel.hits import HITS, parse_hits
from ..testkernel.image import Variant
from .catching import Baseline


@dataclass(frozen=True)
class Booter:
    arch: Architecture
    variant: Variant
    binary: Path
    globs: Sequence[str]
    options: Sequence[str]
    out: Path
    timeout: float
    command: str = "run"
    pmu: str = ""
    perf: str = ""

    def _run(self, fault: Fault | None, cpus: int, globs: Sequence[str], folder: Path) -> Run:
        kernel = KernelOptions(variant=self.variant, count_hits=not fault)
        options = GuestOptions(cpus, pmu=self.pmu, switches=(fault.name,) if fault else (),
                               perf=self.perf)
        target = GuestOnTestKernel(self.arch, kernel, options, self.binary)
        target.is_quiet = True
        return Run(target, [self.command, *globs, *self.options], folder, self.timeout)

    def baseline(self, cpus: int) -> Baseline:
        folder = self.out / f"no-fault-{cpus}-cpu"
        run = self._run(None, cpus, self.globs, folder)
        run.remove_stale(folder / HITS)
        results = list(run.results())
        alarms = {each["id"]: each["reason"] for each in results if each["status"] == "fail"}
        if not results or (run.stopped and not alarms):
            why = run.stopped or run.stderr.strip() or "no case ran"
            raise LabError(f"the run with no fault on gave nothing to score against: {why}")
        events = [json.loads(line) for line in (folder / JOURNAL).read_text().splitlines()]
        hits = parse_hits((folder / HITS).read_text(), events) if (folder / HITS).exists() else {}
        return Baseline({each["id"]: each["status"] for each in results}, alarms, hits)

    def results(
        self, fault: Fault, cpus: int, cases: Sequence[str], boot: int
    ) -> Generator[Json, None, None]:
        """Yields the results of the cases under the fault. Closing the generator stops the guest.

        Raises Stopped if the guest dies before its first case.
        """
        run = self._run(fault, cpus, cases, self.out / "faults" / fault.name / str(boot))
        yield from run.results()
        if run.stopped and not run.journal.results:
            raise Stopped("", run.stopped)
