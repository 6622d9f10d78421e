# What a name under "for_each: {event: ...}" stands for: $event, a short $workload that causes it
# steadily, and a $period at which that workload gives 50 samples or more.
cycles: {event: cycles, period: 1_000_000, workload: {name: brstack, ms: 60}}
cycles-precise: {event: "cycles:p", period: 1_000_000, workload: {name: brstack, ms: 60}}
instructions: {event: instructions, period: 1_000_000, workload: {name: brstack, ms: 60}}
cpu-clock: {event: cpu-clock, period: 1_000_000, workload: {name: spin, ms: 60}}
task-clock: {event: task-clock, period: 1_000_000, workload: {name: spin, ms: 60}}
page-faults: {event: page-faults, period: 20, workload: {name: page-faults, count: 2000}}
breakpoint: {event: "mem:0x70000000/8:w", period: 10, workload: {name: writes, count: 1000}}
tracepoint: {event: "syscalls:sys_enter_getppid", period: 20, workload: {name: syscalls, count: 2000}}
