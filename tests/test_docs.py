"""The commands and examples of the README and the manual work as they are written."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def readme_commands(start):
    lines = "".join(blocks("README.md", "sh")).splitlines()
    return [line for line in lines if re.match(rf"{start} +[^# ]", line)]


def run_in(folder, command):
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def test_readme_commands(tmp_path):
    if not (ROOT / "build/pmucheck").exists():
        pytest.skip("they would build pmucheck a second time; scripts/test runs them")
    for folder in ("scripts", "build"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    commands = readme_commands("scripts/run")
    assert len(commands) >= 5
    for command in commands:
        assert run_in(tmp_path, command)
    assert (tmp_path / "changes.html").exists()


@pytest.mark.guest
def test_readme_lab_command(tmp_path):
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    (command,) = readme_commands("scripts/lab")
    assert re.search("xfail +group.throttled.cycles", run_in(tmp_path, command))


def test_manual_examples(pmucheck, write, tmp_path):
    write("mine/faults.yaml", blocks("docs/cases.md", "yaml")[0])
    profile, issues = blocks("docs/profiles.md", "yaml")
    report = pmucheck.report(
        "run", "--cases", "mine", "mine.*.page-faults", "frequency.outlier.cpu-clock", "--profile",
        write("strict.yaml", profile), "--known-issues", write("issues.yaml", issues), cwd=tmp_path)
    assert [result["status"] for result in report["results"]] == ["pass", "pass"]
    assert report["results"][0]["limits"]["largest_share"]["value"] == 0.05


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert os.path.exists(target), f"{page}: {path}"
            if anchor:
                headings = re.findall("^#+ (.*)", target.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-")
                                  for each in headings], f"{page}: {anchor}"
