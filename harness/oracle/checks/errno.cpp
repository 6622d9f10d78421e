// Each call of the step `try` ends with the errno that the case gives for it, and what it measures
// lies within the case's bounds.

#include <cerrno>

#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

Finding judge_errno(const Subject& subject, const Check::Seen& /*seen*/) {
  Mismatches found;
  uint64_t judged = 0;
  uint64_t forbidden = 0;
  std::string rate_limit;
  for (const Step& step : subject.model.steps()) {
    if (!step.attempt) continue;
    const auto& [text, due, error, reached, was_left_out, is_over_rate_limit, may_be_forbidden,
                 remark, measured, least, most] = *step.attempt;
    const bool is_right = reached && contains(due, errno_name(error));
    if (is_over_rate_limit) rate_limit = remark;
    // What an ordinary user may do, and how much memory they may lock, is the machine's to say.
    if (was_left_out || is_over_rate_limit ||
        (!is_right && may_be_forbidden && (error == EACCES || error == EPERM))) {
      ++forbidden;
      continue;
    }
    ++judged;
    if (measured) {
      found.unless(*measured >= least && *measured <= most,
                   {"wrong-outcome", signs_of_false_wraps(*measured, most)},
                   "in step {} ({}), {} is {}, and must be at {} {}", step.index + 1, text, remark,
                   grouped(*measured), *measured < least ? "least" : "most",
                   grouped(*measured < least ? least : most));
      continue;
    }
    if (!remark.empty()) {
      found.add("wrong-outcome", [&] {
        return fmt::format("in step {} ({}), {}", step.index + 1, step.attempt->text,
                           step.attempt->remark);
      });
      continue;
    }
    const char* shape = contains(due, "none") || !reached ? "refused" : "wrong-errno";
    found.unless(is_right, error == 0 ? "accepted" : shape, "step {} ({}) {}{}, and must {}",
                 step.index + 1, text, reached ? "" : "cannot be prepared, which ",
                 error == 0 ? "succeeds" : "gives " + errno_name(error),
                 due == Strings{"none"} ? "succeed" : "give " + join(due, " or "));
  }
  const JsonValue metrics = {{"calls", judged}, {"forbidden", forbidden}, {"wrong", found.total()}};
  if (found.total() > 0) return violated(found.examples(), metrics);
  if (judged == 0 && !rate_limit.empty()) return undecided(rate_limit, kRaiseRateLimit, metrics);
  if (judged == 0)
    return undecided("none of the calls can be made by this user on this machine",
                     "run as root, on a machine that has the feature and no other user of its PMU",
                     metrics);
  return holds(
      fmt::format("{} calls end as they must{}{}", judged,
                  forbidden > 0
                      ? fmt::format("; this user and this machine rule out {} more", forbidden)
                      : "",
                  rate_limit.empty() ? "" : fmt::format("; {} ({})", rate_limit, kRaiseRateLimit)),
      metrics);
}

std::vector<Capture> plant_acceptance(const Planting& in) {
  Synthetic made(in.event, 0);
  made.work(0, 1000, 1000);
  made.act(op::Try{"open", {{"reserved_1", 1}}, "EINVAL"}).error = in.size > 0 ? 0 : EINVAL;
  return {made.capture()};
}

}  // namespace

CheckType errno_check() {
  return {.name = "errno",
          .hurts = "tools that probe the kernel for features",
          .invariant =
              "What is invalid is refused, with the errno that tools go by, and what is valid is "
              "accepted.",
          .source = "perf_event_open(2), ERRORS. perf probes for features by these errnos.",
          .shapes = {"accepted", "refused", "wrong-errno", "wrong-outcome"},
          .understands = any_run(),
          .lacks =
              [](const Model& model) {
                return unless(
                    std::ranges::any_of(model.steps(),
                                        [](const Step& step) { return step.attempt.has_value(); }),
                    "a step 'try'");
              },
          .make = make_check<CheckByFunction<judge_errno>>,
          .needs_samples = false,
          .faults = {{"accept invalid calls", "calls", 1, 1, kAnyKind, plant_acceptance}}};
}

}  // namespace pmucheck
