"""A guest on this machine's own CPU and PMU."""

from __future__ import annotations

import os
import platform

from ..base.architectures import Architecture
from ..base.errors import UsageError

DEVICE = "/dev/kvm"
# QEMU gives an x86 guest no PMU unless it is asked to. s390 and POWER have no such switch.
BOARDS = {
    "x86_64": "-M q35 -cpu host,pmu=on",
    "aarch64": "-M virt,gic-version=host -cpu host,pmu=on",
    "s390x": "-M s390-ccw-virtio -cpu host",
    "ppc64le": "-M pseries,x-vof=on -cpu host",
}


def require_kvm(arch: Architecture, pmu: str, icount: str) -> None:
    if arch.name != platform.machine():
        raise UsageError(f"--accel kvm runs only {platform.machine()} guests on this machine; "
                         f"drop it to emulate {arch.name}")
    if pmu or icount:
        raise UsageError("--accel kvm uses this machine's own PMU and clock; "
                         f"drop --{'pmu' if pmu else 'icount'}")
    if not os.path.exists(DEVICE):
        raise UsageError(f"--accel kvm needs {DEVICE}, which this machine lacks; load KVM's "
                         "module, or drop the option and give --pmu for a modelled PMU")
    if not os.access(DEVICE, os.R_OK | os.W_OK):
        raise UsageError(f"--accel kvm cannot open {DEVICE}; add this user to the group kvm")


def kvm_options(arch: Architecture) -> list[str]:
    return [*BOARDS[arch.name].split(), "-accel", "kvm"]
