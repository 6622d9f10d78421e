"""`lab conditions`: list what --with can switch on in the test kernel."""

from __future__ import annotations

import argparse

from ..testkernel.conditions import listing
from .command import Command


def execute(_options: argparse.Namespace) -> int:
    print(listing())
    return 0


COMMAND = Command(
    name="conditions",
    about="list what --with can switch on in the test kernel",
    execute=execute,
)
