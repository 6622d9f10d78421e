"""`lab unit-tests`: run unit tests for another architecture, under qemu-user."""

from __future__ import annotations

import argparse
import subprocess

from ..base.architectures import ARCHITECTURES, architecture
from ..base.host import need_program
from ..images.static import unit_tests
from .command import Command


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--arch", required=True, help=", ".join(ARCHITECTURES))
    parser.add_argument("modules", nargs="*", default=["abi", "oracle"], metavar="MODULE",
                        help="folders of harness/ (abi and oracle)")


def execute(options: argparse.Namespace) -> int:
    arch = architecture(options.arch)
    emulator = need_program(f"qemu-{arch.name}-static", "qemu-user-static")
    programs = unit_tests(arch, [f"{module}_test" for module in options.modules])
    statuses = [subprocess.call([emulator, program, "--gtest_brief=1"]) for program in programs]
    return 1 if any(statuses) else 0


COMMAND = Command(
    name="unit-tests",
    about="run unit tests for another architecture, under qemu-user",
    add_options=add_options,
    execute=execute,
)
