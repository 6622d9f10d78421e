about: AMD's core PMU, with IBS for precise events.
extends: x86_64
match: {arch: x86_64, vendor: [AuthenticAMD, HygonGenuine]}
rules:
  - check: [sample-count, continuity, loss-accounting, signal-count, period-weight]
    when: {kind: hardware}
    set: {skid: 10_000}
    basis: provisional
    why: Skid of up to 10,000 events is reported for Zen cores.
  - check: &counting [sample-count, continuity, loss-accounting, signal-count]
    when: {kind: hardware, precise: true}
    set: {least_period: 144}
    basis: upstream
    why: A precise event becomes IBS op sampling, whose least period is 0x90.
  - check: *counting
    when: {kind: hardware, precise: true}
    set: {dead_time: 10_000}
    basis: provisional
    why: IBS stands still until its handler re-arms it, while the reference counts on.
  - check: *counting
    when: {kind: hardware, precise: true, user_only: true}
    set: {filter_sigmas: 5}
    basis: provisional
    why: IBS samples every mode and the driver drops the excluded one, so the number that is left is binomial.
  - check: branch-order
    match: {features: [amd_lbr_v2, -amd_lbr_pmc_freeze]}
    when: {case: branch.order.both-modes}
    skip: this CPU cannot freeze its LBR, so the stack holds the kernel's handler
  - check: precise-content
    set: {registers_from: interrupt, raw_data: ibs-op}
    basis: upstream
    why: IBS latches the address of the tagged op and its own registers, and the NMI takes the rest.
  - check: precise-data
    set: {data_source: cache-and-tlb}
    basis: upstream
    why: IBS notes for each load and store whether it missed the first cache and the TLB.
  - check: sample-address
    when: {pmu: [ibs_op, ibs_fetch]}
    set: {wrong_share: 0}
    basis: upstream
    why: The driver filters by the same address and mode that it reports.
  - check: [kernel-address, sample-address]
    when: {pmu: ibs_op}
    set: {raw_data: ibs-op}
    basis: upstream
    why: The raw data of an IBS op is its registers, with the addresses of its data and of its branch target.
  - &frozen
    check: same-count
    match: {features: [perfmon_v2], hypervisor: "-?*"}
    when: {kind: hardware}
    set: {read_skew: 32}
    basis: provisional
    why: With PerfMonV2 the handler stops and starts all counters with one write, and two reads take longer than this.
  - {<<: *frozen, match: {features: [perfmon_v2], modelled: ["?*", "-*(KVM)*"]}}
  - &guest-bits
    check: same-count
    match: {hypervisor: "?*", modelled: "-?*"}
    when: {case: counts.guest}
    skip: KVM need not emulate the bits GuestOnly and HostOnly
  - {<<: *guest-bits, match: {hypervisor: KVM}}
  - check: errno
    match: {features: [-amd_lbr_v2]}
    when: {case: errno.amd.branch-filter}
    skip: this CPU has no LbrExtV2
  - check: errno
    match: {kernel: ["[45].*", "6.[01].*"]}
    when: {case: offers.zen4.ibs-task}
    skip: IBS follows a task since Linux 6.2
  - check: errno
    match: {kernel: ["[45].*", "6.[0-8].*"]}
    when: {case: offers.zen4.ref-cycles}
    skip: Zen 4 has this generic event since Linux 6.9
  - check: errno
    match: {kernel: ["[45].*", "6.[0-9].*", "6.1[0-3].*"]}
    when: {case: offers.zen4.ibs-filter}
    skip: IBS has its filter since Linux 6.14
  - check: errno
    match: {kernel: ["[45].*", "6.0.*"]}
    when: {case: [offers.zen4, sysfs.zen4.core]}
    skip: the driver knows Zen 4's LBR since Linux 6.1
