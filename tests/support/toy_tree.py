"""Stands in for tests/guest/planted-tree and for the lab that boots its kernels.

A real tree takes minutes to build. This one's Makefile copies the test kernel, and appends the
file `parameters` to the image. The lab moves that to the kernel's command line, where it switches
a planted fault on. Git, the lab's make commands, the guests and the verdicts are all real.
"""

import os
import subprocess
import sys
from pathlib import Path

from pmucheck.base.architectures import ARCHITECTURES
from pmucheck.cli.main import main
from pmucheck.targets.guest import Guest
from pmucheck.testkernel.faults import planted_faults
from pmucheck.testkernel.image import built_image

FAULT = "member-value-stale"
SEPARATOR = "@@parameters"
MAKEFILE = """\
allnoconfig:
\tcp $(KCONFIG_ALLCONFIG) $(O)/.config
bzImage:
\tmkdir -p $(O)/arch/x86/boot
\techo {separator} | cat {image} - parameters >$(O)/arch/x86/boot/bzImage
"""


def make_tree(folder):
    def git(*words):
        subprocess.run(["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid",
                        *words], cwd=folder, check=True)

    def commit(subject, parameters, *tags):
        (folder / "parameters").write_text(parameters)
        git("add", ".")
        git("commit", "-q", "--allow-empty", "--no-gpg-sign", "-m", subject)
        for tag in tags:
            git("update-ref", f"refs/tags/{tag}", "HEAD")

    folder.mkdir()
    git("init", "-q")
    image = built_image(ARCHITECTURES["x86_64"])
    (folder / "Makefile").write_text(MAKEFILE.format(separator=SEPARATOR, image=image))
    (symbol,) = (each.symbol for each in planted_faults("x86_64") if each.name == FAULT)
    commit("Import the test kernel", "", "first")
    commit("Change nothing", "", "sound")
    commit("perf/x86: leave the leader's overhead out of a member's count",
           f"pmucheck.fault={symbol}", "planted", "last")


def lab():
    boot = Guest._boot

    def boot_with_parameters(guest, image, *more):
        words = boot(guest, image, *more)
        _, found, parameters = image.read_bytes().rpartition(SEPARATOR.encode())
        if found:
            words[words.index("-append") + 1] += " " + parameters.decode().strip()
        return words

    Guest._boot = boot_with_parameters
    return main()


if __name__ == "__main__":
    if os.path.basename(sys.argv.pop(1)) == "lab":
        sys.exit(lab())
    make_tree(Path(sys.argv[1]))
