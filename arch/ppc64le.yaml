about: POWER, with the branch history rolling buffer.
extends: generic
match: {arch: [ppc64le, ppc64]}
rules:
  - check: sample-count
    when: {kind: hardware}
    set: {tolerance: 2%}
    basis: provisional
    why: record_and_restart() drops a sample without a record when its address is not valid.
