#include "oracle/examine/skid.h"

#include <algorithm>

namespace pmucheck {
namespace {

/// An overshoot is made up for in the next period, so overflows stay at multiples of the period,
/// and what a sample's count has beyond one is skid. Samples that go missing do not move it.
class Overshoots final : public Sink {
 public:
  Overshoots(uint64_t period, uint64_t most) : period_(period), most_(most) {}

  void on_sample(const Sample& sample) override {
    if (sample.event != 0 || sample.counts.empty()) return;
    const uint64_t overshoot = sample.counts[0].value % period_;
    if (overshoot <= most_) largest_ = std::max(largest_, overshoot);
  }
  [[nodiscard]] uint64_t largest() const { return largest_; }

 private:
  uint64_t period_;
  uint64_t most_;
  uint64_t largest_ = 0;
};

uint64_t period_of(const Capture& capture) { return capture.run.events[0].attr.sample_period; }

}  // namespace

double skid_of(const Subject& subject) {
  const double usual = subject.limits["skid"];
  if (subject.trial.size() < 2 || !subject.attr().samples(abi::sample::kRead)) return usual;
  const Capture& longest = *std::ranges::max_element(subject.trial, {}, period_of);
  const uint64_t most = whole(subject.limits["most_skid"]);
  // Skid costs no sample at a period above it, so a longer one need not look.
  if (period_of(longest) <= most || subject.attr().sample_period > most) return usual;
  Overshoots overshoots(period_of(longest), most);
  longest.replay(overshoots);
  return std::max(usual, real(overshoots.largest()));
}

}  // namespace pmucheck
