about: Limits that hold on any machine. Every other profile extends this one.
match: {}
rules:
  # group-agreement
  - check: group-agreement
    set: {compare: samples}
    basis: upstream
    why: A PMU that interrupts at each overflow reads the whole group in that interrupt.
  - check: group-agreement
    set: {sample_slack: 10_000, sample_tolerance: 1%, total_tolerance: 1%}
    basis: provisional
    why: Counters are read one after the other, and some PMUs keep counting inside the handler.
  - check: group-agreement
    when: {kind: software}
    set: {sample_slack: 1, sample_tolerance: 0, total_tolerance: 0}
    basis: upstream
    why: The kernel adds one to each event in turn, so a sample may come before the member's one.
  - check: group-agreement
    when: {kind: clock}
    set: {sample_slack: 50_000, sample_tolerance: 0, total_tolerance: 0.5%}
    basis: measured
    why: Two clocks are read and scheduled one after the other; single deltas differ by up to 36 us.
  - check: group-agreement
    set: {stalled_share: 5%, longest_stall: 50ms}
    basis: measured
    why: A hypervisor can take the CPU away between the two reads, for as long as a time slice.
  - check: [group-agreement, whole-blocks]
    set: {batch_gap: 100us}
    basis: provisional
    why: The samples of a batch are written microseconds apart.
  - check: group-agreement
    set: {batch_sigmas: 5}
    basis: provisional
    why: Five standard errors are one run in a million.
  - check: [group-agreement, whole-blocks, bpf-program]
    set: {batch_size: 126}
    basis: upstream
    why: A block of s390's sampling facility is a page of 32-byte entries, less a trailer of 64 bytes.
  - check: group-agreement
    set: {widest_spread: 50%}
    basis: provisional
    why: Beyond it, a member that counts half would pass. The 85 samples of perf's own test leave a third in doubt.

  - check: [group-agreement, sample-count, continuity, loss-accounting, signal-count, known-work, whole-blocks]
    set: {rate_offset: 0}
    basis: upstream
    why: The counter that samples an event is of the same kind as one that only counts it.

  # The ledger, for the checks that hold samples against a count
  - check: &counting [sample-count, continuity, loss-accounting, signal-count, known-work, whole-blocks]
    set: {skid: 1000, throttle_margin: 25%}
    basis: provisional
    why: Skid is 100 to 10,000 events by PMU, and a workload runs faster while it is not sampled.
  - check: *counting
    set: {most_skid: 20_000}
    basis: provisional
    why: Twice the most that is reported for any PMU. Beyond it, a late interrupt is a fault.
  - check: *counting
    set: {slack_per_switch: 0, filter_sigmas: 0}
    basis: upstream
    why: What is left of a period is kept across a context switch, and an excluded mode is not counted.
  - check: *counting
    set: {dead_time: 0}
    basis: upstream
    why: A counter goes on past its overflow, and the next period makes up for that.
  - check: *counting
    set: {dropped_share: 5%}
    basis: provisional
    why: A sample without a valid address, or a PEBS record of two events, is rare. Beyond it, a driver that drops samples could count them as lost.
  - check: *counting
    set: {throttle_cost: counted}
    basis: upstream
    why: A throttled event stops counting, so samples are due for what it did count.
  - check: *counting
    set: {least_period: 1}
    basis: upstream
    why: A PMU refuses a period that it cannot keep, unless its profile says otherwise.
  - check: *counting
    when: {kind: clock}
    set: {least_period: 10_000}
    basis: upstream
    why: perf_swevent_hrtimer() never arms its timer for less than 10 us.
  - check: *counting
    set: {unseen_late_timer: 3%}
    basis: measured
    why: Up to 3% of a clock's samples go missing to late timers, with no record of it.
  - check: *counting
    set: {timer_latency: 0}
    basis: upstream
    why: A CPU's own timer is late only while interrupts are off, which the workload sees as a stall.
  - check: *counting
    match: {hypervisor: KVM}
    when: {kind: clock}
    set: {timer_latency: 60us}
    basis: measured
    why: On a busy host a guest's timers have come 62 us apart at a period of 20 us, with the guest running in between.
  - check: *counting
    set: {stray_faults: 32}
    basis: measured
    why: Between two workloads the task only takes an order, handles a signal, or maps a page and reads it.
  - check: all
    set: {rearm_time: 50us, rearm_events: 2}
    basis: measured
    why: One irq_work disables the event and sends its signal, which is handled before the task goes on. Only that interrupt can be late.
  - check: all
    when: {kind: [hardware, clock]}
    set: {rearm_events: none}
    basis: provisional
    why: The delivery of the signal and the handler itself take cycles, so only the time bounds them.

  # sample-count
  - check: sample-count
    set: {tolerance: 1%, slack: 2}
    basis: provisional
    why: The reference is another counter, which is started apart.
  - check: sample-count
    when: {kind: software}
    set: {tolerance: 0, slack: 0}
    basis: upstream
    why: Events that the kernel counts one by one give exactly floor(count / period) samples.
  - check: sample-count
    when: {kind: clock}
    set: {tolerance: 1%, slack: 2}
    basis: measured
    why: The timer and the reference start and stop apart at each context switch.
  - check: sample-count
    set: {longest_tick: 10ms}
    basis: upstream
    why: A throttle ends at the next tick, and the lowest HZ on offer is 100.
  - check: sample-count
    set: {other_run_tolerance: 2%, other_run_slack: 16}
    basis: measured
    why: The page faults of a program differ by a few, and by a few in a thousand, from run to run.
  - check: sample-count
    set: {recording_doubt: 40%}
    basis: provisional
    why: Cycles, CPU time and scheduling follow the machine's load. Beyond it, a kernel that delivers half would not fail.
  - check: sample-count
    when: {event: [instructions, inst_retired.*]}
    set: {recording_doubt: 10%}
    basis: provisional
    why: Only interrupts and spinning add instructions to the same work.
  - check: sample-count
    when: {event: [page-faults, faults, minor-faults]}
    set: {recording_doubt: 0}
    basis: measured
    why: The same work touches the same pages.
  - check: sample-count
    set: {most_by_throttle: 25%, throttled_speedup: 10}
    basis: provisional
    why: The pace is taken from the count itself, so a long throttle would explain any count. Sampling can take most of a CPU.

  # branch-empty
  - check: branch-empty
    set: {empty_share: 2%}
    basis: upstream
    why: The limit of perf's own test for any, any_call, any_ret, ind_call, call and system-wide.
  - check: branch-empty
    when: {filter: ind_jmp}
    set: {empty_share: none}
    basis: upstream
    why: Indirect jumps are rare enough for a sound stack to hold none.
  - check: branch-empty
    when: {filter: ind_call, user_only: true}
    set: {empty_share: none}
    basis: upstream
    why: Indirect calls in user mode are rare enough for a sound stack to hold none.
  - check: branch-empty
    when: {filter: stack}
    set: {empty_share: none}
    basis: upstream
    why: In call-stack mode a return takes its call off the stack, so a sound one can be empty.
  - check: branch-empty
    set: {masked_share: 0}
    basis: upstream
    why: The limit of perf's own test takes in what a context switch wipes during the skid of an NMI.
  - check: branch-empty
    set: {ramp_samples: 16}
    basis: measured
    why: Twice the 8 empty stacks with which the longest ramp in recordings of Intel machines begins.
  - check: branch-empty
    set: {tiny_period: 1000}
    basis: provisional
    why: In fewer cycles a task need not take 32 branches of the filter's kind.
  - check: branch-empty
    set: {least_samples: 10}
    basis: provisional
    why: In fewer samples, the one stack that a schedule-in wipes would decide the verdict.

  # branch-order, kernel-address, precision
  - check: branch-order
    set: {wrong_share: 2%, skid_share: 25%}
    basis: provisional
    why: Branches are not recorded during skid. A loop of relay takes 60,000 cycles or more, and Zen's skid up to 10,000.
  - check: precision
    set: {inexact_share: 50%}
    basis: provisional
    why: IBS can report an address as invalid, and the driver's search for one through the LBR can fail.
  - check: all
    match: &imprecise {arch: [aarch64, arm64, s390x, ppc64le, ppc64, riscv64]}
    when: {case: [precise, "*-precise*", "*.precise"]}
    skip: the driver ignores precise_ip, so the samples would be those of the plain event
  - check: precision
    match: *imprecise
    skip: the driver ignores precise_ip

  # precise-content, branch-entries, branch-calls
  - check: precise-data
    set: {wrong_share: 5%}
    basis: provisional
    why: IBS can report an address as invalid, and a page can be moved before the drain looks it up.
  - check: precise-data
    set: {data_source: kind}
    basis: upstream
    why: Only some PMUs, and only some of their events, tell where an access was served.
  - check: [kernel-address, sample-address]
    set: {raw_data: unknown}
    basis: upstream
    why: A core PMU has no raw data.
  - check: branch-entries
    set: {most_mispredicted: 90%}
    basis: provisional
    why: A branch that no predictor can foresee is mispredicted half of the time.
  - check: branch-entries
    set: {timed_depth: none}
    basis: upstream
    why: Only some PMUs count the cycles between two branches.
  - check: precise-content
    set: {wrong_share: 5%}
    basis: provisional
    why: Another interrupt can come between the instruction and the PMU's, whose registers IBS takes.
  - check: precise-content
    set: {registers_from: record, raw_data: unknown}
    basis: upstream
    why: PEBS writes the registers into its record, as the instruction has left them.
  - check: branch-entries
    set: {hw_index: unknown}
    basis: upstream
    why: Only a PMU whose entries lie in a ring has a top to report.
  - check: branch-entries
    set: {ramp_period: 20_000}
    basis: provisional
    why: In so many cycles brstack takes hundreds of branches of each kind.
  - check: branch-calls
    set: {skid_share: 10%}
    basis: provisional
    why: Branches are not recorded during skid. A stay in one function takes 100,000 cycles or more, and Zen's skid up to 10,000.
  - check: [branch-entries, branch-calls]
    set: {least_samples: 50}
    basis: provisional
    why: Among fewer stacks, none need be full or hold a system call.

  # same-count, sample-spacing, whole-blocks
  - check: [same-count, sample-spacing]
    set: {tolerance: 2%}
    basis: provisional
    why: Counters are started and stopped one after the other at each switch, and some count an event more at each interrupt.
  - check: same-count
    set: {slack: 200_000, other_mode: 50%}
    basis: provisional
    why: A task that reads its own events counts on between two reads. Interrupts, and the calls around a workload, are of the other mode.
  - check: same-count
    set: {read_skew: none}
    basis: upstream
    why: Some PMUs keep counting inside the handler, and KVM starts a guest's counters one after the other.
  - check: same-count
    when: {kind: clock}
    set: {tolerance: 10%, slack: 1_000_000}
    basis: measured
    why: A throttle stops and starts the clocks of a group one after the other, at each tick.
  - check: sample-spacing
    set: {drift: 20_000}
    basis: provisional
    why: Twice the most skid that is reported for any PMU.
  - check: whole-blocks
    set: {largest_batch: 252}
    basis: provisional
    why: An alert that is a tick late finds two blocks.
  - check: whole-blocks
    set: {least_blocks: 24}
    basis: provisional
    why: With 0.5% of the entries invalid, one run in 70 million has no whole block among so many.

  # Cases on what only some drivers have or promise.
  - check: all
    match: {arch: [-x86_64]}
    when: {case: ["*.x86", "*.x86-*", branch.entries, branch.stack]}
    skip: the case is about x86's drivers
  - check: all
    match: {vendor: [-GenuineIntel]}
    when: {case: ["*.intel", "*.intel-*"]}
    skip: the case is about Intel's driver
  - check: all
    match: {vendor: [-AuthenticAMD, -HygonGenuine]}
    when: {case: ["*.amd", "*.amd-*"]}
    skip: the case is about AMD's driver
  - check: all
    match: {arch: [-s390x]}
    when: {case: "*.s390"}
    skip: the case is about s390's drivers
  - check: all
    match: {arch: [-aarch64, -arm64]}
    when: {case: ["*.arm", "*.arm-*"]}
    skip: the case is about Arm's driver
  - check: all
    match: {cpu: ["-*family 6, model 10[68],*", "-*family 6, model 12[56],*", "-*family 6, model 14[01],*"]}
    when: {case: ["*.icelake", "*.icelake-*"]}
    skip: the case is about Intel's Ice Lake and Tiger Lake
  - check: all
    match: {cpu: ["-*family 6, model 15[14],*", "-*family 6, model 18[36],*"]}
    when: {case: "*.alderlake"}
    skip: the case is about Intel's Alder Lake and Raptor Lake
  - check: all
    match: {cpu: ["-*family 25, model 17,*", "-*family 25, model 97,*", "-*family 25, model 11[67],*", "-*family 25, model 160,*"]}
    when: {case: "*.zen4"}
    skip: the case is about AMD's Zen 4
  - &hidden
    check: all
    match: {hypervisor: "?*", modelled: "-?*"}
    when: {case: ["*.icelake", "*.icelake-*", "*.alderlake", "*.zen4"]}
    skip: a hypervisor can hide what the CPU has
  - {<<: *hidden, match: {modelled: "*(KVM)*"}}
  - {<<: *hidden, match: {arch: x86_64, hypervisor: KVM}}
  - &emulated-a57
    check: all
    match: {cpu: "-0xd07"}
    when: {case: "*.arm.emulated"}
    skip: the case is about the Cortex-A57 that QEMU emulates
  - {<<: *emulated-a57, match: {microcode: "-0"}}
  - {<<: *emulated-a57, match: {hypervisor: "-?*"}}
  - check: all
    match: {modelled: "-?*"}
    when: {case: "*.modelled"}
    skip: only a model of a PMU is known to be this exact
  - check: all
    match: {arch: [-x86_64, -aarch64, -arm64]}
    when: {case: [counts.frozen, counts.guest, errno.full-group, counts.sysfs, errno.listed, errno.evicted, errno.user-access, motion.known.moved, ring.page-running]}
    skip: only the drivers of x86 and Arm promise this

  # period-outlier
  - check: period-outlier
    set: {largest_share: 50%, least_samples: 50}
    basis: measured
    why: 50,000 faults keep the largest share under 4%, while a sound run of 11 samples reached 73%.

  - check: period-outlier
    set: {fastest_pace: 100, unseen_start: 1s}
    basis: provisional
    why: A core of 6 GHz and 16 slots a cycle stays under it. At 1 Hz the first sample comes after a second.
  - check: period-outlier
    when: {pmu: software}
    set: {fastest_pace: 1}
    basis: upstream
    why: A clock counts nanoseconds, and no fault or switch is over in one.

  # period-weight
  - check: period-weight
    set: {tolerance: 1%, skid: 1000}
    basis: provisional
    why: The count is read a skid after the overflow that the period describes.
  - check: period-weight
    set: {most_skid: 20_000}
    basis: provisional
    why: Twice the most that is reported for any PMU. It covers an overshoot that is longer than the tiny periods of a ramp.
  - check: period-weight
    when: {kind: software}
    set: {tolerance: 0}
    basis: upstream
    why: Events that the kernel counts one by one have no skid.

  # Checks that hold overflows against count / period.
  - check: &by-overflows [continuity, loss-accounting, signal-count, whole-blocks]
    set: {tolerance: 2%, slack: 1}
    basis: provisional
    why: The reference is another counter, and an event is off between an overflow and its re-arming.
  - check: *by-overflows
    when: {kind: software}
    set: {tolerance: 0, slack: 0}
    basis: upstream
    why: Events that the kernel counts one by one overflow at exactly every period.
  - check: *by-overflows
    when: {kind: clock}
    set: {tolerance: 1%, slack: 2}
    basis: measured
    why: The timer and the reference start and stop apart at each context switch.

  # continuity
  - check: continuity
    set: {largest_gap: 1.5}
    basis: provisional
    why: Skid is far less than half of these periods, and one missed interrupt makes a gap of two.
  - check: continuity
    when: {kind: software}
    set: {largest_gap: 1}
    basis: upstream
    why: Events that the kernel counts one by one have no skid.
  - check: continuity
    when: {kind: clock}
    set: {largest_gap: 4}
    basis: measured
    why: A tick that lands in the kernel gives no sample; longer stalls are measured and allowed apart.

  - check: [continuity, period-weight]
    set: {maskable_skid: 10_000}
    basis: provisional
    why: The most that is reported for Arm, whose overflow is an ordinary interrupt, as on most machines.

  # signal-count, watermark-signal
  - check: signal-count
    set: {signal_slack: 1}
    basis: provisional
    why: The last overflow can meet the disabling of the event.
  - check: signal-count
    when: {kind: clock}
    set: {signal_slack: 1}
    basis: measured
    why: The last overflow can meet the disabling of the event.
  - check: signal-count
    when: {kind: software}
    set: {signal_slack: 0}
    basis: upstream
    why: The workload has stopped causing the event before it is disabled.
  - check: watermark-signal
    set: {slack: 1}
    basis: measured
    why: The record of the last switch out can pass a watermark as the event is disabled.

  # clock-time
  - check: clock-time
    set: {tolerance: 1%, slack: 1ms}
    basis: measured
    why: The event also counts the task's way into and out of each step.

  # throttling
  - check: throttling
    set: {extra_per_tick: 1, ticks_to_resume: 2}
    basis: upstream
    why: Some kernels let one more than the budget through. A throttle ends at the next tick.
  - check: throttling
    when: {case: throttle.one-a-tick}
    set: {extra_per_tick: 0}
    basis: upstream
    why: At a budget of one, one more is twice the limit, which commit f51972e6f8b9 fixed.

  # rate-limit
  - check: rate-limit
    set: {least_handler_time: 100ns}
    basis: provisional
    why: A handler reads and writes the PMU's registers and writes a record, which takes several times as long.
  - check: rate-limit
    set: {averaged_samples: 128}
    basis: upstream
    why: perf_sample_event_took() keeps a decaying average over this many samples.

  # frequency-rate
  - check: frequency-rate
    set: {rate_from: intervals}
    basis: upstream
    why: A PMU that interrupts at each overflow stamps each sample with its own time.
  - check: frequency-rate
    set: {tolerance: 33%}
    basis: measured
    why: A period is a whole number, and around 12 the adjuster swings by a few either way.
  - check: frequency-rate
    when: {case: frequency.long-period}
    set: {tolerance: 20%}
    basis: measured
    why: A swing of a few events is small beside this period, so the limit is that of hardware events.
  - check: frequency-rate
    when: {kind: hardware}
    set: {tolerance: 20%}
    basis: provisional
    why: The adjuster follows the CPU's speed an eighth of the way at each step.
  - check: frequency-rate
    when: {kind: clock}
    set: {tolerance: 3%}
    basis: measured
    why: A clock turns the frequency into a fixed period; the median is known to 1%.

  # What samples hold
  - check: [sample-origin, sample-content, side-band]
    set: {time_slack: 10us}
    basis: upstream
    why: ktime_get_mono_fast_ns() can step back a little while the clock is being adjusted.
  - check: mapped-page
    set: {index: optional}
    basis: upstream
    why: Arm sets cap_user_rdpmc for an event that asks for it, and gives an index only under kernel.perf_user_access.
  - check: mapped-page
    set: {time_zero: perfs-own}
    basis: upstream
    why: Arm sets cap_user_time_zero whichever clock the records are on.
  - check: mapped-page
    set: {timer_slack: 10us}
    basis: provisional
    why: The page rounds the timer's rate as the kernel does, and two CPUs' timers can be a little apart.
  - check: sample-origin
    set: {stray_share: 5%}
    basis: provisional
    why: Skid can carry a precise sample of user mode into the next task.
  - check: [sample-address, call-chain, branch-edges]
    set: {wrong_share: 0}
    basis: upstream
    why: The address, the mode and the chain are all taken from the interrupted registers.
  - check: [sample-address, call-chain]
    when: {kind: hardware}
    set: {wrong_share: 5%}
    basis: provisional
    why: Skid carries an overflow across a change of mode, and some PMUs latch an earlier address.
  - check: [call-chain, sample-content]
    set: {user_frames: required}
    basis: upstream
    why: The workloads keep frame pointers, which the kernel follows.
  - check: sample-content
    set: {fault_address: exact}
    basis: upstream
    why: The CPU reports the byte that was accessed.
  - check: sample-content
    set: {extra_frames: 0, entry_caller: optional}
    basis: upstream
    why: A chain is the address and then each frame's return address. At its first instruction a function has no frame yet.

  # known-work
  - check: known-work
    set: {stray_instructions: 200_000, instruction_tolerance: 1%, widest_issue: 16}
    basis: provisional
    why: A task starts and ends around its loop, some PMUs count an instruction more at each interrupt, and no core retires 16 a cycle.
  - check: known-work
    set: {tolerance: 1%, slack: 2}
    basis: measured
    why: A clock's timer and the thread's CPU clock start and stop apart. Other events meet their work exactly.
  - check: [known-work, readings]
    set: {clock_tolerance: 12%}
    basis: upstream
    why: The times of an event are on the scheduler's clock, and adjtimex(2) can slow CLOCK_MONOTONIC by a tenth.

  - check: known-work
    set: {scaling_error: 25%}
    basis: provisional
    why: A CPU's clock can change while a multiplexed event waits for its turn.

  # perf-readback
  - check: perf-readback
    set: {unwound_wrongly: 0}
    basis: upstream
    why: The compiler's unwind tables describe every instruction of the workload.
  - check: perf-readback
    when: {kind: hardware}
    set: {unwound_wrongly: 5%}
    basis: provisional
    why: Some PMUs latch the address before the interrupt in which the registers and the stack are copied.

  # multiplexing
  - check: multiplexing
    set: {tolerance: 5%}
    basis: provisional
    why: Counters are stopped and started one after the other at each turn.
  - check: multiplexing
    set: {pace_spread: 4}
    basis: provisional
    why: The CPU's clock can change severalfold, and a hypervisor can take one of an event's few turns.
  - check: multiplexing
    set: {least_rounds: 2}
    basis: upstream
    why: Each turn moves one event to the back of the list, so one round is enough. The second is for turns that fall while the task is away.

  # Off the CPU
  - check: switch-count
    set: {extra_per_step: 4}
    basis: measured
    why: The task blocks once after each step, and can be preempted on its way in and out.
  - check: offcpu-minimum
    set: {late_workers: 10%, most_late_workers: 50%}
    basis: measured
    why: A worker of perf's benchmark need not block if it is preempted between its last write and its poll, or is started last.
  - check: switch-pairs
    set: {withheld_share: 0}
    basis: upstream
    why: perf_event_switch() writes both records at every switch.
  - check: switch-pairs
    match: {kernel: "*-fc-*"}
    set: {withheld_share: 25%}
    basis: measured
    why: This vendor's kernel writes no record while a task that it protects is running. On an idle machine that is up to two switches of a run.
  - check: offcpu-time
    set: {tolerance: 10%}
    basis: measured
    why: A hypervisor can take the CPU between the start of a sleep and its switch out.

  # Any recording, and any case
  - check: file-stream
    set: {time_slack: 10us}
    basis: upstream
    why: ktime_get_mono_fast_ns() can step back a little while the clock is being adjusted.
  - check: file-stream
    set: {reordered_share: 5%, longest_nesting: 50ms}
    basis: provisional
    why: A sample is timed before it gets its place in the ring, so an interrupt or NMI can put one ahead of it. A hypervisor can take the CPU in between.
  - check: file-mode
    set: {misplaced_share: 5%}
    basis: provisional
    why: A PMU can latch the address and the mode apart, firmware runs at low addresses, and x86's vsyscall page is high.
  - check: file-mode
    set: {skid_share: 0, most_by_skid: 0}
    basis: upstream
    why: perf_exclude_event() tests the registers that the sample is made of.
  - check: file-mode
    when: {kind: hardware}
    set: {skid_share: 50%, most_by_skid: 90%}
    basis: provisional
    why: Skid carries an overflow into a system call. A sound recording of cycles:u on Zen 2 has 14% in the kernel.
  - check: file-origin
    set: {clock_skew: 10ms}
    basis: upstream
    why: Where the CPUs' clocks are not in step, local_clock() keeps them within a tick.
  - check: file-origin
    set: {stray_share: 5%, unmapped_share: 5%}
    basis: provisional
    why: Skid can carry an overflow into the next task. Code that mremap(2) has moved gets no record.
  - check: [file-rate, continuity]
    set: {period_slack: 0}
    basis: upstream
    why: PERIOD is the period that was armed.
  - check: [file-rate, continuity]
    when: {kind: hardware}
    set: {period_slack: 144}
    basis: upstream
    why: AMD's IBS rounds a period down to a multiple of 16 and raises it to 144, and BRS takes its depth off.
  - check: file-rate
    set: {early_by: 25%, early_share: 50%}
    basis: upstream
    why: A timer keeps to its grid, so only a sample after a late one comes early.
  - check: file-rate
    set: {far_off: 2, longest_ramp: 200}
    basis: upstream
    why: At twice the rate, perf_adjust_period() lengthens the period by an eighth a sample, which takes 1 to 10^10 in 196.
  - check: file-rate
    set: {shortest_tick: 1ms, least_lowered: 16}
    basis: upstream
    why: The highest HZ on offer is 1000. Before commit 62c0b1061593 a step of under two events was rounded away.

  # Where a run says too little, and how shapes are told apart. `calibrate` leaves these alone.
  # "No verdict moves" is of the evidence of a default run in an idle KVM guest, judged again.
  - check: all
    set: {least_records: 10}
    basis: measured
    why: Under ten records, a rule that each must keep has hardly been tried. No verdict moves at 20.
  - check: all
    set: {stall_sigmas: 4}
    basis: measured
    why: The expiries that land in interrupts are Poisson, and four standard errors are one run in 30,000. No verdict moves at 2.
  - check: all
    set: {usual_iteration: 10%, interrupted_iteration: 4}
    basis: measured
    why: Iterations are counted by powers of two, so undisturbed ones fill two classes, or three if the CPU's speed changes. No verdict moves at 2 or 8, or with 3% or 30%.
  - check: all
    set: {tick_handler_time: 100us}
    basis: measured
    why: A tick takes up to about this long in a KVM guest.
  - check: all
    set: {unscheduled_share: 0.1%}
    basis: provisional
    why: The times enabled and running are taken apart at a switch, while a multiplexed counter loses whole ticks.
  - check: all
    set: {least_certain: 50%}
    basis: measured
    why: Below it, a kernel that delivers half would pass. No verdict moves at 70%.
  - check: *counting
    set: {most_unwatched: 50%}
    basis: measured
    why: A program spends a part of its start in the kernel, where a clock with :u takes no sample.
  - check: sample-count
    set: {most_unwatched: 0}
    basis: measured
    why: A sweep is there to count exactly, and a workload that watches the clock is at hand for it.
  - check: continuity
    set: {longest_stalled_gap: 40}
    basis: measured
    why: The audit must catch 50 interrupts that are missed in a row, and a longer stall would hide them.
  - check: *counting
    set: {most_by_claim: 10%}
    basis: measured
    why: Half of the loss that the audit must catch. A ring that was full does not show how many samples it lost.
  - check: *counting
    set: {widest_spread: 50%}
    basis: provisional
    why: Beyond it, a kernel that delivers half would pass.
  - check: sample-count
    set: {widest_spread: 10%}
    basis: provisional
    why: A sweep has other periods, so one that could hide the loss of a tenth is left out.
  - check: *counting
    set: {most_by_late_timer: 50%}
    basis: measured
    why: Beyond it, a timer that misses every second expiry would pass. No verdict moves at 10%.
  - check: *counting
    set: {most_by_skid: 10%}
    basis: provisional
    why: Skid leaves no record, so what it explains is a guess.
  - check: sample-count
    set: {plateau_flatness: 10%, plateau_span: 1.5}
    basis: measured
    why: The periods of a built-in sweep lie a factor of two or more apart, and so do the samples of a sound one.
  - check: group-agreement
    set: {stalled_throttles: 50%}
    basis: measured
    why: A fault of throttling parts two clocks at every throttle, and a stall at a few.
  - check: group-agreement
    set: {most_excused: 5%}
    basis: measured
    why: Half of the error that the audit must catch. No verdict moves at 1%.
  - check: clock-time
    set: {most_stolen: 100%}
    basis: measured
    why: Beyond it, a clock that counts twice would pass. No verdict moves at 25%.
  - check: *counting
    set: {near_rate_limit: 75%}
    basis: measured
    why: The budget is for each tick, and a late tick or a burst can pass it at a lower mean rate. No verdict moves at 25%.
  - check: throttling
    set: {most_by_switches: 25%}
    basis: provisional
    why: Half of the excess that the audit must catch.
  - check: frequency-rate
    set: {settling: 50%, least_samples: 100, most_lost: 10}
    basis: measured
    why: The adjuster goes an eighth of the way at each sample or tick. Ten losses do not move the median of 50 intervals.
  - check: frequency-rate
    when: {kind: clock}
    set: {least_samples: 20}
    basis: upstream
    why: A clock's frequency is turned into a fixed period when it is opened, so it has no ramp to wait for.
  - check: frequency-rate
    set: {bins_per_octave: 64}
    basis: measured
    why: The median is then known to 1.1%, a third of the tightest tolerance.
  - check: period-weight
    set: {lag_ratio: 10}
    basis: provisional
    why: At the tiny periods of a ramp, a counter that runs on in the handler blurs the sums, but not which PERIOD is nearer.
  - check: call-chain
    set: {most_doubled: 50%, least_unwound: 50%}
    basis: measured
    why: Only a sample in a prologue or just after a return has such a chain. No verdict moves at 10% and 90%.
  - check: branch-empty
    set: {mostly_empty: 50%}
    basis: provisional
    why: A PMU that does not record gives only empty stacks, and one that loses some at schedule-ins a few percent.
  - check: branch-edges
    set: {least_samples: 50, entry_size: 32}
    basis: provisional
    why: Each iteration of brstack takes every kind of branch. On POWER a function has a second entry, after its TOC set-up.
  - check: [branch-order, kernel-address]
    set: {least_samples: 50}
    basis: provisional
    why: In fewer, one stack is over the share that may be wrong, and an overflow need not meet a system call.
