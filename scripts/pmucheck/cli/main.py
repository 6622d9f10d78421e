"""Parses the command line of scripts/lab, and turns an error into a message and an exit status."""

from __future__ import annotations

import argparse
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..base.errors import LabError, UsageError
from ..base.host import say
from ..job.plan import split_options
from ..job.run import exit_statuses
from . import (bisect, build, compare, conditions, coverage, faults, kernels, programs, reference,
               run, score, unit_tests)
from .command import Command

# The help lists the commands in this order.
COMMANDS: dict[str, Command] = {
    module.COMMAND.name: module.COMMAND
    for module in (run, compare, bisect, kernels, conditions, faults, score, coverage, programs,
                   build, unit_tests, reference)
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see '{self.prog} --help'")


def _parser() -> Parser:
    parser = Parser(prog="lab", description="Runs pmucheck on other kernels and architectures.")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for command in COMMANDS.values():
        subparser = subparsers.add_parser(command.name, help=command.about,
                                          description=command.about, epilog=command.after_dashes)
        if command.add_options:
            command.add_options(subparser)
    return parser


def _exit_on_signal(number: int, _frame: object) -> NoReturn:
    # Unwinding stops the guest and frees the target.
    sys.exit(128 + number)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    end = words.index("--") if "--" in words else len(words)
    args = words[end + 1:]
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _exit_on_signal)
    try:
        options = _parser().parse_args(words[:end], argparse.Namespace(args=args))
        command = COMMANDS[options.command]
        if args and not command.after_dashes:
            raise UsageError(f"'lab {options.command}' takes nothing after --")
        return command.execute(options)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except (LabError, OSError) as error:
        say(f"lab: error: {error}")
        statuses = exit_statuses(split_options(args))
        return statuses.bad_usage if isinstance(error, UsageError) else statuses.error
