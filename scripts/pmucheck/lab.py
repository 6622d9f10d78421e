"""The command line of scripts/lab."""

from __future__ import annotations

import argparse
import json
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from .architectures import ARCHITECTURES, architecture
from .bisect_git import Tree, bisect_tree
from .bisect_packages import bisect_packages
from .bisect_steps import Steps
from .cache import replace_file
from .conditions import listing
from .coverage import coverage
from .errors import LabError, UsageError
from .faults import ARCHITECTURES as FAULTY_ARCHITECTURES, planted_faults
from .guest import Guest, GuestOptions
from .host import checkout, need_program, printable, say
from .interface import DEFAULT
from .job import REPORT, split_options
from .kbuild import Recipe
from .kernels import cached_releases, catalogue, release_key
from .reboot import Rebooter
from .reference import reference_text
from .run import DEFAULT_TIMEOUT, Run, Target, exit_statuses
from .score import matching, score
from .shell import Ssh
from .static import static_binary, unit_tests
from .testkernel import TEST_KERNEL, TICK_RATES, built_image

REFERENCE_KERNEL = "6.12"
# An option of `bisect`, and the options of which it needs one.
BISECT_NEEDS = (
    ("config", ["tree"]),
    ("build", ["tree"]),
    ("image", ["build"]),
    ("install", ["target"]),
    ("target", ["tree"]),
    ("target", ["install"]),
    ("target", ["config", "build"]),  # the minimal configuration boots only under QEMU
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see '{self.prog} --help'")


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


def _guest_options(options: argparse.Namespace) -> GuestOptions:
    return GuestOptions(options.cpus, options.memory, options.append, options.icount)


def _follow(run: Run) -> None:
    began = time.monotonic()
    for number, result in enumerate(run.results(), 1):
        place = f"{number}/{len(run.journal.planned)}" if run.journal.planned else ""
        say(f"{time.monotonic() - began:5.0f} s {place:>7} {result['status']:<5} {result['id']}")
    if run.stderr:
        say(run.stderr.rstrip())
    if run.stopped:
        say(f"lab: {run.stopped}")


def _run(options: argparse.Namespace) -> int:
    target: Target
    if options.target and not (options.arch or options.kernel or options.hz or options.switches):
        target = Ssh(options.target)
    elif options.arch and options.kernel and not options.target:
        settings = replace(_guest_options(options), hz=options.hz, switches=tuple(options.switches))
        target = Guest(architecture(options.arch), options.kernel, settings)
        if options.refresh:
            target.image(refresh=True)
    else:
        raise UsageError("give --arch and --kernel for a guest, or else --target ssh://HOST")
    run = Run(target, options.args, options.out, options.timeout)
    _follow(run)
    sys.stdout.buffer.write(run.stdout)
    return run.status


def _kernels(options: argparse.Namespace) -> int:
    print(f"{'ARCH':<8} {'RELEASE':<9} {'CACHED':<6} {'SUITE':<16} PACKAGE")
    for arch in map(architecture, options.arch or ARCHITECTURES):
        cached = cached_releases(arch)
        rows = {release: ("-", "-") for release in cached}
        try:
            rows |= {p.release: (p.suite, p.name) for p in catalogue(arch, options.refresh)}
        except LabError as error:
            if not cached:
                raise
            say(f"lab: listing only what is cached: {error}")
        for release in sorted(rows, key=release_key):
            suite, package = rows[release]
            held = "yes" if release in cached else "no"
            print(f"{arch.name:<8} {release:<9} {held:<6} {suite:<16} {package}")
    return 0


def _conditions(_options: argparse.Namespace) -> int:
    print(listing())
    return 0


def _faults(options: argparse.Namespace) -> int:
    arch = architecture(options.arch).name if options.arch else None
    area = ""
    for fault in matching(planted_faults(arch), options.globs):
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


def _build(options: argparse.Namespace) -> int:
    if options.hz and not options.kernel:
        raise UsageError(f"--hz needs --kernel {TEST_KERNEL}")
    arch = architecture(options.arch)
    print(built_image(arch, options.hz) if options.kernel else static_binary(arch))
    return 0


def _unit_tests(options: argparse.Namespace) -> int:
    arch = architecture(options.arch)
    emulator = need_program(f"qemu-{arch.name}-static", "qemu-user-static")
    programs = unit_tests(arch, [f"{module}_test" for module in options.modules])
    statuses = [subprocess.call([emulator, program, "--gtest_brief=1"]) for program in programs]
    return 1 if any(statuses) else 0


def _reference(options: argparse.Namespace) -> int:
    folder = options.out or (checkout() or Path()) / "reports" / "reference"
    for arch in map(architecture, options.arch or ARCHITECTURES):
        with tempfile.TemporaryDirectory() as scratch:
            run = Run(Guest(arch, options.kernel), ["run"], Path(scratch))
            _follow(run)
            if run.stopped or run.status not in (DEFAULT.held, DEFAULT.failed):
                raise LabError(
                    f"the run on {arch.name} is no reference, for it did not end well; "
                    f"look into it with 'lab run --arch {arch.name} --kernel {options.kernel}'"
                )
            report = json.loads((run.out / REPORT).read_text())
            replace_file(folder / f"{arch.name}.json", reference_text(report).encode())
    return 0


def _bisect(options: argparse.Namespace) -> int:
    given = {name for name, value in vars(options).items() if value}
    for name, needs in BISECT_NEEDS:
        if name in given and not given & set(needs):
            raise UsageError(f"--{name} needs {' or '.join('--' + each for each in needs)}")
    if len(given & {"arch", "target"}) != 1:
        raise UsageError("give --arch for guests, or else --target ssh://HOST for a real machine")
    machine = None
    if options.target:
        machine = Rebooter(Ssh(options.target), options.install, options.timeout)
    arch = machine.ssh.architecture() if machine else architecture(options.arch)
    guest = _guest_options(options)
    recipe = Recipe(arch, options.config, options.build, options.image)
    settings = [arch.name, options.target, repr(guest), recipe.fingerprint()]
    steps = Steps(options.case, options.args, options.out, options.timeout, options.runs, settings)
    if options.tree:
        tree = Tree(options.tree, recipe, guest, machine)
        finding = bisect_tree(tree, steps, options.good, options.bad)
    else:
        finding = bisect_packages(arch, guest, steps, options.good, options.bad, options.refresh)
    steps.conclude(finding)
    print(printable(finding.text))
    return 0 if len(finding.suspects) == 1 else 1


def _add_machine_options(parser: argparse.ArgumentParser) -> None:
    add, default = parser.add_argument, GuestOptions()
    add("--arch", help=", ".join(ARCHITECTURES))
    add("--target", metavar="ssh://HOST", help="a real machine, in place of a guest")
    add("--out", type=Path, required=True, metavar="DIR", help="for reports and logs")
    add("--timeout", type=seconds, default=DEFAULT_TIMEOUT, metavar="SECONDS",
        help="the longest that the boot or a case may take (%(default)g)")
    add("--cpus", type=count, default=1, metavar="N", help="of the guest (1)")
    add("--memory", type=count, default=default.memory, metavar="MIB",
        help="of the guest (%(default)s)")
    add("--append", default="", metavar="TEXT", help="more for the kernel's command line")
    add("--icount", choices=["off", *map(str, range(11))], default="", metavar="SHIFT|off",
        help="an instruction takes 2**SHIFT ns of the guest's time; off uses the host's clock")
    add("--refresh", action="store_true", help="look for a newer release than the cached one")


def _add_measure_options(parser: argparse.ArgumentParser, least: str) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="for results and logs")
    add("--least", type=percent, default=0, metavar="PERCENT", help=f"exit with 1 if {least}")
    add("--timeout", type=seconds, default=DEFAULT_TIMEOUT, metavar="SECONDS",
        help="the longest that the boot or a case may take (%(default)g)")


