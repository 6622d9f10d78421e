"""Bisects a kernel git tree with `git bisect run`, in a clone that shares the tree's objects."""

from __future__ import annotations

import hashlib
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..base.cache import cache_path, cached_folder, keep_newest, locked
from ..base.errors import LabError, UsageError
from ..base.host import last_lines, need_program, output_of, say
from ..base.process import started
from ..images.kbuild import Built, Recipe
from ..job.target import Target
from ..targets.guest import Guest, GuestOptions
from .mail import options_that_matter, recipients
from .reboot import Rebooter
from .steps import BAD, GOOD, SKIP, Finding, Prepare, Steps

# The script of `git bisect run` only asks the lab for a status. If the lab has died, 255 stops git.
ASK = "@@pmucheck step"
STEP_SCRIPT = f'echo {ASK}; read -r status || exit 255; exit "$status"'
GIT_SECONDS = 3600
NAME_LENGTH = 12
IMAGES_KEPT = 24


def git(folder: Path, *args: str) -> str:
    return output_of(["git", "-C", folder, *args], f"'git {args[0]}' failed in {folder}").strip()


class Tree:
    """The user's tree, the lab's clone of it, and how a commit becomes a running kernel."""

    def __init__(
        self, path: Path, recipe: Recipe, guest: GuestOptions, machine: Rebooter | None
    ) -> None:
        if not machine:
            guest.resolve(recipe.arch)  # to refuse bad options before a kernel is built
        need_program("git")
        try:
            self.origin = Path(git(path, "rev-parse", "--absolute-git-dir"))
        except LabError as error:
            raise UsageError(f"{path} is not a git tree; clone the kernel there") from error
        self.recipe = recipe
        self._guest = guest
        self._machine = machine
        key = hashlib.sha256(f"{self.origin}\0{recipe.command}".encode()).hexdigest()[:16]
        self.workspace = cache_path("bisect", f"{recipe.arch.name}-{key}")
        self.source = self.workspace / "source"
        self._built: set[str] = set()

    def commit(self, name: str) -> str:
        try:
            return git(self.origin, "rev-parse", "--verify", "--end-of-options", name + "^{commit}")
        except LabError as error:
            raise UsageError(f"'{name}' is no commit of {self.origin}; see 'git log'") from error

    def clone(self) -> None:
        def fill(folder: Path) -> None:
            git(folder, "clone", "-q", "--shared", "--no-checkout", str(self.origin), ".")

        cached_folder(self.source, fill)
        # The workspace is locked, so an index.lock can only be left by a lab that was killed.
        (self.source / ".git" / "index.lock").unlink(missing_ok=True)

    def _subject(self, commit: str) -> str:
        return git(self.source, "log", "-1", "--format=%s", commit)

    def title(self, commit: str) -> str:
        return f'{commit[:NAME_LENGTH]} ("{self._subject(commit)}")'

    def _check_out(self, commit: str) -> None:
        git(self.source, "checkout", "-q", "--force", "--detach", commit)

    def _build(self, commit: str, log: Path) -> Built:
        say(f"Building {self.title(commit)}; the log is {log}")
        self._check_out(commit)
        return self.recipe.build(self.source, f"-g{commit[:NAME_LENGTH]}", log)

    def _kept(self, commit: str) -> Path:
        return self.workspace / "images" / f"{commit[:NAME_LENGTH]}-{self.recipe.fingerprint()}"

    def image(self, commit: str, log: Path) -> Path:
        """Builds a commit for a guest, unless its image is kept. Raises KernelError."""
        def fill(folder: Path) -> None:
            built = self._build(commit, log)
            if not built.image.is_file():
                raise UsageError(f"the build made no {built.image}; name its image with --image")
            shutil.copyfile(built.image, folder / "image")
            for config in (built.source / ".config", built.objects / ".config"):
                if config.is_file():
                    shutil.copyfile(config, folder / "config")

        # What a user's command builds can change with files that the lab does not know.
        if self.recipe.command and commit not in self._built:
            shutil.rmtree(self._kept(commit), ignore_errors=True)
        keep_newest(cached_folder(self._kept(commit), fill), IMAGES_KEPT)
        self._built.add(commit)
        return self._kept(commit) / "image"

    def guest(self, commit: str, log: Path) -> Guest:
        return Guest(self.recipe.arch, str(self.image(commit, log)), self._guest)

    def prepare(self, commit: str) -> Prepare:
        def build(folder: Path) -> Callable[[], Target]:
            if self._machine:
                kernel = self._build(commit, folder / "build.log")
                return partial(self._machine.running, kernel, folder / "install.log")
            self.image(commit, folder / "build.log")
            return partial(self.guest, commit, folder / "build.log")

        return build

    def describe(self, finding: Finding) -> Finding:
        """Adds what a mail says of the one commit that broke a case."""
        if finding.is_fix or len(finding.suspects) > 1:
            return finding
        commit = finding.suspects[0]
        self._check_out(commit)
        to, cc = recipients(self.source, commit)
        config = self._kept(commit) / "config"
        return replace(finding, commit=commit, to=to, cc=cc, subject=self._subject(commit),
                       config=options_that_matter(config.read_text()) if config.exists() else [])


