"""A mistake gives exit 2 and one message, with its place, its cause and a remedy."""

import json

import pytest

CASE = """\
- id: mine.case
  events: "page-faults:u"
  period: 10000
  workload: {name: page-faults, count: 30000}
  check: sample-count
"""
PROFILE = """\
extends: generic
rules:
  - check: period-outlier
    set: {largest_share: 2%}
    basis: measured
    why: A test.
"""


def message(pmucheck, *arguments, **options):
    done = pmucheck(*arguments, status=2, **options)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    return line


@pytest.mark.parametrize("old, new, line, words", [
    ("page-faults:u", "page-fualts:u", 2, "did you mean 'page-faults'?"),
    ("page-faults:u", "page-faults:z", 2, "'z' is not a modifier"),
    ("page-faults:u", "{page-faults", 2, "add '}'"),
    ("page-faults:u", "{page-faults,page-faults}:u", 2, "can corrupt the kernel's ring"),
    ('"page-faults:u"', "cpu-clock\n  signal: rearm", 2, "hangs some kernels"),
    ('"page-faults:u"', "{cycles,cycles}", 2, "in quotes"),
    ("period:", "peroid:", 3, "did you mean 'period'?"),
    ("period: 10000", "frequency: 100", 2, "needs a fixed period ('period: N')"),
    ("10000", "-5", 3, "give a whole number"),
    ("10000", "10,000", 3, "give a whole number"),
    ("10000", "10000\n  PERIOD: 5", 4, "stands twice"),
    ("10000", "10000\n  frequency: 5", 4, "does not go with 'period'"),
    ("name: page-faults", "name: brstak", 4, "did you mean 'brstack'?"),
    ("count: 30000", "cuont: 1", 4, "did you mean 'count'?"),
    ("sample-count", "sample-cuont", 5, "did you mean 'sample-count'?"),
    ("mine.case", "../../etc/x", 1, "dot-separated parts"),
    ("  period", "\tperiod", 3, "not valid YAML"),
    ("period: ", "period:\u00a0", 3, "no-break space"),
    ("10000", "$period", 3, "add it under 'for_each'"),
    ("10000", "[" * 40 + "]" * 40, 3, "nested deeper than the limit"),
])
def test_mistake_in_a_case(pmucheck, write, old, new, line, words):
    path = write("mine.yaml", "")
    path.write_text(CASE.replace(old, new))
    said = message(pmucheck, "run", "--cases", path.parent)
    assert f"{path}:{line}: " in said and words in said


@pytest.mark.parametrize("old, new, line, words", [
    ("generic", "genric", 1, "did you mean 'generic'?"),
    ("generic", "mine.yaml", 1, "in a circle"),
    ("largest_share", "largest_shar", 4, "did you mean 'largest_share'?"),
    ("2%", "2", 4, "a share up to 100%"),
    ("measured", "guessed", 5, "'basis' cannot be 'guessed'"),
    ("    basis: measured\n", "", 3, "add one of upstream, measured, provisional"),
    ("    why: A test.\n", "", 3, "the key 'why' is missing"),
])
def test_mistake_in_a_profile(pmucheck, write, old, new, line, words):
    path = write("mine.yaml", PROFILE.replace(old, new))
    said = message(pmucheck, "run", "--profile", path)
    assert f"{path}:{line}: " in said and words in said


@pytest.mark.parametrize("arguments, words", [
    ("rnu", "did you mean 'run'?"),
    ("run --trails 3", "did you mean '--trials'?"),
    ("run --trials 0", "from 1 to"),
    ("run group.agrement.page-faults", "did you mean 'group.agreement.page-faults'?"),
    ("run --require grop.*", "matches 'grop.*'"),
    ("run --profile s390", "did you mean 's390x'?"),
    ("run --cases /no/such/folder", "cannot read it"),
    ("run --json /no/such/folder/report.json", "choose another path"),
    ("run --json - --junit -", "one format only"),
    ("run --exit-codes bisec", "did you mean 'bisect'?"),
    ("workload spinn", "did you mean 'spin'?"),
    ("workload spin --count 3", "has no flag --count"),
])
def test_mistake_on_the_command_line(pmucheck, arguments, words):
    assert words in message(pmucheck, *arguments.split())


