"""Every check with every operation, on this kernel: the pair is refused, or it does not fail."""

import json
import re

import pytest

FAULTS = {"name": "page-faults", "count": 300}
PACED = {"name": "page-faults", "ms": 60, "gap": 10}
SLEEP = {"name": "sleep", "count": 12, "us": 1000}
SPIN = {"name": "spin", "ms": 20}
EXACT = {"events": "page-faults:u", "period": 1}
LOSSY = {**EXACT, "ring_pages": 1, "drain": False}
SWITCHES = {"events": "dummy:u", "period": 1, "switches": True}
CLOCK = {"events": "cpu-clock:u", "period": 245_500}
TRY = {"name": "try", "call": "period", "with": {"value": 0}, "errno": "EINVAL"}

# For each check: its keys, a workload, and the steps that it needs after the first workload.
CHECKS = {
    "group-agreement": ({"events": "{page-faults,page-faults}:Su", "period": 5}, FAULTS, []),
    "sample-count": ({**EXACT, "period": 3}, FAULTS, []),
    "branch-empty": ({**EXACT, "branch_filter": "any"}, FAULTS, []),
    "branch-edges": ({**CLOCK, "branch_filter": "any"}, {"name": "brstack", "ms": 5}, []),
    "branch-order": ({**CLOCK, "branch_filter": "any"}, {"name": "relay", "ms": 5}, []),
    "kernel-address": (EXACT, FAULTS, []),
    "precision": ({"events": "cycles:ppu", "period": 200_000}, SPIN, []),
    "offcpu-minimum": ({**SWITCHES, "scope": "inherit"},
                       {"name": "sched-messaging", "groups": 1, "loops": 1}, []),
    "period-outlier": ({"events": "cpu-clock:u", "frequency": 4018}, SPIN, []),
    "period-weight": ({"events": "page-faults:Su", "frequency": 4000}, {**PACED, "ms": 10}, []),
    "frequency-rate": ({"events": "page-faults:u", "frequency": 2000}, PACED, []),
    "clock-time": ({"events": "task-clock:u"}, SPIN, []),
    "signal-count": ({**EXACT, "period": 5, "signal": "overflow"}, FAULTS, []),
    "wakeup": ({**EXACT, "watermark": 9000, "drain": False}, FAULTS, ["poll"]),
    "watermark-signal": ({**SWITCHES, "watermark": 100, "signal": "overflow"}, SLEEP, []),
    "loss-accounting": (LOSSY, {**FAULTS, "count": 3000}, ["drain"]),
    "loss-monotonic": (LOSSY, {**FAULTS, "count": 3000}, []),
    "throttling": (CLOCK, SPIN, []),
    "rate-limit": ({"events": "cycles:u", "period": 200_000}, SPIN, []),
    "continuity": ({"events": "page-faults:Su", "period": 5}, FAULTS, []),
    "sample-origin": ({**EXACT, "scope": "inherit"}, FAULTS, []),
    "sample-address": (EXACT, FAULTS, []),
    "data-address": ({**EXACT, "sample": "addr"}, FAULTS, []),
    "call-chain": ({**CLOCK, "sample": "callchain"}, {"name": "brstack", "ms": 20}, []),
    "switch-count": (SWITCHES, SLEEP, []),
    "offcpu-time": (SWITCHES, SLEEP, []),
    "known-work": (EXACT, FAULTS, []),
    "sample-content": ({**EXACT, "sample": ["regs_user", "stack_user"]}, "landmark", []),
    "side-band": ({**SWITCHES, "attr": ["mmap", "task"], "scope": "inherit"}, "announce", []),
    "switch-pairs": ({**SWITCHES, "scope": "system"}, SLEEP, []),
    "errno": (EXACT, FAULTS, [TRY]),
    "multiplexing": ({"events": "cycles:u", "rivals": 12}, SPIN, []),
    "overwrite": ({**EXACT, "events": "page-faults:Su", "overwrite": True, "ring_pages": 1},
                  {**FAULTS, "count": 1000}, []),
    "mapped-page": (EXACT, FAULTS, ["read-page"]),
    "same-count": ({"events": "task-clock:u,task-clock:u"}, SPIN, []),
    "sample-spacing": ({"events": "cycles:Su", "period": 200_000}, SPIN, []),
    "whole-blocks": ({"events": "cycles:u", "period": 200_000}, SPIN, []),
    "precise-content": ({"events": "cycles:ppu", "period": 200_000, "sample": "regs_intr"},
                        {"name": "markers", "ms": 5}, []),
    "precise-data": ({"events": "cycles:ppu", "period": 200_000, "sample": "addr"},
                     {"name": "accesses", "ms": 5}, []),
    "branch-entries": ({**CLOCK, "branch_filter": "any"}, {"name": "brstack", "ms": 5}, []),
    "branch-calls": ({**CLOCK, "branch_filter": "stack"}, {"name": "nests", "ms": 5}, []),
}
OPERATIONS = {
    "enable": "enable", "disable": "disable", "migrate": "migrate", "drain": "drain",
    "poll": "poll", "poll-rdnorm": "poll-rdnorm", "read": "read",
    "set-period": {"name": "set-period", "period": 1500},
    "command": {"name": "command", "command": ["sh", "-c", "sleep 0.001; ls / >/dev/null"]},
    "forks": {"name": "forks", "children": 2, "each": FAULTS},
    "idle-child": "idle-child",
    "sleep": {**SLEEP, "count": 1},
    "threads": {"name": "threads", "threads": 2, "each": FAULTS},
    "resident": {"name": "resident", "each": FAULTS},
    "announce": "announce", "landmark": "landmark",
    "enable-event": "enable-event", "disable-event": "disable-event", "reset": "reset",
    "enable-all": "enable-all", "disable-all": "disable-all",
    "pause-output": "pause-output", "resume-output": "resume-output",
    "read-page": "read-page", "exit": "exit", "try": TRY,
    "refresh": {"name": "refresh", "overflows": 1},
}
# These need another event or scope than the checks have here, or a privilege.
ELSEWHERE = {
    "set-filter": "control.filter.blocks.tracepoint", "attach-output": "control.output.page-faults",
    "detach-output": "control.output.page-faults", "join-cgroup": "target.cgroup.page-faults",
    "move-breakpoint": "control.modify.task.breakpoint",
    "replug": "target.hotplug.task.page-faults",
    "open-neighbour": "motion.neighbours.cycles", "close-neighbours": "motion.neighbours.cycles",
    "open-event": "life.joins.page-faults", "close-event": "life.leader-leaves.page-faults",
    "attach-bpf": "bpf.mid-run.link.page-faults", "detach-bpf": "bpf.mid-run.link.page-faults",
}


