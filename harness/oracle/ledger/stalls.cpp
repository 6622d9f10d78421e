#include <cmath>

#include "oracle/ledger/claims.h"

namespace pmucheck {

namespace {

/// The time in iterations that took no longer than `longest` says for their workload.
std::optional<uint64_t> time_in_iterations(std::span<const Step> steps,
                                           const std::function<uint64_t(const Work&)>& longest) {
  std::optional<uint64_t> seen;
  for (const Step& step : steps) {
    if (!step.is_sampled()) continue;
    const std::vector<uint64_t>& times = step.work->turn_time;
    if (times.empty()) return std::nullopt;
    const uint64_t most = longest(*step.work);
    seen = seen.value_or(0);
    for (size_t n = 0; n < times.size() && std::exp2(n) <= real(most); ++n) *seen += times[n];
  }
  return seen;
}

}  // namespace

std::optional<uint64_t> time_seen_running(std::span<const Step> steps, uint64_t period) {
  return time_in_iterations(steps, [&](const Work&) { return period; });
}

std::optional<uint64_t> time_seen_sampled(const Subject& subject, std::span<const Step> steps,
                                          uint64_t period) {
  if (subject.attr().has(abi::flag::kExcludeUser)) return std::nullopt;
  if (!subject.attr().has(abi::flag::kExcludeKernel)) return time_seen_running(steps, period);
  return time_in_iterations(steps, [&](const Work& work) {
    const double least = subject.limits.or_zero("usual_iteration") * real(work.cpu_time);
    const auto usual =
        std::ranges::find_if(work.turn_time, [&](uint64_t time) { return real(time) >= least; });
    const double length = std::exp2(usual - work.turn_time.begin());
    return std::min(period, whole(length * subject.limits.or_zero("interrupted_iteration")));
  });
}

Allowance phase_lock_allowance(const Subject& subject, std::span<const Step> steps, uint64_t count,
                               uint64_t period) {
  const uint64_t tick = subject.run().tick;
  if (subject.kind() != Kind::kClock || !subject.attr().has(abi::flag::kExcludeKernel) ||
      tick == 0 || period == 0)
    return {};
  const auto running = time_seen_sampled(subject, steps, period);
  const uint64_t in_handler = running ? whole(share(above(count, *running), count) * real(tick))
                                      : whole(subject.limits.or_zero("tick_handler_time"));
  const uint64_t due = count / period;
  uint64_t longest = 0;
  // Every `apart`th timer comes back to the same place in a tick, but for `slip`.
  // The phases repeat after `tick` periods at the latest.
  for (uint64_t apart = 1; in_handler > 0 && apart <= tick && apart * longest < due; ++apart) {
    const uint64_t phase = apart * period % tick;
    const uint64_t slip = std::min(phase, tick - phase);
    if (slip >= in_handler) continue;
    const uint64_t returns = (due + apart - 1) / apart;
    longest = std::max(longest, slip == 0 ? returns : std::min(returns, 1 + (in_handler / slip)));
  }
  return {.cause = "phase_lock",
          .basis = Basis::kGuess,
          .fewer = longest,
          .doubt = "the timer may be phase-locked to the kernel's tick",
          .remedy = "sample kernel mode too, or use a period that is not round, such as 982_000"};
}

}  // namespace pmucheck
