// More events than the PMU has counters are opened, changed and closed in a seeded random order.
// That takes a driver through its failed transactions and its moves between counters, where it
// warns or misreads a counter if it has lost track.

#include <fmt/ranges.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include <random>

#include "live/tries/own_event.h"
#include "scenario/workloads/children.h"
#include "scenario/workloads/cpu.h"
#include "scenario/workloads/repeat.h"

namespace pmucheck {
namespace {

constexpr uint64_t kVariants = 4;

/// With `distinct`, the variants of an event want different things of a register that all share.
Attr variant_of(const Attempt& attempt, Attr attr, uint64_t number) {
  using namespace abi::branch;
  constexpr std::array<uint64_t, kVariants> kFilters = {kAnyCall, kAnyReturn, kCond, kIndCall};
  if (attempt.setting("distinct") == 0) return attr;
  if (attr.config1 != 0) attr.config1 += number % kVariants;
  if (attr.samples(abi::sample::kBranchStack))
    attr.branch_sample_type = kUser | kFilters.at(number % kVariants);
  return attr;
}

/// For each variant, how many pinned events run side by side if it comes first.
std::vector<uint64_t> room_for_variants(const Attempt& attempt) {
  Attr attr = attempt.attr;
  attr.flags = (attr.flags & ~abi::flag::kDisabled) | abi::flag::kPinned;
  std::vector<uint64_t> room(kVariants);
  for (uint64_t first = 0; first < kVariants; ++first) {
    std::vector<OwnEvent> events;
    while (events.size() < 3) events.emplace_back(variant_of(attempt, attr, first + events.size()));
    for (const OwnEvent& event : events) room[first] += event.reading().enabled > 0 ? 1 : 0;
  }
  return room;
}

class Churn {
 public:
  explicit Churn(const Attempt& attempt)
      : attempt_(attempt), cpu_(attempt.settle_on_a_cpu()), random_(attempt.setting("value")) {}

  void turn() {
    constexpr size_t kMostGroups = 10;
    if (groups_.empty() || (groups_.size() < kMostGroups && one_in(4))) {
      open_group();
    } else {
      change(groups_.begin() + static_cast<ptrdiff_t>(random_() % groups_.size()));
    }
    run_loop(random_() % (one_in(12) ? 400'000 : 10'000));
  }

  [[nodiscard]] uint64_t largest_count() const { return largest_count_; }

 private:
  using Groups = std::vector<std::vector<Fd>>;

  bool one_in(uint64_t count) { return random_() % count == 0; }
  uint64_t some_period() { return attempt_.attr.sample_period << (random_() % 4); }

  /// A copy of the case's event, or a plain counter.
  Attr some_attr(bool samples) {
    using namespace abi::flag;
    Attr attr = attempt_.attr;
    attr.read_format = 0;
    attr.sample_period = some_period();
    if (!samples) attr = attempt_.member();
    if (attr.sample_period == 0) attr.flags &= ~kPreciseMask;
    if (attr.sample_period == 0 && attr.type == abi::type::kHardware) attr.config ^= random_() % 2;
    if (attr.sample_period > 0 && one_in(4)) {
      attr.flags |= kFreq;
      attr.sample_period = 1000;
    }
    attr.flags = (attr.flags & ~kDisabled) | (one_in(6) ? kDisabled : 0);
    return variant_of(attempt_, attr, variant_);
  }

  /// Whatever the kernel refuses is left out. At most one event samples, since two that overflow
  /// together make AMD's driver warn: see docs/results/findings.md, "A throttled group that samples
  /// twice".
  void open_group() {
    const Target target = one_in(3) ? Target{-1, cpu_} : Target{};
    const uint64_t members = one_in(2) ? random_() % 6 : 0;
    variant_ += members + 1;
    const uint64_t sampler = random_() % (members + 2);
    Attr leading = one_in(8) ? dummy_beside(attempt_.attr) : some_attr(sampler == 0);
    leading.flags |= (one_in(6) ? abi::flag::kPinned : 0) | (one_in(3) ? abi::flag::kInherit : 0);
    std::vector<Fd> group;
    if (!group.emplace_back(try_open(leading, target))) return;
    for (uint64_t i = 1; i <= members; ++i) {
      if (Fd member = try_open(some_attr(sampler == i), target, group[0].get()))
        group.push_back(std::move(member));
    }
    groups_.push_back(std::move(group));
  }

  void change(Groups::iterator group) {
    const auto event = group->begin() + static_cast<ptrdiff_t>(random_() % group->size());
    const int fd = event->get();
    uint64_t word = 0;
    switch (random_() % 9) {
      case 0:
        ioctl(fd, PERF_EVENT_IOC_DISABLE, random_() % 2);
        break;
      case 1:
        ioctl(fd, PERF_EVENT_IOC_ENABLE, random_() % 2);
        break;
      case 2:
        word = one_in(2) ? some_period() : 0;
        ioctl(fd, word > 0 ? PERF_EVENT_IOC_PERIOD : PERF_EVENT_IOC_RESET, &word);
        break;
      case 3:
        short_sleep();
        break;
      case 4:
        if (one_in(4)) run_threads(1, short_sleep);
        break;
      case 5: {
        const Mapping page(page_size(), MAP_SHARED, fd);
        break;
      }
      case 6:
        event->close();
        group->erase(event);
        if (group->empty() || one_in(2)) groups_.erase(group);
        break;
      default:
        if (read(fd, &word, sizeof word) > 0) largest_count_ = std::max(largest_count_, word);
    }
  }

  const Attempt& attempt_;
  int cpu_;
  std::mt19937_64 random_;
  Groups groups_;
  uint64_t largest_count_ = 0;
  uint64_t variant_ = 0;  // of the group that is being opened
};

}  // namespace

Ending churn_events(const Attempt& attempt) {
  constexpr int kTurns = 600;
  std::optional<Churn> churn(std::in_place, attempt);
  const std::vector<uint64_t> before = room_for_variants(attempt);
  for (int turn = 0; turn < kTurns; ++turn) churn->turn();
  const uint64_t largest = churn->largest_count();
  churn.reset();
  const std::vector<uint64_t> after = room_for_variants(attempt);
  // An earlier case can have left a register taken.
  const bool is_taken = attempt.setting("distinct") != 0 && std::ranges::count(after, 0U) > 0 &&
                        pmu_is_free(attempt, attempt.settle_on_a_cpu());
  if (after != before || is_taken)
    return Ending::wrong(
        fmt::format("of four sets of three pinned events, {} ran at first, and {} "
                    "run when all others have been closed",
                    fmt::join(before, ", "), fmt::join(after, ", ")));
  return Ending::found(largest, "the largest count that was read");
}

}  // namespace pmucheck
