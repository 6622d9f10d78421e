"""Makes the guest that a command's options ask for."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..base.architectures import Architecture, architecture
from ..base.errors import UsageError
from ..bisect.working_tree import GuestOnTree
from ..images.kbuild import Recipe
from ..images.kernels import TEST_KERNEL
from ..models.catalogue import MODELS, model_for
from ..targets.guest import Guest, GuestOptions
from ..targets.nested import NestedGuest
from ..testkernel.guest import GuestOnTestKernel, KernelOptions
from ..testkernel.image import Variant
from ..testkernel.perf import perf_named


def guest_architecture(options: argparse.Namespace, usual: str = "") -> Architecture:
    """That of --arch, or else that of --pmu."""
    arch = architecture(options.arch or (MODELS[options.pmu].arch if options.pmu else usual))
    if options.pmu:
        model_for(arch, options.pmu)
    return arch


def guest_options(options: argparse.Namespace) -> GuestOptions:
    perf = perf_named(guest_architecture(options), options.perf) if options.perf else ""
    return GuestOptions(options.cpus, options.memory, options.append, options.icount, options.pmu,
                        tuple(options.switches), perf, options.accel)


def guest_of(
    arch: Architecture, kernel: str, options: GuestOptions = GuestOptions(), hz: int | None = None,
    debug: bool = False, nested: bool = False, recipe: Recipe | None = None,
) -> Guest:
    """With a `recipe`, `kernel` is the folder of a git tree."""
    if nested and options.accel == "kvm":
        raise UsageError("--nested emulates the host of KVM; drop it or --accel kvm")
    if kernel == TEST_KERNEL and not nested:
        return GuestOnTestKernel(arch, KernelOptions(hz, Variant(debug=debug)), options)
    if hz or debug:
        raise UsageError(f"--{'hz' if hz else 'debug'} is built into the kernel; add --kernel test")
    if nested:
        return NestedGuest(arch, kernel, options)
    return GuestOnTree(Path(kernel), recipe, options) if recipe else Guest(arch, kernel, options)
