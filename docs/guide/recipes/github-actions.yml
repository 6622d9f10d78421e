# Copy to .github/workflows/pmucheck.yml, and set the variable PMUCHECK_REPOSITORY to OWNER/NAME.
# The reports and baselines go to the branches pmucheck/* of the workflow's own repository.
name: pmucheck
on:
  workflow_dispatch:
    inputs:
      accept:
        description: Make this run the baseline of each machine
        type: boolean
  schedule:
    - cron: "0 3 * * *"
permissions:
  contents: write
env:
  PMUCHECK_ACCEPT: ${{ inputs.accept }}
  REPORTS_URL: https://x-access-token:${{ github.token }}@github.com/${{ github.repository }}

jobs:
  # Your own machines, each with a runner label that no other has.
  machine:
    strategy:
      fail-fast: false
      matrix:
        name: [x86_64, s390x]
    runs-on: [self-hosted, "${{ matrix.name }}"]
    # Two runs on one machine would disturb each other.
    concurrency: pmucheck-${{ matrix.name }}
    timeout-minutes: 30
    env:
      NAME: ${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.PMUCHECK_REPOSITORY }}
      - name: Build, run, and keep the report
        run: >-
          scripts/nightly "$REPORTS_URL" "$NAME" --
          --require period.sweep.cycles --require group.agreement.cycles
      - name: Summarise
        if: always()
        run: cat results/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: pmucheck-${{ matrix.name }}
          path: results

  # With no such machine: real kernels under QEMU, on a hosted runner.
  guest:
    strategy:
      fail-fast: false
      matrix:
        arch: [x86_64, s390x]
    runs-on: ubuntu-latest
    container: debian:12
    concurrency: pmucheck-qemu-${{ matrix.arch }}
    timeout-minutes: 60
    env:
      GUEST: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.PMUCHECK_REPOSITORY }}
      - name: Build, boot, run, and keep the report
        run: scripts/nightly "$REPORTS_URL" "qemu-$GUEST" --arch "$GUEST" --kernel 6.12
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: pmucheck-qemu-${{ matrix.arch }}
          path: results