def run_git_bisect(source: Path, old: str, new: str, status_of: Callable[[str], int]) -> list[str]:
    """The first new commit, or all that may be it. `status_of` answers as for `git bisect run`."""
    # With --no-checkout a commit that was judged before costs nothing, so a resumed bisection
    # simply starts again.
    terms = ["--term-old=old", "--term-new=new"]
    said = [git(source, "bisect", "start", "--no-checkout", *terms, new, old, "--")]
    command = ["git", "-C", str(source), "bisect", "run", "sh", "-c", STEP_SCRIPT]
    with started(command, GIT_SECONDS, subprocess.STDOUT, grace=10) as lines:
        assert lines.process.stdin
        for line in lines:
            if line == ASK:
                status = status_of(git(source, "rev-parse", "BISECT_HEAD"))
                lines.process.stdin.write(b"%d\n" % status)
                lines.process.stdin.flush()
                lines.progress()
            else:
                said.append(line)
    if lines.process.returncode == 0:
        return [git(source, "rev-parse", "refs/bisect/new")]
    suspects = [line for line in said if re.fullmatch(r"[0-9a-f]{40,64}", line)]
    if not suspects:
        raise LabError("git bisect gave up:\n" + last_lines("\n".join(said)))
    return suspects


def bisect_tree(tree: Tree, steps: Steps, good: str, bad: str) -> Finding:
    good, bad = tree.commit(good), tree.commit(bad)
    if good == bad:
        raise UsageError("--good and --bad are the same commit; give two")
    is_fix = git(tree.origin, "rev-list", "--count", f"{good}..{bad}") == "0"
    statuses = {GOOD: int(is_fix), BAD: int(not is_fix), SKIP: 125}

    def status_of(commit: str) -> int:
        return statuses[steps.judge(commit[:NAME_LENGTH], tree.prepare(commit)).verdict]

    tree.recipe.install_tools()
    with locked(tree.workspace):
        tree.clone()
        steps.verify_endpoint(good[:NAME_LENGTH], tree.prepare(good), GOOD)
        steps.verify_endpoint(bad[:NAME_LENGTH], tree.prepare(bad), BAD)
        old, new = (bad, good) if is_fix else (good, bad)
        suspects = run_git_bisect(tree.source, old, new, status_of)
        titles = [tree.title(commit) for commit in suspects]
        text = f"{steps.case} was {'fixed' if is_fix else 'broken'} by "
        if len(titles) > 1:
            text += "one of these, which skipped commits keep from being told apart:\n  "
        return tree.describe(Finding(is_fix, suspects, text + "\n  ".join(titles)))
