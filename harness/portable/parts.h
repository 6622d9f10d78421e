/*
 * The files that a program is cut from, each after those that it uses. The printer reads this list,
 * and the linters compile it.
 */
#include "portable/system.h"

#include "portable/workloads/work.h"
#include "portable/workloads/x86.h"
#include "portable/workloads/repeat.c"
#include "portable/workloads/known_events.c"
#include "portable/workloads/time.c"
#include "portable/workloads/functions.c"
#include "portable/workloads/x86.c"

#include "portable/events/events.h"
#include "portable/events/events.c"
#include "portable/events/counter.c"

#include "portable/tries/try.h"
