"""Tries a case's C program on the first bad commit and on its parent."""

from __future__ import annotations

import platform
import re
from dataclasses import replace
from pathlib import Path

from ..base.errors import KernelError
from ..base.host import install, need_compiler, output_of, say
from ..job.run import Run
from .git import NAME_LENGTH, Tree, git
from .steps import Finding

MOST_LINES = 8
# A program changes no sysctl, and names the one that it needs.
SYSCTL = re.compile(r"sysctl (kernel\.perf_event_max_sample_rate=\d+)")


def tried(tree: Tree, finding: Finding, source: Path, timeout: float) -> Finding:
    """The finding with what the program in `source` did. The tree's workspace must be locked."""
    arch, folder = tree.recipe.arch, source.parent
    if arch.name != platform.machine():
        install(f"libc6-dev-{arch.debian}-cross")
    program = source.with_suffix("")
    output_of([need_compiler(arch), "-O2", "-static", "-pthread", "-o", program, source],
              f"{source} does not build")
    script = "".join(f"sysctl -qw {each}; " for each in SYSCTL.findall(source.read_text()))
    parent = git(tree.source, "rev-parse", finding.commit + "^")
    lines, statuses = [], []
    for name, commit in (("that commit", finding.commit), ("its parent", parent)):
        try:
            guest = tree.guest(commit, folder / "build.log")
        except KernelError as error:
            say(f"The program cannot be tried on {tree.title(commit)}: {error}")
            return finding
        guest.programs = {"bin/program": program.read_bytes()}
        run = Run(guest, ["workload", "command", "--", "sh", "-c", script + "exec /bin/program"],
                  folder / f"program-{commit[:NAME_LENGTH]}", timeout)
        list(run.results())
        statuses.append(run.status)
        printed = (run.stdout.decode(errors="replace") + run.stderr).splitlines()
        shown = [line for line in printed if line.startswith("WRONG")] or printed
        lines += [f"On {name} it exits with {run.status}:", *shown[-MOST_LINES:]]
    return replace(finding, tried=lines, program_disagrees=statuses != [1, 0])
