"""The target that boots a kernel under QEMU."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections.abc import Collection, Generator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TextIO

from ..base.architectures import Architecture
from ..base.errors import KernelError, Stopped, UsageError
from ..base.host import last_lines, say
from ..base.installed import lab_program
from ..base.process import Lines, started
from ..images.archive import Archive, base_suite
from ..images.kernels import TEST_KERNEL, VERSION, kernel_image
from ..images.perf import perf_files
from ..images.programs import side_by_side
from ..images.static import guest_binary, libraries_of
from ..job.journal import Json
from ..job.plan import Job, unpack
from ..job.target import Files, Target
from ..models.catalogue import Model, model_for
from ..models.emulator import modelling_qemu
from ..models.switches import TEST, Settings, settings_of
from .console import Console
from .initramfs import initramfs
from .kvm import kvm_options, require_kvm
from .qemu import qemu_command

DEFAULT_SHIFT = "2"  # an instruction takes 4 ns of the guest's time


@dataclass(frozen=True)
class GuestOptions:
    cpus: int = 0  # 0 stands for as few as the model and the switches need
    memory: int = 1024  # MiB
    append: str = ""
    icount: str = ""  # a shift or "off"; empty stands for DEFAULT_SHIFT
    pmu: str = ""  # the name of a model
    switches: tuple[str, ...] = ()  # the values of --with
    perf: str = ""  # a series or a file, which the guest gets as /bin/perf
    accel: str = "tcg"  # or "kvm", for this machine's own CPU and PMU

    def resolve(
        self, arch: Architecture, is_test_kernel: bool = False, usual_model: str = "",
        faults: Collection[str] = (),
    ) -> tuple[Model | None, int, Settings]:
        """The guest's model, its CPUs and its --with. Raises UsageError if the options clash."""
        if self.accel == "kvm":
            require_kvm(arch, self.pmu, self.icount)
        name = "" if self.accel == "kvm" else self.pmu or usual_model
        model = model_for(arch, name) if name else None
        cpus = self.cpus or (model.usual_cpus if model else 1)
        has = [*filter(None, [name]), *[TEST] * is_test_kernel]
        settings = settings_of(self.switches, has, cpus, faults)
        least_cpus = max(settings.least_cpus(), model.least_cpus if model else 1)
        if 0 < self.cpus < least_cpus:
            raise UsageError(f"this --pmu and --with need {least_cpus} CPUs; raise --cpus")
        if model and self.icount == "off":
            raise UsageError("the models count the guest's instructions; drop --icount off")
        return model, max(cpus, least_cpus), settings


def busybox(arch: Architecture) -> Path:
    root = Archive(base_suite(), arch.debian).unpacked("busybox", ["busybox-static"])
    return next(root.glob("**/bin/busybox"))


