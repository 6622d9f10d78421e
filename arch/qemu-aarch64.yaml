# With no 'match' it is never chosen from the machine, so it cannot excuse hardware or a KVM guest.
about: aarch64 under QEMU's software emulation.
extends: aarch64
known_issues:
  # Only the cycle counter overflows on time. Each shape is what too few overflows look like to a check.
  - &late-overflow
    case: period.sweep.instructions
    shape: unexplained-shortfall
    about: QEMU's general counters count exactly but raise their overflow about once a tick.
    source: docs/findings.md, "Faults of the emulators"
  - {<<: *late-overflow, shape: step-short, case: [continuity.*.instructions, period.change.instructions, continuity.multiplex.cycles]}
  - {<<: *late-overflow, shape: periods-differ, case: [frequency.weight.instructions, frequency.forks.instructions]}
  - {<<: *late-overflow, shape: rate-too-low, case: [frequency.rate.instructions, frequency.recovery.instructions]}
  - {<<: *late-overflow, shape: losses-uncounted, case: loss.accounting.instructions}
  - {<<: *late-overflow, shape: overflows-missing, case: [refresh.rearm.instructions, signal.*.instructions]}
  - {<<: *late-overflow, shape: excluded-mode, case: [truth.user.instructions, truth.kernel.instructions], occasional: true}
