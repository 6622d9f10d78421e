"""The target that boots the test kernel, with its modelled PMU and its switches."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from ..base.architectures import Architecture
from ..base.errors import UsageError
from ..images.kernels import TEST_KERNEL
from ..targets.guest import DEFAULT_SHIFT, Guest, GuestOptions
from .conditions import MODELLED, kernel_words
from .hits import SAVE_HITS, WATCH_FAULTS
from .image import Variant, built_image, check_architecture

MOST_TEST_CPUS = 8
# A Skylake server's identity on the plain CPU, and an HPET whose comparators can send NMIs.
INTEL_MACHINE = (
    "-M q35 -cpu qemu64,vendor=GenuineIntel,family=6,model=85,stepping=4,model-id=Skylake "
    f"-global hpet.msi=on -global hpet.timers={MOST_TEST_CPUS}"
)
# A file of debugfs has no size, so cp would copy nothing.
SAVE_COVERAGE = """\
mount -t debugfs debug /sys/kernel/debug
for file in $(find /sys/kernel/debug/gcov -name '*.gcda'); do cat $file >${file##*/}; done"""


@dataclass(frozen=True)
class KernelOptions:
    hz: int | None = None
    switches: tuple[str, ...] = ()  # the values of --with
    variant: Variant = Variant()
    count_hits: bool = False  # the kernel counts how often it reaches each fault that is off


class GuestOnTestKernel(Guest):
    def __init__(
        self,
        arch: Architecture,
        kernel_options: KernelOptions = KernelOptions(),
        options: GuestOptions = GuestOptions(),
        binary: Path | None = None,
    ) -> None:
        check_architecture(arch)
        if options.cpus > MOST_TEST_CPUS:
            raise UsageError(f"the test kernel has room for {MOST_TEST_CPUS} CPUs; ask for no more")
        faults = kernel_options.variant.faults(arch.name)
        self._switches = kernel_words(arch.name, kernel_options.switches, faults)
        self._switches += [WATCH_FAULTS] if kernel_options.count_hits else []
        self._kernel_options = kernel_options
        self._is_modelled = arch.name in MODELLED
        if self._is_modelled and options.icount == "off":
            raise UsageError("the models count by the guest's instructions; drop --icount off")
        super().__init__(arch, TEST_KERNEL, options, binary)

    def image(self, refresh: bool = False) -> Path:
        own = self._kernel_options
        return built_image(self.arch, own.hz, refresh, own.variant)

    def _lab_options(self) -> list[str]:
        own = self._kernel_options
        hz = [f"--hz={own.hz}"] if own.hz else []
        return [*super()._lab_options(), *hz, *(f"--with={switch}" for switch in own.switches)]

    def _profile_options(self) -> list[list[str]]:
        # Modelled hardware gets the profile that the real machine would.
        return [] if self._is_modelled else super()._profile_options()

    def _kernel_parameters(self) -> list[str]:
        if not self._is_modelled:
            return [*super()._kernel_parameters(), *self._switches]
        x86 = ["tsc=reliable", "nmi_watchdog=0"] if self.arch.name == "x86_64" else []
        return [f"pmucheck.shift={self.options.icount or DEFAULT_SHIFT}", *x86, *self._switches]

    def _board(self) -> str:
        return INTEL_MACHINE if self.arch.name == "x86_64" else super()._board()

    def _epilogue(self) -> str:
        if self._kernel_options.variant.coverage:
            return SAVE_COVERAGE
        counts_hits = any(re.match(r"pmucheck\.\w*fault", word) for word in self._switches)
        return SAVE_HITS if counts_hits else ""
