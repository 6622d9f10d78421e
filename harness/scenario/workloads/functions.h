// Functions with a section of their own, whose bounds the linker names, so that a check can tell
// which function an address lies in.

#pragma once

#include "portable/workloads/work.h"

// NOLINTBEGIN(bugprone-reserved-identifier,modernize-avoid-c-arrays,bugprone-macro-parentheses)
#define PMUCHECK_DECLARE_BOUNDS(name) \
  extern "C" const char __start_##name##_code[], __stop_##name##_code[]
#define PMUCHECK_FUNCTION(name, ...)                                                            \
  PMUCHECK_DECLARE_BOUNDS(name);                                                                \
  extern "C"                                                                                    \
      __attribute__((OPAQUE, section(#name "_code"), no_sanitize("address", "undefined"))) void \
      name(__VA_ARGS__)
#define PMUCHECK_BOUNDS(name) #name, __start_##name##_code, __stop_##name##_code
// NOLINTEND(bugprone-reserved-identifier,modernize-avoid-c-arrays,bugprone-macro-parentheses)
