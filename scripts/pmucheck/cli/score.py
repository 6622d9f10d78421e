"""`lab score`: count the planted faults that the suite catches."""

from __future__ import annotations

import argparse
import hashlib
import platform
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..base.architectures import architecture
from ..base.cache import lock_path, locked
from ..base.errors import UsageError
from ..base.host import printable, say
from ..base.outputs import write_output
from ..images.perf import TEST_PERF
from ..images.static import static_binary
from ..job.guard import guard_files, job_inputs
from ..job.plan import plan_job, split_options
from ..models.catalogue import MODELS
from ..score.arguments import globs_and_options
from ..score.campaign import fill_sheet
from ..score.caught_by import caught_by_path, last_catches, likely_catches, remember_catches
from ..score.guests import Booter
from ..score.machines import UPSTREAM_AREA, Machine, is_in_a_driver, machine_for
from ..score.selection import drawn_mutations, matching, sample
from ..score.sheet import EARLIER_SCORE, SCORE, Sheet, caught_line, load, resumed, table
from ..score.total import save_total
from ..score.upstream import Patch, apart_line, drawn_patches
from ..testkernel.faults import ARCHITECTURES as FAULTY_ARCHITECTURES, Fault, planted_faults
from ..testkernel.image import Variant, built_image, check_architecture
from ..testkernel.perf import perf_faults, perf_named
from .command import Command
from .guests import guest_architecture
from .options import (add_debug_option, add_measure_options, add_model_option, add_perf_option,
                      count)

CPU_COUNTS = (1, 2)
USUAL_ARCH = "aarch64"


def add_options(parser: argparse.ArgumentParser) -> None:
    add_measure_options(parser, "a smaller share is caught")
    add = parser.add_argument
    add("--arch", help=f"{', '.join(FAULTY_ARCHITECTURES)} ({USUAL_ARCH}, or that of --pmu)")
    add_model_option(parser, "the guests get it")
    add_debug_option(parser)
    add_perf_option(parser)
    add("--cpus", type=count, action="append", metavar="N",
        help="of the guests; may be repeated (1 and 2)")
    add("--jobs", type=count, default=1, metavar="N", help="guests at a time (%(default)s)")
    add("--only", action="append", default=[], metavar="GLOB",
        help="faults by name, area or file; may be repeated")
    add("--sample", type=count, metavar="N", help="only this many faults, drawn by --seed")
    kind = parser.add_mutually_exclusive_group().add_argument
    kind("--drivers", action="store_true", help="the faults in the drivers, each on its own PMU")
    kind("--upstream", action="store_true",
         help="the real bugs that stable kernels fixed, each on a machine that can show it")
    kind("--in-perf", action="store_true", help="the faults in the test perf, by the cases perf.*")
    kind("--mutations", type=count, metavar="N",
         help="in place of the faults, this many random mutations, drawn by --seed")
    add("--seed", type=int, default=0, metavar="S", help="(%(default)s)")
    add("--missed", action="store_true",
        help="keep the catches in DIR, even another pmucheck's, and try the rest again")
    add("--whole", action="store_true", help="run also the cases that never reach a fault")
    add("--quick", action="store_true", help="run only the cases that --remember has noted")
    add("--remember", action="store_true",
        help="note in the checkout which case caught each fault, to be tried first")


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def _check_options(options: argparse.Namespace, command: str, globs: Sequence[str]) -> None:
    if command == "explore" and (options.quick or options.remember or options.whole):
        raise UsageError("--quick, --remember and --whole are about cases, which explore has not; "
                         "drop them")
    if options.in_perf and options.perf not in ("", TEST_PERF):
        raise UsageError("--in-perf scores the test perf; drop --perf")
    if options.quick and (globs or options.mutations):
        raise UsageError("--quick chooses the cases that caught the planted faults; "
                         "drop --mutations and the cases after --")


def _placed(options: argparse.Namespace, patches: Sequence[Patch]) -> dict[Fault, Machine]:
    """Every fault of the kind that is asked for, with the machine that it is scored on."""
    if options.in_perf:
        arch = guest_architecture(options, platform.machine()).name
        return dict.fromkeys(perf_faults(), Machine(arch, options.pmu, options.debug))
    if options.upstream or options.drivers:
        faults = {fault.name: fault for fault in planted_faults()}
        placed = {fault: machine_for(fault, debug=options.debug) for fault in faults.values()
                  if options.drivers and is_in_a_driver(fault)}
        for patch in (each for each in patches if each.fault):
            fault = faults[patch.fault]
            placed[fault] = machine_for(fault, patch.pmu, options.debug or bool(patch.debug))
        arch = guest_architecture(options).name if options.arch or options.pmu else ""
        return {fault: machine for fault, machine in placed.items()
                if arch in ("", machine.arch) and options.pmu in ("", machine.pmu)}
    guest = guest_architecture(options, USUAL_ARCH)
    check_architecture(guest)
    machine = Machine(guest.name, options.pmu, options.debug)
    if options.mutations:
        return dict.fromkeys(drawn_mutations(guest, options.mutations, options.seed), machine)
    return {fault: machine for fault in planted_faults() if machine.can_show(fault)
            and (fault.area != UPSTREAM_AREA or options.only)}


