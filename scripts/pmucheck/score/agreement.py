"""Holds the programs that `pmucheck reproduce` prints against the verdicts of their cases."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import LabError
from ..job.journal import Json
from ..job.plan import REPORT
from ..job.run import Run
from ..targets.guest import Guest
from ..targets.printed import Ending, built, compiler_for, run_in

AGREES, DISAGREES, CANNOT_TELL = "agrees", "disagrees", "cannot tell"
NO_PROGRAM = "has no program"
DUE_STATUS = {"pass": 0, "fail": 1, "xfail": 1}
FATAL_SHAPES = ("hang", "panic")
CANNOT_TELL_STATUS = 125
Unrun = tuple[str, list[str]]


@dataclass(frozen=True)
class Comparison:
    case: str
    verdict: str
    shape: str
    outcome: str
    lines: list[str]


def _outcome(result: Json, ending: Ending) -> str:
    if ending.status is None and result["shape"] in (*FATAL_SHAPES, "kernel-warning"):
        return AGREES
    if ending.status == CANNOT_TELL_STATUS:
        return CANNOT_TELL
    return AGREES if ending.status == DUE_STATUS[result["status"]] else DISAGREES


@dataclass(frozen=True)
class Comparer:
    pmucheck: Path  # that prints the programs on this machine
    timeout: float
    keeps_verdicts: bool
    own_cases: Sequence[str] = ()  # the options that name them

    def _verdicts(self, guest: Guest, globs: Sequence[str], out: Path) -> list[Json]:
        if not (self.keeps_verdicts and (out / REPORT).exists()):
            run = Run(guest, ["run", *globs], out, self.timeout)
            if not list(run.results()):
                raise LabError(f"no case ran in {out}: {run.stopped or run.stderr.strip()}")
        results: list[Json] = json.loads((out / REPORT).read_text())["results"]
        return [each for each in results if each["status"] in DUE_STATUS]

    def _printed(self, guest: Guest, compiler: str, result: Json, out: Path) -> Path | Unrun:
        """The source of a program that has been built, or else the outcome and why."""
        source = out / "programs" / f"{result['id']}.c"
        # Each print would else read the report of the whole suite.
        report = source.with_suffix(".json")
        report.write_text(json.dumps(json.loads((out / "frame.json").read_text())
                                     | {"results": [result]}))
        profile = [word for option in guest.defaults["run"] if option[0] == "--profile"
                   for word in option]
        done = subprocess.run([self.pmucheck, "reproduce", result["id"], "--report", report,
                               "--c", source, *profile, *self.own_cases],
                              capture_output=True, text=True)
        report.unlink()
        _, found, why = done.stderr.partition("there is no program for ")
        if found:
            return NO_PROGRAM, [why.split(";")[0]]
        if done.returncode != 0:
            raise LabError(f"cannot print {result['id']}: {done.stderr.strip()}")
        try:
            built(guest.arch, compiler, source)
        except LabError as error:
            return DISAGREES, str(error).splitlines()
        return source

    def compare(self, guest: Guest, globs: Sequence[str], out: Path) -> list[Comparison]:
        """Runs the cases in one boot, and the programs of those that are judged in another."""
        results = self._verdicts(guest, globs, out)
        frame = json.loads((out / REPORT).read_text()) | {"results": []}
        (out / "frame.json").write_text(json.dumps(frame))
        (out / "programs").mkdir(exist_ok=True)
        compiler = compiler_for(guest.arch)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            printed = list(pool.map(lambda one: self._printed(guest, compiler, one, out), results))
        sources = [each for each in printed if isinstance(each, Path)]
        # Nothing is heard from the guest until the last program has ended.
        limit = self.timeout + 2 * len(sources)
        endings = iter(run_in(guest, sources, out / "second-boot", limit) if sources else [])
        comparisons = []
        for result, source in zip(results, printed):
            if isinstance(source, tuple):
                outcome, lines = source
            else:
                ending = next(endings)
                outcome, lines = _outcome(result, ending), ending.lines
            comparisons.append(
                Comparison(result["id"], result["status"], result["shape"], outcome, lines))
        return comparisons
