"""A pmucheck command line, made fit to run on another machine.

There the job has a folder of its own, which holds the binary, the files that the command line
names under in/, and the working directory out/.
"""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..base.errors import LabError, UsageError
from .interface import COMMANDS_WITH_PATH_OPERANDS, PATH_FLAGS

REPORT = "report.json"
# Maps a command to the options, with their values, that are added unless the user gave them.
Defaults = Mapping[str, Sequence[Sequence[str]]]

# Prints "SIZE NAME", a newline and the bytes of each file to bring back. A target may lack tar.
PACK = (
    "find out stdout stderr status -type f | while IFS= read -r name; "
    'do echo $(wc -c <"$name") "$name"; cat "$name"; done'
)


def split_options(args: Sequence[str]) -> list[str]:
    """Turns --option=value into two words, and puts `run` in front where no command is."""
    words: list[str] = []
    for arg in args:
        words += arg.split("=", 1) if arg.startswith("--") else [arg]
    is_command = words and re.fullmatch(r"[a-z]+|-h|--help|--version", words[0])
    return words if is_command else ["run", *words]


def option_values(words: Sequence[str], option: str) -> list[str]:
    return [value for name, value in zip(words, words[1:]) if name == option]


def stays_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not path.is_absolute() and ".." not in path.parts and "\0" not in name


@dataclass
class Job:
    args: list[str] = field(default_factory=list)
    inputs: dict[str, Path] = field(default_factory=dict)  # by their place in the job's folder
    sources: list[tuple[str, Path]] = field(default_factory=list)  # each with its option
    operands: set[Path] = field(default_factory=set)  # recordings, evidence and reports
    folders: set[str] = field(default_factory=lambda: {"out"})
    report_copy: str | None = None  # the user's own --json
    # The commands that a report prints must work on the host. `host_paths` maps the target's
    # paths to the host's, and `launchers` has the words before `run` and before other commands.
    host_paths: dict[str, str] = field(default_factory=dict)
    launchers: dict[str, list[str]] = field(default_factory=dict)

    @property
    def has_journal(self) -> bool:
        return self.args[0] in ("run", "explore") and not {"-h", "--help"} & set(self.args)

    def command(self, journal: str) -> str:
        """Shell text that runs the job from its out/ folder, with the job's folder on PATH."""
        args = [*self.args, "--journal", journal] if self.has_journal else self.args
        reader = json.dumps({"paths": self.host_paths, **self.launchers})
        env = ["env", f"PMUCHECK_READER={reader}"] if self.launchers else []
        return f"{shlex.join([*env, 'pmucheck', *args])} </dev/null >../stdout 2>../stderr"

    def carry(self, source: Path) -> str:
        """Adds a file or a folder to the job's inputs, and returns its path on the target."""
        place = PurePosixPath("in", str(len(self.args)), source.resolve().name)
        for path in [source, *sorted(source.rglob("*"))] if source.is_dir() else [source]:
            there = place / path.relative_to(source)
            self.folders.add(str(there if path.is_dir() else there.parent))
            if path.is_file():
                self.inputs[str(there)] = path
        self.host_paths[f"../{place}"] = str(source.absolute())
        return f"../{place}"


def _argument(job: Job, option: str, word: str) -> str:
    """Translates `word`, which follows `option`, for the target if it is a path."""
    role = PATH_FLAGS.get(option, "")
    if role in ("writes", "converts"):
        if not stays_inside(word):
            raise UsageError(
                f"{option} {word} would be lost on the target; "
                "give a relative path, which comes back under the output folder"
            )
        job.folders.add(str(PurePosixPath("out", word).parent))
        return word
    if role == "reads-or-names" and re.fullmatch(r"[\w-]+", word) and not Path(word).is_file():
        return word
    if role.startswith("reads") and not Path(word).exists():
        raise UsageError(f"{option} {word}: there is no such file or folder; check the path")
    path = Path(word)
    if role.startswith("reads"):
        job.sources.append((option, path))
    elif job.args[0] in COMMANDS_WITH_PATH_OPERANDS and path.exists():
        job.operands.update([path, *path.rglob("*")] if path.is_dir() else [path])
    else:
        return word
    return job.carry(path)


def plan_job(args: Sequence[str], defaults: Defaults = {}) -> Job:
    words = split_options(args)
    if "--journal" in words:
        raise UsageError("the lab uses --journal itself, and saves it as journal.jsonl; drop it")
    job = Job(args=words[:1])
    for option, word in zip(words, words[1:]):
        job.args.append(_argument(job, option, word))
    if job.has_journal:
        usual = defaults.get(words[0], ())
        job.args += [word for option in usual if option[0] not in words for word in option]
    if job.has_journal or words[0] == "check":
        if option_values(job.args, "--json"):
            at = job.args.index("--json") + 1
            job.report_copy, job.args[at] = job.args[at], REPORT
        else:
            job.args += ["--json", REPORT]
    return job


def unpack(data: bytes) -> dict[str, bytes]:
    """Reads what PACK printed."""
    files, at = {}, 0
    header = re.compile(rb"(\d{1,18}) ([^\n]+)\n")
    while at < len(data):
        match = header.match(data, at)
        if not match or match.end() + int(match[1]) > len(data):
            raise LabError("the files from the target arrived damaged; run it again")
        name = match[2].decode(errors="replace")
        if not stays_inside(name):
            raise LabError(f"the target sent {name!r}, which would leave the output folder")
        at = match.end() + int(match[1])
        files[name] = data[match.end():at]
    return files
