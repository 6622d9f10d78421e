"""Judges the kernels of a bisection, and keeps each verdict so that a bisection can resume."""

from __future__ import annotations

import json
import math
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..base.errors import KernelError, LabError, UsageError
from ..base.host import say
from ..base.outputs import write_output
from ..job.guard import guard_files, job_inputs
from ..job.interface import BISECT
from ..job.journal import Json
from ..job.plan import plan_job, split_options
from ..job.run import Run
from ..job.target import Target

GOOD, BAD, SKIP = "good", "bad", "skip"
ENDPOINT_RUNS = 2
UNSTEADY_RUNS = 5
MOST_RUNS = 12
CHANCE_TO_MISS = 0.01

# Builds or fetches a kernel, with its logs in the step's folder. The function that it returns gives
# a target that runs this kernel.
Prepare = Callable[[Path], Callable[[], Target]]


@dataclass(frozen=True)
class Outcome:
    """The verdict of one run of the case."""

    verdict: str
    reason: str
    steady: bool = True  # all trials of the run had the same outcome


@dataclass
class Step:
    verdict: str
    reason: str
    runs: list[str] = field(default_factory=list)  # the verdict of each run
    steady: bool = True
    seconds: float = 0


@dataclass(frozen=True)
class Finding:
    is_fix: bool
    suspects: list[str]  # one, unless kernels that had to be skipped hide the change
    text: str
    # The rest is for `pmucheck reproduce --mail`, and is empty unless one commit broke the case.
    commit: str = ""
    subject: str = ""
    to: list[str] = field(default_factory=list)
    cc: list[str] = field(default_factory=list)
    config: list[str] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)  # what the C program did there and before
    program_disagrees: bool = False


def outcome_of(run: Run) -> Outcome:
    """Reads a finished run that had --exit-codes bisect."""
    results = run.journal.results
    if run.status == BISECT.bad_usage:
        raise UsageError(run.stderr.strip())
    if run.status == BISECT.failed:
        violated = next(result for result in results if result["shape"])
        steady = all(trial["outcome"] != "holds" for trial in violated.get("trials", []))
        return Outcome(BAD, violated["reason"], steady)
    held = run.status == BISECT.held
    wanted = ["pass"] if held else ["error", "fail", "skip"]
    reasons = [result["reason"] for result in results if result["status"] in wanted]
    reason = run.stopped or (reasons[0] if reasons else run.stderr.strip())
    return Outcome(GOOD if held else SKIP, reason)


def settle(run_once: Callable[[], Outcome], clean_runs: int, least_runs: int = 1) -> Step:
    """Runs a kernel until its verdict can be trusted.

    It is good after `clean_runs` runs without a violation. It is bad if the runs all show the
    violation in every trial, or else once two runs show it at all.
    """
    seen: list[Outcome] = []
    while True:
        seen.append(run_once())
        verdicts = [outcome.verdict for outcome in seen]
        bad = [outcome for outcome in seen if outcome.verdict == BAD]
        steady = len(set(verdicts)) == 1 and all(outcome.steady for outcome in seen)
        if not bad:
            if verdicts[-1] == SKIP or len(seen) >= max(clean_runs, least_runs):
                return Step(verdicts[-1], seen[-1].reason, verdicts, steady)
        elif steady:
            if len(seen) >= least_runs:
                return Step(BAD, bad[0].reason, verdicts)
        elif len(bad) >= 2 and (least_runs == 1 or len(seen) >= UNSTEADY_RUNS):
            # The kernel given as --bad gets UNSTEADY_RUNS runs, to measure how often it fails.
            return Step(BAD, bad[0].reason, verdicts, steady=False)
        elif len(seen) >= max(UNSTEADY_RUNS, 2 * clean_runs):
            reason = f"violated in only one of {len(seen)} runs: {bad[0].reason}"
            return Step(SKIP, reason, verdicts, steady=False)


