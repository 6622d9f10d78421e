# Hardware events that are changed while they run. With self_monitoring the task itself makes the
# calls, so the driver stops and restarts a live counter. See also precise.yaml.
- id: motion
  about: A running event samples at the period in force, whatever is done to it or beside it.
  for_each:
    how:
      - name: period
        needs: {whole_blocks: true}
        raw_attr: {sample_type: 0x10197}  # IDENTIFIER, PERIOD, CPU, READ, TIME, TID, IP
        steps: [&some {name: brstack, ms: 12}, {name: set-period, period: 1_000_000}, {name: brstack, ms: 40},
                {name: set-period, period: 250_000}, *some]
      - {name: disable, steps: [*some, disable, *some, enable, *some, disable-all, *some, enable-all, *some]}
      - {name: reset, steps: [*some, reset, *some, reset, *some]}
      - {name: pause, steps: [*some, pause-output, *some, resume-output, *some]}
      - {name: refresh, steps: [disable, &refresh {name: refresh, overflows: 16}, *some, *some, *refresh, *some]}
      - {name: after-refresh, steps: [disable, *refresh, *some, *refresh, *some, enable, *some]}
      - {name: neighbours, steps: [*some, &counter {name: open-neighbour, with: {sample_period: 0}}, *some, *counter,
                                   close-neighbours, *some]}
    event: [cycles]
  events: "$event:Su"
  period: $shorter
  self_monitoring: true
  fit_to_machine: true
  check: continuity

- id: motion.cpu-wide
  about: IOC_PERIOD takes effect at once on a CPU's event, which no context switch restarts.
  for_each: {event: [cycles]}
  events: "$event:u"
  period: $shorter
  scope: system
  steps: [migrate, *some, {name: set-period, period: 1_000_000}, {name: brstack, ms: 40}]
  needs: {whole_blocks: true}
  fit_to_machine: true
  check: continuity

- id: motion.together
  about: Events that overflow at the same moment each give their sample.
  for_each: {event: [cycles, instructions]}
  events: "$event:Su,$event:Su,$event:Su"
  period: $period
  workload: $workload
  fit_to_machine: true
  check: continuity

- id: motion.every-counter
  about: Each counter samples, with all of them in use.
  for_each:
    on:
      - {name: x86-general, events: "branches:Su,branches:Su,branches:Su,branches:Su,branches:Su,branches:Su", period: 20_000}
      - {name: intel-reference, events: "ref-cycles:Su"}
      - {name: arm-long, events: "default_core/cpu_cycles,long/Su"}
      - {name: arm-general, events: "cycles:Su,cycles:Su,cycles:Su,cycles:Su,cycles:Su,cycles:Su,cycles:Su"}
  period: 1_000_000
  workload: {name: brstack, ms: 40}
  fit_to_machine: true
  check: continuity

- id: motion.last-user
  about: An event goes on when another that was opened after it, and never ran, is closed.
  for_each: {event: [cycles, {name: cycles-precise, events: $event}]}
  events: "$event:u"
  period: 256_000
  steps: [{name: open-neighbour, with: {disabled: 1}}, *some, close-neighbours, *some]
  fit_to_machine: true
  check: continuity

- id: motion.bursts
  about: A counter keeps the rest of its period while its task is off the CPU.
  for_each: {event: [cycles, {name: cycles-precise, events: $event}]}
  events: "$event:u"
  period: 800_000
  workload: {name: brstack, ms: 40, nap: 150, uneven: 1}
  fit_to_machine: true
  check: continuity

- id: motion.swaps
  about: No sample is lost where two tasks that inherited an event take turns on one CPU.
  for_each: {event: [cycles, {name: intel-large, events: "cycles:ppu", period: 250_000, raw_attr: {use_clockid: 0, clockid: 0}}]}
  events: "$event:u"
  period: $shorter
  scope: inherit
  steps: [migrate, {name: forks, children: 2, together: 2, each: {name: brstack, ms: 30}}]
  needs: {whole_blocks: true}
  fit_to_machine: true
  check: continuity

- id: motion.sleep
  about: A CPU's event samples what it counts, also while the CPU sleeps, and gives each sample to its own task.
  for_each: {event: [cycles]}
  events: $event
  period: 1_000_000
  scope: system
  steps: [migrate, {name: brstack, ms: 40, nap: 200}, {name: sleep, count: 1, us: 40_000}]
  needs: {whole_blocks: true}
  fit_to_machine: true
  check: sample-count

- id: motion.hotplug
  about: A task's event samples on a CPU that has gone offline and returned.
  for_each:
    how:
      - {name: old, steps: [migrate, *some, replug, migrate, *some, migrate, *some]}
      - {name: beside-a-new-one, steps: [replug, {name: open-neighbour, with: {disabled: 1}}, migrate, *some, migrate, *some]}
    event: [cycles, {name: cycles-precise, events: $event}]
  events: "$event:u"
  period: 256_000
  needs: {cpus: 2}
  fit_to_machine: true
  check: continuity

- id: motion.spacing
  about: What a counter overshoots, on its way into the handler too, is taken off the next period.
  for_each: {event: [cycles]}
  events: "$event:S"
  period: 200_000
  workload: {name: brstack, ms: 100}
  fit_to_machine: true
  check: sample-spacing

# x86 and Arm arm a counter for less than 2^31 events at a time, and a CPU's event is never switched out.
- id: motion.beyond-width
  about: A period that is longer than the counter gives no early sample, and no count is cut to 32 bits.
  for_each: {event: [cycles]}
  events: "$event:Su"
  period: 2_200_000_000
  scope: system
  steps: [migrate, {name: brstack, ms: 2300}]
  check: sample-spacing

- id: motion.blocks.s390
  about: A task that keeps its CPU gets every entry of each block, more often than the buffer holds.
  events: cycles
  period: 250_000
  workload: {name: brstack, ms: 100, ticks: 120}
  needs: {whole_blocks: true}
  fit_to_machine: true
  check: whole-blocks

- id: motion.unread.s390
  about: A counter that is not read for 2^32 events loses none of them, and so meets the samples.
  events: cycles
  period: 5_000_000
  scope: system
  steps: [migrate, {name: brstack, ms: 1000}]
  needs: {whole_blocks: true}
  check: sample-count

- id: motion.known
  about: Counters that are switched off and on, and reset, beside running ones each have their known work.
  for_each:
    how:
      - name: like
        events: "instructions:u,instructions:u,cycles:u"
        steps: [&loop {name: loop, count: 4_000_000}, {name: disable-event, event: 1}, *loop, {name: enable-event, event: 1},
                *loop, {name: disable-event, event: 2}, *loop, reset, *loop, {name: disable-event, event: 0}, *loop]
      # Event 1 and its neighbour each run alone on the first general counter, and then together.
      - name: moved
        events: "instructions:u,branches:u"
        steps: [*loop, {name: disable-event, event: 1}, open-neighbour, disable-all, enable-all, *loop]
      # Event 1 must not get the counters that event 0 could have had, when the neighbour has it placed afresh.
      - name: x86-after-removal
        events: "instructions:uD,branches:uD"
        steps: [*loop, disable-event, {name: open-neighbour, with: {pinned: 0}}, *loop]
      # The neighbour can have only the counter that the event is on.
      - name: intel-displaced
        events: "instructions:uD"
        steps: [*loop, {name: open-neighbour, with: {pinned: 0, precise_ip: 3, sample_period: 0x40000000}}, *loop]
  self_monitoring: true
  check: known-work
