"""The options, and the kinds of value, that several commands share."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..base.architectures import ARCHITECTURES
from ..job.run import DEFAULT_TIMEOUT
from ..models.catalogue import MODELS
from ..targets.guest import GuestOptions


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 up")
    return int(text)


def seconds(text: str) -> float:
    if not 0 < float(text) < 1e9:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number of seconds")
    return float(text)


def percent(text: str) -> float:
    if not 0 <= float(text) <= 100:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from 0 to 100")
    return float(text)


def add_model_option(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument("--pmu", choices=MODELS, default="", help=f"a modelled PMU: {about}")


def add_debug_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--debug", action="store_true",
                        help="the test kernel gets KASAN, lockdep and UBSAN")


def add_perf_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--perf", default="", metavar="K|FILE",
                        help="the guest's perf: Debian's of a series (6.12), a file, or test")


def add_build_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--config", type=Path, metavar="FILE", help="in place of the minimal configuration")
    add("--build", metavar="COMMAND", help="builds the kernel, in place of the lab's make")
    add("--image", metavar="PATH", help="what COMMAND makes, from the top of the tree")


def add_machine_options(parser: argparse.ArgumentParser) -> None:
    add, default = parser.add_argument, GuestOptions()
    add("--arch", help=", ".join(ARCHITECTURES))
    add_model_option(parser, "the guest gets it, whatever its kernel")
    add_perf_option(parser)
    add("--with", action="append", default=[], dest="switches", metavar="NAME[=VALUE]",
        help="a condition or a fault; see 'lab conditions' and 'lab faults'")
    add("--target", metavar="ssh://HOST", help="a real machine, in place of a guest")
    add("--out", type=Path, required=True, metavar="DIR", help="for reports and logs")
    add("--timeout", type=seconds, default=DEFAULT_TIMEOUT, metavar="SECONDS",
        help="the longest that the boot or a case may take (%(default)g)")
    add("--cpus", type=count, default=default.cpus, metavar="N",
        help="of the guest (1; with intel-hybrid 4)")
    add("--memory", type=count, default=default.memory, metavar="MIB",
        help="of the guest (%(default)s)")
    add("--append", default="", metavar="TEXT", help="more for the kernel's command line")
    add("--icount", choices=["off", *map(str, range(11))], default="", metavar="SHIFT|off",
        help="an instruction takes 2**SHIFT ns of the guest's time; off uses the host's clock")
    add("--accel", choices=["tcg", "kvm"], default=default.accel,
        help="kvm uses this machine's CPU and PMU in place of emulation")
    add("--refresh", action="store_true", help="look for a newer release than the cached one")


def add_measure_options(parser: argparse.ArgumentParser, least: str) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="for results and logs")
    add("--least", type=percent, default=0, metavar="PERCENT", help=f"exit with 1 if {least}")
    add("--timeout", type=seconds, default=DEFAULT_TIMEOUT, metavar="SECONDS",
        help="the longest that the boot or a case may take (%(default)g)")
