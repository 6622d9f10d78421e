"""Boots the guests of a score: the suite with no fault on, and chosen cases under one fault."""

from __future__ import annotations

import json
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from .architectures import Architecture
from .errors import LabError, Stopped, UsageError
from .faults import Fault
from .guest import Guest, GuestOptions
from .hits import HITS, Hits, parse_hits
from .interface import PATH_FLAGS
from .job import split_options
from .journal import Json
from .run import JOURNAL, Run
from .testkernel import TEST_KERNEL

OPTIONS_WITH_VALUES = {*PATH_FLAGS, "--trials", "--exit-codes", "--exclude", "--label"}


@dataclass(frozen=True)
class Baseline:
    """A run with no fault on."""

    statuses: dict[str, str]
    alarms: dict[str, str] = field(default_factory=dict)  # the reason of each case that failed
    hits: dict[str, Hits] = field(default_factory=dict)  # empty if the run was cut short


def globs_and_options(args: Sequence[str]) -> tuple[list[str], list[str]]:
    """Takes apart the words for `pmucheck run`. Those for `explore` are all options."""
    command, *words = split_options(args)
    if command == "explore":
        return [], words
    if command != "run":
        raise UsageError(f"a score is of 'run' or 'explore'; drop '{command}' after --")
    if "--require" in words:
        raise UsageError("--require would let a skip pass for a catch; drop it")
    globs: list[str] = []
    options: list[str] = []
    for before, word in zip([command, *words], words):
        (options if word.startswith("-") or before in OPTIONS_WITH_VALUES else globs).append(word)
    return globs, options


@dataclass(frozen=True)
class Bench:
    arch: Architecture
    guest: GuestOptions
    binary: Path
    globs: Sequence[str]
    options: Sequence[str]
    out: Path
    timeout: float
    command: str = "run"

    def _run(self, guest: GuestOptions, globs: Sequence[str], folder: Path) -> Run:
        target = Guest(self.arch, TEST_KERNEL, guest, self.binary)
        target.is_quiet = True
        return Run(target, [self.command, *globs, *self.options], folder, self.timeout)

    def baseline(self, cpus: int) -> Baseline:
        folder = self.out / f"no-fault-{cpus}-cpu"
        (folder / HITS).unlink(missing_ok=True)
        run = self._run(replace(self.guest, cpus=cpus, watch=True), self.globs, folder)
        results = list(run.results())
        alarms = {each["id"]: each["reason"] for each in results if each["status"] == "fail"}
        if not results or (run.stopped and not alarms):
            why = run.stopped or run.stderr.strip() or "no case ran"
            raise LabError(f"there is nothing to score against, for with no fault on: {why}")
        events = [json.loads(line) for line in (folder / JOURNAL).read_text().splitlines()]
        hits = parse_hits((folder / HITS).read_text(), events) if (folder / HITS).exists() else {}
        return Baseline({each["id"]: each["status"] for each in results}, alarms, hits)

    def results(
        self, fault: Fault, cpus: int, cases: Sequence[str], boot: int
    ) -> Generator[Json, None, None]:
        """Closing it stops the guest. Raises Stopped if the guest dies before its first case."""
        guest = replace(self.guest, cpus=cpus, switches=(fault.name,))
        run = self._run(guest, cases, self.out / "faults" / fault.name / str(boot))
        yield from run.results()
        if run.stopped and not run.journal.results:
            raise Stopped("", run.stopped)
