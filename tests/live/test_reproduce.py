"""Each program that `reproduce` prints builds, is short, and agrees with the live verdict."""

import gzip
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from ..support.made_up_reports import result, save

EXIT_STATUS = {"pass": 0, "fail": 1, "xfail": 1}
SERVED = {"known-work", "sample-count", "continuity", "signal-count", "loss-accounting",
          "loss-monotonic", "clock-time", "group-agreement"}
# A maintainer must be able to read a program in a mail, so it may fill five screens of 50 lines.
# -Wall -Werror refuses a program that carries a function or a variable which it does not use.
MOST_LINES = 250
MINE = """
    - id: mine
      about: "A */ comment, a trigraph ??/ and an \\e[31m escape."
      events: "page-faults:u"
      period: 1
      steps: [{name: page-faults, count: 9}, disable, {name: page-faults, count: 9}]
      check: known-work
"""


def built(source):
    program = source.with_suffix(".out")
    subprocess.run(["cc", "-O2", "-Wall", "-Werror", "-o", program, source], check=True)
    return program


def test_every_program_builds_and_agrees_with_this_machine(pmucheck, tmp_path):
    cases = json.loads(pmucheck("list", "--json", "-").stdout)["cases"]

    def program_of(case):
        source = tmp_path / f"{case}.c"
        done = pmucheck("reproduce", case, "--c", source)
        if done.returncode != 0:
            assert f"{case}: there is no program for " in done.stderr and not source.exists()
            return None
        assert len(source.read_text().splitlines()) <= MOST_LINES, case
        return built(source)

    ids = [case["id"] for case in cases if case["check"] in SERVED]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        programs = {id: program for id, program in zip(ids, pool.map(program_of, ids)) if program}
    assert {case["check"] for case in cases if case["id"] in programs} == SERVED
    judged = [each for each in pmucheck.report("run", *programs)["results"]
              if each["id"] in programs and each["status"] in EXIT_STATUS]
    assert len(judged) > 30
    disagreeing = {}
    for each in judged:
        done = subprocess.run(programs[each["id"]], capture_output=True, text=True, timeout=60)
        if done.returncode != EXIT_STATUS[each["status"]] or ", expected " not in done.stdout:
            disagreeing[each["id"]] = done.stdout + done.stderr
        assert ("reproduce" in each) == (each["status"] != "pass")
    assert disagreeing == {}


def test_a_program_fails_where_the_kernel_does_not_do_as_asked(pmucheck, write, tmp_path):
    text = pmucheck("reproduce", write("mine.yaml", MINE), status=0).stdout
    assert "\x1b" not in text
    assert subprocess.run(built(write("sound.c", text))).returncode == 0
    # As on a kernel that ignores the ioctl, and on one that lacks the event.
    for right, wrong, status in (("PERF_EVENT_IOC_DISABLE", "PERF_EVENT_IOC_ENABLE", 1),
                                 ("PERF_COUNT_SW_PAGE_FAULTS", "0xffff", 125)):
        assert subprocess.run(built(write("x.c", text.replace(right, wrong)))).returncode == status


@pytest.mark.parametrize("words, message", [
    (["truth.data.page-faults"], "no program for the check data-address"),
    (["ring.shared"], "no program for dummy"),
    (["period.sweep.*"], "cases; name one, such as period.sweep."),
    (["ring.wrap", "--mail", "-"], "there is no fault to mail: ring.wrap is a pass here"),
    (["ring.wrap", "--mail", "-", "--c", "-"], "give each its own"),
    (["mine.yaml", "--c", "mine.yaml"], "would be overwritten"),
    (["ring.wrap", "--bisection", "mine.yaml"], "holds no finished bisection"),
])
def test_what_cannot_be_printed_is_refused_by_name(pmucheck, write, tmp_path, words, message):
    mine = write("mine.yaml", MINE)
    before = mine.read_text()
    assert message in pmucheck("reproduce", *words, status=2, cwd=tmp_path).stderr
    assert mine.read_text() == before


