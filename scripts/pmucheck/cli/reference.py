"""`lab reference`: make the reference reports."""

from __future__ import annotations

import argparse
import json
import tempfile
from pathlib import Path

from ..base.architectures import ARCHITECTURES, architecture
from ..base.errors import LabError
from ..base.host import checkout
from ..base.outputs import write_output
from ..job.guard import guard_files
from ..job.interface import DEFAULT
from ..job.plan import REPORT
from ..job.reference import reference_text
from ..job.run import Run
from .command import Command
from .guests import guest_of
from .progress import follow

REFERENCE_KERNEL = "6.12"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--arch", action="append", help="only this one; may be repeated")
    parser.add_argument("--kernel", default=REFERENCE_KERNEL, help="a series (%(default)s)")
    parser.add_argument("--out", type=Path, metavar="DIR", help="in place of reports/reference")


def execute(options: argparse.Namespace) -> int:
    folder = options.out or (checkout() or Path()) / "reports" / "reference"
    guests = [guest_of(architecture(name), options.kernel)
              for name in options.arch or ARCHITECTURES]
    guard_files([path for guest in guests for path in guest.inputs()],
                [folder / f"{guest.arch.name}.json" for guest in guests])
    for guest in guests:
        arch = guest.arch
        with tempfile.TemporaryDirectory() as scratch:
            run = Run(guest, ["run"], Path(scratch))
            follow(run)
            if run.stopped or run.status not in (DEFAULT.held, DEFAULT.failed):
                raise LabError(
                    f"the run on {arch.name} ended badly, so it cannot be a reference; "
                    f"look into it with 'lab run --arch {arch.name} --kernel {options.kernel}'"
                )
            report = json.loads((run.out / REPORT).read_text())
            write_output(folder / f"{arch.name}.json", reference_text(report).encode())
    return 0


COMMAND = Command(
    name="reference",
    about="make the reference reports",
    add_options=add_options,
    execute=execute,
)
