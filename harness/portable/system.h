#ifndef PRINTED
/*
 * The C of this folder is compiled into pmucheck, and "pmucheck reproduce" cuts its programs from
 * the same text with unifdef(1). A section under "#ifndef WITHOUT_name" is printed if the program
 * mentions that name, and one under "#ifndef PRINTED" never is.
 */
#pragma once
#endif
#ifdef PRINTED
#ifndef WITHOUT_keeps_frames
#pragma GCC optimize("no-omit-frame-pointer", "no-optimize-sibling-calls")
#if defined(__s390x__)
#pragma GCC target("backchain")
#endif
#endif
#endif
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#ifndef WITHOUT___get_cpuid
#if defined(__x86_64__) && !defined(__cplusplus)
#include <cpuid.h>
#endif
#endif
#ifndef WITHOUT_fnmatch
#include <fnmatch.h>
#endif
#ifndef WITHOUT_glob
#include <glob.h>
#endif
#ifndef WITHOUT_SYS_bpf
#ifdef PRINTED
#include <linux/bpf.h>
#endif
#endif
#ifndef WITHOUT_SYS_capset
#include <linux/capability.h>
#endif
#ifndef WITHOUT_HW_BREAKPOINT_W
#include <linux/hw_breakpoint.h>
#endif
#include <linux/perf_event.h>
#ifndef WITHOUT_poll
#include <poll.h>
#endif
#ifndef WITHOUT_pthread_t
#include <pthread.h>
#endif
#include <sched.h>
#ifndef WITHOUT_sigjmp_buf
#include <setjmp.h>
#endif
#include <signal.h>
#ifndef WITHOUT_va_list
#include <stdarg.h>
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifndef WITHOUT_epoll_event
#include <sys/epoll.h>
#endif
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#ifndef WITHOUT_ptrace
#ifndef __cplusplus
#include <sys/ptrace.h>
#endif
#endif
#ifndef WITHOUT_rusage
#include <sys/resource.h>
#endif
#ifndef WITHOUT_socketpair
#include <sys/socket.h>
#endif
#if !defined(WITHOUT_mkdir) || !defined(WITHOUT_stat)
#include <sys/stat.h>
#endif
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef PRINTED
#include <linux/version.h>
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 0, 0)
#define PERF_FORMAT_LOST (1U << 4)
#define PERF_BR_ERET 11
#define PERF_BR_IRQ 12
#endif
#endif