class Guest(Target):
    """Boots a packaged kernel, or an image of the user's."""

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
        words = ["qemu", arch.name, kernel, *filter(None, [options.pmu])]
        self.label = re.sub(r"[^\w.+-]+", "-", "-".join(words))
        self._binary = binary
        self.programs: dict[str, bytes] = {}  # more files for the guest, by their paths
        self._uses_kvm = options.accel == "kvm"
        self.model, self.cpus, self.settings = options.resolve(
            arch, kernel == TEST_KERNEL, self._usual_model(), self._planted_faults())
        profile = [["--profile", self._profile()]] if self._profile() else []
        self.defaults = {"run": [*profile, ["--tune-system"], ["--disposable"]],
                         "explore": [*profile, ["--tune-system"], ["--disposable"]]}

    def image(self, refresh: bool = False) -> Path:
        return kernel_image(self.arch, self.kernel, refresh)

    def inputs(self) -> list[Path]:
        is_image = self.kernel != TEST_KERNEL and not VERSION.fullmatch(self.kernel)
        perf = self.options.perf
        return [*[Path(self.kernel)] * is_image, *filter(None, [self._binary]),
                *[Path(perf)] * bool(perf and not VERSION.fullmatch(perf))]

    def launcher(self, out: Path) -> list[str]:
        return [lab_program(), "run", "--arch", self.arch.name, "--kernel", self.kernel,
                *self._lab_options(), "--out", str(out), "--"]

    def _lab_options(self) -> list[str]:
        """The options of `lab run` in which this guest differs from the default."""
        usual = asdict(GuestOptions(switches=self.options.switches))
        return [*(f"--{name}={value}"
                  for name, value in asdict(self.options).items() if value != usual[name]),
                *(f"--with={switch}" for switch in self.options.switches)]

    def _profile(self) -> str:
        """Modelled or real hardware has none, and so gets the profile that fits the machine."""
        return "" if self.model or self._uses_kvm else f"qemu-{self.arch.name}"

    def _usual_model(self) -> str:
        return ""

    def _planted_faults(self) -> list[str]:
        return []

    def _kernel_parameters(self) -> list[str]:
        if self._uses_kvm:
            own = []
        elif not self.model:
            # Emulated interrupts are slow, and the kernel would lower its limit on the sample rate.
            own = ["sysctl.kernel.perf_cpu_time_max_percent=99"]
        else:
            own = ["tsc=reliable", "nmi_watchdog=0"] if self.arch.name == "x86_64" else []
        # The self-tests of the ciphers would take half of the boot.
        return ["cryptomgr.notests", *own, *self.settings.kernel_words(bool(self.model))]

    def _board(self) -> list[str]:
        """QEMU's options for the machine type, the CPU and its PMU."""
        if not self.model:
            return self.arch.machine.split()
        return [*self.model.board(self.settings.values),
                "-device", self.settings.device(self.model.name)]

    def _epilogue(self) -> str:
        """Shell text that the guest runs after the job, in the folder whose files come back."""
        return ""

    def _memory(self) -> int:
        """The MiB of the emulated machine."""
        return self.options.memory

    def _boot(self, image: Path, initrd: str, memory: int) -> list[str]:
        """QEMU's options that are the same under any accelerator."""
        parameters = " ".join([f"console={self.arch.console} printk.time=1 panic=-1",
                               *self._kernel_parameters(), self.options.append])
        # Without ACPI an x86 kernel finds only the first core of each socket.
        sockets = f",sockets={self.cpus}" if self.arch.name == "x86_64" else ""
        return [
            *("-smp", f"{self.cpus}{sockets}", "-m", str(memory)),
            *("-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot"),
            *("-kernel", str(image), "-initrd", initrd, "-append", parameters.strip()),
        ]

    def _machine(self, image: Path, initrd: str) -> list[str]:
        if self._uses_kvm:
            return [*kvm_options(self.arch), *self._boot(image, initrd, self._memory())]
        shift = self.options.icount or DEFAULT_SHIFT
        # With -icount the guest's clock counts its instructions, so the host's load does not show.
        clock = [] if shift == "off" else ["-icount", f"shift={shift},sleep=off"]
        return [*self._board(), *clock, "-accel", "tcg", *self._boot(image, initrd, self._memory())]

    def _initramfs(self, job: Job, image: Path) -> bytes:
        """The root file system of the emulated machine, which boots `image`."""
        binary = guest_binary(self.arch, self._binary)
        perf = perf_files(self.arch, self.options.perf) if self.options.perf else {}
        programs = side_by_side(perf, libraries_of(binary, self.arch))
        return initramfs(job, binary, busybox(self.arch), self._epilogue(),
                         {**programs, **self.programs})

    def execute(self, job: Job, log: Path, timeout: float) -> Generator[Json, None, Files]:
        image = self.image()
        qemu = modelling_qemu(self.arch) if self.model else qemu_command(self.arch)
        root = self._initramfs(job, image)
        console = Console()
        self.kernel_log = console.kernel_lines
        if not self.is_quiet:
            say(f"Booting {image} ({self.arch.name})")
        with tempfile.TemporaryFile() as initrd, open(log, "w", buffering=1) as saved:
            initrd.write(root)
            initrd.flush()
            # The initramfs is an unlinked file, so a lab that is killed leaves nothing behind.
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
