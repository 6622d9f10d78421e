// Why an overflow can give no record or no signal, and something else can give one.

#include "oracle/ledger/causes.h"

namespace pmucheck {
namespace {

constexpr const char* kLargerRing =
    "give the rings more room: use more 'ring_pages', or raise 'ulimit -l' or perf's -m";

bool ring_has_other_records(const Span& span) {
  const auto samples = [](const Event& event) { return !only_counts(event.attr); };
  return Model(span.run(), 0).writes_side_band() ||
         std::ranges::count_if(span.run().events, samples) > 1;
}

}  // namespace

/// A full ring shows that some samples were lost, and not how many.
Allowance cause::lost(const Span& span) {
  return {"lost",
          Basis::kMeasured,
          losses_in(span, span.step).credited,
          0,
          span.limit("most_by_claim"),
          "the ring was full, and lost too many samples to judge",
          kLargerRing};
}

Allowance cause::filtered(const Span& span) {
  return {"filtered", Basis::kMeasured, span.counts().filtered};
}

/// The last losses show only in a read, which an old kernel lacks and a child can hide.
Allowance cause::hidden_losses(const Span& span) {
  if (!losses_in(span, span.step).may_hide_more) return {};
  return {"hidden_losses", Basis::kGuess, span.row.due.least, 0, 0, "the ring may have been full",
          kLargerRing};
}

/// A sample that was lost unseen has still sent its signal, but the event must have counted for it.
Allowance cause::signals_of_hidden_losses(const Span& span) {
  Allowance allowance = hidden_losses(span);
  // IOC_RESET takes away the count, and not the overflows that it has caused.
  uint64_t counted = 0;
  for (const Step& step : span.steps()) counted += step.counted;
  if (std::exchange(allowance.fewer, 0) > 0)
    allowance.more = above(std::max(counted, span.own().value) / span.period(), span.row.due.most);
  return allowance;
}

/// THROTTLE records are lost with the samples and counted with them, so they may not show.
Allowance cause::hidden_throttles(const Span& span) {
  const uint64_t budget = budget_of_tick(span.run());
  if (span.kind() == Kind::kSoftware || budget == 0 || losses_in(span, span.step).credited == 0)
    return {};
  const uint64_t ticks = 1 + (span.own().running / span.run().tick);
  const uint64_t safe = whole(span.limit("near_rate_limit") * real(budget * (ticks - 1)));
  if (span.row.due.least <= safe && throttles_in(span, span.step).count == 0) return {};
  return {"hidden_throttles",
          Basis::kGuess,
          span.all_but_one(),
          2 * (ticks + span.schedule_ins()),
          0,
          "the rate is too near the kernel's limit to tell loss from throttling",
          "use a longer period, or raise kernel.perf_event_max_sample_rate"};
}

Allowance cause::other_records_lost(const Span& span) {
  if (!ring_has_other_records(span)) return {};
  return {"other_records_lost",
          Basis::kGuess,
          0,
          losses_in(span, span.step).credited,
          0,
          "the losses take in records that are not this event's samples",
          "let one event sample, and leave out the command and 'attr'"};
}

Allowance cause::records_lost(const Span& span) {
  return {"lost", Basis::kGuess, losses_in(span).credited, 0, 0, "records were lost", kLargerRing};
}

/// An event that waits for its handler's IOC_REFRESH writes no side-band record either.
Allowance cause::records_while_off(const Span& span) {
  if (span.run().signal != Signal::kRearm) return {};
  return {"rearming",
          Basis::kGuess,
          whole(span.limit("rearm_events") * real(span.model.signals())),
          0,
          0,
          "the event was off between an overflow and its handler's IOC_REFRESH",
          "use 'signal: overflow', or the check signal-count"};
}

Allowance cause::signal_slack(const Span& span) {
  const uint64_t most = whole(span.limit("signal_slack"));
  return {"signal_slack", Basis::kLimit, most, most};
}

/// A record that is no sample sends a signal too, if it passes the watermark.
Allowance cause::watermark_signals(const Span& span) {
  const Attr& attr = span.attr();
  const uint64_t watermark =
      attr.has(abi::flag::kWatermark) ? attr.wakeup : span.run().ring_bytes / 2;
  if (watermark == 0 || span.run().signal == Signal::kSigtrap || !span.model.writes_side_band())
    return {};
  return {"watermarks", Basis::kLimit, 0, span.tally.rings().bytes / watermark};
}

/// A SIGTRAP is sent on the way back to user mode, so all overflows in one system call share it.
/// An event of known work occurs only once in a system call.
Allowance cause::shared_sigtrap(const Span& span) {
  if (span.run().signal != Signal::kSigtrap || source_of(span.event()) == Source::kSyscall ||
      span.attr().has(abi::flag::kExcludeKernel))
    return {};
  return {"shared_sigtrap",
          Basis::kGuess,
          std::min(span.counts().in_kernel, span.all_but_one()),
          0,
          0,
          "the overflows before one return to user mode share a SIGTRAP",
          "use 'signal: overflow', or :u"};
}

/// A lost sample has sent its signal, and a lost record of another kind has not.
Allowance cause::lost_without_signal(const Span& span) {
  if (span.kind() == Kind::kSoftware && !ring_has_other_records(span)) return {};
  return records_lost(span);
}

}  // namespace pmucheck
