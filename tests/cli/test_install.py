"""What `cmake --install` leaves, used from another folder; the man page; the completions."""

import configparser
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pmucheck.base.architectures import ARCHITECTURES, architecture
from pmucheck.base.errors import LabError
from pmucheck.images.programs import side_by_side
from pmucheck.images.static import guest_binary, libraries_of

ROOT = Path(__file__).resolve().parents[2]


def output(*command, **options):
    return subprocess.check_output(command, text=True, timeout=300, **options)


def files_of_package(site):
    """In the checkout, the folder of the models is a link to fixtures/qemu."""
    return {Path(folder, name).relative_to(site)
            for folder, _, names in os.walk(site / "pmucheck", followlinks=True)
            for name in names if "__pycache__" not in folder and not name.startswith(".")}


def commands_and_flags(pmucheck):
    listing = pmucheck("--help", status=0).stdout.split("Subcommands:")[1]
    for command in re.findall(r"^  ([a-z]+) ", listing, re.MULTILINE):
        help_text = pmucheck(command, "--help", status=0).stdout
        yield command, set(re.findall(r"^  (--[a-z-]+)", help_text, re.MULTILINE))


def use_the_program(program, folder):
    """A run, its history and a diagnosis, with no file of the checkout."""
    output(program, "run", "period.sweep.page-faults", "--json", "run.json", cwd=folder)
    assert "1 run of 1 machine" in output(program, "history", "run.json", cwd=folder)
    record = ["perf", "record", "-N", "-e", "page-faults:u", "-c", "1", "-o", "true.data", "true"]
    assert "No fault" in output(program, "diagnose", "--", *record, cwd=folder,
                                stderr=subprocess.STDOUT)


@pytest.fixture
def prefix(pmucheck, tmp_path):
    build = Path(pmucheck.path).parent
    if not (build / "cmake_install.cmake").exists():
        pytest.skip("the program under test is not in a build folder")
    output("cmake", "--build", build, "--target", "printed")
    output("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    return tmp_path / "prefix"


def test_the_installation_works_from_another_folder(prefix, tmp_path):
    for name in (
        "share/man/man1/pmucheck.1",
        "share/bash-completion/completions/pmucheck",
        "share/zsh/*/_pmucheck",
        "share/fish/vendor_completions.d/pmucheck.fish",
        "share/pmucheck/schema.json",
        "share/doc/pmucheck/LICENSE",
        "share/doc/pmucheck/docs/guide/install.md",
    ):
        (path,) = prefix.glob(name)
        assert path.stat().st_size > 0
    assert "group.agreement.cycles" in output(prefix / "bin/pmucheck", "list", cwd=tmp_path)
    use_the_program(prefix / "bin/pmucheck", tmp_path)
    assert "kernels" in output(prefix / "bin/pmucheck-lab", "--help", cwd=tmp_path)

    (site,) = prefix.glob("lib/python3*/site-packages")
    environment = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "PYTHONPATH": str(site)}
    loaded = output(sys.executable, "-m", "pytest", "-VV", cwd=tmp_path, env=environment,
                    stderr=subprocess.STDOUT)
    assert f"at {site}/pmucheck/plugin/__init__.py" in loaded
    assert files_of_package(site) == files_of_package(ROOT / "scripts")


def test_pip_installs_the_program_beside_the_plugin(pmucheck, tmp_path):
    clone, target, tools = tmp_path / "clone", tmp_path / "target", tmp_path / "tools"
    shutil.copytree(ROOT / "scripts", clone / "scripts")
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, clone)
    # Compiling again would take minutes, so this cmake hands over the program under test.
    tools.mkdir()
    (tools / "cmake").write_text(
        f'#!/bin/sh\n[ "$1" != --build ] || install -D {shlex.quote(str(pmucheck.path))} '
        '"$2/pmucheck"\n'
    )
    (tools / "cmake").chmod(0o755)
    output(sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation",
           "--no-deps", "--target", target, clone, env={"PATH": f"{tools}:{os.environ['PATH']}"})
    shutil.rmtree(clone)
    assert output(target / "bin/pmucheck", "--version").startswith("pmucheck ")
    use_the_program(target / "bin/pmucheck", tmp_path)
    assert files_of_package(target) == files_of_package(ROOT / "scripts")
    assert "kernels" in output(target / "bin/pmucheck-lab", "--help",
                               env={"PYTHONPATH": str(target)})


def test_with_no_checkout_a_guest_gets_the_installed_program(pmucheck, tmp_path, monkeypatch):
    monkeypatch.setenv("PMUCHECK_SOURCE", str(tmp_path))
    monkeypatch.setenv("PMUCHECK", str(pmucheck.path))
    monkeypatch.delenv("PMUCHECK_STATIC_DIR", raising=False)
    native = architecture(platform.machine())
    assert guest_binary(native) == pmucheck.path
    loaded = subprocess.run(["ldd", pmucheck.path], capture_output=True, text=True).stdout
    assert ({Path(path).name for path in re.findall(r"(/\S+) \(", loaded)}
            == {Path(path).name for path in libraries_of(pmucheck.path, native)})
    with pytest.raises(LabError, match="set PMUCHECK_STATIC_DIR"):
        guest_binary(next(each for each in ARCHITECTURES.values() if each != native))