def test_a_mail_has_the_symptom_of_the_machine_that_showed_it(pmucheck, write, tmp_path):
    saved = gzip.decompress((pmucheck.source / "fixtures/format-1/report.json.gz").read_bytes())
    reference, report = write("report.json", saved.decode()), json.loads(saved)
    case = "loss.after-fork.page-faults"
    bisection = write("bisect.json", json.dumps({"finding": {"text": "broken by 0123abc (x)"}}))
    mail = pmucheck("reproduce", case, "--mail", "-", "--report", reference, "--bisection",
                    bisection, status=0).stdout
    letter, program = mail.split("\n---\n")
    assert letter.startswith("Subject: [BUG] perf: lost count drops with page-faults:u on "
                             + report["machine"]["kernel"])
    for part in ("the lost count fell from", report["machine"]["cpu_model"], "PERF_FORMAT_LOST",
                 "broken by 0123abc"):
        assert part in " ".join(letter.split())
    assert built(write("mailed.c", program))


def failed(tmp_path, case, shape, **fields):
    return save(tmp_path / "report.json", [result(case, "fail", shape=shape, **fields)])


@pytest.mark.parametrize("case, shape", [("ring.wrap", "wrong-time"),
                                         ("truth.data.page-faults", "wrong-data-address")])
def test_a_fault_that_no_program_shows_is_mailed_with_its_case(pmucheck, write, tmp_path, case,
                                                               shape):
    words = ["reproduce", case, "--report", failed(tmp_path, case, shape)]
    assert "there is no program for" in pmucheck(*words, status=2).stderr
    _, attached = pmucheck(*words, "--mail", "-", status=0).stdout.split("\n---\n")
    assert pmucheck.result("--cases", write("bug.yaml", attached), case)["status"] == "pass"


def test_git_sends_a_regression_to_its_maintainers(pmucheck, write, tmp_path):
    commit = "0123456789abcdef" * 2 + "01234567"
    finding = {"text": "broken", "commit": commit, "subject": "perf: tidy\nBcc: x@example.invalid",
               "to": ["Jürgen <j@example.invalid>"], "cc": ["list@example.invalid"],
               "config": ["CONFIG_HZ=250"]}
    mail = tmp_path / "mail.txt"
    pmucheck("reproduce", "ring.wrap", "--report", failed(tmp_path, "ring.wrap", "count-short"),
             "--bisection", write("bisect.json", json.dumps({"finding": finding})), "--mail", mail,
             status=0)
    lines = mail.read_text().splitlines()
    assert f"#regzbot introduced: {commit}" in lines and "  CONFIG_HZ=250" in lines
    assert any(line.startswith('Fixes: 0123456789ab ("perf: tidy') for line in lines)
    sent = subprocess.run(
        ["git", "send-email", "--dry-run", "--confirm=never", "--from=me@example.invalid",
         "--smtp-server=/bin/false", "--suppress-cc=self", mail],
        capture_output=True, text=True, cwd=tmp_path, stdin=subprocess.DEVNULL, check=True).stdout
    assert "Subject: [REGRESSION] perf: count short" in sent and "Dry-OK" in sent
    for address in ("j@example.invalid", "list@example.invalid", "regressions@lists.linux.dev"):
        assert address in sent
    assert "x@example.invalid" not in sent


@pytest.mark.parametrize("case, has_perf_line", [
    ("period.sweep.page-faults", True), ("refresh.rearm.page-faults", False),
    ("loss.after-fork.page-faults", False), ("clock.count.cpu-clock", False),
    ("control.children.page-faults", False)])
def test_a_perf_line_is_given_only_where_perf_does_the_same(pmucheck, case, has_perf_line):
    text = pmucheck("explain", case, status=0).stdout
    assert ("With perf:" in text) == has_perf_line
    assert f"pmucheck reproduce {case}" in text
