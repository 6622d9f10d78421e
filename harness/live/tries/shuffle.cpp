// A few unlike events are opened, changed and closed in a seeded random order, and after each
// change the task runs a loop of known length. What a driver does to one event must not show in
// another.

#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include <list>
#include <random>

#include "live/executor/worker.h"
#include "live/tries/own_event.h"
#include "oracle/numbers.h"
#include "scenario/workloads/cpu.h"
#include "scenario/workloads/repeat.h"

namespace pmucheck {
namespace {

constexpr uint64_t kBranches = 4;  // PERF_COUNT_HW_BRANCH_INSTRUCTIONS

struct Shuffled {
  Attr attr;
  OwnEvent event;
  std::optional<Mapping> page{};
  bool is_enabled = true;
  // Since its period last began afresh.
  uint64_t counted = 0;
  uint64_t samples = 0;
  uint64_t last_count = 0;
  bool was_throttled = false;

  void catch_up() {
    const uint64_t count = event.reading().value;
    counted += above(count, std::exchange(last_count, count));
    const OwnEvent::Records records = event.take_records();
    was_throttled |= records_of(abi::record::kThrottle, records) > 0;
    samples += records_of(abi::record::kSample, records);
  }

  [[nodiscard]] std::string name() const {
    const std::map<uint64_t, const char*> sources = {
        {0, "cycles"}, {1, "instructions"}, {kBranches, "branches"}};
    const auto source = sources.find(static_cast<uint32_t>(attr.config));
    return fmt::format("a {}{} event of {}", attr.has(abi::flag::kPreciseMask) ? "precise " : "",
                       attr.sample_period > 0 ? "sampling" : "counting",
                       source == sources.end() ? "the case" : source->second);
  }
};

class Shuffle {
 public:
  explicit Shuffle(const Attempt& attempt) : attempt_(attempt), random_(attempt.setting("value")) {}