def test_the_installed_program_and_a_guests_perf_share_the_newer_libraries():
    old = {"lib/libc.so.6": b"GLIBC_2.9 GLIBC_2.36", "lib/libz.so.1": b"old", "lib/own.so": b""}
    new = {"lib/libc.so.6": b"GLIBC_2.4 GLIBC_2.41", "lib/libz.so.1": b"new"}
    assert side_by_side(old, new) == side_by_side(new, old) == {**new, "lib/own.so": b""}


def test_cmake_and_pip_install_the_same_package(pmucheck):
    tomllib = pytest.importorskip("tomllib")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    entry_points = configparser.ConfigParser()
    entry_points.read(ROOT / "packaging/entry_points.txt.in")
    assert dict(entry_points["pytest11"]) == project["entry-points"]["pytest11"]
    assert pmucheck("--version", status=0).stdout.split() == ["pmucheck", project["version"]]


def test_the_man_page_has_every_command_and_flag(pmucheck):
    page = subprocess.run(
        ["man", "--warnings=w", "-l", "-"],
        input=pmucheck("manual", status=0).stdout,
        env={**os.environ, "MANWIDTH": "200", "LC_ALL": "C.UTF-8"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert page.stderr == ""
    parts = re.split(r"^   pmucheck (\w+)", page.stdout, flags=re.MULTILINE)
    documented = {
        command: set(re.findall(r"^ {7}(--[a-z-]+)", text.split("EXIT STATUS")[0], re.MULTILINE))
        for command, text in zip(parts[1::2], parts[2::2])
    }
    assert documented == dict(commands_and_flags(pmucheck))


def bash_offers(folder, line):
    words = line.split(" ")
    script = (
        f"source completion; COMP_WORDS=({shlex.join(words)}); COMP_CWORD={len(words) - 1};"
        f"_pmucheck pmucheck {shlex.join(words[:-3:-1])}; printf '%s\\n' \"${{COMPREPLY[@]}}\""
    )
    return set(output("bash", "-c", script, cwd=folder).split())


def fish_offers(folder, line):
    offers = output("fish", "-N", "-c", f"source completion; complete -C '{line}'", cwd=folder)
    return {offer.split("\t")[0] for offer in offers.splitlines()}


def zsh_offers(folder, line):
    """zsh completes only at a terminal, so this types the line into one and notes the matches."""
    (folder / "_pmucheck").write_text((folder / "completion").read_text())
    (folder / ".zshrc").write_text(
        "fpath=($PWD $fpath); autoload -U compinit; compinit -u -D\n"
        'compadd() { if [[ " ${@[1,(i)(-|--)]} " == *" -"[OAD]" "* ]]; then builtin compadd "$@"\n'
        '  else local -a found; builtin compadd -O found "$@"; print -l -- $found >>offers; fi }\n'
        "finish() { print FINISHED; exit }; zle -N finish; bindkey '^B' finish; PS1=READY\n"
    )
    script = (
        "zmodload zsh/zpty; : >offers; ZDOTDIR=$PWD zpty shell zsh -d -i;"
        f"zpty -r shell seen '*READY*'; zpty -w -n shell $'{line}\\t\\C-b';"
        "zpty -r shell seen '*FINISHED*'; cat offers"
    )
    return set(output("zsh", "-f", "-c", script, cwd=folder).split())


@pytest.mark.parametrize("shell", ["bash", "fish", "zsh"])
def test_completion_offers_commands_flags_and_cases(pmucheck, tmp_path, monkeypatch, shell):
    offers = {"bash": bash_offers, "fish": fish_offers, "zsh": zsh_offers}[shell]
    monkeypatch.setenv("PATH", f"{Path(pmucheck.path).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "completion").write_text(pmucheck("completion", shell, status=0).stdout)
    assert offers(tmp_path, "pmucheck comp") == {"compare", "completion"}
    assert offers(tmp_path, "pmucheck run --exit-codes b") == {"bisect"}
    assert offers(tmp_path, "pmucheck workload sched") == {"sched-messaging"}
    if shell != "bash":  # which leaves the names of files to its line editor
        assert offers(tmp_path, "pmucheck run --baseline compl") == {"completion"}
    assert "period.sweep.page-faults" in offers(tmp_path, "pmucheck explain period.sw")
    for command, flags in commands_and_flags(pmucheck):
        assert offers(tmp_path, f"pmucheck {command} --") - {"--help"} == flags


def test_an_unknown_shell_is_refused(pmucheck):
    assert "give bash, zsh or fish" in pmucheck("completion", "csh", status=2).stderr


@pytest.mark.parametrize("words", [["snap"], ["--arch", "m68k"], ["--arch"], ["--out"]])
def test_the_packaging_script_refuses_bad_usage(words):
    done = subprocess.run([ROOT / "scripts/package", *words], capture_output=True, text=True)
    assert done.returncode == 2 and words[-1] in done.stderr and not done.stdout