def _cpu_counts(options: argparse.Namespace, machine: Machine, usual: Iterable[int]) -> list[int]:
    least = MODELS[machine.pmu].least_cpus if machine.pmu else 1
    return sorted(set(options.cpus or (max(cpus, least) for cpus in usual)))


def _chosen(options: argparse.Namespace, placed: Mapping[Fault, Machine]) -> list[Fault]:
    left = [fault for fault in matching(list(placed), options.only)
            if fault.cpus <= max(options.cpus or CPU_COUNTS)]
    if not left:
        raise UsageError("no fault is left to score; allow more with --cpus or --only")
    if options.quick:
        noted = {arch: last_catches(arch) for arch in FAULTY_ARCHITECTURES}
        # A quick score builds no second kernel unless it is asked to.
        left = [fault for fault in left if fault.name in noted[placed[fault].arch]
                and placed[fault].debug == options.debug]
        if not left:
            raise UsageError(f"--quick: {caught_by_path()} knows none of these faults; "
                             "score them once with --remember")
    return sample(left, options.sample, options.seed) if options.sample else left


def _guard(options: argparse.Namespace, machine: Machine, out: Path) -> None:
    words = globs_and_options(options.args)[1]
    guard_files(job_inputs(plan_job([split_options(options.args)[0], *words])), [
        out / f"pmucheck-{machine.arch}", options.out / SCORE, out / SCORE, out / EARLIER_SCORE,
        lock_path(out / SCORE), out / "faults", *out.glob("no-fault-*-cpu"),
        *([caught_by_path()] if options.remember else []),
    ])


def _score_on(
    options: argparse.Namespace, machine: Machine, variant: Variant, chosen: Sequence[Fault],
    out: Path,
) -> Sheet:
    arch, command = architecture(machine.arch), split_options(options.args)[0]
    globs, words = globs_and_options(options.args)
    binary = (out / f"pmucheck-{arch.name}").absolute()
    counts = _cpu_counts(options, machine, CPU_COUNTS)
    last = last_catches(arch.name) if options.quick else likely_catches(arch.name)
    if options.quick:
        globs = sorted({last[fault.name][1] for fault in chosen})
        counts = _cpu_counts(options, machine, (last[fault.name][0] for fault in chosen))
    elif options.in_perf and not globs:
        globs = ["perf.*"]
    image = built_image(arch, variant=variant)
    perf = perf_named(arch, TEST_PERF if options.in_perf else options.perf)
    with locked(out / SCORE):
        # The guests run a copy, since the checkout may change during the hour that a score takes.
        write_output(binary, static_binary(arch).read_bytes())
        booter = Booter(arch, variant, binary, globs, words, out, options.timeout, command,
                        machine.pmu, perf)
        sheet = Sheet({"arch": arch.name, "pmucheck": _digest(binary), "kernel": _digest(image),
                       "arguments": [*globs, *words], "cpus": counts,
                       **({"pmu": machine.pmu} if machine.pmu else {}),
                       **({"perf": perf} if perf else {}),
                       **({} if command == "run" else {"command": command})})
        earlier = load(out)
        if earlier:
            last |= earlier.catches()
            if earlier.subject != sheet.subject:
                write_output(out / EARLIER_SCORE, (out / SCORE).read_bytes())
            sheet, note = resumed(earlier, sheet.subject, options.missed)
            say(note)
        fill_sheet(sheet, booter, chosen, last, options.jobs, options.whole)
    if options.remember:
        remember_catches(arch.name, sheet)
    print(printable(table(sheet, chosen)), flush=True)
    return sheet


def execute(options: argparse.Namespace) -> int:
    _check_options(options, split_options(options.args)[0], globs_and_options(options.args)[0])
    patches = drawn_patches() if options.upstream else []
    placed = _placed(options, patches)
    chosen = _chosen(options, placed)
    has_parts = options.upstream or options.drivers
    folders = {machine: options.out / machine.name if has_parts else options.out
               for machine in sorted({placed[fault] for fault in chosen})}
    for machine, folder in folders.items():
        _guard(options, machine, folder)
    scored = {}
    for machine, folder in folders.items():
        if has_parts:
            print(f"On {machine.name}:", flush=True)
        own = [fault for fault in chosen if placed[fault] == machine]
        variant = Variant(tuple(placed) if options.mutations else (), debug=machine.debug)
        sheet = _score_on(options, machine, variant, own, folder)
        scored[machine.name] = (sheet, own)
        summary = sheet.summary(own)
    if has_parts:
        summary = save_total(options.out, scored, patches)
        print(*([apart_line(patches)] if patches else []), "In all: " + caught_line(summary),
              sep="\n")
    is_wrong = summary["false_alarms"] or summary["wrong_layer"]
    return 1 if is_wrong or summary["percent"] < options.least else 0


COMMAND = Command(
    name="score",
    about="count the planted faults that the suite catches",
    add_options=add_options,
    execute=execute,
    after_dashes="Words after -- go to 'pmucheck run', or begin with 'explore'. "
                 "The same command resumes a score.",
)
