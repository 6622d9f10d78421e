"""`lab score`: how many planted faults or random mutations the suite catches."""

from __future__ import annotations

import argparse
import hashlib
import json
import shutil
from collections.abc import Sequence
from fnmatch import fnmatchcase
from multiprocessing.pool import ThreadPool
from pathlib import Path

from .architectures import Architecture, architecture
from .bench import Bench, globs_and_options
from .cache import locked, replace_file
from .errors import UsageError
from .faults import FOLDER, Fault, planted_faults
from .guest import GuestOptions
from .host import checkout, printable, say
from .job import split_options
from .mutations import draw, fresh_candidates
from .scoresheet import EARLIER_SCORE, SCORE, Sheet, load, resumed, table
from .scoring import Catch, Outcome, explored, outcome, plan
from .static import static_binary
from .testkernel import Variant, built_image, check_architecture, kernel_source

CPU_COUNTS = (1, 2)


def matching(faults: Sequence[Fault], globs: Sequence[str]) -> list[Fault]:
    """A glob is held against a fault's name, its area and its file. No glob means all."""

    def fits(fault: Fault, glob: str) -> bool:
        names = [fault.name, fault.area, *(change.file for change in fault.changes)]
        return any(fnmatchcase(name, glob) for name in names)

    for glob in globs:
        if not any(fits(fault, glob) for fault in faults):
            raise UsageError(f"no fault matches '{glob}'; 'lab faults' lists them")
    return [fault for fault in faults if not globs or any(fits(fault, each) for each in globs)]


def sample(faults: Sequence[Fault], size: int, seed: int) -> list[Fault]:
    """A fault's rank depends on its name alone, so that a new fault hardly changes a sample."""
    ranked = sorted(faults, key=lambda one: hashlib.sha256(f"{seed} {one.name}".encode()).digest())
    return [fault for fault in faults if fault in ranked[:size]]


def _memory() -> Path:
    return (checkout() or Path()) / FOLDER / "caught-by.json"


def _remembered() -> dict[str, dict[str, str]]:
    """For each architecture and fault, the number of CPUs and the case that caught it."""
    return dict(json.loads(_memory().read_text())) if _memory().exists() else {}


def _last_catches(arch: str) -> dict[str, Catch]:
    pairs = {name: text.split() for name, text in _remembered().get(arch, {}).items()}
    return {name: (int(cpus), case) for name, (cpus, case) in pairs.items()}


def _remember(arch: str, sheet: Sheet) -> None:
    earlier = {name: each for name, each in _last_catches(arch).items() if name not in sheet.faults}
    names = {fault.name for fault in planted_faults(arch)}
    own = {name: f"{cpus} {case}"
           for name, (cpus, case) in (earlier | sheet.catches()).items() if name in names}
    text = json.dumps({**_remembered(), arch: own}, indent=1, sort_keys=True)
    replace_file(_memory(), f"{text}\n".encode())


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def _mutations(arch: Architecture, count: int, seed: int) -> tuple[Fault, ...]:
    config = built_image(arch).with_name("config").read_text()
    return tuple(draw(fresh_candidates(kernel_source(), config, planted_faults()), count, seed))


def _fill(
    sheet: Sheet, bench: Bench, chosen: Sequence[Fault], last: dict[str, Catch],
    options: argparse.Namespace,
) -> None:
    def score_one(fault: Fault) -> tuple[Fault, Outcome]:
        shutil.rmtree(bench.out / "faults" / fault.name, ignore_errors=True)
        if bench.command == "explore":
            return fault, explored(fault, sheet.baselines, bench.results)
        boots = plan(fault, sheet.baselines, last.get(fault.name), options.whole)
        return fault, outcome(fault, sheet.baselines, boots, bench.results)

    # Only this thread writes to the sheet, so a guest that dies with the lab catches nothing.
    with ThreadPool(options.jobs) as pool:
        counts = [cpus for cpus in sheet.subject["cpus"] if cpus not in sheet.baselines]
        if counts:
            say(f"Running with no fault on, on {' and '.join(map(str, counts))} CPU")
        for cpus, baseline in zip(counts, pool.imap(bench.baseline, counts)):
            sheet.baselines[cpus] = baseline
            sheet.save(bench.out, chosen)
        sheet.drop_baseless_catches()
        left = [fault for fault in chosen if not sheet.has(fault)]
        for number, (fault, result) in enumerate(pool.imap_unordered(score_one, left), 1):
            sheet.add(fault, result)
            sheet.save(bench.out, chosen)
            say(f"{number:>3}/{len(left)} {fault.name}: {result.status} {result.case}".rstrip())
    sheet.save(bench.out, chosen)


def score(options: argparse.Namespace) -> int:
    arch, out = architecture(options.arch), options.out
    check_architecture(arch)
    globs, words = globs_and_options(options.args)
    command = split_options(options.args)[0]
    if command == "explore" and (options.quick or options.remember or options.whole):
        raise UsageError("--quick, --remember and --whole are about cases, which explore has not; "
                         "drop them")
    if options.quick and (globs or options.mutations):
        raise UsageError("--quick chooses the cases that caught the planted faults; "
                         "drop --mutations and the cases after --")
    drawn = _mutations(arch, options.mutations, options.seed) if options.mutations else ()
    variant = Variant(drawn)
    counts = sorted(set(options.cpus or CPU_COUNTS))
    faults = matching(drawn or planted_faults(arch.name), options.only)
    faults = [fault for fault in faults if fault.cpus <= counts[-1]]
    if not faults:
        raise UsageError("no fault is left to score; allow more with --cpus or --only")
    chosen = sample(faults, options.sample, options.seed) if options.sample else faults
    last = _last_catches(arch.name)
    if options.quick:
        known = [last[fault.name] for fault in chosen if fault.name in last]
        if not known:
            raise UsageError(f"--quick: {_memory()} knows none of these faults; "
                             "score them once with --remember")
        globs = sorted({case for _, case in known})
        counts = counts if options.cpus else sorted({cpus for cpus, _ in known})
    else:
        # What caught a fault on another architecture is the best first guess.
        for other in _remembered():
            last = _last_catches(other) | last
    image = built_image(arch, variant=variant)
    with locked(out / SCORE):
        # A copy, since the checkout may change during the hour that a score takes.
        binary = (out / f"pmucheck-{arch.name}").absolute()
        replace_file(binary, static_binary(arch).read_bytes())
        bench = Bench(arch, GuestOptions(variant=variant), binary, globs, words, out,
                      options.timeout, command)
        sheet = Sheet({"arch": arch.name, "pmucheck": _digest(binary), "kernel": _digest(image),
                       "arguments": [*globs, *words], "cpus": counts,
                       **({} if command == "run" else {"command": command})})
        earlier = load(out)
        if earlier:
            last |= earlier.catches()
            if earlier.subject != sheet.subject:
                shutil.copyfile(out / SCORE, out / EARLIER_SCORE)
            sheet, note = resumed(earlier, sheet.subject, options.missed)
            say(note)
        _fill(sheet, bench, chosen, last, options)
    if options.remember:
        _remember(arch.name, sheet)
    print(printable(table(sheet, chosen)))
    summary = sheet.summary(chosen)
    return 1 if summary["false_alarms"] or summary["percent"] < options.least else 0
