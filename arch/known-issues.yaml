# Faults of released kernels. A violation becomes xfail only if each of its shapes is here,
# with the sign that tells this fault from others of that shape.
- check: period-weight
  when: {kind: software}
  shape: period-is-next
  about: A software event's PERIOD is the period just armed, not the one that elapsed.
  source: docs/results/findings.md, "PERIOD of software events"
  shown_by: [frequency.weight, frequency.forks]
# At a steady pace the error stays within the tolerance, so no case has to show it.
- check: period-weight
  when: {kind: hardware}
  shape: period-is-next
  match: {arch: [x86_64, ppc64le, ppc64]}
  about: On x86 and POWER, PERIOD is the period just armed, not the one that elapsed.
  source: fixed by commit 67e74815ee15
  fixed_in: "6.16-rc1"
- check: [group-agreement, same-count]
  shape: member-runs-while-throttled
  about: Throttling stops the leader alone, and its members go on counting.
  source: fixed by commit 9734e25fbf5a
  fixed_in: "6.16-rc1"
  shown_by: [group.throttled.cycles, group.throttled.instructions, group.throttled.cpu-clock]
- check: [group-agreement, same-count]
  when: {kind: hardware}
  shape: member-runs-while-throttled
  match: {arch: [ppc64le, ppc64]}
  about: POWER's driver does not stop a member that only counts, so it runs on while its group is throttled.
  source: docs/results/findings.md, "Throttled groups on POWER"
  shown_by: group.throttled
- &forgets-time
  check: clock-time
  when: {event: cpu-clock}
  shape: clock-behind
  sign: lost-at-switches
  about: cpu-clock forgets the time since its last update whenever its task is scheduled out.
  source: from commit bc4394e5e79c, fixed by f1f96511b1c4
  since: "6.16"
  fixed_in: "6.18"
  shown_by: clock.count
- {<<: *forgets-time, check: group-agreement, shape: totals-differ, shown_by: []}
- &counted-again
  check: clock-time
  when: {event: task-clock, throttling: true}
  shape: clock-ahead
  sign: counted-again
  about: Each unthrottle makes task-clock count again the time since its context was last updated.
  source: docs/results/findings.md, "Throttled task-clock"
  shown_by: [clock.throttled, group.throttled]
- {<<: *counted-again, check: group-agreement, shape: apart-after-throttle, sign: leader-ahead, fixed_in: "6.16-rc1"}  # then both err alike
- &stays-stopped
  check: signal-count
  when: {signal: rearm, pmu: &stopping [tracepoint, breakpoint, kprobe, uprobe]}
  shape: not-rearmed
  sign: stopped-at-limit
  about: After the first overflow, IOC_REFRESH leaves a tracepoint or breakpoint stopped.
  source: from commit 18dbcbfabfff, fixed by fb3f6b21b04f (breakpoints, 6bea5e29daf1)
  since: "6.16.4"  # 6.16.3 is sound and 6.16.12 is not
  fixed_in: "7.3.7"
  shown_by: refresh.rearm
- {<<: *stays-stopped, check: known-work, when: {step: refresh, pmu: *stopping}, shape: [count-short, samples-short], shown_by: []}
- {<<: *stays-stopped, check: sample-content, shape: sample-missing, shown_by: []}
- {<<: *stays-stopped, check: group-agreement, shape: totals-differ, shown_by: []}
- check: loss-monotonic
  when: {inherit: true}
  shape: lost-count-drops
  sign: zero-beside-a-child
  about: A group read gives the lost count of the last child, which is always 0.
  source: docs/results/findings.md, "Lost count after a fork"
  shown_by: loss.after-fork
- check: signal-count
  when: {signal: sigtrap}
  shape: signals-missing
  sign: lost-at-switches
  about: A SIGTRAP is lost if the task is scheduled out before the interrupt that sends it has come.
  source: fixed by commit ca6c21327c6a
  since: "5.13"
  fixed_in: ["6.1", "5.15.77"]
- case: "*"
  occasional: true
  when: {pmu: uprobe, attr: enable_on_exec}
  shape: [silent, count-short, samples-short, wrong-signals]
  sign: nothing-counted
  about: A uprobe with enable_on_exec sets no breakpoint before the exec, so it counts nothing if an ioctl enables it.
  source: docs/results/findings.md, "A uprobe that waits for an exec"
