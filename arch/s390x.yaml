about: IBM Z, whose sampling facility (cpum_sf) delivers samples in batches.
extends: generic
match: {arch: s390x}
rules:
  # By kind, not by PMU: the generic 'cycles' of a recording does not say which facility took it,
  # and no other hardware samples here.
  - check: group-agreement
    when: {kind: hardware}
    set: {compare: batches}
    basis: provisional
    why: Samples are drained in batches, and the member is read when a batch is drained.
