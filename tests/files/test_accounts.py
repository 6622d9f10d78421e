"""An account's figures say what they rest on, and no remedy is in force already."""

from pathlib import Path

import pytest

from ..support import ROOT
from ..support.made_up_recordings import CYCLES, TRACEPOINT, MadeUpRecording, named_causes
from .recordings import OUTSIDE, needs_outside_recordings, results_of

HARD = ROOT / "fixtures/hard-recordings"


def checked(pmucheck, made, *flags):
    return pmucheck.report("check", "-", *flags, input=bytes(made))


def account_of(report):
    return report["recordings"][0]["accounts"][0]


def remedies_in(report):
    return " | ".join(each["remedy"] for each in report["results"])


@pytest.mark.parametrize("event, rate, gap", [
    (TRACEPOINT, pytest.approx(10259 / 56, rel=0.01), None), ((1, 0), 1e6, 10002000)])
def test_the_rate_of_bursts_is_over_all_the_time_or_names_its_base(pmucheck, event, rate, gap):
    made = MadeUpRecording(event, period=1 if event == TRACEPOINT else 1000)
    for number in range(10260):
        made.sample(after=1000 if number % 180 else 10**9)
    account = account_of(checked(pmucheck, made))
    assert (account["rate_achieved"], account["rate_gap_ns"]) == (rate, gap)
    assert ("less the gaps" in pmucheck("check", "-", input=bytes(made)).stdout) == bool(gap)


def test_six_samples_give_no_rate_and_no_advice_to_shorten_a_period_of_one(pmucheck):
    made = MadeUpRecording(TRACEPOINT, period=1, command="perf record -e a:b")
    for _ in range(6):
        made.sample()
    report = checked(pmucheck, made)
    assert account_of(report)["rate_achieved"] is None
    assert "shorter period" not in remedies_in(report) and "longer workload" in remedies_in(report)


def test_a_throttle_before_a_sleep_is_in_the_time_that_it_is_a_share_of(pmucheck):
    made = MadeUpRecording(CYCLES)
    for _ in range(10):
        for _ in range(10):
            made.sample()
        made.time += 10**6
        made.throttle(True)
        made.sample(after=0)
        made.time += 10**9
        made.throttle(False)
    shortfall = named_causes(checked(pmucheck, made))["throttled"]
    # Each burst runs for 10 ms, and a throttle lasts for at most a tick of 10 ms.
    assert shortfall["share"] == 0.5 and "at most 50%" in shortfall["text"]
    assert "assumes" in shortfall["text"] and shortfall["remedy"].startswith("raise -c")


def test_an_event_that_never_sampled_is_said_to(pmucheck):
    report = pmucheck.report("check", HARD / "never-sampled.data", status=4)
    assert "cpu-clock:u never sampled" in report["warnings"][0]
    assert "lived for 1.97 s" in results_of(report, "file-rate")[0]["reason"]
    assert "shorter period" not in remedies_in(report)
    assert "higher frequency" not in remedies_in(report)


@needs_outside_recordings
@pytest.mark.parametrize("name", ["intel-pt-4.14.data", "etm-aux-simpleperf-4.19.data"])
def test_a_trace_unit_is_not_judged(pmucheck, name):
    report = pmucheck.report("check", Path(OUTSIDE, "public", name))
    assert account_of(report)["trace_unit"] and report["warnings"] == []
    assert "trace unit" in results_of(report, "file-mode")[0]["reason"]
    assert "shorter period" not in remedies_in(report)


def test_a_ring_that_had_room_is_not_to_be_raised(pmucheck):
    report = pmucheck.report("check", HARD / "lost-with-empty-ring.data")
    remedy = named_causes(report)["lost"]["remedy"]
    assert "had room" in remedy and "-m" not in remedy


@pytest.mark.parametrize("pages, advice", [("1", "16M"), ("16M", "64M"), ("4096", "64M")])
def test_a_full_ring_is_to_be_larger_than_it_is(pmucheck, pages, advice):
    made = MadeUpRecording(command=f"perf record -e cpu-clock -m {pages}", fields=1 << 5)
    for _ in range(2200):
        made.sample(chain=[0] * 1000)
    made.lost(5)
    assert f"as in -m {advice}" in named_causes(checked(pmucheck, made))["lost"]["remedy"]


@pytest.mark.parametrize("flags", [[], ["precise"]])
def test_only_a_plain_event_is_told_to_be_precise(pmucheck, flags):
    made = MadeUpRecording(CYCLES, flags=["exclude_kernel", *flags])
    for number in range(200):
        made.sample(kernel=number % 5 < 3)
    (result,) = results_of(checked(pmucheck, made), "file-mode")
    assert result["status"] == "skip" and ("(:p)" in result["remedy"]) == (not flags)


def test_no_check_asks_for_a_flag_that_the_recording_has(pmucheck):
    made = MadeUpRecording(CYCLES, command="perf record -e cycles -c 1000000 -T --sample-cpu -C 0")
    made.sample()
    remedies = remedies_in(checked(pmucheck, made))
    assert "--count" in remedies
    assert not [flag for flag in ("-c N", "-T", "--sample-cpu") if flag in remedies]


def test_a_size_that_wraps_is_the_known_fault(pmucheck):
    report = pmucheck.report("check", HARD / "size-wraps.data", status=0)
    (result,) = results_of(report, "file-stream")
    assert result["status"] == "xfail" and "leave out -I" in result["remedy"]
    assert "The size of a sample wraps" in result["known_issue"]["source"]
    assert report["recordings"][0]["partial"] and "copy" not in remedies_in(report)
    pmucheck("check", HARD / "size-wraps.data", "--strict", status=1)


def test_a_short_sample_of_an_event_that_cannot_wrap_is_damage(pmucheck):
    made = MadeUpRecording()
    made.record(9, bytes(8))
    assert "binary mode" in pmucheck("check", "-", input=bytes(made), status=2).stderr


def test_a_clock_in_place_of_cycles_is_named(pmucheck):
    made = MadeUpRecording(command="perf record -e cycles -c 1000000 true")
    made.sample()
    shortfall = named_causes(checked(pmucheck, made))["substituted"]
    assert shortfall["share"] == 1 and "cpu-clock in place of cycles" in shortfall["text"]
