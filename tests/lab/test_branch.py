"""'lab compare', a tree as a kernel and --accel kvm, apart from kernels."""

import json
import platform
import re
import subprocess

import pytest

from pmucheck.base.architectures import architecture
from pmucheck.base.errors import KernelError, UsageError
from pmucheck.bisect import program
from pmucheck.bisect.branch import SWITCHES, Branch, options_among
from pmucheck.bisect.git import Tree
from pmucheck.bisect.working_tree import GuestOnTree
from pmucheck.images.kbuild import Recipe
from pmucheck.targets import kvm
from pmucheck.targets.guest import Guest, GuestOptions
from pmucheck.targets.local import Local
from pmucheck.targets.printed import Ending

from ..support.runs import OUTLIER_CASE, outlier_profile
from .test_bisect import make_history

ARCH = architecture(platform.machine())
# A commit's file `state` is its image, and the commit does not build if that says so.
RECIPE = Recipe(ARCH, command="cp state image; ! grep -q x image", image="image")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PMUCHECK_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def compare(pmucheck, tmp_path, write, monkeypatch):
    """Each letter of a commit's state breaks the case of that name, by a limit of 0."""
    monkeypatch.setenv("PMUCHECK", str(pmucheck.path))
    cases = write("cases.yaml",
                  json.dumps([{**OUTLIER_CASE, "id": f"own.{name}"} for name in "abc"]))
    runs = []

    def guest(tree, commit, log):
        profile = outlier_profile(1)
        profile["rules"] += [{**outlier_profile(0)["rules"][0], "when": {"case": f"own.{name}"}}
                             for name in tree.image(commit, log).read_text() if name in "abc"]
        target = Local(pmucheck.path)
        target.defaults = {"run": [["--profile", str(write("limits.yaml", json.dumps(profile)))]]}
        runs.append(commit)
        return target

    def run_here(target, sources, out, timeout):
        """The limit is the commit's, so the program is printed again."""
        case = re.search(r"own\.[abc]", sources[0].read_text())[0]
        done = subprocess.run([pmucheck.path, "reproduce", case, "--cases", cases, "--run",
                               *target.defaults["run"][0]], capture_output=True, text=True)
        return [Ending(done.returncode, done.stdout.splitlines())]

    monkeypatch.setattr(Tree, "guest", guest)
    monkeypatch.setattr(program, "run_in", run_here)

    def run(states):
        if not (tmp_path / "tree").exists():
            run.commits = make_history(tmp_path / "tree", states)
        runs.clear()
        branch = Branch(Tree(tmp_path / "tree", RECIPE, GuestOptions(), None),
                        ["own.*", "--cases", str(cases)], tmp_path / "out", 60, [],
                        lambda each: list(each.results()))
        return branch.compare(run.commits[0], run.commits[-1])

    run.runs = runs
    return run


def test_each_fault_has_its_commit_its_cases_and_its_mail(compare):
    states = ["", "", "ab", "ab", "x", "ab", "ab", "abc", "abc"]
    answer = compare(states)
    assert sorted((compare.commits.index(fault.commit), sorted(fault.cases))
                  for fault in answer.faults) == [(2, ["own.a", "own.b"]), (7, ["own.c"])]
    for fault in answer.faults:
        with open(fault.mail) as mail:
            text = mail.read()
        assert f"Fixes: {fault.commit[:12]}" in text and "To: Test <test@example.invalid>" in text
        assert "On that commit it exits with 1" in text and "On its parent it exits with 0" in text
    ((skipped, why),) = answer.skipped_commits.items()
    assert "Commit 4" in skipped and "does not build" in why
    assert compare(states).faults == answer.faults and compare.runs == []


def test_an_old_fault_does_not_make_a_branch_worse(compare):
    answer = compare(["a", "a", "a"])
    assert not answer.is_worse and answer.judged == 3 and len(compare.runs) == 2


def test_a_head_that_does_not_build_is_named(compare):
    with pytest.raises(KernelError, match="Commit 1.*does not build"):
        compare(["", "x"])


def test_other_cases_get_the_options_and_not_the_globs():
    words = ["a.*", "--strict", "b", "--trials=2", "--cases", "mine"]
    assert options_among(words, ["--trials"]) == ["--strict", "--cases", "mine"]


def test_the_switches_are_the_options_of_run_that_take_no_value(pmucheck):
    usage = pmucheck("run", "--help", status=0).stdout
    assert set(re.findall(r"^  (--[a-z-]+)  ", usage, re.MULTILINE)) == set(SWITCHES)


def test_a_tree_is_built_as_it_stands_and_is_left_so(tmp_path):
    tree = tmp_path / "tree"
    make_history(tree, ["old"])
    recipe = Recipe(ARCH, command="cat state new >image; test ! -e built.o", image="image")
    changes = {"state": "edited ", "new": "added", ".gitignore": "*.o", "built.o": ""}
    for name, text in changes.items():
        (tree / name).write_text(text)

    def files():
        return {path: path.read_bytes() for path in tree.rglob("*") if path.is_file()}

    before = files()
    assert GuestOnTree(tree, recipe, GuestOptions()).image().read_text() == "edited added"
    assert files() == before


def test_ccache_does_not_put_an_earlier_kernel_into_the_image(tmp_path, write, monkeypatch):
    """x86's piggy.S is the same for any two kernels that compress to the same size."""
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / "ccache"))
    monkeypatch.setenv("CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime")
    write("work/source/piggy.S", '.incbin "kernel"\n')
    write("work/source/Makefile", f"""
        allnoconfig:
        {ARCH.kbuild_image.split("/")[-1]}:
        \tmkdir -p $(dir $(O)/{ARCH.kbuild_image})
        \t$(CC) -Wp,-MMD,piggy.d -c -o $(O)/{ARCH.kbuild_image} piggy.S
    """)
    for kernel in ("the old kernel", "the new kernel"):
        source = write("work/source/kernel", kernel).parent
        built = Recipe(ARCH).build(source, "", tmp_path / "log")
        assert kernel.encode() in built.image.read_bytes()


@pytest.mark.parametrize("arguments, message", [
    ("compare --tree tree --base HEAD --head HEAD~", "give --arch"),
    ("compare --arch s390x --tree tree --base HEAD --head HEAD", "the same commit"),
    ("compare --arch s390x --tree tree --base v1 --head HEAD", "'v1' is no commit"),
    ("compare --arch s390x --tree nowhere --base v1 --head HEAD", "not a git tree"),
    ("compare --pmu cpumf --icount off --tree tree --base HEAD~ --head HEAD", "drop --icount"),
    ("bisect a --pmu cpumf --icount off --tree tree --good HEAD~ --bad HEAD", "drop --icount"),
    ("run --arch s390x --kernel tree --hz 100", "add --kernel test"),
    ("run --arch aarch64 --kernel tree --nested", "cannot boot 'tree'"),
    ("run --arch s390x --kernel 6.12 --config c", "need a tree"),
    ("run --pmu intel --kernel 6.12 --accel kvm", "--accel kvm"),
    ("run --arch aarch64 --kernel 6.12 --nested --accel kvm", "--accel kvm"),
])
def test_bad_options_are_explained(lab, tmp_path, arguments, message):
    make_history(tmp_path / "tree", "oo")
    assert message in lab(*arguments.split(), "--out", "out", status=2).stderr


def test_kvm_gets_the_hosts_cpu_and_none_of_the_emulators_excuses(tmp_path, monkeypatch):
    monkeypatch.setattr(kvm, "DEVICE", str(tmp_path / "kvm"))
    with pytest.raises(UsageError, match="which this machine lacks"):
        Guest(ARCH, "6.12", GuestOptions(accel="kvm"))
    (tmp_path / "kvm").touch()
    guest = Guest(ARCH, "6.12", GuestOptions(accel="kvm"))
    line = " ".join(guest._machine(tmp_path / "image", "initrd"))
    assert "-accel kvm" in line and "-cpu host" in line and "-icount" not in line
    assert ["--profile"] not in [option[:1] for option in guest.defaults["run"]]
    assert "--accel=kvm" in guest.launcher(tmp_path)
