about: Intel's architectural PMU, with PEBS and LBR.
extends: x86_64
match: {arch: x86_64, vendor: GenuineIntel}
rules:
  - check: &counting [sample-count, continuity, loss-accounting, signal-count]
    when: {kind: hardware}
    set: {least_period: 2}
    basis: upstream
    why: x86_perf_event_set_period() never programs a period under 2.
  - check: *counting
    when: {kind: hardware}
    set: {skid: 250}
    basis: provisional
    why: Twice the 100 to 125 events of skid that are reported for Intel cores.
  - check: *counting
    when: {kind: hardware, precise: true}
    set: {dead_time: 250}
    basis: provisional
    why: PEBS reloads the whole period when it has written its record, and does not make up the overshoot.
  - check: branch-entries
    match: {features: [-arch_lbr]}
    set: {hw_index: moves}
    basis: upstream
    why: Before the architectural LBR, hw_idx is the top of the ring of entries.
  - check: branch-entries
    set: {timed_depth: 32}
    basis: upstream
    why: The LBR has counted cycles since Skylake and Goldmont, which are the first with 32 entries.
  - check: same-count
    match: {features: [-arch_lbr]}
    when: {case: counts.raw.intel.fixed}
    skip: before Alder Lake, not every CPU has these codes for its fixed counters
  - check: errno
    match: {features: [arch_lbr]}
    when: {case: errno.intel.offcore, pmu: [cpu, cpu_core]}
    skip: since Alder Lake, 0xb7 is no offcore event on a P-core
  - check: precise-data
    when: {case: [precise.x86.data.intel-loads, precise.x86.data.intel-stores, precise.x86.data.intel-large, precise.x86.data.intel-source], pmu: cpu_atom}
    skip: an E-core gives the source of an access only for its latency events
  - check: precise-data
    when: {case: [precise.x86.data.intel-stores, precise.x86.data.intel-source], pmu: [cpu, cpu_core]}
    set: {data_source: cache}
    basis: upstream
    why: The record of a store says whether it hit the first cache.
  - check: precise-data
    when: {case: precise.x86.data.intel-latency}
    set: {data_source: cache-and-tlb}
    basis: upstream
    why: The record of the load latency event has the source of the data, and whether the TLB missed.
  - &frozen
    check: same-count
    match: {hypervisor: "-?*"}
    when: {kind: hardware}
    set: {read_skew: 32}
    basis: provisional
    why: The handler stops and starts all counters with one write, and two reads take longer than this.
  - {<<: *frozen, match: {modelled: ["?*", "-*(KVM)*"]}}
