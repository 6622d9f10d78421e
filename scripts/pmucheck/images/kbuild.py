"""Builds a kernel from a tree: a step of a bisection, or the test kernel."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from ..base.architectures import Architecture
from ..base.errors import KernelError, UsageError
from ..base.host import build_jobs, install, need_compiler
from ..base.process import logged

BUILD_PACKAGES = ("make", "gcc", "flex", "bison", "bc", "libelf-dev", "ccache")
# ccache's depend mode saves a run of the preprocessor on a miss, but it does not see the file that
# an .incbin reads. x86's piggy.S would then get any earlier kernel of the same compressed size.
COMPILER_LAUNCHER = """\
#!/bin/sh
for source; do :; done
if [ -f "$source" ] && grep -qF .incbin "$source"; then exec "$@"; fi
CCACHE_DEPEND=1 exec ccache "$@"
"""


@dataclass(frozen=True)
class Built:
    source: Path
    objects: Path
    image: Path
    tag: str  # LOCALVERSION, the suffix of the kernel's release

    def environment(self) -> dict[str, str]:
        """The variables that make gets, as do the user's --build and --install commands."""
        return {
            "KERNEL_SOURCE": str(self.source),
            "KERNEL_BUILD": str(self.objects),
            "KERNEL_IMAGE": str(self.image),
            "LOCALVERSION": self.tag,
            # These let ccache serve one tree from another's results.
            "CCACHE_BASEDIR": str(self.source.parent),
            "CCACHE_NOHASHDIR": "1",
            "KBUILD_BUILD_TIMESTAMP": os.environ.get("KBUILD_BUILD_TIMESTAMP", "@0"),
        }


@dataclass(frozen=True)
class Recipe:
    arch: Architecture
    config: Path | None = None
    command: str | None = None
    image: str | None = None
    settings: bytes = b""  # lines that are appended to the minimal configuration

    def configuration(self) -> bytes:
        if not self.config:
            folder = Path(__file__).parent / "kconfig"
            names = ("common.config", f"{self.arch.name}.config")
            return b"".join((folder / name).read_bytes() for name in names) + self.settings
        if not self.config.is_file():
            raise UsageError(f"--config {self.config}: there is no such file; check the path")
        return self.config.read_bytes()

    def fingerprint(self) -> str:
        how = f"{self.command}\0{COMPILER_LAUNCHER}\0".encode()
        return hashlib.sha256(how + self.configuration()).hexdigest()[:16]

    def install_tools(self) -> None:
        if self.command:
            return
        install(*BUILD_PACKAGES, *(["libssl-dev"] if self.config else []))
        need_compiler(self.arch)

    def _make_commands(self, objects: Path, config: Path) -> list[list[str]]:
        arch, launcher = self.arch, objects.with_name("launcher")
        launcher.write_text(COMPILER_LAUNCHER)
        launcher.chmod(0o755)
        make = [
            *("make", "-s", f"-j{build_jobs()}", f"O={objects}", f"ARCH={arch.kbuild_arch}"),
            *(f"CROSS_COMPILE={arch.triplet}-", f"CC={launcher} {arch.triplet}-gcc"),
        ]
        if self.config:
            copy = ["cp", str(config), str(objects / ".config")]
            return [copy, [*make, "olddefconfig"], [*make, "all", Path(arch.kbuild_image).name]]
        configure = [*make, f"KCONFIG_ALLCONFIG={config}", "allnoconfig"]
        return [configure, [*make, Path(arch.kbuild_image).name]]

    def build(self, source: Path, tag: str, log: Path) -> Built:
        """Raises KernelError if this commit does not build."""
        objects, config = source.with_name("build"), source.with_name("config")
        objects.mkdir(exist_ok=True)
        config.write_bytes(self.configuration())
        if self.command:
            image = source / (self.image or self.arch.kbuild_image)
            commands = [["sh", "-ec", self.command]]
        else:
            image = objects / self.arch.kbuild_image
            commands = self._make_commands(objects, config)
        built = Built(source, objects, image, tag)
        if not image.resolve().is_relative_to(source.parent.resolve()):
            raise UsageError(f"--image {self.image} is outside the tree; give a path inside it")
        # A build that makes no image must not leave the previous commit's image to be booted.
        image.unlink(missing_ok=True)
        for command in commands:
            if logged(command, source, {**built.environment(), "KERNEL_CONFIG": str(config)}, log):
                lines = log.read_text(errors="replace").splitlines()
                cause = next((line for line in lines if "error" in line), "".join(lines[-1:]))
                raise KernelError(f"it does not build; see {log}\n  {cause}".rstrip())
        return built
