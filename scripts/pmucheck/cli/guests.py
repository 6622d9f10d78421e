"""Makes the guest that a command's options ask for."""

from __future__ import annotations

import argparse

from ..base.architectures import Architecture
from ..base.errors import UsageError
from ..images.kernels import TEST_KERNEL
from ..targets.guest import Guest, GuestOptions
from ..testkernel.guest import GuestOnTestKernel, KernelOptions


def guest_options(options: argparse.Namespace) -> GuestOptions:
    return GuestOptions(options.cpus, options.memory, options.append, options.icount)


def guest_of(
    arch: Architecture,
    kernel: str,
    options: GuestOptions = GuestOptions(),
    kernel_options: KernelOptions = KernelOptions(),
) -> Guest:
    if kernel == TEST_KERNEL:
        return GuestOnTestKernel(arch, kernel_options, options)
    if kernel_options != KernelOptions():
        raise UsageError("--hz and --with are built into the kernel; add --kernel test")
    return Guest(arch, kernel, options)
