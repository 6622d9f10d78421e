"""`lab coverage`: measure the kernel's lines that the suite runs."""

from __future__ import annotations

import argparse
import json
from collections import Counter
from pathlib import Path

from ..base.architectures import architecture
from ..base.errors import LabError
from ..base.host import say
from ..base.outputs import write_output
from ..job.guard import guard_files, job_inputs
from ..job.run import Run
from ..score.coverage import ARCH, annotated, lines_of, read_gcov, summary
from ..targets.guest import GuestOptions
from ..testkernel.guest import GuestOnTestKernel, KernelOptions
from ..testkernel.image import PROFILED, Variant, kernel_source
from .command import Command
from .options import add_measure_options, count


def add_options(parser: argparse.ArgumentParser) -> None:
    add_measure_options(parser, "a smaller share of a file is run")
    parser.add_argument("--cpus", type=count, default=2, metavar="N", help="of the guest (2)")


def execute(options: argparse.Namespace) -> int:
    out = options.out
    kernel = KernelOptions(variant=Variant(coverage=True))
    guest = GuestOnTestKernel(architecture(ARCH), kernel, GuestOptions(options.cpus))
    run = Run(guest, options.args, out, options.timeout)
    run.guard()
    guard_files(job_inputs(run.job), [*out.glob("*.gcda"), *out.glob("*.gcno"), *out.glob("*.gcov"),
                                      out / "unrun.txt", out / "coverage.json"])
    for stale in out.glob("*.gcda"):
        run.remove_stale(stale)
    statuses = Counter(result["status"] for result in run.results())
    if run.stopped or not statuses:
        why = run.stopped or run.stderr.strip() or "no case ran"
        raise LabError(f"there is no coverage to measure: {why}")
    say("Cases: " + ", ".join(f"{count} {status}" for status, count in statuses.items()))
    files, unrun = {}, []
    for file in PROFILED:
        text = (kernel_source() / file).read_text()
        lines = lines_of(file, text, read_gcov(file, guest.image(), out))
        write_output(out / f"{Path(file).name}.gcov", annotated(text, lines).encode())
        files[file] = own = summary(lines)
        unrun += [file, *(f"{each['unrun']:>5} of {each['lines']:<4} {each['name']}"
                          for each in own["functions"])]
        print(f"{file:<28} {own['percent']:5.1f}% ({own['run']} of {own['lines']} lines); "
              f"{own['without_aux']['percent']:.1f}% without the functions for AUX areas")
    write_output(out / "unrun.txt", ("\n".join(unrun) + "\n").encode())
    write_output(out / "coverage.json", (json.dumps(files, indent=1) + "\n").encode())
    return 1 if any(each["percent"] < options.least for each in files.values()) else 0


COMMAND = Command(
    name="coverage",
    about="measure the kernel's lines that the suite runs",
    add_options=add_options,
    execute=execute,
    after_dashes="Words after -- go to pmucheck.",
)
