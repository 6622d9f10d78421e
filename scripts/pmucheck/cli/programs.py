"""`lab programs`: hold the printed programs against the verdicts of their cases."""

from __future__ import annotations

import argparse
import json
import platform
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

from ..base.architectures import ARCHITECTURES, architecture
from ..base.errors import UsageError
from ..base.host import printable
from ..base.installed import installed_binary
from ..base.outputs import write_output
from ..images.kernels import TEST_KERNEL
from ..images.static import static_binary
from ..score.agreement import AGREES, CANNOT_TELL, DISAGREES, NO_PROGRAM, Comparer, Comparison
from ..score.arguments import globs_and_options
from ..score.caught_by import last_catches
from ..score.machines import UPSTREAM_AREA, machine_for
from ..score.selection import matching, sample
from ..targets.guest import GuestOptions
from ..testkernel.faults import Fault, planted_faults
from ..testkernel.perf import perf_named
from .command import Command
from .guests import guest_architecture, guest_of
from .options import add_measure_options, add_model_option, add_perf_option, count

USUAL_ARCH = "x86_64"
SOUND = "no-fault"


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_measure_options(parser, "a smaller share of the programs agrees")
    add("--arch", help=f"{', '.join(ARCHITECTURES)} ({USUAL_ARCH}, or that of --pmu)")
    add_model_option(parser, "the guests get it")
    add_perf_option(parser)
    add("--kernel", default=TEST_KERNEL, metavar="K", help="a series, or %(default)s")
    add("--faults", action="store_true",
        help="in place of the sound kernel, each planted fault with the case that catches it")
    add("--only", action="append", default=[], metavar="GLOB",
        help="faults by name, area or file; may be repeated")
    add("--sample", type=count, metavar="N", help="only this many faults, drawn by --seed")
    add("--seed", type=int, default=0, metavar="S", help="(%(default)s)")
    add("--jobs", type=count, default=1, metavar="N", help="guests at a time (%(default)s)")
    add("--keep", action="store_true", help="keep the verdicts in DIR, and try only the programs")


def _chosen_faults(options: argparse.Namespace, arch: str) -> list[Fault]:
    """Real bugs are left out, since many of them need a machine of their own."""
    caught = last_catches(arch)
    faults = [fault for fault in matching(planted_faults(arch), options.only)
              if fault.name in caught and (fault.area != UPSTREAM_AREA or options.only)]
    return sample(faults, options.sample, options.seed) if options.sample else faults


def _compared(options: argparse.Namespace) -> Iterator[tuple[str, list[Comparison]]]:
    arch = guest_architecture(options, USUAL_ARCH)
    printer = installed_binary() or static_binary(architecture(platform.machine()))
    comparer = Comparer(printer, options.timeout, options.keep,
                        globs_and_options(["run", *options.args])[1])
    perf = perf_named(arch, options.perf) if options.perf else ""
    if not options.faults:
        cpus = 0 if options.pmu == "intel-hybrid" else 2
        guest = guest_of(arch, options.kernel, GuestOptions(cpus, pmu=options.pmu, perf=perf))
        yield SOUND, comparer.compare(guest, options.args, options.out / SOUND)
        return

    def under(fault: Fault) -> tuple[str, list[Comparison]]:
        cpus, case = last_catches(arch.name)[fault.name]
        pmu = options.pmu or (machine_for(fault).pmu if arch.name == USUAL_ARCH else "")
        guest = guest_of(arch, TEST_KERNEL,
                         GuestOptions(cpus, pmu=pmu, switches=(fault.name,), perf=perf))
        guest.is_quiet = True
        return fault.name, comparer.compare(guest, [case], options.out / "faults" / fault.name)

    with ThreadPoolExecutor(options.jobs) as pool:
        yield from pool.map(under, _chosen_faults(options, arch.name))


def execute(options: argparse.Namespace) -> int:
    if options.faults and (options.args or options.kernel != TEST_KERNEL):
        raise UsageError("--faults chooses the test kernel and the cases; drop --kernel and --")
    if set(globs_and_options(["run", *options.args])[1][::2]) - {"--cases"}:
        raise UsageError("after --, 'lab programs' takes only --cases and the ids of cases")
    rows = []
    for fault, comparisons in _compared(options):
        for each in comparisons:
            rows.append({"fault": fault, **asdict(each)})
            if each.outcome in (DISAGREES, CANNOT_TELL):
                told = f"{fault}: {each.case} ({each.verdict} {each.shape}".strip()
                lines = [f"{told}): its program {each.outcome}", *each.lines[:4]]
                print("\n    ".join(map(printable, lines)), flush=True)
    write_output(options.out / "programs.json", (json.dumps(rows, indent=1) + "\n").encode())
    counts = Counter(row["outcome"] for row in rows)
    programs = len(rows) - counts[NO_PROGRAM]
    print(f"Of {len(rows)} verdicts, {programs} have a program: {counts[AGREES]} agree, "
          f"{counts[DISAGREES]} disagree and {counts[CANNOT_TELL]} cannot tell.")
    return int(not programs or 100 * counts[AGREES] < options.least * programs)


COMMAND = Command("programs", "hold the printed programs against their cases' verdicts", execute,
                  add_options, "Words after -- choose the cases.")
