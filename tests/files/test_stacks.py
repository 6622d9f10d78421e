"""The causes truncated-stacks and broken-stacks."""

import pytest

from ..support import ROOT
from ..support.made_up_recordings import (BRANCH_STACK, CALLCHAIN, CYCLES, KERNEL, PID, USER,
                                          USER_DEFERRED, MadeUpRecording, named_causes)
from .recordings import listed, unpacked

STACKS = ROOT / "fixtures/stacks"
APP, LOADER, LIBC, LIBRARY, JIT, JUNK = (number << 22 | 0x104 for number in range(1, 7))
IN_KERNEL = 0xFFFFFFFF81000104


def map_code(made, pid=PID):
    for address, name in [(APP, "/bin/app"), (LOADER, "/lib/ld-linux.so.2"), (JIT, "//anon"),
                          (LIBC, "/lib/libc.so.6"), (LIBRARY, "/lib/libz.so.1")]:
        made.mmap(address & ~0xFFF, name, pid)


def with_chains(*chains, **attr):
    """Each chain 20 times. The mappings come last, as they can from another ring."""
    made = MadeUpRecording(fields=CALLCHAIN, **attr)
    for chain in chains * 20:
        made.sample(chain=chain)
    map_code(made)
    return made


def causes_in(pmucheck, made):
    return named_causes(pmucheck.report("check", "-", input=bytes(made)))


@pytest.mark.parametrize("name, cause, words, remedy", [
    ("cut", "truncated-stacks", "at 127 frames", "kernel.perf_event_max_stack"),
    ("bare", "broken-stacks", "/deep-bare", "deep-bare with -fno-omit-frame-pointer"),
    ("library", "broken-stacks", "/libbare.so", "--call-graph dwarf"),
    ("dump-cut", "truncated-stacks", "8,192 bytes", "--call-graph dwarf,65528"),
])
def test_a_real_recording_gets_its_cause(pmucheck, tmp_path, name, cause, words, remedy):
    report = pmucheck.report("check", unpacked(tmp_path, STACKS / f"{name}.data.xz"), status=0)
    (shortfall,) = named_causes(report).values()
    assert shortfall["cause"] == cause and shortfall["share"] > 0.9
    assert words in shortfall["text"] and remedy in shortfall["remedy"]
    assert len(report["warnings"]) == 1


@pytest.mark.parametrize("name", ["sound", "dump-whole"])
def test_whole_stacks_pass_both_gates(pmucheck, tmp_path, name):
    report = pmucheck.report("check", unpacked(tmp_path, STACKS / f"{name}.data.xz"), "--fail-on",
                             "truncated-stacks", "--fail-on", "broken-stacks", status=0)
    assert report["warnings"] == []


@pytest.mark.parametrize("path, entry", listed())
def test_no_listed_recording_gets_a_warning_of_its_stacks(pmucheck, tmp_path, path, entry):
    causes = named_causes(pmucheck.report("check", unpacked(tmp_path, path)))
    assert not {"truncated-stacks", "broken-stacks"} & set(causes)


@pytest.mark.parametrize("frames, culprit", [
    ([APP, APP, LIBC], None),
    ([APP, LIBC, JUNK], None),
    ([APP, LIBC, *[JUNK] * 125], None),
    ([APP, LIBC, LIBC, APP], None),
    ([APP] * 6, None),  # a goroutine
    ([APP, 0, APP, APP, LIBC], None),  # POWER, with a stale link register
    ([APP, APP, JUNK, APP, APP, LIBC], None),
    ([LOADER], None),
    ([APP], "/bin/app"),
    ([APP, *[JUNK] * 126], "/bin/app"),
    ([APP, APP, APP, JUNK], "/bin/app"),
    ([LIBRARY, LIBRARY, APP], "/bin/app"),
    ([LIBRARY, JUNK], "/lib/libz.so.1"),
    ([*[APP] * 20, LIBRARY], "/lib/libz.so.1"),
    ([JIT], "//anon"),
])
def test_a_walk_is_put_down_to_the_object_in_which_it_ends(pmucheck, frames, culprit):
    causes = causes_in(pmucheck, with_chains([USER, *frames], [USER, APP, LIBC]))
    assert {cause: (each["share"], each["objects"]) for cause, each in causes.items()} == (
        {"broken-stacks": (0.5, [culprit])} if culprit else {})


def test_a_big_endian_back_chain_gets_its_own_flag(pmucheck):
    (shortfall,) = causes_in(pmucheck, with_chains([USER, APP], arch="s390x")).values()
    assert shortfall["remedy"].endswith("app with -mbackchain")


@pytest.mark.parametrize("chain, attr, limit, remedy", [
    ([KERNEL, *[IN_KERNEL] * 27, USER, *[APP] * 100], {}, 127, "max_stack=1024"),
    ([KERNEL, *[IN_KERNEL] * 7, USER, APP], {"max_stack": 8}, 8, "--call-graph fp,127"),
    ([USER, *[LIBRARY] * 127], {"arch": "s390x"}, 127, "max_stack=1024"),
    ([USER, *[APP] * 1024], {}, 1024, "max_stack=4096"),
    ([USER, *[APP] * 1023, LIBC], {}, None, None),
    ([USER, *[APP] * 125, LIBC], {}, None, None),
    ([USER, *[APP] * 126, LIBC], {"max_stack": 200}, None, None),
])
def test_a_chain_is_cut_at_the_limit_in_force(pmucheck, chain, attr, limit, remedy):
    causes = causes_in(pmucheck, with_chains(chain, [USER, APP, LIBC], [KERNEL, IN_KERNEL], **attr))
    assert list(causes) == (["truncated-stacks"] if limit else [])
    for shortfall in causes.values():
        assert shortfall["share"] == 0.5 and f"at {limit:,} frames" in shortfall["text"]
        assert remedy in shortfall["remedy"]


@pytest.mark.parametrize("frames, causes", [
    ([*[APP] * 126, LIBC], []), ([APP], ["broken-stacks"]), ([APP] * 510, ["truncated-stacks"])])
def test_a_deferred_chain_is_judged_in_place_of_its_cookie(pmucheck, frames, causes):
    made = with_chains([KERNEL, IN_KERNEL, USER_DEFERRED, 7])
    for _ in range(20):
        made.deferred(frames)
    found = causes_in(pmucheck, made)
    assert list(found) == causes and all(each["share"] == 1 for each in found.values())


@pytest.mark.parametrize("depth, deepest, is_cut", [
    (None, 32, True), (None, 31, False), (16, 16, True), (32, 16, False)])
def test_a_full_lbr_is_a_cut_stack(pmucheck, depth, deepest, is_cut):
    made = MadeUpRecording(CYCLES, fields=CALLCHAIN | BRANCH_STACK, branch_type=1 << 11 | 1)
    if depth:
        made.feature(28, made.strings(["branches", str(depth)], 1))
    map_code(made)
    for branches in [deepest, 3, 3, 3] * 20:
        made.sample(chain=[USER, APP], branches=branches)
    assert {cause: each["share"] for cause, each in causes_in(pmucheck, made).items()} == (
        {"truncated-stacks": 0.25} if is_cut else {})


def test_every_stack_of_many_short_processes_is_judged(pmucheck):
    made = with_chains()
    for pid in range(1000, 31000):
        made.task(pid)
        made.mmap(JUNK & ~0xFFF, "/lib/libown.so", pid)
        made.sample(chain=[USER, APP, LIBC] if pid % 4 else [USER, JUNK], pid=pid)
        made.task(pid, exits=True)
    assert "7,500 of 30,000 stacks" in causes_in(pmucheck, made)["broken-stacks"]["text"]