def variants(check, name):
    """The operation between two workloads, and before and after them."""
    keys, work, needed = CHECKS[check]
    operation = OPERATIONS[name]
    places = {"last": [work, *needed, work, operation]}
    if name not in ("command", "exit"):
        places["between"] = [work, *needed, operation, work]
        places["first"] = [operation, work, *needed, work]
    if name == "disable":
        places["undone"] = [work, *needed, operation, work, "enable", work]
    polls = {"drain": False} if name.startswith("poll") else {}
    return [{"id": f"cross.{name}.{place}", "check": check, **keys, **polls, "steps": steps}
            for place, steps in places.items()]


def test_the_tables_hold_every_check(pmucheck):
    cases = json.loads(pmucheck("list", "--json", "-").stdout)["cases"]
    assert {case["check"] for case in cases} == set(CHECKS)
    assert set(ELSEWHERE.values()) <= {case["id"] for case in cases}


def test_the_tables_hold_every_operation(pmucheck, write):
    def complaint_about(step):
        case = {"id": "one", "check": "known-work", **EXACT, "steps": [step]}
        return pmucheck("list", "--cases", write("one.yaml", json.dumps([case]))).stderr

    about_workloads = pmucheck("workload", "--help", status=0).stdout.partition("Options:")[0]
    workloads = re.findall(r"  ([a-z-]+): ", about_workloads)
    expected = {*workloads, *OPERATIONS, *ELSEWHERE}
    # The refusal of an unknown step names the first valid ones, and counts the others.
    names, more = re.search(r"the valid ones are (.*?)(?: and (\d+) more)?$",
                            complaint_about("zzzz")).groups("0")
    named = set(names.split(", "))
    assert named <= expected and len(expected - named) == int(more)
    for step in expected - named:
        assert f"cannot be '{step}'" not in complaint_about(step)


@pytest.mark.parametrize("check", CHECKS)
def test_a_pair_is_refused_at_loading_or_does_not_fail(pmucheck, write, check):
    accepted = []
    for name in OPERATIONS:
        cases = variants(check, name)
        loaded = pmucheck("list", "--cases", write("one.yaml", json.dumps(cases)), "cross.*")
        if loaded.returncode == 0:
            accepted += cases
        else:
            assert re.search(f"cannot judge a run with the step '{name}', since "
                             f"|does not go with|the step {name} needs|for the step {name}|hangs",
                             loaded.stderr), loaded.stderr
    results = pmucheck.report("run", "--cases", write("all.yaml", json.dumps(accepted)),
                              "cross.*")["results"]
    assert len(results) == len(accepted) > len(OPERATIONS) / 2
    assert [(each["id"], each["reason"]) for each in results
            if each["status"] in ("fail", "error")] == []
    # Software events have no branch stacks, precision or rivals. Only a sysctl throttles a clock.
    events = CHECKS[check][0]["events"]
    if "cycles" not in events and not check.startswith(("branch", "throttling")):
        assert sum(each["status"] != "skip" for each in results) > len(results) / 2
