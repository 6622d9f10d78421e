"""What a bug report takes from the kernel tree."""

from __future__ import annotations

import re
import tempfile
from email.utils import formataddr
from pathlib import Path

from ..base.host import need_program, output_of

MAINTAINER_SCRIPT = "scripts/get_maintainer.pl"
OPTIONS_THAT_MATTER = re.compile(
    r"^CONFIG_(?:\w*PERF\w*|\w*_PMU\w*|HZ|NO_HZ_\w+|PREEMPT\w*|SMP|HIGH_RES_TIMERS|[KU]PROBE_EVENTS"
    r"|BPF_SYSCALL|KASAN|PROVE_LOCKING)=.*", re.MULTILINE)


def options_that_matter(config: str) -> list[str]:
    return [line for line in OPTIONS_THAT_MATTER.findall(config) if "_HAVE_" not in line]


def recipients(source: Path, commit: str) -> tuple[list[str], list[str]]:
    """The author and the maintainers of a commit that is checked out; their reviewers and lists."""
    def lines_of(*command: str) -> list[str]:
        return output_of(command, f"cannot find whom to tell of {commit}", source).splitlines()

    author = lines_of("git", "log", "-1", "--format=%an%n%ae", commit)
    to = [formataddr((author[0], author[1]))]
    cc: list[str] = []
    if (source / MAINTAINER_SCRIPT).exists():
        with tempfile.NamedTemporaryFile("w", suffix=".patch") as patch:
            print(*lines_of("git", "diff", f"{commit}^", commit), sep="\n", file=patch, flush=True)
            ask = [need_program("perl"), MAINTAINER_SCRIPT, "--nogit", "--nogit-fallback",
                   "--norolestats", patch.name]
            to += [each for each in lines_of(*ask, "--nor", "--nol") if author[1] not in each]
            cc += [each for each in lines_of(*ask, "--nom") if author[1] not in each]
    return to, [each for each in cc if each not in to]
