"""Tries a case's program on the first bad commit and on its parent."""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from pathlib import Path

from ..base.errors import KernelError
from ..base.host import say
from ..base.outputs import write_output
from ..base.trees import content_hash
from ..targets.printed import Ending, built, compiler_for, run_in
from .git import NAME_LENGTH, Tree, git
from .steps import Finding

MOST_LINES = 8


def _ending(tree: Tree, commit: str, source: Path, timeout: float) -> Ending:
    """It is kept beside the program, for a comparison that is resumed."""
    program = content_hash({Path(): source.read_bytes()})
    out = source.parent / f"program-{program}-{commit[:NAME_LENGTH]}"
    kept = out / "ending.json"
    if not kept.exists():
        guest = tree.guest(commit, source.parent / "build.log")
        ending, = run_in(guest, [source], out, timeout)
        write_output(kept, json.dumps(asdict(ending)).encode())
    return Ending(**json.loads(kept.read_text()))


def tried(tree: Tree, finding: Finding, source: Path, timeout: float) -> Finding:
    """The finding with what the program in `source` did. The tree's workspace must be locked."""
    arch = tree.recipe.arch
    built(arch, compiler_for(arch), source)
    parent = git(tree.source, "rev-parse", finding.commit + "^")
    lines, statuses = [], []
    for name, commit in (("that commit", finding.commit), ("its parent", parent)):
        try:
            ending = _ending(tree, commit, source, timeout)
        except KernelError as error:
            say(f"The program cannot be tried on {tree.title(commit)}: {error}")
            return finding
        statuses.append(ending.status)
        how = "never ends" if ending.status is None else f"exits with {ending.status}"
        lines += [f"On {name} it {how}:", *ending.lines[:MOST_LINES]]
    return replace(finding, tried=lines, program_disagrees=statuses not in ([1, 0], [None, 0]))
