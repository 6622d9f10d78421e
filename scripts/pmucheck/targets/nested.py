"""The target that is a KVM guest of an emulated machine, and so has KVM's virtual PMU."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base.architectures import Architecture
from ..base.errors import UsageError
from ..images.archive import QEMU_SUITE, Archive
from ..images.kernels import VERSION
from ..images.modules import packaged_modules
from ..images.programs import packaged_program
from ..job.plan import Job
from .guest import Guest, GuestOptions, busybox
from .initramfs import archive


@dataclass(frozen=True)
class Nesting:
    pmu: str  # the model that the host needs
    host_machine: str  # the emulated machine's type
    host_cpu: str  # its CPU, or with a model the features that the model's CPU lacks
    guest_machine: str
    module: str = ""  # KVM, where it is not built in
    firmware: tuple[str, ...] = ()


NESTINGS = {
    # KVM asks for 64-bit counters. Before PMUv3p5 the host chains two, which QEMU does not emulate.
    "aarch64": Nesting("", "virt,virtualization=on,gic-version=3", "neoverse-n2,pauth=off",
                       "virt,gic-version=3"),
    "x86_64": Nesting("amd", "q35", "+svm,+npt", "q35,smm=off", "kvm-amd",
                      ("seabios/bios-256k.bin", "qemu/linuxboot_dma.bin", "qemu/kvmvapic.bin")),
}
HOST_MEMORY = 512  # MiB, beside the guest's

# The host gives its console to the guest, and resets when the guest does.
HOST_INIT = """\
#!/bin/busybox sh
/bin/busybox mount -t devtmpfs dev /dev
exec </dev/null >/dev/console 2>&1
/bin/busybox mount -t proc proc /proc
/bin/busybox --install -s /bin
export PATH=/bin LD_LIBRARY_PATH=/lib
mount -t sysfs sys /sys
{modules}
dmesg -n 5
{qemu}
reboot -f
"""


def module_parameters(module: str, append: str) -> list[str]:
    """The words of a kernel command line that are a module's, since insmod does not read it."""
    pairs = (word.partition(".") for word in append.split())
    return [setting for owner, _, setting in pairs
            if setting and owner.replace("_", "-") == module.replace("_", "-")]


def _nesting_for(arch: Architecture, kernel: str, pmu: str) -> Nesting:
    if arch.name not in NESTINGS:
        raise UsageError(f"--nested has no KVM with a PMU for {arch.name}; "
                         "use --arch aarch64 or --pmu amd")
    nesting = NESTINGS[arch.name]
    if pmu != nesting.pmu:
        raise UsageError(f"--nested on {arch.name} needs --pmu {nesting.pmu}, "
                         "since QEMU emulates AMD's virtualisation and not Intel's")
    if not VERSION.fullmatch(kernel):
        raise UsageError(f"--nested takes KVM from Debian's kernel, so it cannot boot '{kernel}'; "
                         "give --kernel a series (6.12) or a release (6.16.3)")
    return nesting


class NestedGuest(Guest):
    """Both levels boot one kernel, with the same parameters and as many CPUs."""

    def __init__(self, arch: Architecture, kernel: str, options: GuestOptions) -> None:
        self._nesting = _nesting_for(arch, kernel, options.pmu)
        super().__init__(arch, kernel, options)
        self.label += "-nested"

    def _lab_options(self) -> list[str]:
        return [*super()._lab_options(), "--nested"]

    def _memory(self) -> int:
        return self.options.memory + HOST_MEMORY

    def _board(self) -> list[str]:
        board, nesting = super()._board(), self._nesting
        board[board.index("-M") + 1] = nesting.host_machine
        cpu = board.index("-cpu") + 1
        board[cpu] = f"{board[cpu]},{nesting.host_cpu}" if self.model else nesting.host_cpu
        return board

    def _inner_qemu(self) -> Sequence[str]:
        cpu = "host,pmu=on"
        if self.model:
            cpu += f",model-id={self.model.announcement(self.settings.values, under_kvm=True)}"
        return [self.arch.qemu, "-L", "/firmware", "-accel", "kvm",
                "-M", self._nesting.guest_machine, "-cpu", cpu,
                *self._boot(Path("/guest/image"), "/guest/initramfs", self.options.memory)]

    def _initramfs(self, job: Job, image: Path) -> bytes:
        arch, nesting = self.arch, self._nesting
        packages = Archive(QEMU_SUITE, arch.debian).unpacked(
            arch.qemu_package, [arch.qemu_package], closure=True)
        modules = packaged_modules(arch, image, nesting.module) if nesting.module else {}
        loading = (["insmod", f"/modules/{name}.ko", *module_parameters(name, self.options.append)]
                   for name in modules)
        init = HOST_INIT.format(modules="\n".join(map(shlex.join, loading)),
                                qemu=shlex.join(self._inner_qemu()))
        return archive({
            "init": init.encode(),
            "bin/busybox": busybox(arch).read_bytes(),
            "guest/image": image.read_bytes(),
            "guest/initramfs": super()._initramfs(job, image),
            **packaged_program([packages], arch.qemu, arch),
            **{f"modules/{name}.ko": module for name, module in modules.items()},
            **{f"firmware/{Path(name).name}": (packages / "usr/share" / name).read_bytes()
               for name in nesting.firmware},
        })
