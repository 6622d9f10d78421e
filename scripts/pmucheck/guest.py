"""The target that boots a kernel under QEMU's software emulation."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from .architectures import Architecture
from .archive import Archive, base_suite
from .conditions import MODELLED, kernel_words
from .console import Console
from .errors import KernelError, Stopped, UsageError
from .hits import SAVE_HITS, WATCH_FAULTS
from .host import last_lines, say
from .initramfs import initramfs
from .installed import lab_program
from .job import Job, unpack
from .journal import Json
from .kernels import kernel_image
from .process import Lines, started
from .qemu import qemu_command
from .run import Files, Target
from .static import static_binary
from .testkernel import TEST_KERNEL, Variant, built_image, check_architecture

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
class GuestOptions:
    cpus: int = 1
    memory: int = 1024  # MiB
    append: str = ""
    icount: str = ""  # a shift or "off"; empty for 2, at which an instruction takes 4 ns
    # The rest are for the test kernel. Released journals of bisections hold the others' repr.
    hz: int | None = field(default=None, repr=False)
    switches: tuple[str, ...] = field(default=(), repr=False)
    variant: Variant = field(default=Variant(), repr=False)
    watch: bool = field(default=False, repr=False)  # count the hits of the faults that are off


def _busybox(arch: Architecture) -> Path:
    root = Archive(base_suite(), arch.debian).unpacked("busybox", ["busybox-static"])
    return next(root.glob("**/bin/busybox"))


class Guest(Target):
    is_quiet = False

    def __init__(
        self,
        arch: Architecture,
        kernel: str,
        options: GuestOptions = GuestOptions(),
        binary: Path | None = None,
    ) -> None:
        self.arch = arch
        self.kernel = kernel
        self.options = options
        self.label = re.sub(r"[^\w.+-]+", "-", f"qemu-{arch.name}-{kernel}")
        self._binary = binary
        self._modelled = kernel == TEST_KERNEL and arch.name in MODELLED
        self._parameters = self._kernel_parameters()
        # Modelled hardware gets the profile that the real machine would.
        profile = [] if self._modelled else [["--profile", f"qemu-{arch.name}"]]
        self.defaults = {"run": [*profile, ["--tune-system"]],
                         "explore": [*profile, ["--disposable"]]}

    def _kernel_parameters(self) -> list[str]:
        options = self.options
        # Emulated interrupts are slow, and the kernel would lower its limit on the sample rate.
        steady = ["sysctl.kernel.perf_cpu_time_max_percent=99"]
        if self.kernel != TEST_KERNEL:
            if options.hz or options.switches:
                raise UsageError("--hz and --with are built into the kernel; add --kernel test")
            return steady
        check_architecture(self.arch)
        if options.cpus > MOST_TEST_CPUS:
            raise UsageError(f"the test kernel has room for {MOST_TEST_CPUS} CPUs; ask for no more")
        faults = options.variant.faults(self.arch.name)
        switches = kernel_words(self.arch.name, options.switches, faults)
        switches += [WATCH_FAULTS] if options.watch else []
        if not self._modelled:
            return steady + switches
        if options.icount == "off":
            raise UsageError("the models count by the guest's instructions; drop --icount off")
        x86 = ["tsc=reliable", "nmi_watchdog=0"] if self.arch.name == "x86_64" else []
        return [f"pmucheck.shift={options.icount or 2}", *x86, *switches]

    def launcher(self, out: Path) -> list[str]:
        usual = GuestOptions()
        words = [lab_program(), "run", "--arch", self.arch.name, "--kernel", self.kernel]
        for name in ("cpus", "memory", "append", "icount", "hz"):
            if getattr(self.options, name) != getattr(usual, name):
                words.append(f"--{name}={getattr(self.options, name)}")
        words += [f"--with={switch}" for switch in self.options.switches]
        return [*words, "--out", str(out), "--"]

    def image(self, refresh: bool = False) -> Path:
        if self.kernel == TEST_KERNEL:
            return built_image(self.arch, self.options.hz, refresh, self.options.variant)
        return kernel_image(self.arch, self.kernel, refresh)

    def _epilogue(self) -> str:
        if self.options.variant.coverage:
            return SAVE_COVERAGE
        is_armed = any(re.match(r"pmucheck\.\w*fault", word) for word in self._parameters)
        return SAVE_HITS if is_armed else ""

    def _machine(self, image: Path, initrd: str) -> list[str]:
        arch, options = self.arch, self.options
        shift = options.icount or "2"
        # With -icount the guest's clock counts its instructions, so the host's load does not show.
        clock = [] if shift == "off" else ["-icount", f"shift={shift},sleep=off"]
        parameters = " ".join(self._parameters)
        append = f"console={arch.console} printk.time=1 panic=-1 {parameters} {options.append}"
        machine = INTEL_MACHINE if self._modelled and arch.name == "x86_64" else arch.machine
        # Without ACPI an x86 kernel finds only the first core of each socket.
        sockets = f",sockets={options.cpus}" if arch.name == "x86_64" else ""
        return [
            *machine.split(),
            *clock,
            *("-accel", "tcg", "-smp", f"{options.cpus}{sockets}", "-m", str(options.memory)),
            *("-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot"),
            *("-kernel", str(image), "-initrd", initrd, "-append", append.strip()),
        ]

    def execute(self, job: Job, log: Path, timeout: float) -> Generator[Json, None, Files]:
        image = self.image()
        qemu = qemu_command(self.arch)
        binary = static_binary(self.arch, self._binary)
        root = initramfs(job, binary, _busybox(self.arch), self._epilogue())
        console = Console()
        self.last_words = console.kernel_lines
        if not self.is_quiet:
            say(f"Booting {image} ({self.arch.name})")
        with tempfile.TemporaryFile() as initrd, open(log, "w", buffering=1) as saved:
            initrd.write(root)
            initrd.flush()
            # A file without a name leaves nothing behind, however the lab ends.
            command = qemu + self._machine(image, f"/dev/fd/{initrd.fileno()}")
            try:
                with started(command, timeout, subprocess.STDOUT, keep=[initrd.fileno()]) as lines:
                    yield from _watch(lines, console, saved)
                shape, what = "panic", "the guest reset or QEMU exited"
            except TimeoutError:
                shape, what = "hang", f"the guest made no progress for {timeout:g} s"
        if console.done:
            return unpack(console.payload())
        if console.panic:
            shape, what = "panic", f"the kernel panicked ({console.panic})"
        if not console.booted:
            ending = last_lines(log.read_text()) or "  (nothing)"
            raise KernelError(f"{image} did not boot: {what}. The end of {log}:\n{ending}")
        raise Stopped(shape, what)


def _watch(lines: Lines, console: Console, log: TextIO) -> Generator[Json, None, None]:
    for line in lines:
        was_booted = console.booted
        event, text = console.feed(line)
        if text is not None:
            print(text, file=log)
        if event:
            yield event
        if console.done:
            return
        # A stuck kernel may go on printing, so its messages are no progress.
        if text is None or event or console.booted != was_booted:
            lines.progress()
