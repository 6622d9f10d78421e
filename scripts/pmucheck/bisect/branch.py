"""Compares the head of a branch with its base, and hands over each new fault."""

from __future__ import annotations

import json
import platform
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..base.architectures import architecture
from ..base.cache import locked
from ..base.errors import KernelError, LabError, UsageError
from ..base.host import say
from ..base.installed import installed_binary
from ..base.outputs import write_output
from ..base.trees import content_hash
from ..images.static import static_binary
from ..job.journal import Json
from ..job.plan import REPORT, split_options
from ..job.run import Run
from .git import Tree, bisect_tree, git
from .program import tried
from .steps import Finding, Steps

CONFIRMING_TRIALS = "5"
MOST_PROGRAMS = 3  # that are tried for one fault
INCOMPLETE = "harness.incomplete"
# These options of `pmucheck run` take no value, so a word that follows one is a glob.
SWITCHES = ("--strict", "--long", "--quiet", "--tune-system", "--disposable")


@dataclass
class Fault:
    cases: list[str]  # the first is the one that was bisected
    reason: str
    finding: str = ""
    commit: str = ""
    program: str = ""
    mail: str = ""


@dataclass
class Answer:
    base: str
    head: str
    judged: int = 0
    faults: list[Fault] = field(default_factory=list)
    lost_coverage: dict[str, str] = field(default_factory=dict)  # the reason of each case
    unconfirmed: list[str] = field(default_factory=list)
    skipped_commits: dict[str, str] = field(default_factory=dict)  # the reason of each

    @property
    def is_worse(self) -> bool:
        return bool(self.faults or self.lost_coverage)


def options_among(args: Sequence[str], but: Sequence[str] = ()) -> list[str]:
    """The options of a run without its globs, for a run of other cases."""
    words = iter(split_options(["run", *args])[1:])
    kept = []
    for word in words:
        if word.startswith("-"):
            option = [word] if word in SWITCHES else [word, next(words, "")]
            kept += [] if word in but else option
    return kept


