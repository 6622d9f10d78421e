"""The modelled PMUs against loops of known length, measured by Debian's perf and not by pmucheck.

Each model boots once. The kernel is of perf's own series.
"""

import json
import math
import re
from collections import Counter
from pathlib import Path

import pytest

from pmucheck.base.architectures import ARCHITECTURES
from pmucheck.models.catalogue import MODELS
from pmucheck.targets.guest import Guest, GuestOptions

from ..support.guest_scripts import run_script

pytestmark = pytest.mark.guest

TURNS = 25_000_000
INSTRUCTIONS = 2 * TURNS
CYCLES_EACH = {"s390x": 4 * 5.508, "x86_64": 4 * 3}
# A tick of x86's guests lasts 12,000,000 cycles. A period that divides it puts every Nth sample
# into the tick, or none. This one goes into it 3.382 times, which spreads the samples most evenly.
PERIOD = 3_548_208
# On a hybrid machine these stay on a P-core.
WORK = f"taskset 1 known_work {TURNS}"
RECORD = "taskset 1 perf record -q -N -B --no-bpf-event"
STAT = "taskset 1 perf stat -x, --no-scale"
COUNTING = f"""
{STAT} -o counted -e instructions:u,cycles:u known_work {TURNS}
# A block of 126 entries is over the usual budget of a tick.
[ $(uname -m) = x86_64 ] || echo 1000000 >/proc/sys/kernel/perf_event_max_sample_rate
{RECORD} -c {PERIOD} -e cycles -o /sampled.data \\
  perf stat -x, --no-scale -o counted-while-sampled -e cycles:u,cycles known_work {TURNS}
perf script --comms known_work -i /sampled.data -F ip,sym >samples
taskset 1 perf test 'mmap interface' 'Event times' TSC 'keep tracking' sched_switch 2>perf-test
"""
X86 = f"""
{STAT} -o branches -e branches:u known_work {TURNS}
{WORK} rdpmc >rdpmc
"""
LBR = f"""
{RECORD} -c {PERIOD} -e cycles:u -j any,u -o /lbr.data known_work {TURNS}
perf script -i /lbr.data -F brstackoff >lbr
{RECORD} -c {PERIOD} -e cycles:u -j any_call,u -o /calls.data known_work {TURNS} often
perf script -i /calls.data -F brstacksym >calls
"""
PEBS = f"""
{RECORD} -c 100003 -e instructions:ppu -o /pebs.data known_work {TURNS}
perf script -i /pebs.data -F time,ip,sym,symoff --ns >pebs
{RECORD} -c {PERIOD} -e cycles:u --call-graph lbr -o /stack.data known_work {TURNS}
perf script -i /stack.data -F ip,sym >stacks
"""
IBS = f"""
{RECORD} -a -c 1000000 -e cycles:pp -o /ibs.data known_work {TURNS}
perf script -i /ibs.data -F ip,sym >ibs
"""
DIAGNOSE = "pmucheck diagnose --json {}.json -- perf record -q -N -B --no-bpf-event -o /d.data"
ONE_COUNTER = f"{DIAGNOSE.format('reference')} -e ref-cycles -c {PERIOD} known_work {TURNS}"
WANDERING = f"""
echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
perf stat -x, --no-scale -o wandered -e instructions:u known_work {TURNS // 5} wander
{DIAGNOSE.format('wandering')} -e cycles,instructions -c 500009 known_work {TURNS // 5} wander
{DIAGNOSE.format('delayed')} -D 10 -e cycles -c 500009 known_work {TURNS // 5} wander
"""
SCRIPTS = {
    "intel": X86 + LBR + PEBS + ONE_COUNTER,
    "intel-hybrid": WANDERING + X86 + LBR + PEBS,
    "amd": X86 + LBR + IBS,
    "zen2": X86 + IBS,
    "cpumf": "",
}


def counts_in(path):
    """By the event's name, added up over the core PMUs."""
    counts = Counter()
    for count, event in re.findall(r"^(\d+),,([^,]+)", path.read_text(), re.MULTILINE):
        counts[re.sub(r"cpu_\w+/|/$", "", event).replace("/", ":")] += int(count)
    return counts


def is_near(count, known, share=0.002):
    """The C library's start, and the entry code of each tick, come on top."""
    return known <= count <= (1 + share) * known


