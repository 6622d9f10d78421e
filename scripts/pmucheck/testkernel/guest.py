"""The target that boots the test kernel, with its planted faults."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ..base.architectures import Architecture
from ..base.errors import UsageError
from ..images.kernels import TEST_KERNEL
from ..models.catalogue import USUAL_MODELS
from ..targets.guest import Guest, GuestOptions
from .hits import PERF_FAULT, SAVE_HITS, WATCH_FAULTS, saving_perf_hits
from .image import Variant, built_image, check_architecture
from .perf import is_test_perf, perf_faults

MOST_TEST_CPUS = 8
# A file of debugfs has no size, so cp would copy nothing. Its name follows image.profile_name().
SAVE_COVERAGE = """\
mount -t debugfs debug /sys/kernel/debug
for file in $(find /sys/kernel/debug/gcov -name '*.gcda'); do
  cat $file >$(echo ${file##*/build/} | sed 's,^kernel/events/,,; s,/,-,g')
done"""


@dataclass(frozen=True)
class KernelOptions:
    hz: int | None = None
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
        self._kernel_options = kernel_options
        self._symbols = {each.name: each.symbol
                         for each in kernel_options.variant.faults(arch.name)}
        in_perf = perf_faults() if is_test_perf(options.perf) else []
        self._perf_symbols = {each.name: each.symbol for each in in_perf}
        super().__init__(arch, TEST_KERNEL, options, binary)
        if len(self._perf_symbols.keys() & set(self.settings.faults)) > 1:
            raise UsageError("the test perf takes one fault at a time; drop the other --with")

    def image(self, refresh: bool = False) -> Path:
        own = self._kernel_options
        return built_image(self.arch, own.hz, refresh, own.variant)

    def _usual_model(self) -> str:
        """A model runs its CPUs in turn, so a guest whose CPUs run at once has none."""
        return "" if self.options.icount == "off" else USUAL_MODELS.get(self.arch.name, "")

    def _planted_faults(self) -> list[str]:
        return [*self._symbols, *self._perf_symbols]

    def _lab_options(self) -> list[str]:
        hz = self._kernel_options.hz
        return [*super()._lab_options(), *([f"--hz={hz}"] if hz else []),
                *["--debug"] * self._kernel_options.variant.debug]

    def _kernel_parameters(self) -> list[str]:
        words = {name: f"pmucheck.fault={symbol}" for name, symbol in self._symbols.items()}
        words |= {name: f"{PERF_FAULT}={symbol}" for name, symbol in self._perf_symbols.items()}
        return [*super()._kernel_parameters(), f"pmucheck.seed={self.settings.seed}",
                *(words[name] for name in self.settings.faults),
                *[WATCH_FAULTS, f"{PERF_FAULT}=watch"] * self._kernel_options.count_hits]

    def _epilogue(self) -> str:
        if self._kernel_options.variant.coverage:
            return SAVE_COVERAGE
        if self._kernel_options.count_hits and self._perf_symbols:
            return f"{SAVE_HITS}\n{saving_perf_hits(list(self._perf_symbols.values()))}"
        return SAVE_HITS if self.settings.faults or self._kernel_options.count_hits else ""