class Branch:
    def __init__(
        self, tree: Tree, args: Sequence[str], out: Path, timeout: float,
        settings: Sequence[str | None], follow: Callable[[Run], None],
    ) -> None:
        """`settings` holds all else that a verdict depends on. A run is kept while they stay."""
        self._tree = tree
        self._args = list(args)
        self._options = options_among(args, ["--trials", "--require", "--exclude", "--baseline"])
        self._out = out.absolute()
        self._confirmed = self._out / "confirmation" / "new" / REPORT
        self._timeout = timeout
        self._settings = list(settings)
        self._follow = follow
        self._pmucheck = installed_binary() or static_binary(architecture(platform.machine()))

    def _ask(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self._pmucheck, *words], capture_output=True, text=True)

    def _report(self, commit: str, name: str, args: Sequence[str]) -> Path:
        """Runs cases on a commit, unless the folder has the end of the same run."""
        folder = self._out / name
        stamp = json.dumps([commit, *args, *self._settings]).encode()
        if (folder / "settings.json").exists() and (folder / REPORT).exists() and (
            (folder / "settings.json").read_bytes() == stamp
        ):
            say(f"{name}: judged before")
            return folder / REPORT
        folder.mkdir(parents=True, exist_ok=True)
        for stale in ("settings.json", "build.log"):
            (folder / stale).unlink(missing_ok=True)
        try:
            with locked(self._tree.workspace):
                guest = self._tree.guest(commit, folder / "build.log")
            run = Run(guest, ["run", *args], folder, self._timeout)
            self._follow(run)
        except KernelError as error:
            raise KernelError(f"{self._tree.title(commit)} cannot be judged: {error}") from error
        if not run.journal.results:
            raise UsageError(f"no case ran on {self._tree.title(commit)}; see {folder}")
        write_output(folder / "settings.json", stamp)
        return folder / REPORT

    def _changes(self, old: Path, new: Path, *outputs: str | Path) -> Json:
        done = self._ask("compare", old, new, "--json", "-", *outputs)
        if not done.stdout:
            raise LabError(f"cannot compare {old} with {new}: {done.stderr.strip()}")
        step: Json = json.loads(done.stdout)["steps"][0]
        return step

    def _again(self, old: str, new: str, name: str, cases: Sequence[str]) -> Json:
        """The changes of these cases between two commits, over several trials."""
        args = [*cases, *self._options, "--trials", CONFIRMING_TRIALS]
        changes = self._changes(self._report(old, f"{name}/old", args),
                                self._report(new, f"{name}/new", args))
        return {kind: [each for each in changes[kind] if each["id"] in cases]
                for kind in ("regressions", "lost_coverage")}

    def compare(self, base: str, head: str) -> Answer:
        tree = self._tree
        base, head = tree.commit(base), tree.commit(head)
        tree.recipe.install_tools()
        with locked(tree.workspace):
            tree.clone()
        answer = Answer(tree.title(base), tree.title(head))
        old, new = self._report(base, "base", self._args), self._report(head, "head", self._args)
        before = json.loads(old.read_text())
        if not before["complete"]:
            raise LabError(f"the base dies during {before.get('running')}, so the later cases have "
                           "no verdict; leave that case out with '-- --exclude CASE'")
        answer.judged = sum(before["summary"][status] for status in ("pass", "fail", "xfail"))
        changes = self._changes(old, new, "--html", self._out / "comparison.html")
        results = {each["id"]: each for each in json.loads(new.read_text())["results"]}
        differing = [each["id"] for kind in ("regressions", "lost_coverage")
                     for each in changes[kind] if each["id"] in results]
        for each in changes["lost_coverage"]:
            if each["id"] not in results and each["id"] != INCOMPLETE:
                answer.lost_coverage[each["id"]] = "the kernel died before it"
        if differing:
            say(f"Confirming {len(differing)} difference{'s' * (len(differing) > 1)}")
            confirmed = self._again(base, head, "confirmation", differing)
            answer.lost_coverage |= {each["id"]: (each["after"] or {}).get("reason", "not reached")
                                     for each in confirmed["lost_coverage"]}
            broken = [each["id"] for each in confirmed["regressions"]]
            answer.unconfirmed = [case for case in differing
                                  if case not in broken and case not in answer.lost_coverage]
            # A case that has a C program makes the best mail, and a quick one a quick bisection.
            broken.sort(key=lambda case: ("reproduce" not in results[case],
                                          results[case].get("seconds", 0)))
            while broken:
                answer.faults.append(self._hand_over(base, head, broken, answer))
                broken = [case for case in broken if case not in answer.faults[-1].cases]
        # An earlier head's mail must not be sent for this one. Its bisection is kept.
        mails = {Path(fault.mail) for fault in answer.faults}
        for mail in set(self._out.glob("faults/*/mail.txt")) - mails:
            mail.replace(mail.with_name("outdated-mail.txt"))
        return answer

    def _hand_over(self, base: str, head: str, broken: list[str], answer: Answer) -> Fault:
        """Bisects the first of the broken cases. The others that its commit breaks go with it."""
        tree, case = self._tree, broken[0]
        reason = next(each["reason"] for each in json.loads(self._confirmed.read_text())["results"]
                      if each["id"] == case)
        fault = Fault([case], reason)
        # A bisection resumes only between the same ends, under the same settings.
        key = json.dumps([base, head, self._options, self._settings]).encode()
        folder = self._out / "faults" / f"{case}-{content_hash({Path(): key})}"
        steps = Steps(case, self._options, folder, self._timeout, 1, self._settings)
        say(f"Bisecting {case}")
        try:
            finding = bisect_tree(tree, steps, base, head)
        except UsageError:
            raise
        except LabError as error:
            finding = Finding(False, [], f"{case} could not be bisected: {error}")
        answer.skipped_commits |= {tree.title(name): why for name, why in steps.skipped().items()}
        fault.finding, fault.commit = finding.text, finding.commit
        if finding.commit and broken[1:]:
            fault.cases += self._broken_by(finding.commit, broken[1:], folder)
        source, mail = folder / "program.c", folder / "mail.txt"
        case, finding = self._best_program(fault.cases, finding, source)
        steps.save(finding)
        fault.program = str(source) if source.exists() else ""
        mailed = self._reproduce(case, "--bisection", folder / "bisect.json", "--mail", mail,
                                 *["--any-shape"] * bool(finding.tried))
        if mailed.returncode != 0:
            raise LabError(f"cannot write the mail for {case}: {mailed.stderr.strip()}")
        fault.mail = str(mail)
        return fault

    def _reproduce(self, case: str, *words: str | Path) -> subprocess.CompletedProcess[str]:
        own = [word for pair in zip(self._options, self._options[1:])
               if pair[0] in ("--cases", "--profile") for word in pair]
        return self._ask("reproduce", case, "--report", self._confirmed, *own, *words)

    def _best_program(
        self, cases: Sequence[str], finding: Finding, source: Path
    ) -> tuple[str, Finding]:
        """The case to mail. `source` is left only if it fails on the commit and not before."""
        failures = 0
        for case in cases if finding.commit else []:
            if self._reproduce(case, "--c", source, "--any-shape").returncode != 0:
                continue
            say(f"Trying the program of {case}")
            with locked(self._tree.workspace):
                with_program = tried(self._tree, finding, source, self._timeout)
            if with_program.tried and not with_program.program_disagrees:
                return case, with_program
            failures += 1
            if failures == MOST_PROGRAMS:
                break
        source.unlink(missing_ok=True)
        return cases[0], replace(finding, program_disagrees=failures > 0)

    def _broken_by(self, commit: str, cases: Sequence[str], folder: Path) -> list[str]:
        parent = git(self._tree.source, "rev-parse", commit + "^")
        try:
            changes = self._again(parent, commit, str(folder.relative_to(self._out)), cases)
        except KernelError:
            return []  # Each of them then gets a bisection of its own.
        return [each["id"] for each in changes["regressions"]]
