"""Cases that users write, and places that they run them in, on this machine's kernel."""

import json
import os
import struct
import subprocess

import pytest

SAMPLE, NAMESPACES = 9, 16
FAULTS = 'events: "page-faults:u", period: 1'


def one_case(pmucheck, write, keys, *arguments, **options):
    return pmucheck.result("--cases", write("case.yaml", f"- {{id: mine, {keys}}}"), "mine",
                           *arguments, **options)


def last_run(evidence):
    return json.loads((evidence / "mine/trial-1.json").read_text())


def record_types(evidence):
    """The type of each record of a trial, read without pmucheck."""
    data = (evidence / "mine/trial-1.data").read_bytes()
    at, size = struct.unpack_from("=2Q", data, 40)
    end = at + size
    while at < end:
        kind, _, length = struct.unpack_from("=IHH", data, at)
        yield kind
        at += length


def expect_known(result, kernel_has_it, source):
    assert result["status"] == ("xfail" if kernel_has_it else "pass"), result["reason"]
    assert not kernel_has_it or source in result["known_issue"]["source"]


def skip_if_forbidden(result):
    if "perf_event_paranoid" in result["reason"] + result["remedy"]:
        pytest.skip(result["reason"])


def test_sound_cases_pass(pmucheck):
    report = pmucheck.report("run", "--cases", pmucheck.source / "fixtures/sound-cases.yaml",
                             "sound.*", "--trials", 3, status=0)
    # Context switches are counted in kernel mode.
    assert report["summary"]["pass"] >= (4 if os.geteuid() == 0 else 3)


@pytest.mark.parametrize("offset", ["1000", "-1"])
def test_a_time_namespace_gives_the_verdicts_of_a_plain_run(pmucheck, offset):
    under = ["unshare", "--time", f"--monotonic={offset}", "--fork"]
    if subprocess.run([*under, "true"], capture_output=True).returncode != 0:
        pytest.skip("no time namespace can be made here")

    def verdicts(**options):
        report = pmucheck.report("run", "continuity.*.page-faults", "truth.*.page-faults",
                                 "wakeup.*.page-faults", "loss.*.page-faults", **options)
        return [(each["id"], each["status"]) for each in report["results"]]
    assert verdicts(under=under, status=0) == verdicts(status=0)


@pytest.mark.parametrize("keys", [
    "workload: {name: command, command: {name: spin, ms: 60}}",
    "scope: system, workload: {name: sleep, count: 20, us: 3000}"])
def test_a_clock_that_nothing_watches_does_not_fail(pmucheck, write, keys):
    result = one_case(pmucheck, write, f"events: cpu-clock, period: 95_600, {keys}, "
                      "check: sample-count", "--trials", 5)
    skip_if_forbidden(result)
    # A trial that a hypervisor stole much of is undecided.
    assert {trial["outcome"] for trial in result["trials"]} - {"undecided"} == {"holds"}


@pytest.mark.parametrize("event", ["page-faults/overwrite/u", "cpu-clock/period=1000/",
                                   "no_such_pmu/config=1,call-graph=fp/", "a:b/max-stack=2/"])
def test_perfs_own_terms_are_refused_as_input(pmucheck, write, event):
    cases = write("case.yaml", f"""
        - {{id: mine, events: "{event}", period: 1, workload: spin, check: sample-count}}""")
    assert "belongs to the case" in pmucheck("run", "--cases", cases, "mine", status=2).stderr


def test_an_event_may_have_an_empty_list_of_terms(pmucheck, write):
    assert one_case(pmucheck, write, 'events: "page-faults//u", period: 3, check: sample-count, '
                    "workload: page-faults")["status"] == "pass"


def test_a_users_case_shows_a_known_issue_as_the_built_in_one_does(pmucheck, write):
    mine = one_case(pmucheck, write, 'events: "page-faults:Su", frequency: 4000, '
                    "check: period-weight, workload: {name: page-faults, ms: 150, gap: 5}")
    built_in = pmucheck.result("frequency.weight.page-faults")
    assert (mine["status"], mine["shape"]) == (built_in["status"], built_in["shape"])


@pytest.mark.parametrize("scope, status", [("inherit", "pass"), ("task", "skip")])
def test_the_workers_of_perfs_own_benchmark_are_judged(pmucheck, write, scope, status):
    result = one_case(pmucheck, write, f"""
        events: "dummy:u", period: 1, switches: true, scope: {scope}, check: offcpu-minimum,
        workload: {{name: command, command: [perf, bench, sched, messaging, -g, 2]}}""")
    assert (result["status"], result["metrics"]["minimum"]) == (status, 80)


