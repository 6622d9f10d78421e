# With no 'match' it is never chosen from the machine, so it cannot excuse hardware or a KVM guest.
about: aarch64 under QEMU's software emulation.
extends: aarch64
known_issues:
  # Each shape is what late overflows look like to a check. At long periods they can come in time.
  - &late-overflow
    case: period.sweep.instructions
    shape: unexplained-shortfall
    about: QEMU counts instructions exactly, but raises their overflow late, at the guest's next timer.
    source: docs/findings.md, "Faults of the emulators"
  - &at-times
    <<: *late-overflow
    occasional: true
    shape: step-short
    case: [continuity.*.instructions, period.change.instructions]
  - {<<: *at-times, shape: gap}
  - {<<: *at-times, shape: periods-differ, case: [frequency.weight.instructions, frequency.forks.instructions]}
  - {<<: *at-times, shape: rate-too-low, case: [frequency.rate.instructions, frequency.recovery.instructions]}
  - {<<: *at-times, shape: losses-uncounted, case: loss.accounting.instructions}
  - {<<: *at-times, shape: overflows-missing, case: [refresh.rearm.instructions, signal.*.instructions]}
  - {<<: *at-times, shape: excluded-mode, case: [truth.user.instructions, truth.kernel.instructions]}
