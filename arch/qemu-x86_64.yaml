# With no 'match' it is never chosen from the machine, so it cannot excuse hardware or a KVM guest.
about: x86_64 under QEMU's software emulation.
extends: x86_64
known_issues:
  - check: [known-work, group-agreement]
    when: {pmu: breakpoint, events: ["[2-9]"]}
    shape: [count-short, samples-short, totals-differ]
    sign: nothing-counted
    about: Of two breakpoints on one address, QEMU fires only the first.
    source: docs/results/findings.md, "Faults of the emulators"
  # The second breakpoint is a case's member or its reference.
  - check: [continuity, group-agreement, loss-accounting, sample-count]
    when: {pmu: breakpoint}
    shape: [step-excess, excess, member-stuck, losses-overcounted, count-short]
    sign: nothing-counted
    shown_by: "*"
    about: Of two breakpoints on one address, QEMU fires only the first.
    source: docs/results/findings.md, "Faults of the emulators"