def test_an_exec_removes_an_event_that_asks_for_it(pmucheck, write):
    result = one_case(pmucheck, write, f"""{FAULTS}, attr: remove_on_exec, check: continuity,
        steps: [page-faults, {{name: command, command: {{name: page-faults, count: 500}}}}]""")
    assert result["status"] == "pass", result["reason"]
    assert result["metrics"]["steps"][1]["samples"] < 100


@pytest.mark.parametrize("attr, samples", [("enable_on_exec", range(500, 50_000)), ("comm", [0])])
def test_an_exec_enables_only_an_event_that_asks_for_it(pmucheck, write, attr, samples):
    result = one_case(pmucheck, write, f"""{FAULTS}, attr: {attr}, check: continuity, steps: [
        page-faults, disable, page-faults,
        {{name: command, command: {{name: page-faults, count: 500}}}}]""")
    assert result["status"] == "pass", result["reason"]
    assert result["metrics"]["steps"][2]["samples"] in samples
    assert attr in result["events"][0]["flags"]


def test_a_sample_can_hold_its_cgroup(pmucheck, write):
    result = one_case(pmucheck, write, f"{FAULTS}, sample: cgroup, check: sample-count, "
                      "workload: page-faults")
    # Without CONFIG_CGROUP_PERF it is refused; a field that was not decoded would be malformed.
    if result["status"] == "skip":
        pytest.skip(result["reason"])
    assert result["status"] == "pass", result["reason"]
    assert "cgroup" in result["events"][0]["sample"]
    assert "--all-cgroups" in result["perf_record"]


@pytest.mark.parametrize("keys, status", [
    # The leader says whom a group follows.
    ("events: '{page-faults,minor-faults}:u', scope: inherit, raw_attr: {inherit_thread: 1}, "
     "steps: [page-faults, {name: forks, children: 1}]", "pass"),
    # An exec does not act on a CPU's events.
    ("events: 'page-faults:u', scope: system, attr: remove_on_exec, "
     "steps: [{name: command, command: {name: page-faults, count: 2000}}]", "pass"),
    # Side-band records are lost in a pause too.
    (f"{FAULTS}, switches: true, steps: [page-faults, pause-output, sleep]", "pass"),
    # A ring that is full is no fault, though a child hides the losses or another event filled it.
    ("events: 'page-faults:u', period: 1, scope: inherit, ring_pages: 1, drain: false, "
     "steps: [{name: resident, each: page-faults}]", "skip"),
    ("events: 'context-switches,page-faults:u', period: 1, ring_pages: 1, drain: false, "
     "steps: [page-faults, sleep]", "skip"),
    # Each lost sample sends its signal, though no read counts the losses.
    ("events: 'page-faults:u', period: 1, ring_pages: 1, drain: false, read_format: [id], "
     "signal: overflow, steps: [{name: page-faults, count: 200}]", "skip"),
    # A side-band record that passes the watermark sends a signal too.
    ("events: 'page-faults:u', period: 7, watermark: 100, attr: [comm], signal: overflow, "
     "steps: [announce, announce, {name: page-faults, count: 20}]", "pass"),
    # A pause drops READ records too.
    (f"{FAULTS}, scope: inherit, attr: [inherit_stat], "
     "steps: [pause-output, {name: threads, threads: 3, each: page-faults}]", "pass"),
    # A CPU's event is not inherited, so a task that exits writes no READ record.
    (f"{FAULTS}, scope: system, attr: [inherit_stat], "
     "steps: [{name: forks, children: 3, each: {name: page-faults, count: 9}}]", "pass"),
])
def test_known_work_in_combinations(pmucheck, write, keys, status):
    result = one_case(pmucheck, write, f"{keys}, check: known-work")
    skip_if_forbidden(result)
    assert result["status"] == status, result["reason"]


@pytest.mark.parametrize("keys", [
    "events: 'page-faults:u', period: 1000, steps: [{name: page-faults, count: 1}, reset]",
    "events: 'mem:0x70000000/8:w:u', period: 1, steps: [sleep, {name: writes, word: 8}]",
    "events: 'mem:0x70000000/8:w:u', period: 1, steps: [sleep, {name: forks, each: writes}]",
    "events: 'page-faults:u', period: 1, scope: inherit, "
    "steps: [pause-output, idle-child, page-faults]",
])
def test_an_event_with_nothing_to_write_is_not_dead(pmucheck, write, keys):
    assert one_case(pmucheck, write, f"{keys}, check: loss-monotonic")["status"] == "skip"


