"""Takes the examples out of the README and the manual, and runs them.

The words after a block's opening backquotes say what `follow` does with it:

sh            run it. A command that ends in `# exits with N` must do so, and any other with 0
sh slow       the same, but not in CI, for its downloads or its time
sh untested   leave it out, since it needs real hardware
text          find its lines, in this order, in what the `sh` block before it printed. Numbers and
              hashes may differ, and [...] stands for anything
text varies   leave it out, since it depends on the machine or the kernel
LANGUAGE PATH save it as that file
"""

import re
import subprocess
from typing import NamedTuple

from . import ROOT

ELISION = "[...]"


class Block(NamedTuple):
    language: str
    note: str
    text: str


def all_blocks(page):
    found = re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    return [Block(*each) for each in found]


def blocks(page, language):
    return [block.text for block in all_blocks(page) if block.language == language]


def commands_of(page, notes):
    return "".join(block.text for block in all_blocks(page)
                   if block.language == "sh" and block.note in notes)


def readme_commands(start):
    lines = "".join(blocks("README.md", "sh")).splitlines()
    return [line for line in lines if re.match(rf"{start} +[^# ]", line)]


def run_in(folder, commands):
    script = re.sub(r" +# exits with (\d+)$", r" && status=0 || status=$?; test $status = \1",
                    commands, flags=re.M)
    done = subprocess.run(["bash", "-ec", script], cwd=folder, text=True, timeout=3600,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    assert done.returncode == 0, f"{commands}\n{done.stdout}"
    return done.stdout


def _without_figures(line):
    return " ".join(re.sub(r"\b[0-9a-f]{12,}\b|\d+([,.]\d+)*", "0", line).split())


def assert_shows(printed, shown):
    lines = map(_without_figures, printed.splitlines())
    for line in shown.splitlines():
        if line.strip() not in ("", ELISION):
            pattern = ".*".join(map(re.escape, _without_figures(line).split(ELISION)))
            assert any(re.fullmatch(pattern, each) for each in lines), f"{line}\nin\n{printed}"


def follow(page, folder, notes):
    """Does in `folder` what the page says, with the `sh` blocks that have one of these notes."""
    printed = None
    for language, note, text in all_blocks(page):
        if language == "sh":
            assert note in ("", "slow", "untested"), f"{page}: sh {note}"
            printed = run_in(folder, text) if note in notes else None
            print(text, printed, sep="")
        elif language == "text":
            assert note in ("", "varies"), f"{page}: text {note}"
            if printed is not None and not note:
                assert_shows(printed, text)
        elif note:
            (folder / note).parent.mkdir(exist_ok=True)
            (folder / note).write_text(text)
