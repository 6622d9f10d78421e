"""Each walk-through of the manual works as it is written, and prints what it shows."""

import os
import shutil
import sys

import pytest

from pmucheck.base.cache import cache_path

from ..support import ROOT
from ..support.manual import assert_shows, commands_of, follow, run_in

PAGES = [
    "running.md",
    "branch.md",
    "history.md",
    "bisect.md",
    "diagnose.md",
    "cases.md",
    "guests.md",
    "compare.md",
    "explore.md",
    "reproduce.md",
]


def walks():
    for name in PAGES:
        page = f"docs/guide/{name}"
        if commands := commands_of(page, [""]):
            marks = [pytest.mark.guest] * ("scripts/lab" in commands)
            yield pytest.param(page, [""], marks=marks, id=name)
        if commands_of(page, ["slow"]):
            yield pytest.param(page, ["", "slow"], marks=pytest.mark.all_kernels, id=f"all-{name}")


@pytest.fixture
def checkout(pmucheck, tmp_path, monkeypatch):
    """A folder with what the pages use of a checkout, and pmucheck on PATH."""
    folder = tmp_path / "pmucheck"
    links = {name: ROOT / name for name in ("scripts/run", "scripts/lab", "scripts/lib",
                                            "tests/support", "fixtures")}
    for name, target in {**links, "build/pmucheck": pmucheck.path}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(target)
    monkeypatch.setenv("PATH", f"{folder / 'build'}:{os.environ['PATH']}")
    monkeypatch.setenv("PMUCHECK", str(pmucheck.path))
    return folder


@pytest.fixture
def toy_tree(checkout):
    (checkout / "scripts/lab").unlink()
    (checkout / "tests/guest").mkdir()
    for name in ("scripts/lab", "tests/guest/planted-tree"):
        (checkout / name).write_text(
            f"#!/bin/sh\nPYTHONPATH='{ROOT}/scripts' "
            f"exec '{sys.executable}' '{ROOT}/tests/support/toy_tree.py' \"$0\" \"$@\"\n")
        (checkout / name).chmod(0o755)
    yield
    # The lab keeps a clone and images for each tree, and this tree will not be used again.
    for clone in cache_path("bisect").glob("*/source/.git/objects/info/alternates"):
        if clone.read_text().startswith(f"{checkout}/"):
            shutil.rmtree(clone.parents[4])


@pytest.mark.parametrize("page, notes", walks())
def test_walk_through(checkout, request, page, notes):
    commands = commands_of(page, notes)
    if "scripts/run" in commands and not (ROOT / "build/pmucheck").exists():
        pytest.skip("it would build pmucheck a second time; scripts/test runs it")
    if "planted-tree" in commands:
        request.getfixturevalue("toy_tree")
    if "ssh://" in commands:
        request.getfixturevalue("sshd")  # Every host name then leads to it.
    follow(page, checkout, notes)


def test_a_page_that_has_drifted_is_noticed(tmp_path):
    assert_shows("a 1,200 b\nskipped\nc /tmp/x d", "a 7 b\n[...]\nc [...] d")
    for shown in ("a 1 c", "c\na 1 b", "a 1"):
        with pytest.raises(AssertionError):
            assert_shows("a 1 b\nc", shown)
    run_in(tmp_path, "false  # exits with 1\ntrue")
    for commands in ("true  # exits with 1\ntrue", "false\ntrue"):
        with pytest.raises(AssertionError):
            run_in(tmp_path, commands)