def test_a_small_record_reports_what_was_lost_after_the_drain(pmucheck, write):
    result = one_case(pmucheck, write, """
        check: loss-accounting, events: "page-faults:u", period: 7, attr: [comm],
        sample: [regs_user, stack_user], ring_pages: 1, drain: false,
        steps: [{name: page-faults, count: 1}, drain, announce]""")
    assert result["status"] == "pass", result["reason"]


def test_the_page_of_a_shared_ring_is_a_known_fault(pmucheck, write, tmp_path):
    result = one_case(pmucheck, write, """
        check: mapped-page, events: "{page-faults:u,dummy:u}", period: 7,
        steps: [page-faults, read-page]""", "--evidence", tmp_path / "e")
    read = last_run(tmp_path / "e")["marks"][1]
    expect_known(result, read["page"]["count"] != read["readings"][0]["value"], "shared ring")


def test_a_group_may_end_with_the_removal_of_its_leader(pmucheck, write):
    result = one_case(pmucheck, write, """
        check: side-band, events: "{dummy:uS,dummy:u}", period: 1, attr: [remove_on_exec],
        steps: [{name: command, command: {name: page-faults, count: 10}}]""")
    assert result["status"] == "skip" and "an exec removed the leader" in result["reason"]


def test_switches_may_begin_with_a_switch_out_after_an_exec(pmucheck, write):
    result = one_case(pmucheck, write, """
        check: switch-count, events: "dummy:u", period: 1, attr: [enable_on_exec, context_switch],
        steps: [sleep, disable, {name: command, command: {name: sleep, count: 9}}]""")
    assert result["status"] == "pass", result["reason"]


def test_two_signals_for_an_overflow_in_a_child_are_a_known_fault(pmucheck, write, tmp_path):
    result = one_case(pmucheck, write, """
        check: known-work, events: "page-faults:u", period: 2, signal: overflow, scope: inherit,
        wakeup_events: 1, steps: [{name: forks, children: 2, each: {name: page-faults}}]""",
                      "--evidence", tmp_path / "e")
    signals = last_run(tmp_path / "e")["marks"][-1]["value"]
    samples = list(record_types(tmp_path / "e")).count(SAMPLE)
    expect_known(result, signals > samples + 1, "Two signals")


def test_the_losses_of_two_events_are_not_charged_to_one(pmucheck, write):
    result = one_case(pmucheck, write, """
        check: loss-accounting, events: "{page-faults,minor-faults}:u", period: 1, ring_pages: 1,
        drain: false, steps: [page-faults, drain, {name: page-faults, count: 5}]""")
    assert result["remedy"].startswith("let one event sample")


def test_a_probe_owes_no_data_address(pmucheck, write):
    result = one_case(pmucheck, write, """
        check: data-address, events: "uprobe:u", period: 1, sample: addr,
        steps: [page-faults, {name: calls, count: 20}]""")
    assert result["status"] == "skip", result["reason"]


def test_namespaces_alone_on_a_cpu_are_a_known_fault(pmucheck, write, tmp_path):
    result = one_case(pmucheck, write, """
        check: side-band, events: "dummy:u", period: 1, attr: namespaces, scope: system,
        steps: [announce]""", "--evidence", tmp_path / "e")
    skip_if_forbidden(result)
    expect_known(result, NAMESPACES not in record_types(tmp_path / "e"), "alone")


@pytest.mark.parametrize("ring_bytes, status", [(4096, "skip"), (2 << 20, "fail")])
def test_a_missing_sample_is_excused_only_by_a_ring_that_was_full(pmucheck, write, tmp_path,
                                                                  ring_bytes, status):
    one_case(pmucheck, write, f"""{FAULTS}, check: sample-content, ring_pages: 1, drain: false,
        steps: [{{name: page-faults, count: 200}}, landmark]""", "--evidence", tmp_path / "e")
    run = {**last_run(tmp_path / "e"), "ring_size": ring_bytes}
    (tmp_path / "e/mine/trial-1.json").write_text(json.dumps(run))
    (result,) = pmucheck.report("check", tmp_path / "e")["results"]
    assert result["status"] == status, result["reason"]