def test_a_profile_without_its_extension_is_suggested(pmucheck, write):
    folder = write("mine.yaml", PROFILE).parent
    assert "mine.yaml'?" in message(pmucheck, "run", "--profile", "mine", cwd=folder)


def test_what_is_no_report_says_how_to_make_one(pmucheck, write):
    recording = write("perf.data", "PERFILE2 and so on")
    for path in (recording, recording.parent):
        assert "pmucheck check" in message(pmucheck, "compare", path, path)
    wrong = write("wrong.json", json.dumps({"schema": 1, "results": [{"reason": 3}]}))
    said = message(pmucheck, "report", wrong)
    assert "'reason' has a value of the wrong kind (type must be string" in said


def test_size_and_alias_expansion_are_limited(pmucheck, write):
    levels = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
    bomb = write("bomb.yaml", "a0: &a0 x\n" + levels)
    assert "aliases expanded" in message(pmucheck, "list", "--cases", bomb)
    assert "nested deeper" in message(pmucheck, "list", "--cases", write("deep.yaml", "[" * 9999))
    assert "larger than the limit" in message(pmucheck, "list", "--cases", "/dev/zero")


@pytest.mark.parametrize("change", [
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.replace("10000", "10_000").replace("2%", "0.02"),
    lambda text: text.replace("10000", "1e4").replace("2%", "2 %"),
    lambda text: text.replace("period:", "Period:").replace("measured", "MEASURED")
                     .replace("sample-count", "Sample-Count").replace("generic", "Generic"),
])
def test_files_as_people_save_them_read_the_same(pmucheck, tmp_path, change):
    def explained(edit):
        (tmp_path / "case.yaml").write_bytes(edit(CASE).encode())
        (tmp_path / "profile.yaml").write_bytes(edit(PROFILE).encode())
        return pmucheck("explain", "mine.case", "frequency.outlier.cpu-clock", "--cases",
                        "case.yaml", "--profile", "profile.yaml", cwd=tmp_path, status=0).stdout

    clean = explained(str)
    assert "period 10000" in clean and "largest_share = 2%" in clean
    assert explained(change) == clean


def test_a_mistake_leaves_an_earlier_report_alone(pmucheck, write):
    report = write("report.json", json.dumps({"earlier": True}))
    message(pmucheck, "run", "no.such.case", "--json", report)
    assert json.loads(report.read_text()) == {"earlier": True}


def test_an_output_never_replaces_a_recording_or_a_case(pmucheck, write):
    recording = write("first.data", "PERFILE2 and so on")
    assert "is a recording" in message(pmucheck, "check", "--json", recording, "second.data")
    assert recording.read_text() == "PERFILE2 and so on"
    case = write("case.yaml", CASE)
    assert "is YAML" in message(pmucheck, "run", "--cases", case, "mine", "--json", case)
    assert case.read_text() == CASE
    counts = write("stat.txt", "1000,,cycles\n")
    assert "overwrite the input" in message(pmucheck, "check", recording, "--count", counts,
                                            "--json", counts)


def test_a_comparison_never_replaces_a_report(pmucheck, write):
    text = json.dumps(pmucheck.report("run", "group.agreement.page-faults"))
    reports = [write(f"{name}.json", text) for name in "abc"]
    assert "is a report" in message(pmucheck, "compare", "--json", *reports)
    assert reports[0].read_text() == text


@pytest.mark.parametrize("event, applies", [
    ("cpu-clock", True), ("cpu-clock:u", True), ("cpu_clock", False)])
def test_a_rule_applies_or_is_reported(pmucheck, write, tmp_path, event, applies):
    profile = write("mine.yaml", PROFILE + f"    when: {{event: '{event}'}}\n")
    case, evidence = "frequency.outlier.cpu-clock", tmp_path / "evidence"
    for command in (["run", case, "--evidence", evidence], ["check", evidence],
                    ["check", evidence / case / "trial-1.data"]):
        report = pmucheck.report(*command, "--profile", profile)
        (result,) = (each for each in report["results"] if each["id"] == case)
        assert (result["limits"]["largest_share"]["value"] == 0.02) == applies
        assert any("applied to no case" in each for each in report["warnings"]) != applies