- case: "*"
  occasional: true
  shape: malformed
  sign: size-wraps
  about: The stack dump leaves no room for REGS_INTR, so the size of the largest samples wraps around.
  source: docs/results/findings.md, "The size of a sample wraps"
- check: mapped-page
  when: {shares_ring: true}
  shape: [wrong-count, wrong-time]
  sign: another-events-values
  about: An event that is redirected to another's ring writes its own count and times into that one's page.
  source: docs/results/findings.md, "A shared ring's page"
- check: [known-work, signal-count]
  when: {inherit: true, signal: overflow}
  shape: signals-extra
  sign: twice-for-a-child
  about: An overflow in a child that also wakes the ring sends two signals.
  source: from commit fd20bb51ed39; docs/results/findings.md, "Two signals for a child's overflow"
  since: "6.10"
- check: side-band
  when: {cpu_wide: true, records: [namespaces, cgroup, namespaces+cgroup]}
  shape: record-missing
  sign: none-written
  about: A CPU's event that asks only for NAMESPACES or CGROUP records is on no list of side-band events, and gets none.
  source: docs/results/findings.md, "Namespaces and cgroups alone"
- check: watermark-signal
  shape: no-signal
  about: Only an overflow sends a signal, and a watermark does not.
  source: fixed by commit fd20bb51ed39
  fixed_in: "6.10"
  shown_by: signal.watermark
- check: frequency-rate
  when: {kind: software}
  shape: rate-too-low
  sign: small-step
  about: The adjuster rounds a small step down to nothing, and stays at too long a period.
  source: fixed by commit 62c0b1061593
  fixed_in: ["6.12", "6.11.3"]
- check: known-work
  shape: no-read-record
  sign: none-written
  about: A child's event has lost its task when it exits, so inherit_stat writes no READ record.
  source: from commit ef54c1a476ae, fixed by c418d8b4d7a4
  since: "5.13"
  fixed_in: "6.19"
- check: known-work
  when: {step: move-breakpoint, inherit: true}
  shape: [count-excess, samples-excess]
  sign: counts-all-work
  about: IOC_MODIFY_ATTRIBUTES does not reach the children that an event already has.
  source: fixed by commit 47f661eca070
  fixed_in: "5.13"
- case: target.mixed-group.software.*
  shape: operation-refused
  sign: fork-invalid
  about: A child's software leader is not marked as software, so the PMU refuses its member and the fork fails.
  source: fixed by commit e3265a438642
  fixed_in: ["5.18", "5.15.34"]
  occasional: true  # only a driver that asks is_software_event() refuses
- check: sample-content
  case: [content.sample.physical, content.sample.page-sizes, content.sample.huge-page]
  shape: wrong-field
  sign: rounded-to-page
  match: {arch: aarch64}
  about: On arm64 the address of a minor or major fault is rounded down to its page.
  source: fixed by commit 84c5e23edecd
  since: "5.9"
  fixed_in: "5.14"
  occasional: true
- case: multiplex.cgroup.*
  shape: wrong-time
  sign: counted-without-running
  about: A rotation does not update the cgroup's time, so time_running goes to the events that run at the next update.
  source: from commit bd2756811766; docs/results/findings.md, "Running time of multiplexed cgroup events"
  since: "6.2"
  fixed_in: "7.3.8"
  occasional: true
- check: file-rate
  when: {kind: clock}
  shape: wrong-period
  sign: period-of-one
  about: In frequency mode a clock's PERIOD is 1, and not the period that the frequency was turned into.
  source: fixed by commit 778141e3cf0b
  fixed_in: "3.9"
- &lbr-leak
  check: kernel-address
  shape: kernel-branch
  sign: return-to-user
  match: {vendor: GenuineIntel}
  about: The LBR filters by a branch's target, so a return to user mode gives away its address in the kernel.
  source: docs/results/findings.md, "Kernel addresses for user-only events"
  fixed_in: ["7.2.12", "6.12.110"]
- <<: *lbr-leak
  match: {vendor: AuthenticAMD}
  fixed_in: ["7.1.13", "6.12.97"]
- check: kernel-address
  when: {kind: hardware}
  shape: kernel-ip
  sign: after-skid
  about: An overflow that skids into the kernel gives a user-only event the kernel's address.
  source: docs/results/findings.md, "Kernel addresses for user-only events"
  fixed_in: ["7.3"]
