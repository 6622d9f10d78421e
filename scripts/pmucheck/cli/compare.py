"""`lab compare`: tell whether the head of a branch is worse than its base."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from ..base.errors import UsageError
from ..base.host import printable
from ..base.outputs import write_output
from ..base.trees import content_hash
from ..bisect.branch import Answer, Branch
from ..bisect.git import Tree
from ..images.kbuild import Recipe
from ..images.static import guest_binary
from ..job.guard import guard_files, job_inputs
from ..job.interface import DEFAULT
from ..job.plan import plan_job
from .command import Command
from .guests import guest_architecture, guest_options
from .options import add_build_options, add_machine_options
from .progress import follow

OUTPUTS = ("base", "head", "confirmation", "faults", "comparison.html", "compare.json")
MOST_NAMED = 5


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--tree", type=Path, required=True, metavar="DIR",
        help="a kernel git tree, which is left as it is")
    add("--base", required=True, metavar="REV", help="the commit to compare with")
    add("--head", required=True, metavar="REV", help="the commit to judge")
    add_build_options(parser)
    add_machine_options(parser)


def _few(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def answer_text(answer: Answer) -> str:
    lines = []
    for fault in answer.faults:
        lines += [fault.finding, f"  {fault.reason}"]
        lines += [f"  It also breaks {_few(fault.cases[1:])}"] * (len(fault.cases) > 1)
        lines += [f"  Program: {fault.program}"] * bool(fault.program)
        lines += [f"  Mail: {fault.mail}"]
    lines += [f"Skipped {commit}: {why}" for commit, why in answer.skipped_commits.items()]
    if answer.lost_coverage:
        lines += [f"No longer judged: {_few(list(answer.lost_coverage))}",
                  f"  {next(iter(answer.lost_coverage.values()))}"]
    if answer.unconfirmed:
        lines.append(f"Differed once, and not again: {_few(answer.unconfirmed)}")
    verdict = "worse than" if answer.is_worse else "no worse than"
    judged = "1 case was" if answer.judged == 1 else f"{answer.judged} cases were"
    return "\n".join([*lines, f"{answer.head} is {verdict} {answer.base}, "
                              f"on which {judged} judged."])


def execute(options: argparse.Namespace) -> int:
    if options.target or not (options.arch or options.pmu):
        raise UsageError("'lab compare' boots guests; give --arch or --pmu, and no --target")
    if options.image and not options.build:
        raise UsageError("--image needs --build")
    arch, guest = guest_architecture(options), guest_options(options)
    recipe = Recipe(arch, options.config, options.build, options.image)
    tree = Tree(options.tree, recipe, guest, None)
    read = list(job_inputs(plan_job(["run", *options.args])))
    guard_files([*read, tree.origin, options.tree, *filter(None, [options.config])],
                [options.out / name for name in OUTPUTS])
    if tree.commit(options.base) == tree.commit(options.head):
        raise UsageError("--base and --head are the same commit; to try uncommitted changes, "
                         "give the tree to 'lab run --kernel'")
    files = [guest_binary(arch), *read, *[Path(guest.perf)] * Path(guest.perf).is_file()]
    settings = [arch.name, repr(guest), recipe.fingerprint(),
                content_hash({Path(str(number)): path.read_bytes()
                              for number, path in enumerate(files) if path.is_file()})]
    (options.out / "compare.json").unlink(missing_ok=True)
    branch = Branch(tree, options.args, options.out, options.timeout, settings, follow)
    answer = branch.compare(options.base, options.head)
    saved = {"worse": answer.is_worse, **asdict(answer)}
    write_output(options.out / "compare.json", (json.dumps(saved, indent=1) + "\n").encode())
    print(printable(answer_text(answer)))
    if answer.is_worse:
        return DEFAULT.failed
    return DEFAULT.held if answer.judged else DEFAULT.nothing_judged


COMMAND = Command(
    name="compare",
    about="tell whether the head of a branch is worse than its base, and hand over each fault",
    add_options=add_options,
    execute=execute,
    after_dashes="Words after -- go to 'pmucheck run'. "
                 "The same command resumes an interrupted comparison.",
)
