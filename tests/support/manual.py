"""Takes the examples out of the README and the manual, and runs them."""

import re
import subprocess

from . import ROOT


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def readme_commands(start):
    lines = "".join(blocks("README.md", "sh")).splitlines()
    return [line for line in lines if re.match(rf"{start} +[^# ]", line)]


def run_in(folder, command):
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr
