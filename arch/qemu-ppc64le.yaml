# With no 'match' it is never chosen from the machine, so it cannot excuse hardware or a KVM guest.
about: ppc64le under QEMU's software emulation.
extends: ppc64le
known_issues:
  - case: branch.empty.*
    shape: some-empty
    about: QEMU leaves 5 to 22% of branch stacks empty.
    source: docs/findings.md, "Faults of the emulators"