def check_counting(out, cycles):
    counted, sampled = (counts_in(out / file) for file in ("counted", "counted-while-sampled"))
    assert is_near(counted["instructions:u"], INSTRUCTIONS)
    assert is_near(counted["cycles:u"], cycles) and is_near(sampled["cycles:u"], cycles)
    symbols = (out / "samples").read_text().split()[1::2]
    # The exec and the exit each cut a period.
    assert abs(len(symbols) - sampled["cycles"] / PERIOD) <= 2
    # Which samples fall in a tick is binomial.
    share = sampled["cycles:u"] / sampled["cycles"]
    sigma = math.sqrt(len(symbols) * share * (1 - share))
    assert abs(symbols.count("loop") - share * len(symbols)) <= 3 * sigma + 1
    results = (out / "perf-test").read_text()
    assert results.count(": Ok") >= 3 and "FAILED" not in results, results


def check_x86(out, _cycles):
    assert is_near(counts_in(out / "branches")["branches:u"], TURNS)
    # The call, the return and the moves around the two RDPMC instructions.
    assert 0 < int((out / "rdpmc").read_text()) - INSTRUCTIONS < 20


def check_lbr(out, cycles):
    edges = Counter(re.findall(r"(0x\w+)/(0x\w+)/", (out / "lbr").read_text()))
    ((source, target), count), = edges.most_common(1)
    assert int(source, 16) - int(target, 16) == 3  # the length of DEC
    assert count >= 0.98 * edges.total() and count >= 16 * (cycles // PERIOD - 1)
    newest = Counter(line.split()[0] for line in (out / "calls").read_text().splitlines() if line)
    assert re.match(r"caller\+0x\w+/loop\+0x0/", newest.most_common(1)[0][0])


def check_pebs(out, cycles):
    samples = re.findall(r"([\d.]+): +\w+ (\S+)", (out / "pebs").read_text())
    assert INSTRUCTIONS // 100003 <= len(samples) <= INSTRUCTIONS // 100003 + 1
    # At an odd period the samples alternate between the loop's two instructions.
    places = [place for _, place in samples]
    assert set(places) == {"loop+0x0", "loop+0x3"}
    assert all(one != other for one, other in zip(places, places[1:]))
    # Records that are drained together have each its own time.
    gaps = sorted(float(b[0]) - float(a[0]) for a, b in zip(samples, samples[1:]))
    assert gaps[len(gaps) // 10] == pytest.approx(100003 * 4e-9, rel=0.01)
    stacks = Counter(tuple(stack.split()[1::2][:3])
                     for stack in (out / "stacks").read_text().split("\n\n"))
    assert stacks["loop", "caller", "main"] >= cycles // PERIOD - 1


def check_ibs(out, cycles):
    in_loop = (out / "ibs").read_text().split()[1::2].count("loop")
    assert in_loop == pytest.approx(cycles / 1_000_000, rel=0.02)


def accounts_in(path):
    return json.loads(path.read_text())["recordings"][0]["accounts"]


def check_one_counter(out, _cycles):
    """A reference beside ref-cycles would take every second turn on its only counter."""
    (account,) = accounts_in(out / "reference.json")
    assert account["due"] is None and account["shortfalls"] == []
    assert account["samples"] >= 4 * INSTRUCTIONS // PERIOD


def check_wandering(out, _cycles):
    by_pmu = re.findall(r"^(\d+),,cpu_", (out / "wandered").read_text(), re.MULTILINE)
    assert len(by_pmu) == 2 and all(is_near(int(n), 2 * INSTRUCTIONS // 5) for n in by_pmu)
    accounts, delayed = (accounts_in(out / f"{name}.json") for name in ("wandering", "delayed"))
    assert [account["shortfalls"] for account in accounts + delayed] == [[]] * 6
    # With -D the reference is enabled some time before perf's own event, so more seems due.
    assert all(abs(account["samples"] - account["due"]) <= 2 for account in accounts)


CHECKS = {X86: check_x86, LBR: check_lbr, PEBS: check_pebs, IBS: check_ibs,
          ONE_COUNTER: check_one_counter, WANDERING: check_wandering}


@pytest.mark.parametrize("name", SCRIPTS)
def test_perf_measures_known_work(name, tmp_path):
    pmu, switches = ("amd", (name,)) if name == "zen2" else (name, ())
    arch = ARCHITECTURES[MODELS[pmu].arch]
    guest = Guest(arch, "6.1", GuestOptions(pmu=pmu, switches=switches, perf="6.1"))
    run = run_script(guest, COUNTING + SCRIPTS[name], tmp_path,
                     [Path(__file__).with_name("known_work.c")])
    assert run.status == 0
    cycles = INSTRUCTIONS * CYCLES_EACH[arch.name]
    check_counting(tmp_path, cycles)
    for script, check in CHECKS.items():
        if script in SCRIPTS[name]:
            check(tmp_path, cycles)