- case: "*"
  occasional: true
  when: {precise: true}
  shape: [count-jumps, unexplained-shortfall, wrong-outcome]
  sign: off-by-48-bits
  match: {vendor: GenuineIntel}
  about: A PEBS event that is scheduled out with a record in its buffer counts 2^48 too many.
  source: docs/results/findings.md, "The count of a PEBS event jumps"
- case: "*"
  occasional: true
  when: {precise: true}
  shape: [count-jumps, wrong-outcome]
  sign: under-48-bits
  match: {vendor: GenuineIntel}
  about: A fixed counter keeps the PEBS reload value of an earlier event, so each sample adds almost 2^48 to the count.
  source: 'fixed by "perf/x86/intel: Fix PEBS-via-PT reload base value for Extended PEBS"'
  fixed_in: "5.14"
- case: "*"
  occasional: true
  shape: count-jumps
  sign: throttled-beside-neighbour
  match: {arch: x86_64}
  about: A throttled event that is moved to another counter goes on from the value that it finds there.
  source: docs/results/findings.md, "A throttled event that is moved"
  fixed_in: "7.3"  # 6.12.117 has the fault and 7.3.8 has not
- check: [group-agreement, continuity, period-weight]
  when: {precise: true}
  shape: [samples-differ, gap, periods-differ, period-is-next]
  sign: one-period-behind
  match: {vendor: GenuineIntel}
  about: A PEBS sample is written before its period is added to the count, so the count that it reads is one period behind.
  source: docs/results/findings.md, "The count in a PEBS sample"
  since: "6.13"  # 6.12.117 is sound and 7.3.8 is not
- check: continuity
  when: {precise: true, use_clockid: false}
  shape: [step-excess, samples-while-disabled]
  sign: limit-passed
  match: {vendor: GenuineIntel}
  about: Under large PEBS, IOC_REFRESH counts the interrupts of a full buffer and not the overflows.
  source: docs/results/findings.md, "IOC_REFRESH under large PEBS"
- check: [branch-order, branch-edges, branch-empty, branch-entries, branch-calls]
  shape: [stale, out-of-order, kind-missing, mostly-empty, some-empty, never-full, crossing-missing, call-missing, wrong-call]
  sign: most-precise-instructions
  match: {vendor: GenuineIntel}
  about: An event on instructions with precise_ip 3 does not set the LBR's filter, and gets that of the event before it.
  source: docs/results/findings.md, "The LBR filter of instructions:ppp"
- check: [branch-order, branch-edges, branch-empty, branch-entries]
  shape: [stale, out-of-order, kind-missing, filter-leaks, wrong-type, mostly-empty, some-empty, never-full, crossing-missing]
  sign: other-filter-beside
  match: {arch: x86_64}
  about: Of events with different branch filters on one CPU, all get the filter of the one that was added last.
  source: docs/results/findings.md, "One LBR filter for all events"
- case: branch.kept.intel-stopped
  shape: wrong-outcome
  about: The LBR's call stack is not restored if the task before has stopped its event, and holds that task's calls.
  source: docs/results/findings.md, "Another task's LBR call stack"
- check: branch-entries
  shape: wrong-type
  sign: crossing-without-type
  about: An interrupt, and the return from one, have no type in a branch stack.
  source: 'fixed by "perf: Add irq and exception return branch types"'
  fixed_in: "5.18"
- case: offers.alderlake.cores
  shape: wrong-outcome
  about: validate_group() compares the PMUs of a group without its new member, so events of two kinds of core open as a group.
  source: docs/results/findings.md, "Fixes in stable series"
  fixed_in: "6.12"  # 6.1.176 has the fault and 6.12.117 has not
- case: precise.intel.times
  shape: wrong-outcome
  about: The time of a PEBS record is overwritten with that of the drain.
  source: 'fixed by "perf/x86/intel/pebs: Fix PEBS timestamps overwritten"'
  fixed_in: "6.1"
- case: branch.crossings.x86
  shape: wrong-outcome
  about: A page fault, and the return from one, have no type in a branch stack.
  source: 'fixed by "perf: Add irq and exception return branch types"'
  fixed_in: "5.18"
- check: [continuity, sample-count, sample-spacing, period-weight]
  when: {kind: hardware}
  shape: [step-short, step-silent, gap, unexplained-shortfall, periods-differ]
  sign: throttled-with-sibling
  match: {vendor: GenuineIntel}
  about: An event that has overflowed when a sibling throttles their group is not armed again, and stops sampling.
  source: from commit 9734e25fbf5a; docs/results/findings.md, "A throttled group that samples twice"
  since: "6.16"
