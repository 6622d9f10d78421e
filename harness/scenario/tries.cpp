#include <fmt/core.h>

#include <cerrno>

#include "scenario/operation.h"

namespace pmucheck {
namespace {

const std::map<int, std::string>& named_errnos() {
  static const std::map<int, std::string> names = {
      {0, "none"},          {EPERM, "EPERM"},         {ENOENT, "ENOENT"},
      {ESRCH, "ESRCH"},     {E2BIG, "E2BIG"},         {EBADF, "EBADF"},
      {ECHILD, "ECHILD"},   {ENOMEM, "ENOMEM"},       {EACCES, "EACCES"},
      {EFAULT, "EFAULT"},   {EBUSY, "EBUSY"},         {EEXIST, "EEXIST"},
      {ENODEV, "ENODEV"},   {EINVAL, "EINVAL"},       {ENOTTY, "ENOTTY"},
      {ENOSPC, "ENOSPC"},   {EOVERFLOW, "EOVERFLOW"}, {EOPNOTSUPP, "EOPNOTSUPP"},
      {ENODATA, "ENODATA"}, {EPROTO, "EPROTO"}};
  return names;
}

}  // namespace

Strings tried_calls() {
  return split(
      "open closes-on-exec map read refresh period set-output set-filter set-bpf pause-output "
      "modify-attributes unknown-ioctl join-member own-output fdinfo split-ring "
      "add-members fill-group mix-widths compare-members run-on-each-cpu "
      "sample-on-each reschedule poll-evicted churn cross-cores open-offline "
      "count-loop count-beside count-against-plain count-against-leader "
      "count-throttles outlast-throttle change-throttled time-samples shuffle count-undrained "
      "count-exact count-interrupts "
      "sample-edges sample-crossings time-edges keep-call-stack follow-frames "
      "facility-period open-authorised read-file write-file "
      "page-capabilities page-index page-width page-offset "
      "read-pmc read-idle-pmcs map-beside-counters "
      "open-listed open-unlisted pmu-files open-metrics open-most-precise "
      "open-over-threshold find-sw-incr "
      "trap-data read-forked open-after-fork close-while-forking join-after-exec count-after-exec "
      "exec exit "
      "count-samples first-period sample-own-pid sample-inner-task sample-in-turns "
      "sample-after-flood poll-running "
      "sample-after-another sample-physical sample-exit defer-chains map-for-two read-uprobe-page "
      "nest-cgroups leave-cgroup-at-limit remove-cgroup "
      "bpf-context bpf-stack bpf-stack-id bpf-build-ids bpf-branches bpf-output bpf-read-counter "
      "bpf-misuse-array bpf-empty-array bpf-attach bpf-share bpf-link-life bpf-announce "
      "bpf-narrow-load bpf-refresh bpf-read-absent signal-each-thread stop-at-counts",
      ' ');
}

Strings tried_settings() {
  return concatenated(
      attr_setting_names(),
      split("pid cpu open_flags in_group size last_byte mapped_pages pages offset private value "
            "as_nobody paranoid last_cpu group_fd moved unmapped software_leader general_counters "
            "perfmon secure member_removed in_child pid_namespace distinct second policy racing "
            "members_disabled others other_config runs restart address format_bits least most "
            "by_link program_type helper_flags frames bytes kernel_stack markers",
            ' '));
}

std::string errno_name(int error) {
  const auto found = named_errnos().find(error);
  return found == named_errnos().end() ? fmt::format("errno {}", error) : found->second;
}

Strings errnos_of(const op::Try& attempt) {
  Strings names = split(attempt.error, ' ');
  std::erase(names, "");
  for (std::string& name : names) {
    for (const auto& [error, known] : named_errnos())
      name = lower(known) == lower(name) ? known : name;
  }
  return names;
}

Strings errno_names() {
  Strings names;
  for (const auto& [error, name] : named_errnos()) names.push_back(name);
  return names;
}

std::string description_of(const op::Try& attempt) {
  Strings settings;
  for (const auto& [name, value] : attempt.with)
    settings.push_back(value < 1000 ? fmt::format("{}={}", name, value)
                                    : fmt::format("{}={:#x}", name, value));
  if (!attempt.text.empty()) settings.push_back(fmt::format("'{}'", attempt.text));
  return attempt.call + (attempt.file.empty() ? "" : " " + attempt.file) +
         (settings.empty() ? "" : " with " + join(settings, ", "));
}

std::string over_rate_limit(uint64_t frequency, uint64_t limit) {
  return fmt::format("kernel.perf_event_max_sample_rate is {}, which forbids a frequency of {}",
                     limit, frequency);
}

}  // namespace pmucheck
