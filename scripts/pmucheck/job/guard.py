"""The one guard that keeps an output of the lab or the plugin from replacing an input.

Each command calls `guard_files` before it builds, boots or removes anything.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..base.errors import OverwriteError
from ..base.outputs import link_target
from .interface import PATH_FLAGS
from .plan import REPORT, Job, option_values
from .target import CONSOLE_LOG, JOURNAL

RUN_FILES = (REPORT, CONSOLE_LOG, JOURNAL)
EXTENDS = re.compile(r"""\bextends["']?\s*:\s*(?:"([^"]+)"|'([^']+)'|([^\s,}]+))""")


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for all names of a file. A device or a pipe has none: no write replaces it."""
    if not (os.path.isfile(path) or os.path.isdir(path)):
        return None
    status = path.stat()
    return status.st_dev, status.st_ino


def _with_contents(path: Path) -> Iterator[Path]:
    yield path
    for folder, folders, files in os.walk(path):
        yield from (Path(folder, name) for name in [*folders, *files])


def _profile_chain(path: Path) -> list[Path]:
    chain: list[Path] = []
    while os.path.isfile(path) and _identity(path) not in map(_identity, chain):
        chain.append(path)
        parent = EXTENDS.search(re.sub(r"(?m)^\s*#.*", "", path.read_text(errors="replace")))
        if parent:
            path = path.parent / "".join(parent.groups(""))
    return chain


def job_inputs(job: Job) -> Iterator[Path]:
    """The files that pmucheck reads. Of a folder of cases it reads only the YAML at the top."""
    yield from job.operands
    for option, path in job.sources:
        if option == "--profile":
            yield from _profile_chain(path)
        elif option == "--cases" and path.is_dir():
            yield from (each for each in path.iterdir() if each.suffix.lower() in (".yaml", ".yml"))
        else:
            yield path


def job_outputs(job: Job, out: Path) -> list[Path]:
    """What a run of the job is known to write or remove under `out`."""
    names = [name for option, name in zip(job.args, job.args[1:])
             if PATH_FLAGS.get(option) in ("writes", "converts")]
    findings: list[Path] = []
    if job.args[0] == "explore":
        for folder in option_values(job.args, "--out") or ["findings"]:
            names = [name for name in names if name != folder]
            findings += (out / folder).glob("explore.*")
    names += [*RUN_FILES, job.report_copy or "-"]
    return [*(out / name for name in names if name != "-"), *findings]


def guard_files(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Refuses an output that is an input by any name. A folder of outputs claims all in it."""
    static = os.environ.get("PMUCHECK_STATIC_DIR")
    programs = filter(Path.is_file, Path(static).glob("pmucheck-*") if static else [])
    by_identity = {_identity(path): path for path in [*programs, *inputs]}
    by_identity.pop(None, None)
    for output in outputs:
        for path in _with_contents(output):
            if source := by_identity.get(_identity(path)):
                raise OverwriteError(
                    f"writing {output} would overwrite or remove the input {source}; "
                    "move the input elsewhere, or choose another output folder"
                )


def require_inside(out: Path, path: Path, is_named: bool) -> None:
    """A target chooses the names that it sends, so only a named output may link out of `out`."""
    place = path.parent if is_named and not path.is_dir() else path
    if not link_target(place).is_relative_to(link_target(out)):
        raise OverwriteError(f"{path} is behind a link that leaves the output folder; remove it")


def guard_job(job: Job, out: Path, more_inputs: Iterable[Path] = ()) -> None:
    outputs = job_outputs(job, out)
    guard_files([*job_inputs(job), *more_inputs], outputs)
    for output in outputs:
        for path in _with_contents(output):
            require_inside(out, path, path == output)
