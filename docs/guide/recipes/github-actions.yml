# Copy to .github/workflows/pmucheck.yml, and set the variable PMUCHECK_REPOSITORY to OWNER/NAME.
name: pmucheck
on:
  workflow_dispatch:
  schedule:
    - cron: "0 3 * * *"
permissions:
  contents: read

jobs:
  # Your own machines. Two runs on one machine would disturb each other.
  machine:
    strategy:
      fail-fast: false
      matrix:
        arch: [x86_64, s390x]
    runs-on: [self-hosted, "${{ matrix.arch }}"]
    concurrency: pmucheck-${{ matrix.arch }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.PMUCHECK_REPOSITORY }}
      - name: Build and run
        run: |
          mkdir results
          scripts/run --require period.sweep.cycles --require group.agreement.cycles \
            --label "$RUNNER_NAME" --json results/report.json --junit results/junit.xml \
            --html results/report.html --markdown results/summary.md
      - name: Tell a regression from a flake
        if: always()
        run: |
          mkdir -p ~/pmucheck-reports
          cp results/report.json ~/"pmucheck-reports/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT.json"
          scripts/run history ~/pmucheck-reports/*.json --html results/history.html
      - name: Summarise
        if: always()
        run: cat results/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: pmucheck-${{ matrix.arch }}
          path: results

  # With no such machine: real kernels under QEMU, on a hosted runner.
  guest:
    strategy:
      fail-fast: false
      matrix:
        arch: [x86_64, s390x]
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.PMUCHECK_REPOSITORY }}
      - name: Build, boot and run
        run: >-
          scripts/lab run --arch ${{ matrix.arch }} --kernel 6.12 --out results --
          run --label qemu-${{ matrix.arch }} --junit junit.xml --html report.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: pmucheck-qemu-${{ matrix.arch }}
          path: results