- check: continuity
  when: {inherit: true, step: set-period}
  shape: [step-short, step-excess, wrong-period]
  sign: earlier-period
  about: IOC_PERIOD misses the inherited copies of an event, and a context switch can leave the first task with one of them.
  source: docs/results/findings.md, "IOC_PERIOD after a fork"

- case: counts.throttled.cpu-clock
  shape: counts-differ
  sign: behind-when-throttled
  about: A throttle stops a group without updating its clocks, so a cpu-clock member forgets the time since it was last read.
  source: from commit 9734e25fbf5a; docs/results/findings.md, "A throttled cpu-clock member"
  since: "6.16"
- case: target.woken
  shape: [silent, unexplained-shortfall]
  sign: counted-asleep
  about: perf_swevent_event() counts a tracepoint for a task that is asleep, and takes no sample because its event is not active.
  source: docs/results/findings.md, "Wake-ups are counted and not sampled"
  occasional: true  # stable series have taken the change that causes it
- case: target.woken
  shape: time-outside-run
  sign: before-enabling
  about: A task's tracepoint samples its wake-ups before the event has ever been enabled.
  source: docs/results/findings.md, "Wake-ups are counted and not sampled"
  fixed_in: "7.3"  # by the change that causes the fault above
  occasional: true
- check: mapped-page
  shape: wrong-count
  sign: off-by-48-bits
  match: {arch: x86_64}
  about: If the page is written after a read(2) of its running event, a count by rdpmc is 2^48 too low.
  source: docs/results/findings.md, "rdpmc after a read"
  shown_by: ring.page-running.mapped-late
- check: branch-calls
  when: {inherit: true}
  shape: call-missing
  sign: stack-empty
  about: Where two tasks swap their inherited events, the LBR's call stack is neither saved nor restored.
  source: docs/results/findings.md, "LBR call stacks of threads"
  since: "6.15"
  shown_by: branch.stack.threads
- check: branch-calls
  shape: call-missing
  sign: stack-repeats
  match: {features: [arch_lbr]}
  about: Without XSAVES, a restored call stack has the oldest calls of a deeper one that was saved before it.
  source: docs/results/findings.md, "An LBR call stack grows"
- check: branch-calls
  when: {cpu_wide: true}
  shape: call-missing
  sign: stack-empty
  about: A CPU-wide event's LBR call stack is wiped at each context switch.
  source: 'fixed by "perf/x86/lbr: Fix shorter LBRs call stacks for the system-wide mode"'
  fixed_in: "6.15"
  shown_by: branch.stack.cpu-wide
# No case has to show it, since a context switch soon after the call ends the loss.
- &skips-a-block
  check: [continuity, group-agreement]
  when: {kind: hardware, self_monitoring: true}
  shape: [step-short, step-silent, silent, totals-differ, samples-differ]
  sign: after-new-period
  match: {arch: s390x}
  about: IOC_PERIOD on a running event moves the driver past a block that the facility goes on filling.
  source: docs/results/findings.md, "The sampling facility's driver"
- {<<: *skips-a-block, when: {kind: hardware, cpu_wide: true}}
- check: continuity
  when: {kind: hardware}
  shown_by: motion.after-refresh
  shape: step-short
  sign: after-refresh
  match: {arch: s390x}
  about: The overflow that uses up an IOC_REFRESH is taken for a throttle, which lengthens the interval by 10% for good.
  source: docs/results/findings.md, "The sampling facility's driver"
- case: bpf.profiler.frequency.cycles
  shape: [wrong-task, rate-too-low]
  sign: given-to-others
  since: "6.2"
  occasional: true
  match: {arch: s390x}
  about: Under a BPF program, a sample has the task that runs when its batch is drained, and not the one that was sampled.
  source: docs/results/findings.md, "The sampling facility's driver"
- case: errno.evicted
  shape: wrong-outcome
  about: poll(2) does not tell of a pinned event that has found no counter.
  source: 'fixed by "perf/core: Use POLLHUP for pinned events in error"'
  fixed_in: "6.15"
- case: life.survives.throttled-pair
  shape: crash
  match: {vendor: [AuthenticAMD, HygonGenuine], features: [perfmon_v2]}
  about: A throttle stops a member that has overflowed too, and the handler warns and leaves its status bit set.
  source: docs/results/findings.md, "A throttled group that samples twice"
  since: "6.16"

