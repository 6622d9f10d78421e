"""`lab build`: build a static pmucheck and print its path."""

from __future__ import annotations

import argparse

from ..base.architectures import ARCHITECTURES
from ..base.errors import UsageError
from ..images.kernels import TEST_KERNEL
from ..images.perf import TEST_PERF
from ..images.static import static_binary
from ..models.emulator import modelling_qemu
from ..testkernel.image import TICK_RATES, Variant, built_image
from ..testkernel.perf import built_perf
from .command import Command
from .guests import guest_architecture
from .options import add_debug_option, add_model_option


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--arch", help=", ".join(ARCHITECTURES))
    parser.add_argument("--kernel", choices=[TEST_KERNEL], help="build the test kernel instead")
    add_model_option(parser, "build the QEMU that has it instead")
    parser.add_argument("--hz", type=int, choices=TICK_RATES, help="of the test kernel")
    add_debug_option(parser)
    parser.add_argument("--perf", choices=[TEST_PERF], help="build the test perf instead")


def execute(options: argparse.Namespace) -> int:
    if (options.hz or options.debug) and not options.kernel:
        raise UsageError(f"--{'hz' if options.hz else 'debug'} needs --kernel {TEST_KERNEL}")
    if not options.arch and not options.pmu:
        raise UsageError("give --arch, or --pmu for the QEMU with that model")
    arch = guest_architecture(options)
    if options.pmu:
        print(modelling_qemu(arch)[0])
    if options.kernel:
        print(built_image(arch, options.hz, variant=Variant(debug=options.debug)))
    if options.perf:
        print(built_perf(arch))
    if not (options.pmu or options.kernel or options.perf):
        print(static_binary(arch))
    return 0


COMMAND = Command(
    name="build",
    about="build a static pmucheck and print its path",
    add_options=add_options,
    execute=execute,
)
