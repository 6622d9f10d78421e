"""What the lab's parser knows of each command."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
    name: str
    about: str
    execute: Callable[[argparse.Namespace], int]  # returns the exit status
    add_options: Callable[[argparse.ArgumentParser], None] | None = None
    # The help says here where the words after -- go. A command without this text takes none.
    after_dashes: str | None = None