# Most stable series have taken the fixes of these, so no case has to show them.
- check: sample-content
  shape: entry-caller-missing
  about: At a uprobe on a function's first instruction, the call chain lacks the function's caller.
  source: fixed by commit cfa7f3d2c526
  fixed_in: "6.12"
- check: mapped-page
  shape: stale-while-waiting
  about: The page's time_enabled is written only when the event is given a counter.
  source: fixed by commit f79256532682
  fixed_in: "5.15"
- check: wakeup
  when: {step: poll-rdnorm}
  shape: no-wakeup
  sign: never-for-rdnorm
  about: A ring reports POLLIN alone, so a poll for POLLRDNORM never wakes.
  source: fixed by commit c96fff391c09
  fixed_in: ["6.15", "6.12.23"]
- case: throttle.one-a-tick.*  # under any other case's limits, one more a tick is allowed
  shape: over-limit
  sign: one-more-a-tick
  about: The first overflow of a tick is never throttled, which doubles a limit of one a tick.
  source: fixed by commit f51972e6f8b9
  fixed_in: ["6.16", "6.12.34"]
  occasional: true
- check: [continuity, sample-count, period-weight]
  when: {pmu: tracepoint}
  shape: [step-excess, excess, periods-differ]
  sign: first-overflow-thrice
  about: A tracepoint starts with no period armed, so its first event is sampled up to three times.
  source: fixed by commit afe5960dc208
  fixed_in: ["6.13", "6.12.2", "6.1.120"]
- check: continuity
  when: {pmu: tracepoint, step: set-period}
  shape: step-short
  sign: old-period-once
  about: A tracepoint arms no period at a schedule-in, so after IOC_PERIOD the old one runs once more.
  source: fixed by commit afe5960dc208
  fixed_in: ["6.13", "6.12.2", "6.1.120"]

- check: sample-content
  shape: trampoline-shown
  about: A call chain has the trampoline in place of the return address of a function that has a uretprobe.
  source: 'fixed by "perf,uprobes: fix user stack traces in the presence of pending uretprobes"'
  fixed_in: "6.11"

# These are from the changelogs of stable series. Where those do not tell the first mainline release
# with the fix, fixed_in has 7.3, on which the case holds.
- &from-changelog
  case: errno.split-ring
  shape: accepted
  about: A part of a ring can be unmapped, which miscounts its users.
  source: docs/results/findings.md, "Fixes in stable series"
  fixed_in: ["6.17", "6.12.42", "6.1.148"]
  occasional: true
- {<<: *from-changelog, case: errno.user-access.x86-failed-map, about: An mmap that fails leaves RDPMC allowed.}
- {<<: *from-changelog, case: [errno.text-poke, errno.kernel-chain], fixed_in: ["7.3", "7.2.10", "6.12.113"],
   about: An ordinary user can ask for records or call chains that hold kernel addresses.}
- {<<: *from-changelog, case: errno.uprobe-privilege, fixed_in: ["6.16", "6.12.39", "6.1.146"],
   about: CAP_PERFMON alone can plant a uprobe.}
- {<<: *from-changelog, case: errno.large-group, fixed_in: ["6.7", "6.6.7", "6.1.68"],
   about: A group can grow until the size of its read wraps.}
- {<<: *from-changelog, case: life.forked-group, fixed_in: ["6.6", "6.1.60"],
   about: A group read adds up inherited groups that have other members.}
- {<<: *from-changelog, case: errno.output-at-open, shape: refused, fixed_in: ["6.3", "6.1.24"],
   about: PERF_FLAG_FD_OUTPUT is refused for two events of one task.}
- {<<: *from-changelog, case: errno.trap-data, shape: wrong-outcome, fixed_in: "5.18",
   about: IOC_MODIFY_ATTRIBUTES does not change sig_data.}