def clean_runs_needed(bad_end: Step) -> int:
    """How many clean runs rule out a fault that shows as seldom as on the --bad kernel."""
    if bad_end.steady:
        return 1
    rate = bad_end.runs.count(BAD) / (len(bad_end.runs) + 1)
    return min(MOST_RUNS, math.ceil(math.log(CHANCE_TO_MISS) / math.log(1 - rate)))


class Steps:
    def __init__(
        self,
        case: str,
        args: Sequence[str],
        out: Path,
        timeout: float,
        clean_runs: int,
        settings: Sequence[str | None],
        inputs: Sequence[Path] = (),
    ) -> None:
        """`settings` holds all else that a verdict depends on. Resuming needs the same settings.

        `inputs` are the files and folders that the kernels are built from.
        """
        words = split_options(["run", case, *args])
        if "--exit-codes" in words:
            raise UsageError("a bisection sets --exit-codes itself; drop it")
        trials = [] if "--trials" in words else ["--trials", "3"]
        self.case = case
        self._args = [*words, *trials, "--exit-codes", "bisect"]
        self._out = out.absolute()
        self._timeout = timeout
        self._clean_runs = clean_runs
        self._steps: dict[str, Json] = {}
        job = plan_job(self._args)  # to refuse bad paths before anything is built
        guard_files([*job_inputs(job), *inputs], [out / "bisect.json", out / "steps"])
        self._settings = [*self._args, *settings, clean_runs]
        self._resume()

    def _resume(self) -> None:
        path = self._out / "bisect.json"
        if not path.exists():
            return
        try:
            saved = json.loads(path.read_text())
            self._steps = {name: asdict(Step(**step)) for name, step in saved["steps"].items()}
            settings = saved["settings"]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise UsageError(f"{path} is damaged; remove it to start again") from None
        if settings != self._settings:
            if any(step["verdict"] != SKIP for step in self._steps.values()):
                raise UsageError(
                    f"{self._out} holds a bisection with another case or other options; "
                    "give those to resume it, or another --out"
                )
            self._steps = {}

    def save(self, finding: Finding | None) -> None:
        result = asdict(finding) if finding else None
        state = {"settings": self._settings, "steps": self._steps, "finding": result}
        write_output(self._out / "bisect.json", (json.dumps(state, indent=1) + "\n").encode())

    def skipped(self) -> dict[str, str]:
        """The reason for each kernel that could not be judged."""
        return {name: step["reason"] for name, step in self._steps.items()
                if step["verdict"] == SKIP}

    def judge(self, name: str, prepare: Prepare, least_runs: int = 1) -> Step:
        """A skip is tried again on resuming, since its cause may have been this machine's."""
        if name in self._steps and self._steps[name]["verdict"] != SKIP:
            step = Step(**self._steps[name])
            say(f"{name}: {step.verdict} (judged before)")
            return step
        began = time.monotonic()
        folder = self._out / "steps" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            target = prepare(folder)
            step = settle(lambda: self._run(target(), folder), self._clean_runs, least_runs)
        except KernelError as error:
            step = Step(SKIP, str(error))
        step.seconds = round(time.monotonic() - began, 1)
        self._steps[name] = asdict(step)
        self.save(None)
        say(f"{name}: {step.verdict} in {step.seconds:.0f} s: {step.reason}")
        return step

    def _run(self, target: Target, folder: Path) -> Outcome:
        number = len(list(folder.glob("run-*"))) + 1
        run = Run(target, self._args, folder / f"run-{number}", self._timeout)
        list(run.results())
        return outcome_of(run)

    def verify_endpoint(self, name: str, prepare: Prepare, expected: str) -> None:
        step = self.judge(name, prepare, ENDPOINT_RUNS)
        if step.verdict == SKIP:
            raise LabError(f"the {expected} end, {name}, cannot be judged; choose another")
        if step.verdict != expected:
            remedy = "; for a fault that seldom shows, raise --runs" if expected == BAD else ""
            raise LabError(
                f"{name} was given as {expected}, but {self.case} "
                f"{'holds' if step.verdict == GOOD else 'is violated'} there; "
                f"check --good and --bad{remedy}"
            )
        if expected == BAD:
            self._clean_runs = max(self._clean_runs, clean_runs_needed(step))
