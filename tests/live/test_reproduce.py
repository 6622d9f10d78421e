"""The programs that `reproduce` prints build, and agree with the live verdict."""

import gzip
import json
import os
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest

from ..support.made_up_reports import result, save

EXIT_STATUS = {"pass": 0, "fail": 1, "xfail": 1}
CANNOT_TELL = 125
CASES_OF_A_FAMILY = 2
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


def test_programs_of_every_family_build_and_agree_with_this_machine(pmucheck, tmp_path):
    """`lab programs` does this for every case, and under the planted faults."""
    families = defaultdict(list)
    for case in json.loads(pmucheck("list", "--json", "-").stdout)["cases"]:
        if not case["long"] and not any(word in case["id"] for word in ("cycles", "instructions")):
            families[case["check"], case["id"].split(".")[0]].append(case["id"])
    chosen = [case for ids in families.values() for case in ids[:CASES_OF_A_FAMILY]]
    report = pmucheck.report("run", *chosen)
    judged = [each for each in report["results"] if each["status"] in EXIT_STATUS]

    def command_of(each):
        source, own = tmp_path / f"{each['id']}.c", tmp_path / f"{each['id']}.json"
        own.write_text(json.dumps({**report, "results": [each]}))
        done = pmucheck("reproduce", each["id"], "--report", own, "--c", source)
        assert ("reproduce" in each) == (each["status"] != "pass" and done.returncode == 0)
        if done.returncode != 0:
            assert f"{each['id']}: there is no program for " in done.stderr and not source.exists()
            return None
        return ["sh", source] if each["id"].startswith("perf.") else [built(source)]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        commands = list(pool.map(command_of, judged))
    endings = {each["id"]: (EXIT_STATUS[each["status"]],
                            subprocess.run(command, capture_output=True, text=True, timeout=60))
               for each, command in zip(judged, commands) if command}
    told = {case: pair for case, pair in endings.items() if pair[1].returncode != CANNOT_TELL}
    assert len(told) > 30
    assert {case: done.stdout + done.stderr for case, (due, done) in told.items()
            if done.returncode != due or ", expected " not in done.stdout} == {}


def test_run_builds_a_program_and_ends_as_it_does(pmucheck, write, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    done = pmucheck("reproduce", write("mine.yaml", MINE), "--run", status=0,
                    env={**os.environ, "TMPDIR": str(scratch)})
    assert "step 3 (page-faults): page-faults:u: saw 0, expected 0" in done.stdout
    assert list(scratch.iterdir()) == []
    wrong = write("wrong.yaml", """
        - id: wrong
          events: "page-faults:u"
          steps: [{name: loop, count: 2}, {name: try, call: open, errno: EINVAL}]
          check: errno
    """)
    assert "not ok 1 step 2 (open)" in pmucheck("reproduce", wrong, "--run", status=1).stdout


def test_a_program_is_of_the_run_that_the_report_has(pmucheck, write):
    """A sweep's violation is at one period, and another machine has its own encoding."""
    case = "period.sweep.page-faults"
    report = pmucheck.report("run", case)
    ran, = report["results"]
    period = f"period: {ran['events'][0]['attr']['sample_period']}"
    assert period in ran["fitted_case"].replace("_", "")
    ran["fitted_case"] = ran["fitted_case"].replace("_000", "000").replace(period, "period: 37")
    ran["events"][0]["attr"]["config"] = 5
    text = pmucheck("reproduce", case, "--report", write("report.json", json.dumps(report)),
                    status=0).stdout
    assert ".sample_period = 37," in text and "PERF_COUNT_SW_PAGE_FAULTS_MIN" in text


def test_a_program_holds_the_limits_of_the_profile(pmucheck, write):
    profile = write("loose.yaml", """
        about: A test.
        extends: generic
        rules:
          - {check: known-work, set: {stray_faults: 777}, basis: measured, why: A test.}
    """)
    case = write("mine.yaml", MINE)
    assert "job->faults + 32)" in pmucheck("reproduce", case, status=0).stdout
    assert "job->faults + 777)" in pmucheck("reproduce", case, "--profile", profile).stdout


def test_a_missing_unifdef_is_named(pmucheck, tmp_path):
    done = pmucheck("reproduce", "ring.wrap", env={"PATH": str(tmp_path)}, status=2)
    assert "install unifdef" in done.stderr


def test_a_program_fails_where_the_kernel_does_not_do_as_asked(pmucheck, write, tmp_path):
    text = pmucheck("reproduce", write("mine.yaml", MINE), status=0).stdout
    assert "\x1b" not in text
    assert subprocess.run(built(write("sound.c", text))).returncode == 0
    # As on a kernel that ignores the ioctl, and on one that lacks the event.
    for right, wrong, status in (("PERF_EVENT_IOC_DISABLE", "PERF_EVENT_IOC_ENABLE", 1),
                                 ("PERF_COUNT_SW_PAGE_FAULTS", "0xffff", 125)):
        assert subprocess.run(built(write("x.c", text.replace(right, wrong)))).returncode == status


@pytest.mark.parametrize("case, right, wrong, complaint", [
    ("content.clock.tai", "now_ns(attrs[0].clockid);", "now_ns(CLOCK_TAI) + 1e10;", "ns since"),
    ("content.sample.ids", "(long)MARK.byte", "(long)MARK.byte + 8192", "addr"),
    ("content.sample.stack", "pattern[i] = mark->", "pattern[i] = 0, mark->", "of the stack"),
    ("ring.overwrite.forward", "PROT_READ, MAP_SHARED", "PROT_READ | PROT_WRITE, MAP_SHARED",
     "the newest samples"),
])
def test_a_program_sees_wrong_content(pmucheck, write, case, right, wrong, complaint):
    text = pmucheck("reproduce", case, status=0).stdout
    done = subprocess.run(built(write("x.c", text.replace(right, wrong))), capture_output=True)
    assert done.returncode == 1
    assert any(line.startswith("not ok") and complaint in line
               for line in done.stdout.decode().splitlines())


@pytest.mark.parametrize("words, message", [
    (["records.announced.comm"], "no program for the check side-band"),
    (["ring.overwrite.side-band"], "an overwritten ring with records of several sizes"),
    (["bpf.refresh"], "no program for the call bpf-refresh"),
    (["life.closed-in-fork", "--run"], "add --disposable"),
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


@pytest.mark.parametrize("case, shape", [("ring.wrap", "wrong-read"),
                                         ("records.announced.comm", "record-missing")])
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
