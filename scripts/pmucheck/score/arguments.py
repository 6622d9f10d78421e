"""Takes apart the words that `lab score` passes on to pmucheck."""

from __future__ import annotations

from collections.abc import Sequence

from ..base.errors import UsageError
from ..job.interface import PATH_FLAGS
from ..job.plan import split_options

OPTIONS_WITH_VALUES = {*PATH_FLAGS, "--trials", "--exit-codes", "--exclude", "--label"}


def globs_and_options(args: Sequence[str]) -> tuple[list[str], list[str]]:
    """Separates the globs of cases from the options. `explore` takes no globs."""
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
