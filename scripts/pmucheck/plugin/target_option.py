"""Turns the text of a --target option into a target."""

from __future__ import annotations

from pathlib import Path

from ..base.architectures import architecture
from ..base.errors import UsageError
from ..images.kernels import TEST_KERNEL, VERSION, check_image
from ..job.target import Target
from ..targets.guest import Guest
from ..targets.local import Local
from ..targets.ssh import Ssh


def parse_target(text: str, binary: Path) -> Target:
    """`binary` is this machine's pmucheck."""
    if text == "local":
        return Local(binary)
    if text.startswith("ssh://"):
        return Ssh(text, binary)
    parts = text.split(":", 2)
    if parts[0] != "qemu" or len(parts) != 3:
        raise UsageError(
            f"'{text}' is not a target; write local, qemu:ARCH:KERNEL or ssh://[USER@]HOST[:PORT]"
        )
    arch, kernel = architecture(parts[1]), parts[2]
    if kernel == TEST_KERNEL:
        # Only this target needs the code that plants faults in a kernel's source.
        from ..testkernel.guest import GuestOnTestKernel

        return GuestOnTestKernel(arch, binary=binary)
    if not VERSION.fullmatch(kernel):
        check_image(arch, Path(kernel))
    return Guest(arch, kernel, binary=binary)
