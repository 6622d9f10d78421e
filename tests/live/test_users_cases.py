"""Cases as profilers write them, and ways to start the program."""

import json
import re
import subprocess

import pytest
import yaml

from ..support import ROOT
from .test_reproduce import built

PROFILERS = {case["id"]: case
             for case in yaml.safe_load((ROOT / "fixtures/profilers.yaml").read_text())}
INHERITED_GROUP = ROOT / "fixtures/inherited-group.yaml"


@pytest.fixture
def case_file(write):
    return lambda id, **keys: write("mine.yaml", json.dumps([{**PROFILERS[id], **keys}]))


@pytest.mark.parametrize("id, perf_words", [
    ("mine.most-precise", "cycles:P"),
    ("mine.branch-types", "-j any,save_type,u"),
    ("mine.empty-argument", "grep -c '' /etc/passwd"),
])
def test_a_profilers_case_loads_and_keeps_its_words(pmucheck, case_file, id, perf_words):
    assert perf_words in pmucheck("explain", id, "--cases", case_file(id), status=0).stdout


def test_a_filter_with_no_kind_of_branch_takes_any(pmucheck, case_file):
    path = case_file("mine.branch-types", branch_filter=["save_type", "u"])
    assert "-j any,save_type,u" in pmucheck("explain", "mine", "--cases", path, status=0).stdout


def test_capital_p_is_the_highest_precision_that_opens(pmucheck, case_file):
    def flags(modifiers):
        path = case_file("mine.most-precise", events=f"page-faults:{modifiers}", period=10,
                         workload={"name": "page-faults", "count": 2000})
        return pmucheck.result("mine", "--cases", path, status=0)["events"][0]["attr"]["flags"]

    # A software event opens with any precise_ip.
    assert flags("uP") == flags("uppp") != flags("u")


def test_the_arguments_of_a_command_arrive_as_they_were_quoted(pmucheck, case_file, tmp_path):
    command = ["sh", "-c", 'printf "[%s]" "$@" >seen', "sh", "", " ", " a "]
    path = case_file("mine.empty-argument", workload={"name": "command", "command": command})
    pmucheck("run", "mine", "--cases", path, cwd=tmp_path)
    assert (tmp_path / "seen").read_text() == "[][ ][ a ]"


@pytest.mark.parametrize("keys, limit", [
    ({"about": "x" * 900_000, "for_each": {"n": list(range(9000))}}, "32 MiB"),
    ({"about": "$n" * 200_000, "for_each": {"n": ["x" * 400_000]}}, "32 MiB"),
    ({"about": "x" * 500_000, "for_each": {name: list(range(90)) for name in "ab"}}, "32 MiB"),
    ({"for_each": {f"v{n}": [1] for n in range(20_000)}}, "16 variables"),
], ids=["about", "substitution", "nested", "variables"])
def test_a_huge_family_is_refused_by_a_stated_limit(pmucheck, case_file, keys, limit):
    done = pmucheck("list", "--cases", case_file("mine.empty-argument", **keys), status=2,
                    under=["prlimit", "--cpu=10"])
    assert f"limit of {limit}" in done.stderr


def test_the_program_of_an_inherited_group_has_the_executors_fields(pmucheck, write):
    result = pmucheck.result("mine", "--cases", INHERITED_GROUP)
    if result["status"] == "skip":
        pytest.skip(result["reason"])
    text = pmucheck("reproduce", INHERITED_GROUP, status=0).stdout
    assert subprocess.run(built(write("group.c", text))).returncode == 0
    for field in ("PERF_SAMPLE_TID", "PERF_SAMPLE_TIME", "PERF_FORMAT_ID", ".sample_id_all"):
        assert text.partition("int main(")[2].count(field) == len(result["events"])


@pytest.mark.parametrize("line", [
    "run", "calibrate", "explore --disposable", "reproduce ring.wrap --mail -"])
def test_cases_are_not_run_through_the_loader(pmucheck, tmp_path, line):
    headers = subprocess.run(["readelf", "-l", pmucheck.path], capture_output=True, text=True)
    loader = re.findall(r"interpreter: (.*)\]", headers.stdout)
    if not loader:
        pytest.skip("this build is static")
    done = pmucheck(*line.split(), under=loader, cwd=tmp_path, status=2)
    assert "through ld.so" in done.stderr and not done.stdout
    pmucheck("list", "ring.wrap", under=loader, status=0)
