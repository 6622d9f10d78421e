# Copy to .gitlab-ci.yml, and set the variable PMUCHECK_URL to pmucheck's git URL.

.pmucheck:
  timeout: 30m
  parallel:
    matrix:
      - ARCH: [x86_64, s390x]
  artifacts:
    when: always
    paths: [results]
    reports:
      junit: results/junit.xml

# Your own machines, as shell runners: a container's seccomp filter refuses perf_event_open.
machine:
  extends: .pmucheck
  tags: [$ARCH]
  resource_group: pmucheck-$ARCH
  script:
    - git clone --depth 1 "$PMUCHECK_URL" pmucheck
    - mkdir results
    - >-
      pmucheck/scripts/run --require period.sweep.cycles --require group.agreement.cycles
      --label "$CI_RUNNER_DESCRIPTION"
      --json results/report.json --junit results/junit.xml --html results/report.html
  after_script:
    - mkdir -p ~/pmucheck-reports && cp results/report.json ~/"pmucheck-reports/$CI_JOB_ID.json"
    - pmucheck/scripts/run history ~/pmucheck-reports/*.json --html results/history.html

# With no such machine: real kernels under QEMU, in any container runner.
guest:
  extends: .pmucheck
  image: debian:12
  variables:
    PMUCHECK_CACHE: $CI_PROJECT_DIR/.cache/pmucheck
  cache:
    key: pmucheck-$ARCH
    paths: [.cache/pmucheck/binaries, .cache/pmucheck/packages]
  script:
    - apt-get update && apt-get install -y git
    - git clone --depth 1 "$PMUCHECK_URL" pmucheck
    - >-
      pmucheck/scripts/lab run --arch "$ARCH" --kernel 6.12 --out results --
      run --label "qemu-$ARCH" --junit junit.xml --html report.html
