"""`lab bisect`: find the kernel or the commit that breaks a case, or fixes it."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..base.errors import UsageError
from ..base.host import printable
from ..bisect.git import Tree, bisect_tree
from ..bisect.packages import bisect_packages
from ..bisect.reboot import Rebooter
from ..bisect.steps import Steps
from ..images.kbuild import Recipe
from ..targets.ssh import Ssh
from .command import Command
from .guests import guest_architecture, guest_options
from .options import add_build_options, add_machine_options, count

# Each row has an option, and the options of which at least one must be given with it.
NEEDS = (
    ("config", ["tree"]),
    ("build", ["tree"]),
    ("image", ["build"]),
    ("install", ["target"]),
    ("target", ["tree"]),
    ("target", ["install"]),
    ("target", ["config", "build"]),  # the minimal configuration boots only under QEMU
)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("case", metavar="CASE")
    add("--good", required=True, help="a release, or with --tree a commit, where the case holds")
    add("--bad", required=True, help="one where it is violated; if it is the older, finds the fix")
    add("--tree", type=Path, metavar="DIR", help="a kernel git tree, which is left as it is")
    add_build_options(parser)
    add("--install", metavar="COMMAND", help="installs the kernel on the target and reboots it")
    add("--runs", type=count, default=1, metavar="N",
        help="how many clean runs it takes at least to call a kernel good (%(default)s)")
    add_machine_options(parser)


def execute(options: argparse.Namespace) -> int:
    given = {name for name, value in vars(options).items() if value}
    for name, needs in NEEDS:
        if name in given and not given & set(needs):
            raise UsageError(f"--{name} needs {' or '.join('--' + each for each in needs)}")
    if bool(given & {"arch", "pmu", "switches"}) == ("target" in given) or not (
        given & {"arch", "pmu", "target"}
    ):
        raise UsageError("give --arch or --pmu for guests, or else --target ssh://HOST for a real "
                         "machine")
    machine = None
    if options.target:
        machine = Rebooter(Ssh(options.target), options.install, options.timeout)
    arch = machine.ssh.architecture() if machine else guest_architecture(options)
    guest = guest_options(options)
    recipe = Recipe(arch, options.config, options.build, options.image)
    settings = [arch.name, options.target, repr(guest), recipe.fingerprint()]
    tree = Tree(options.tree, recipe, guest, machine) if options.tree else None
    inputs = [path for path in (tree and tree.origin, options.tree, options.config) if path]
    steps = Steps(options.case, options.args, options.out, options.timeout, options.runs, settings,
                  inputs)
    if tree:
        finding = bisect_tree(tree, steps, options.good, options.bad)
    else:
        finding = bisect_packages(arch, guest, steps, options.good, options.bad, options.refresh)
    steps.save(finding)
    print(printable(finding.text))
    return 0 if len(finding.suspects) == 1 else 1


COMMAND = Command(
    name="bisect",
    about="find the kernel or the commit that breaks a case, or fixes it",
    add_options=add_options,
    execute=execute,
    after_dashes="Words after -- go to 'pmucheck run'. "
                 "The same command resumes an interrupted bisection.",
)
