"""The README's commands, the reference's examples and all links work as they are written."""

import os
import re
import subprocess

import pytest

from ..support import ROOT
from ..support.manual import blocks, readme_commands, run_in


def test_readme_commands(tmp_path):
    if not (ROOT / "build/pmucheck").exists():
        pytest.skip("they would build pmucheck a second time; scripts/test runs them")
    for folder in ("scripts", "build"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    commands = readme_commands("scripts/run")
    assert len(commands) >= 5
    for command in commands:
        assert run_in(tmp_path, command)
    assert (tmp_path / "report.html").exists()


def test_manual_examples(pmucheck, write, tmp_path):
    write("mine/faults.yaml", blocks("docs/reference/cases.md", "yaml")[0])
    profile, issues = blocks("docs/reference/profiles.md", "yaml")
    report = pmucheck.report(
        "run", "--cases", "mine", "mine.*.page-faults", "frequency.outlier.cpu-clock", "--profile",
        write("strict.yaml", profile), "--known-issues", write("issues.yaml", issues), cwd=tmp_path)
    assert [result["status"] for result in report["results"]] == ["pass", "pass"]
    assert report["results"][0]["limits"]["largest_share"]["value"] == 0.05


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "fixtures/README.md", *ROOT.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert os.path.exists(target), f"{page}: {path}"
            if anchor:
                headings = re.findall("^#+ (.*)", target.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-")
                                  for each in headings], f"{page}: {anchor}"


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    for page in ROOT.glob("docs/*/*.md"):
        assert f"]({page.relative_to(ROOT)})" in readme


@pytest.mark.parametrize("page, heading, command", [
    ("reproduce", "# pmucheck reproduce", "reproduce"),
    ("explore", "# pmucheck explore", "explore"),
    ("reproduce", "## lab programs", "lab programs"), ("lab", "## Options", "lab run"),
    ("score", "# Planted faults", "lab score"), ("trees", "# ", "lab compare")])
def test_a_command_takes_the_options_of_its_table(pmucheck, page, heading, command):
    text = (ROOT / f"docs/reference/{page}.md").read_text()
    table = text[text.index(heading):].split("| Option |")[1].split("\n\n")[0]
    options = re.findall(r"`(--[a-z-]+)", "".join(re.findall(r"^\|[^|]*", table, re.M)))
    if command.startswith("lab "):
        usage = subprocess.check_output([ROOT / "scripts/lab", command[4:], "--help"], text=True)
    else:
        usage = pmucheck(command, "--help", status=0).stdout
    assert options and set(options) <= set(re.findall(r"--[a-z-]+", usage))
