"""Runs a shell script in a guest, with programs built from C files."""

import subprocess

from pmucheck.job.plan import Job
from pmucheck.job.run import Run


class Script(Job):
    def command(self, journal):
        return f"(set -e; cp -r ../root/. /\n{self.args[0]}\n) >../stdout 2>../stderr"


def run_script(guest, script, out, sources=()):
    """The script's files come back in `out`. Gives the run, which has its status and output."""
    files = {}
    for source in sources:
        files[f"root/bin/{source.stem}"] = out / source.stem
        subprocess.run([f"{guest.arch.triplet}-gcc", "-O1", "-Wall", "-Werror", "-static", "-o",
                        out / source.stem, source], check=True)
    run = Run(guest, ["probe"], out)
    run.job = Script([script], files,
                     folders={"out", "root", *(name.rpartition("/")[0] for name in files)})
    assert not list(run.results())
    print(run.stdout.decode(), run.stderr)
    return run
