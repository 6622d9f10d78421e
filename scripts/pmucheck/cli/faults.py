"""`lab faults`: list the test kernel's planted faults."""

from __future__ import annotations

import argparse

from ..base.architectures import architecture
from ..score.selection import matching
from ..testkernel.faults import ARCHITECTURES as FAULTY_ARCHITECTURES, planted_faults
from ..testkernel.perf import perf_faults
from .command import Command


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("globs", nargs="*", metavar="GLOB", help="of names or areas")
    parser.add_argument("--arch", help="only those that can show on it")


def execute(options: argparse.Namespace) -> int:
    arch = architecture(options.arch).name if options.arch else None
    area = ""
    for fault in matching([*planted_faults(arch), *perf_faults()], options.globs):
        notes = [
            *([", ".join(fault.architectures)] * (fault.architectures != FAULTY_ARCHITECTURES)),
            *([f"{fault.cpus} CPUs"] * (fault.cpus > 1)),
            *([f"as before {fault.upstream}"] * bool(fault.upstream)),
        ]
        if area != fault.area:
            area = fault.area
            print(f"{area}:")
        print(f"  {fault.name:<30} {fault.seen}" + f" ({'; '.join(notes)})" * bool(notes))
    return 0


COMMAND = Command(
    name="faults",
    about="list the planted faults of the test kernel and the test perf",
    add_options=add_options,
    execute=execute,
)
