# With no 'match' it is never chosen from the machine, so it cannot excuse hardware or a KVM guest.
about: x86_64 under QEMU's software emulation.
extends: x86_64
known_issues:
  # The second breakpoint is a case's member or its reference.
  - &second-breakpoint
    case: [continuity.*.breakpoint, period.change.breakpoint]
    shape: step-excess
    about: Of two breakpoints on one address, QEMU fires only the first.
    source: docs/findings.md, "Faults of the emulators"
  - {<<: *second-breakpoint, case: group.agreement.breakpoint, shape: member-stuck}
  - {<<: *second-breakpoint, case: loss.accounting.breakpoint, shape: losses-overcounted}
  - {<<: *second-breakpoint, case: period.sweep.breakpoint, shape: count-short}
