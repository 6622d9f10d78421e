"""`lab build`: build a static pmucheck and print its path."""

from __future__ import annotations

import argparse

from ..base.architectures import ARCHITECTURES, architecture
from ..base.errors import UsageError
from ..images.kernels import TEST_KERNEL
from ..images.static import static_binary
from ..testkernel.image import TICK_RATES, built_image
from .command import Command


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--arch", required=True, help=", ".join(ARCHITECTURES))
    parser.add_argument("--kernel", choices=[TEST_KERNEL], help="build the test kernel instead")
    parser.add_argument("--hz", type=int, choices=TICK_RATES, help="of the test kernel")


def execute(options: argparse.Namespace) -> int:
    if options.hz and not options.kernel:
        raise UsageError(f"--hz needs --kernel {TEST_KERNEL}")
    arch = architecture(options.arch)
    print(built_image(arch, options.hz) if options.kernel else static_binary(arch))
    return 0


COMMAND = Command(
    name="build",
    about="build a static pmucheck and print its path",
    add_options=add_options,
    execute=execute,
)
