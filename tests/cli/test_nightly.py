"""scripts/nightly, and the shell steps of the CI recipes that call it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml

from ..support import ROOT
from ..support.runs import OUTLIER_CASE, outlier_profile, report_in, statuses

RECIPES = ROOT / "docs/guide/recipes"


def git(*words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *words], text=True)


@pytest.fixture
def store(tmp_path):
    git("init", "-q", "--bare", tmp_path / "store")
    return tmp_path / "store"


def kept(store, label):
    """The baseline and the number of reports on a machine's branch."""
    names = git("-C", store, "ls-tree", "-r", "--name-only", f"pmucheck/{label}").split()
    baseline = "baseline.json" in names and json.loads(
        git("-C", store, "show", f"pmucheck/{label}:baseline.json"))
    return baseline, sum(name.startswith("reports/") for name in names)


@pytest.fixture
def night(pmucheck, store, write, tmp_path):
    """Runs in a new folder, as a CI job does. Each letter of `broken` names a case that fails."""
    cases = write("cases.yaml", json.dumps([{**OUTLIER_CASE, "id": f"own.{n}"} for n in "ab"]))

    def run(label, broken, status, *more, **environment):
        profile = outlier_profile(1)
        profile["rules"] += [{**outlier_profile(0)["rules"][0], "when": {"case": f"own.{name}"}}
                             for name in broken]
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        done = subprocess.run(
            [ROOT / "scripts/nightly", store, label, "--", "own.*", "--cases", cases,
             "--profile", write("limits.yaml", json.dumps(profile)), *more],
            cwd=folder, capture_output=True, text=True, timeout=300,
            env={**os.environ, "PMUCHECK": str(pmucheck.path), **environment})
        assert done.returncode == status, done.stdout + done.stderr
        done.results = folder / "results"
        return done

    return run


def test_the_baseline_stays_until_a_run_is_accepted(night, store):
    night("box", "a", 1)
    assert statuses(report_in(night("box", "a", 0).results))["own.a"] == "xfail"
    night("box", "ab", 1)
    assert "1 regression stands, in 4 runs" in night("box", "ab", 1).stdout
    night("box", "ab", 1, PMUCHECK_ACCEPT="true")
    night("box", "ab", 0)
    assert kept(store, "box")[1] == 6


def test_each_job_shows_the_fleet_and_fails_only_for_its_own_machine(night):
    night("one", "", 0)
    night("one", "a", 1)
    page = (night("two", "", 0).results / "history.html").read_text()
    assert "1 regression stands, in 3 runs of 2 machines" in page


def test_a_run_that_judged_nothing_is_no_baseline(night, store, write):
    absent = write("absent.yaml", json.dumps(
        [{**OUTLIER_CASE, "id": "own.c", "events": "nowhere:nothing"}]))
    night("box", "", 4, "--cases", absent, "--exclude", "own.[ab]")
    assert kept(store, "box") == (False, 1)


def test_only_the_newest_reports_are_kept(night, store, tmp_path):
    night("box", "", 0)
    clone = tmp_path / "clone"
    git("clone", "-q", "-b", "pmucheck/box", store, clone)
    for number in range(70):
        shutil.copy(clone / "baseline.json", clone / f"reports/1999-{number}.json")
    for words in (["add", "."], ["commit", "-qm", "Old reports"], ["push", "-q"]):
        git("-C", clone, *words)
    assert "1 regression stands, in 60 runs" in night("box", "a", 1).stdout
    assert kept(store, "box")[1] == 60


def test_a_job_that_cannot_keep_its_report_is_an_error(night, store):
    assert "use only letters" in night("a box", "", 2).stderr
    assert "left no report" in night("box", "", 2, "--no-such-flag").stderr
    (store / "hooks").mkdir(exist_ok=True)
    (store / "hooks/pre-receive").symlink_to(shutil.which("false"))
    assert "cannot push" in night("box", "", 2).stderr
    shutil.rmtree(store)
    assert "cannot read the repository" in night("box", "", 2).stderr


def machine_steps(name):
    recipe = yaml.safe_load((RECIPES / name).read_text())
    if name == "github-actions.yml":
        steps = [step["run"] for step in recipe["jobs"]["machine"]["steps"] if "run" in step]
        return ['git clone -q "$PMUCHECK_URL" .', *steps]
    if name == "gitlab-ci.yml":
        return recipe["machine"]["script"]
    return [recipe["/tests/sampling"]["test"]]


@pytest.mark.parametrize("name", ["github-actions.yml", "gitlab-ci.yml", "tmt/main.fmf"])
def test_a_recipe_keeps_its_baseline_and_its_history(pmucheck, store, write, tmp_path, name):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "scripts/lib", source / "scripts/lib")
    shutil.copy(ROOT / "scripts/nightly", source / "scripts")
    # This scripts/run builds nothing and runs one case, whose verdict needs no hardware PMU.
    program = shlex.quote(str(pmucheck.path))
    write("source/scripts/run", f"""
        #!/bin/sh
        [ "$1" != run ] || set -- "$@" period.sweep.page-faults
        exec {program} "$@"
    """).chmod(0o755)
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "A checkout"]):
        git("-C", source, *words)
    # A test must not change this machine's sysctls.
    script = re.sub(r"--tune-system|--require \S+", "", "\n".join(machine_steps(name)))
    label = os.uname().machine
    for _ in range(2):
        job, data = (tempfile.mkdtemp(dir=tmp_path) for _ in range(2))
        environment = {"PATH": os.environ["PATH"], "PMUCHECK_URL": source.as_uri(), "NAME": label,
                       "REPORTS_URL": store.as_uri(), "TMT_TEST_DATA": data,
                       "GITHUB_STEP_SUMMARY": f"{data}/summary"}
        said = subprocess.check_output(["bash", "-ec", script], cwd=job, env=environment,
                                       text=True, timeout=300)
    baseline, reports = kept(store, label)
    assert baseline["label"] == label and reports == 2
    assert "2 runs of 1 machine" in said and "is the baseline" not in said


def test_the_tmt_recipe_requires_what_the_build_needs():
    script = '. scripts/lib/build.sh; for p in ${build_packages[@]}; do _rpm_name fedora $p; done'
    needed = subprocess.check_output(["bash", "-c", script], cwd=ROOT, text=True).split()
    recipe = yaml.safe_load((RECIPES / "tmt/main.fmf").read_text())
    assert set(needed) <= set(recipe["/tests/sampling"]["require"])
