"""Tries a case's program on the first bad commit and on its parent."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from ..base.errors import KernelError
from ..base.host import say
from ..targets.printed import built, compiler_for, run_in
from .git import NAME_LENGTH, Tree, git
from .steps import Finding

MOST_LINES = 8


def tried(tree: Tree, finding: Finding, source: Path, timeout: float) -> Finding:
    """The finding with what the program in `source` did. The tree's workspace must be locked."""
    arch, folder = tree.recipe.arch, source.parent
    built(arch, compiler_for(arch), source)
    parent = git(tree.source, "rev-parse", finding.commit + "^")
    lines, statuses = [], []
    for name, commit in (("that commit", finding.commit), ("its parent", parent)):
        try:
            guest = tree.guest(commit, folder / "build.log")
        except KernelError as error:
            say(f"The program cannot be tried on {tree.title(commit)}: {error}")
            return finding
        ending, = run_in(guest, [source], folder / f"program-{commit[:NAME_LENGTH]}", timeout)
        statuses.append(ending.status)
        how = "never ends" if ending.status is None else f"exits with {ending.status}"
        lines += [f"On {name} it {how}:", *ending.lines[:MOST_LINES]]
    return replace(finding, tried=lines, program_disagrees=statuses not in ([1, 0], [None, 0]))
