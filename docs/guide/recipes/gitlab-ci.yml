# Copy to .gitlab-ci.yml. Set the variable PMUCHECK_URL to pmucheck's git URL, and the masked variable
# REPORTS_URL to a git URL that the jobs may push to. A pipeline with PMUCHECK_ACCEPT=true makes its
# runs the baselines.

.pmucheck:
  timeout: 60m
  artifacts:
    when: always
    paths: [results]
    reports:
      junit: results/junit.xml

# Your own machines, each with a tag that no other has. They are shell runners, since a container's
# seccomp filter refuses perf_event_open.
machine:
  extends: .pmucheck
  parallel:
    matrix:
      - NAME: [x86_64, s390x]
  tags: [$NAME]
  resource_group: pmucheck-$NAME
  script:
    - git clone --depth 1 "$PMUCHECK_URL" pmucheck
    - >-
      pmucheck/scripts/nightly "$REPORTS_URL" "$NAME" --
      --require period.sweep.cycles --require group.agreement.cycles

# With no such machine: real kernels under QEMU, in any container runner.
guest:
  extends: .pmucheck
  parallel:
    matrix:
      - GUEST: [x86_64, s390x]
  image: debian:12
  resource_group: pmucheck-qemu-$GUEST
  variables:
    PMUCHECK_CACHE: $CI_PROJECT_DIR/.cache/pmucheck
  cache:
    key: pmucheck-$GUEST
    when: always
    paths: [.cache/pmucheck/binaries, .cache/pmucheck/packages]
  before_script:
    - apt-get update && apt-get install -y git
  script:
    - git clone --depth 1 "$PMUCHECK_URL" pmucheck
    - pmucheck/scripts/nightly "$REPORTS_URL" "qemu-$GUEST" --arch "$GUEST" --kernel 6.12