def _add_score_options(parser: argparse.ArgumentParser) -> None:
    _add_measure_options(parser, "a smaller share is caught")
    add = parser.add_argument
    add("--arch", default="aarch64", help=f"{', '.join(FAULTY_ARCHITECTURES)} (%(default)s)")
    add("--cpus", type=count, action="append", metavar="N",
        help="of the guests; may be repeated (1 and 2)")
    add("--jobs", type=count, default=1, metavar="N", help="guests at a time (%(default)s)")
    add("--only", action="append", default=[], metavar="GLOB",
        help="faults by name, area or file; may be repeated")
    add("--sample", type=count, metavar="N", help="only this many faults, drawn by --seed")
    add("--mutations", type=count, metavar="N",
        help="in place of the faults, this many random mutations, drawn by --seed")
    add("--seed", type=int, default=0, metavar="S", help="(%(default)s)")
    add("--missed", action="store_true",
        help="keep the catches in DIR, even another pmucheck's, and try the rest again")
    add("--whole", action="store_true", help="run also the cases that never reach a fault")
    add("--quick", action="store_true", help="run only the cases that --remember has noted")
    add("--remember", action="store_true",
        help="note in the checkout which case caught each fault, to be tried first")


def _parser() -> Parser:
    parser = Parser(prog="lab", description="Runs pmucheck on other kernels and architectures.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, about: str, epilog: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=about, description=about, epilog=epilog)

    run = command("run", "run pmucheck in a guest", "Words after -- go to pmucheck.")
    add = run.add_argument
    add("--kernel", help="a series (6.12), a release (6.16.3), an image file, or test")
    add("--hz", type=int, choices=TICK_RATES, help="of the test kernel (1000; on aarch64 250)")
    add("--with", action="append", default=[], dest="switches", metavar="NAME[=VALUE]",
        help="a condition or a fault of the test kernel; see 'lab conditions' and 'lab faults'")
    _add_machine_options(run)
    run.set_defaults(action=_run)

    bisect = command(
        "bisect",
        "find the kernel or the commit that breaks a case, or fixes it",
        "Words after -- go to 'pmucheck run'. The same command resumes an interrupted bisection.",
    )
    add = bisect.add_argument
    add("case", metavar="CASE")
    add("--good", required=True, help="a release, or with --tree a commit, where the case holds")
    add("--bad", required=True, help="one where it is violated; if it is the older, finds the fix")
    add("--tree", type=Path, metavar="DIR", help="a kernel git tree, which is left as it is")
    add("--config", type=Path, metavar="FILE", help="in place of the minimal configuration")
    add("--build", metavar="COMMAND", help="builds the kernel, in place of the lab's make")
    add("--image", metavar="PATH", help="what COMMAND makes, from the top of the tree")
    add("--install", metavar="COMMAND", help="installs the kernel on the target and reboots it")
    add("--runs", type=count, default=1, metavar="N",
        help="how many clean runs it takes at least to call a kernel good (%(default)s)")
    _add_machine_options(bisect)
    bisect.set_defaults(action=_bisect)

    kernels = command("kernels", "list the kernels that can be had")
    kernels.add_argument("--arch", action="append", help="only this one; may be repeated")
    kernels.add_argument("--refresh", action="store_true", help="fetch the package lists anew")
    kernels.set_defaults(action=_kernels)

    conditions = command("conditions", "list what --with can switch on in the test kernel")
    conditions.set_defaults(action=_conditions)

    faults = command("faults", "list the test kernel's planted faults")
    faults.add_argument("globs", nargs="*", metavar="GLOB", help="of names or areas")
    faults.add_argument("--arch", help="only those that can show on it")
    faults.set_defaults(action=_faults)

    scored = command("score", "count the planted faults that the suite catches",
                     "Words after -- go to 'pmucheck run', or begin with 'explore'. "
                     "The same command resumes a score.")
    _add_score_options(scored)
    scored.set_defaults(action=score)

    covered = command("coverage", "measure the kernel's lines that the suite runs",
                      "Words after -- go to pmucheck.")
    _add_measure_options(covered, "a smaller share of a file is run")
    covered.add_argument("--cpus", type=count, default=2, metavar="N", help="of the guest (2)")
    covered.set_defaults(action=coverage)

    build = command("build", "build a static pmucheck and print its path")
    build.add_argument("--arch", required=True, help=", ".join(ARCHITECTURES))
    build.add_argument("--kernel", choices=[TEST_KERNEL], help="build the test kernel instead")
    build.add_argument("--hz", type=int, choices=TICK_RATES, help="of the test kernel")
    build.set_defaults(action=_build)

    tests = command("unit-tests", "run unit tests for another architecture, under qemu-user")
    tests.add_argument("--arch", required=True, help=", ".join(ARCHITECTURES))
    tests.add_argument("modules", nargs="*", default=["abi", "oracle"], metavar="MODULE",
                       help="folders of harness/ (abi and oracle)")
    tests.set_defaults(action=_unit_tests)

    reference = command("reference", "make the reference reports")
    reference.add_argument("--arch", action="append", help="only this one; may be repeated")
    reference.add_argument("--kernel", default=REFERENCE_KERNEL, help="a series (%(default)s)")
    reference.add_argument("--out", type=Path, metavar="DIR", help="in place of reports/reference")
    reference.set_defaults(action=_reference)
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
        if args and options.command not in ("run", "bisect", "score", "coverage"):
            raise UsageError(f"'lab {options.command}' takes nothing after --")
        status: int = options.action(options)
        return status
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except (LabError, OSError) as error:
        say(f"lab: error: {error}")
        statuses = exit_statuses(split_options(args))
        return statuses.bad_usage if isinstance(error, UsageError) else statuses.error
