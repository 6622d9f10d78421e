"""What `--with` can switch on in the test kernel."""

from __future__ import annotations

import difflib
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..base.errors import UsageError
from .faults import Fault, planted_faults

S390, X86, MODELLED = ("s390x",), ("x86_64",), ("s390x", "x86_64")
ANY = (*MODELLED, "aarch64")
MIX = "mix"


@dataclass(frozen=True)
class Switch:
    name: str
    architectures: tuple[str, ...]
    about: str
    usual: int = 1
    least: int = 1
    most: int = 1
    parameter: str = ""  # the kernel's parameter, if that is not pmucheck.NAME

    def kernel_word(self, value: int) -> str:
        return f"{self.parameter or 'pmucheck.' + self.name.replace('-', '_')}={value}"

    def usage(self) -> str:
        return f"{self.name}[={self.least}..{self.most}]" if self.most > self.least else self.name


# Healthy machines do all of these, so none may turn a verdict into a fail.
CONDITIONS = (
    Switch("interrupt-cost", MODELLED, "us that each of the PMU's interrupts costs on top",
           20, 1, 40),
    Switch("skid", X86, "cycles between an overflow and its interrupt", 1000, 1, 10_000),
    Switch("kernel-share", ANY, "percent of the time in devices' interrupts", 4, 1, 20),
    Switch("drain-pause", S390, "us for which the CPU is taken inside a drain, at one sample in 64",
           150, 1, 1000),
    Switch("steal", ANY, "percent of the time that other guests take, unseen by the kernel",
           10, 1, 20),
    Switch("rounded-intervals", S390, "intervals are rounded down to a multiple of the least"),
    Switch("restarted-intervals", S390, "the interval starts afresh at each activation"),
    Switch("watchdog", X86, "the NMI watchdog holds a counter", parameter="nmi_watchdog"),
    Switch("rate-limit", ANY, "kernel.perf_event_max_sample_rate, as if the kernel had lowered it",
           4000, 1000, 100_000, "sysctl.kernel.perf_event_max_sample_rate"),
    Switch("clock-rate", X86, "MHz of the core, in place of 3000", 5000, 1000, 8000),
)
# Under these most hardware cases must skip, so a mix never draws them.
OBSTACLES = (
    Switch("unauthorised-sampling", S390, "the LPAR may not use basic sampling"),
    Switch("unauthorised-counters", S390, "the LPAR may not use the problem-state counter set"),
)
FAULTS = (
    Switch("member-stuck", S390, "the counting facility's cycles stay at 0"),
    Switch("member-off", S390, "percent by which its cycles are off", 5, -50, 50),
)
SWITCHES = {switch.name: switch for switch in CONDITIONS + OBSTACLES + FAULTS}


def mix(arch: str, seed: int) -> dict[str, int]:
    """About half of the conditions. Each order of magnitude of a value is equally likely."""
    draw = random.Random(f"{arch} {seed}").random
    return {
        each.name: round(each.least * (each.most / each.least) ** draw())
        for each in CONDITIONS
        if arch in each.architectures and draw() < 0.5
    }


def _number(text: str, word: str, least: int, most: int) -> int:
    if not text.removeprefix("-").isdecimal() or not least <= int(text) <= most:
        remedy = f"give a whole number from {least} to {most}" if most > least else "give no value"
        raise UsageError(f"--with {word}: {remedy}")
    return int(text)


def _unknown(arch: str, word: str, name: str, faults: Sequence[str]) -> UsageError:
    known = [each.name for each in SWITCHES.values() if arch in each.architectures]
    close = difflib.get_close_matches(name, [*known, *faults], n=1, cutoff=0.8)
    return UsageError(
        f"--with {word}: the test kernel for {arch} has no '{name}'; "
        f"it has {', '.join(known)} and {MIX}, which 'lab conditions' describes, "
        f"and {len(faults)} faults, which 'lab faults --arch {arch}' lists"
        + "".join(f". Did you mean {each}?" for each in close)
    )


def kernel_words(
    arch: str, words: Sequence[str], faults: Sequence[Fault] | None = None
) -> list[str]:
    """The kernel's parameters for the values of --with. A later value wins.

    `faults` lists the faults in the image, if they differ from the planted ones.
    """
    symbols = {each.name: each.symbol for each in faults or planted_faults(arch)}
    values: dict[str, int] = {}
    faulty: list[str] = []
    seed = 0
    for word in words:
        name, has_value, text = word.partition("=")
        switch = SWITCHES.get(name)
        if name == MIX:
            seed = _number(text, word, 0, 2**31)
            values |= mix(arch, seed)
        elif name in symbols:
            _number(text if has_value else "1", word, 1, 1)
            faulty.append(f"pmucheck.fault={symbols[name]}")
        elif not switch or arch not in switch.architectures:
            raise _unknown(arch, word, name, list(symbols))
        elif has_value:
            values[name] = _number(text, word, switch.least, switch.most)
        else:
            values[name] = switch.usual
    switched = [SWITCHES[name].kernel_word(value) for name, value in values.items()]
    return [f"pmucheck.seed={seed}", *switched, *faulty]


def listing() -> str:
    lines = []
    for title, switches in (
        ("Conditions of healthy machines", CONDITIONS),
        ("Obstacles, under which cases skip", OBSTACLES),
        ("Faults of a model", FAULTS),
    ):
        lines.append(f"{title}:")
        for each in switches:
            usual = f" ({each.usual})" if each.most > each.least else ""
            where = ",".join(each.architectures) if each.architectures != ANY else "any"
            lines.append(f"  {each.usage():<26} {where:<13} {each.about}{usual}")
    lines.append(f"{MIX}=SEED draws some of the conditions, and their values.")
    areas = Counter(fault.area for fault in planted_faults())
    if areas:
        lines.append("Planted faults, which 'lab faults' lists:")
        lines.append("  " + ", ".join(f"{area} ({count})" for area, count in areas.items()))
    return "\n".join(lines)
