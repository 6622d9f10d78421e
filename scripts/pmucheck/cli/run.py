"""`lab run`: run pmucheck in a guest."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from ..base.errors import UsageError
from ..images.kbuild import Recipe
from ..images.kernels import TEST_KERNEL, VERSION
from ..job.run import Run
from ..job.target import Target
from ..targets.guest import Guest
from ..targets.ssh import Ssh
from ..testkernel.image import TICK_RATES
from .command import Command
from .guests import guest_architecture, guest_of, guest_options
from .options import add_build_options, add_debug_option, add_machine_options
from .progress import follow


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--kernel", help="a series (6.12), a release (6.16.3), an image file, test, or a git "
        "tree, which is built as it stands")
    add_build_options(parser)
    add("--hz", type=int, choices=TICK_RATES, help="of the test kernel (1000; on aarch64 250)")
    add("--nested", action="store_true",
        help="run in a KVM guest of the emulated machine (--arch aarch64 or --pmu amd)")
    add_debug_option(parser)
    add_machine_options(parser)


def execute(options: argparse.Namespace) -> int:
    target: Target
    names_an_arch = options.arch or options.pmu
    shapes_a_guest = (options.kernel or options.hz or options.debug or options.switches
                      or options.nested or options.perf or options.accel == "kvm")
    kernel = options.kernel or TEST_KERNEL
    is_tree = kernel != TEST_KERNEL and not VERSION.fullmatch(kernel) and Path(kernel).is_dir()
    if (options.config or options.build or options.image) and not is_tree:
        raise UsageError("--config, --build and --image need a tree as --kernel")
    if options.target and not (names_an_arch or shapes_a_guest):
        target = Ssh(options.target)
    elif names_an_arch and options.kernel and not options.target:
        arch, guest = guest_architecture(options), guest_options(options)
        recipe = Recipe(arch, options.config, options.build, options.image) if is_tree else None
        target = guest_of(arch, kernel, guest, options.hz, options.debug, options.nested, recipe)
    else:
        raise UsageError("give --kernel with --arch or --pmu for a guest, "
                         "or else --target ssh://HOST")
    run = Run(target, options.args, options.out, options.timeout)
    run.guard()
    if options.refresh and isinstance(target, Guest):
        target.image(refresh=True)
    follow(run)
    sys.stdout.buffer.write(run.stdout)
    return run.status


COMMAND = Command(
    name="run",
    about="run pmucheck in a guest",
    add_options=add_options,
    execute=execute,
    after_dashes="Words after -- go to pmucheck.",
)