- {<<: *from-changelog, case: [errno.frequency.low, errno.frequency.lowered], shape: refused, match: {vendor: GenuineIntel}, fixed_in: ["6.14", "6.12.18", "6.1.130"],
   about: A low frequency is held against the PMU's least period.}
- {<<: *from-changelog, case: errno.arm.watchpoint, fixed_in: ["7.3", "6.12.97"],
   about: An unaligned watchpoint covers too few bytes.}
- {<<: *from-changelog, case: errno.amd.ibs-group, fixed_in: "6.6", about: A group takes two events of one IBS PMU and then never runs.}
- {<<: *from-changelog, case: [errno.amd.ibs-period, errno.amd.ibs-odd-period, errno.amd.ibs-short-period, errno.amd.ibs-short-config], fixed_in: "6.15",
   about: IBS takes a period that is under its least or is no multiple of 16.}
- {<<: *from-changelog, case: errno.amd.ibs-branches, fixed_in: "6.12", about: IBS takes a request for a branch stack that it never fills.}
- {<<: *from-changelog, case: errno.s390.members, shape: wrong-outcome, fixed_in: "6.12",
   about: Two members of a group on one counter of the counting facility give different counts.}
- {<<: *from-changelog, case: errno.s390.registers, fixed_in: ["7.3", "6.12.75", "6.1.165"],
   about: The sampling facility takes REGS_INTR and gives registers that the sampled code never had.}
- {<<: *from-changelog, case: errno.s390.problem-state, shape: refused, fixed_in: ["6.7", "6.1.72"],
   about: The counting facility refuses the problem-state counters by number.}
- {<<: *from-changelog, case: errno.s390.raw-sampling, shape: wrong-errno, fixed_in: ["7.3", "6.12.48"],
   about: The counting facility refuses a sampling event with EOPNOTSUPP and not with ENOENT.}
- {<<: *from-changelog, case: [precise.x86.content.flags, precise.x86.content.intel-large-flags], shape: wrong-flags, match: {vendor: GenuineIntel},
   fixed_in: ["7.3", "7.2.7", "6.12.111"], about: The flags register of a PEBS sample is not the record's.}
- {<<: *from-changelog, case: precise.x86.content.intel-large-user, shape: [wrong-registers, wrong-address],
   sign: user-registers-alone, fixed_in: "6.15",
   about: With REGS_USER alone a PEBS sample has the registers of the interrupt and not of the record.}
- {<<: *from-changelog, case: precise.x86.content.intel-segments, shape: wrong-segment, fixed_in: ["7.3", "6.12.63", "6.1.160"],
   about: Large PEBS is used for registers that its records lack.}
- {<<: *from-changelog, case: [life.sigtrap.exec, life.sigtrap.inherited, life.sigtrap.secure-exec], shape: wrong-outcome, fixed_in: "7.3.5",
   about: A SIGTRAP that is pending during an exec kills the new program.}
- {<<: *from-changelog, case: life.sigtrap, shape: crash, fixed_in: ["7.3", "6.12.113"],
   about: A SIGTRAP that is pending at an exec or an exit makes the kernel warn or hangs the task.}
- {<<: *from-changelog, case: life.exec, shape: crash, fixed_in: ["7.3", "6.12.108"],
   about: A group from which an exec has removed an event keeps pointers to it.}
- {<<: *from-changelog, case: life.refresh-limit, shape: crash, since: "6.16.4", fixed_in: ["6.18", "6.17.8"],
   about: A clock that reaches its IOC_REFRESH limit waits for its own timer.}
- {<<: *from-changelog, case: precise.x86.content, shape: mixed-registers, fixed_in: "7.3.7",
   about: An IBS sample has the tagged op's address among the registers of the later interrupt.}
- {<<: *from-changelog, case: [frequency.start.intel, frequency.start.intel-other], shape: wrong-outcome, fixed_in: ["7.3", "6.12.20"],
   about: Frequency mode begins with a period of 1.}
- {<<: *from-changelog, case: truth.amd.physical, shape: wrong-outcome, fixed_in: "7.3",
   about: IBS gives physical addresses to an ordinary user.}
- {<<: *from-changelog, case: truth.exit, shape: wrong-outcome, fixed_in: ["7.3", "6.12.69"],
   about: A task that has given up its memory is sampled as if it had a user mode.}
- {<<: *from-changelog, case: truth.uprobe-page, shape: wrong-outcome, fixed_in: ["6.12", "6.11.3"],
   about: The page of a uprobe's slots is not zeroed.}
- {<<: *from-changelog, case: records.deferred, shape: wrong-outcome, fixed_in: "7.3.7",
   about: A CPU's event that asks only for deferred call chains gets none.}
- {<<: *from-changelog, case: records.two-readers, shape: wrong-outcome, fixed_in: ["7.3", "6.12.113"],
   about: The events that get one side-band record share its header.}
- {<<: *from-changelog, case: counts.raw.intel.fixed, shape: counts-differ, sign: nothing-counted, fixed_in: "7.3",
   about: An E-core does not take the pseudo codes of its fixed counters.}
- {<<: *from-changelog, case: errno.intel.metrics, shape: [wrong-outcome, refused], fixed_in: ["6.11", "6.10.10"],
   about: sysfs lists top-down metrics that the CPU does not have.}
- {<<: *from-changelog, case: errno.intel.metrics, when: {pmu: cpu_core}, shape: [wrong-outcome, refused], fixed_in: "7.3",
   about: sysfs lists top-down metrics that a hybrid CPU does not have.}
- {<<: *from-changelog, case: errno.user-access.x86-idle-counters, shape: wrong-outcome, fixed_in: "5.14",
   about: A task reads with RDPMC what other tasks have left in idle counters.}
- {<<: *from-changelog, case: errno.arm.sw-incr, shape: wrong-outcome, fixed_in: ["6.8", "6.1.77"],
   about: sysfs lists an event that no task can make count.}
- {<<: *from-changelog, case: errno.amd.ibs-long-period, shape: wrong-outcome, fixed_in: ["7.3", "6.12.31"],
   about: IBS multiplies the upper part of a period in config by 16.}
- {<<: *from-changelog, case: errno.user-access.x86-live-counter, shape: wrong-outcome, fixed_in: ["6.9", "6.1.87"],
   about: A counter that is in use is wiped as an idle one.}
- {<<: *from-changelog, case: precise.intel.motion.larger-record, shape: [step-silent, step-short], sign: before-neighbour, fixed_in: ["6.13", "6.12.6"],
   about: Large PEBS is not drained when another event changes the size of its records.}
- {<<: *from-changelog, case: branch.switch.software-beside, shape: another-task, fixed_in: ["7.3", "6.12.112"],
   about: A CPU's LBR is not wiped at the switch of a task that has only software events.}
- {<<: *from-changelog, case: errno.user-access.x86-racing-writers, shape: crash, fixed_in: ["6.11", "6.1.103"],
   about: Two writers of the rdpmc file leave its static keys miscounted.}
- {<<: *from-changelog, case: life.closed-in-fork, shape: crash, fixed_in: ["7.3", "6.12.26"],
   about: A fork that meets the closing of an inherited event warns or hangs or dereferences NULL.}
- {<<: *from-changelog, case: life.cgroup.at-limit, shape: crash, fixed_in: "7.3.7",
   about: A CPU goes on tracking cgroups after its last such event has stopped in a switch.}
- {<<: *from-changelog, case: life.cgroup.removed, shape: crash, fixed_in: ["7.3", "6.12.93"],
   about: A CPU keeps a pointer to a cgroup that is then freed.}
- {<<: *from-changelog, case: life.sigtrap.x86-switch, shape: crash, fixed_in: "7.3.8",
   about: A SIGTRAP that is raised in a switch goes to the task that has given the event away.}
- {<<: *from-changelog, case: life.survives.intel-precise-read, shape: crash, fixed_in: ["7.3", "6.12.23"],
   about: A sample that reads a precise event turns the PMU on inside its handler.}
- {<<: *from-changelog, case: life.survives.intel-clock-leads-branches, shape: crash, since: "6.8", fixed_in: ["7.3", "6.12.28"],
   about: The LBR's driver takes a part of a clock's timer for its own flags.}
- {<<: *from-changelog, case: life.survives.intel-clock-throttles-pebs, shape: crash, fixed_in: ["7.3", "6.12.114"],
   about: Large PEBS is drained while the PMU runs.}
- {<<: *from-changelog, case: life.survives.intel-slots-read, shape: crash, fixed_in: ["7.3", "6.12.49"],
   about: A read on an E-core uses a slots counter that the core lacks.}
- {<<: *from-changelog, case: [life.churn.s390, life.survives.s390], shape: crash, fixed_in: ["7.3", "6.12.81"],
   about: The sampling facility's driver warns at a restart or lengthens its interval beyond the greatest.}
- {<<: *from-changelog, case: life.opened-offline, shape: crash, match: {arch: s390x}, since: "6.5", fixed_in: ["7.3", "7.2.13", "6.12.109"],
   about: A CPU that was offline when a counter was opened gets no data for the counting facility.}
- {<<: *from-changelog, case: [errno.arm.chain, errno.arm.chain-masked], fixed_in: "6.3",
   about: The event that joins two counters opens and is never scheduled.}
- {<<: *from-changelog, case: errno.s390.other-sets, shape: crash, fixed_in: ["7.3", "6.12.24"],
   about: An open that is refused releases the counting facility twice.}

- case: bpf.stack.markers
  shape: wrong-outcome
  since: "5.9"
  about: On an event that samples its call chain, BPF's stack helpers give PERF_CONTEXT_USER as a frame.
  source: docs/results/findings.md, "Markers in BPF stacks"

- case: [bpf.stack.short-buffer, bpf.stack.short-ids.page-faults-chain]
  shape: wrong-outcome
  since: "6.12.63"
  fixed_in: "7.3"
  occasional: true
  about: bpf_get_stack() cuts the sample's own call chain, whose record is then malformed.
  source: docs/results/findings.md, "A stack helper cuts the sample"
- check: [known-work, signal-count]
  when: {step: attach-bpf}
  shape: signals-extra
  sign: signal-when-dropped
  fixed_in: "6.10-rc1"
  about: An overflow that a BPF program drops still sends its signal.
  source: docs/results/findings.md, "Signals of dropped overflows"
- case: bpf.refresh
  shape: wrong-outcome
  fixed_in: "6.10-rc1"
  about: An overflow that a BPF program drops counts against IOC_REFRESH.
  source: docs/results/findings.md, "Signals of dropped overflows"
- {<<: *from-changelog, case: bpf.stack.short-ids.page-faults-chain, shape: crash, since: "5.9", fixed_in: ["6.19", "6.12.63"],
   about: bpf_get_stackid() copies a whole call chain into a shorter element of its map.}

# Faults of the perf tool. Their releases are perf's.
- layer: perf
  check: perf-readback
  shape: report-wrong-mode
  sign: callers-as-user
  since: "6.13"
  about: With --children, perf report marks the kernel's functions as user code.
  source: docs/results/findings.md, "Faults of perf"
- layer: perf
  check: known-work
  when: {perf: [-I, --control]}
  shape: wrong-time
  sign: no-cpu-time
  about: With -I or --control, perf stat gives a command's user and system time as 0.
  source: docs/results/findings.md, "Faults of perf"
- layer: perf
  check: known-work
  shape: [count-excess, count-short]
  sign: last-run-alone
  fixed_in: "6.12"
  about: perf stat -r gives the count of its last run, and not the mean.
  source: docs/results/findings.md, "Faults of perf"
- layer: perf
  case: perf.form.stat.repeat-interval
  shape: count-short
  sign: first-run-alone
  about: With -r, perf stat -I prints the intervals of its first run alone.
  source: docs/results/findings.md, "Faults of perf"
- layer: perf
  check: known-work
  when: {perf: "--affinity=*"}
  shape: perf-failed
  sign: crashes-at-exit
  match: {perf: "6.12.*"}
  about: perf record --affinity frees each ring's mask twice, and crashes when it ends.
  source: docs/results/findings.md, "Faults of perf"
- layer: perf
  case: perf.form.branches
  shape: perf-failed
  sign: report-crashes
  match: {perf: "6.1.*"}
  occasional: true
  about: perf report --sort symbol_from crashes on the branch stacks of an LBR.
  source: docs/results/findings.md, "Faults of perf"
- layer: perf
  case: perf.form.stat.defaults
  shape: perf-failed
  sign: needs-topdown
  since: "6.13"
  about: With no event, perf stat counts nothing on an Intel core whose PMU lacks the topdown events.
  source: docs/results/findings.md, "Faults of perf"
- layer: perf
  case: perf.form.stat.record
  shape: perf-failed
  sign: refuses-compressed-header
  since: "6.13"
  about: perf stat report refuses the file that perf stat record has written.
  source: docs/results/findings.md, "Faults of perf"

# A modelled PMU leaves QEMU's breakpoints as they are. See qemu-x86_64.yaml.
- &first-breakpoint
  check: [continuity, group-agreement, loss-accounting, sample-count]
  when: {pmu: breakpoint}
  shape: [step-excess, excess, member-stuck, losses-overcounted, count-short]
  sign: nothing-counted
  match: {arch: x86_64, modelled: "?*"}
  about: Of two breakpoints on one address, QEMU fires only the first.
  source: docs/results/findings.md, "Faults of the emulators"
  shown_by: "*"
- {<<: *first-breakpoint, check: [known-work, group-agreement], when: {pmu: breakpoint, events: ["[2-9]"]},
   shape: [count-short, samples-short, totals-differ], shown_by: []}