  /// Gives the name of the change.
  const char* change() {
    // So few leave a counter free, also beside the watchdog.
    constexpr size_t kMostEvents = 4;
    if (events_.size() < 2 || (events_.size() < kMostEvents && one_in(2))) return open_one();
    const auto chosen = std::next(events_.begin(), static_cast<int>(random_() % events_.size()));
    switch (random_() % 7) {
      case 0:
      case 1:
        events_.erase(chosen);
        return "a close";
      case 2:
      case 3:
        chosen->is_enabled = !chosen->is_enabled;
        ioctl(chosen->event.fd(),
              chosen->is_enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
        return chosen->is_enabled ? "IOC_ENABLE" : "IOC_DISABLE";
      case 4:
        chosen->catch_up();
        ioctl(chosen->event.fd(), PERF_EVENT_IOC_RESET, 0);
        chosen->last_count = 0;
        return "IOC_RESET";
      case 5:
        return chosen->attr.sample_period > 0 ? set_period(*chosen) : map(*chosen);
      default:
        short_sleep();
        return "a sleep";
    }
  }

  /// What is wrong with an event over one loop; empty if nothing is.
  std::string judge_loop() {
    std::vector<Reading> before;
    for (const Shuffled& each : events_) before.push_back(each.event.reading());
    const uint64_t instructions = run_loop(100'000);
    std::vector<Reading> after;
    for (const Shuffled& each : events_) after.push_back(each.event.reading());
    size_t index = 0;
    for (Shuffled& each : events_) {
      const Reading rise{after[index].value - before[index].value,
                         after[index].enabled - before[index].enabled,
                         after[index].running - before[index].running};
      each.catch_up();
      // What a move does to a throttled event is for throttle.records.intel-moved to judge.
      if (!each.was_throttled) largest_count_ = std::max(largest_count_, after[index].value);
      ++index;
      for (const std::string& wrong :
           {judge_count(each, rise, instructions), judge_samples(each), judge_page(each)}) {
        if (!wrong.empty()) return each.name() + " " + wrong;
      }
    }
    return "";
  }

  [[nodiscard]] uint64_t largest_count() const { return largest_count_; }
  [[nodiscard]] bool has_judged() const { return has_judged_; }

 private:
  bool one_in(uint64_t count) { return random_() % count == 0; }
  uint64_t some_period() { return attempt_.attr.sample_period << (random_() % 2); }

  /// The copy samples cycles. A counter has some of the `format_bits` in its config1. Whatever
  /// the kernel refuses is left out.
  const char* open_one() {
    using namespace abi::flag;
    constexpr std::array<uint64_t, 4> kSources = {0, 1, 1, kBranches};
    Attr attr = attempt_.plain(kSources.at(random_() % kSources.size()));
    attr.config1 = attempt_.setting("format_bits") & random_();
    int leader = -1;
    if (attempt_.attr.sample_period > 0 && one_in(2)) {
      attr = attempt_.attr;
      attr.sample_period = some_period();
      attr.flags &= ~kDisabled & (one_in(2) ? ~kPreciseMask : ~0ULL);
    } else if (!events_.empty() && events_.back().attr.sample_period == 0 && one_in(3)) {
      leader = events_.back().event.fd();
    }
    attr.flags |= leader < 0 && one_in(4) ? kPinned : 0;
    if (OwnEvent event(attr, {}, leader); event) events_.push_back({attr, std::move(event)});
    return "an open";
  }

  const char* set_period(Shuffled& each) {
    each.attr.sample_period = some_period();
    ioctl(each.event.fd(), PERF_EVENT_IOC_PERIOD, &each.attr.sample_period);
    each.catch_up();
    each.counted = each.samples = 0;
    return "IOC_PERIOD";
  }

  static const char* map(Shuffled& each) {
    if (!each.page) each.page.emplace(page_size(), MAP_SHARED, each.event.fd());
    return "an mmap";
  }

  /// The loop has one branch in two instructions, and no CPU retires sixteen of those in a cycle.
  std::string judge_count(const Shuffled& each, const Reading& rise, uint64_t instructions) {
    if (!each.is_enabled)
      return rise.value == 0 ? "" : fmt::format("is disabled, and counts {}", grouped(rise.value));
    if (rise.running == 0 || rise.running < rise.enabled || each.was_throttled) return "";
    has_judged_ = true;
    const auto source = static_cast<uint32_t>(each.attr.config);
    const uint64_t due = source == kBranches ? instructions / 2 : instructions;
    const bool sound = source == abi::hardware::kCycles
                           ? rise.value >= instructions / 16
                           : rise.value >= due * 99 / 100 && rise.value <= due * 3 / 2;
    return sound ? ""
                 : fmt::format("counts {} over a loop of {} instructions", grouped(rise.value),
                               grouped(instructions));
  }

  /// A precise event does not count while its record is written, or its handler runs.
  static std::string judge_samples(const Shuffled& each) {
    constexpr uint64_t kUnfinished = 3;
    if (each.attr.sample_period == 0 || each.was_throttled) return "";
    const uint64_t due = each.counted / each.attr.sample_period;
    if (distance(each.samples, due) <= kUnfinished + (due / 8)) return "";
    return fmt::format("has {} samples for {} periods of its count", each.samples, due);
  }

  /// Only the lower bits are compared: see docs/results/findings.md, "rdpmc after a read".
  static std::string judge_page(const Shuffled& each) {
    if (!each.page || !*each.page) return "";
    const uint64_t before = each.event.reading().value;
    const Page page = read_own_page(*each.page);
    const uint64_t after = each.event.reading().value;
    if (page.pmc_trapped) return "has an index in its page that the CPU refuses to read";
    if (!page.by_pmc || static_cast<uint32_t>(page.count - before) <= after - before) return "";
    return fmt::format("has {} by its page, and {} by read(2)", page.count, after);
  }

  const Attempt& attempt_;
  std::mt19937_64 random_;
  std::list<Shuffled> events_;
  uint64_t largest_count_ = 0;
  bool has_judged_ = false;
};

}  // namespace

Ending shuffle_events(const Attempt& attempt) {
  constexpr int kTurns = 150;
  std::ignore = attempt.settle_on_a_cpu();
  Shuffle shuffle(attempt);
  for (int turn = 1; turn <= kTurns; ++turn) {
    const char* change = shuffle.change();
    const std::string wrong = shuffle.judge_loop();
    // A count that has jumped is told by its size, which is the sign of several known faults.
    if (shuffle.largest_count() > attempt.setting("most", UINT64_MAX)) break;
    if (!wrong.empty())
      return Ending::wrong(fmt::format("after {} in turn {}, {}", change, turn, wrong));
  }
  return shuffle.has_judged()
             ? Ending::found(shuffle.largest_count(), "the largest count that was read")
             : Ending::untried();
}

}  // namespace pmucheck
