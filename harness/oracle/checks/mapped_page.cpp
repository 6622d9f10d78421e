// Self-monitoring: perf_event_mmap_page, and on x86 rdpmc, against read(2).

#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class MappedPage final : public Check {
 public:
  explicit MappedPage(const Subject& subject) : Check(subject) {}

  Finding finish(const Seen& /*seen*/) override {
    for (const Step& step : subject_.model.steps()) {
      if (step.page == nullptr) continue;
      judge_header(*step.page);
      // A PMU's driver need keep the page fresh only for a task that can read its counter.
      // That of an event which has never had one is kept by the core.
      const bool waits = step.reading.enabled > 0 && step.reading.running == 0;
      // A disabled event has left its last count there.
      if (subject_.kind() != Kind::kHardware || step.page->by_pmc || waits ||
          !step.in_force.enabled)
        judge_values(step, *step.page, waits);
      found_.unless(step.in_force.enabled || step.page->index == 0, "wrong-index",
                    "in {}, the page of a disabled event has the index {}", step.description,
                    step.page->index);
      // perf_event_index() gives 0 for an event that a throttle has stopped.
      const bool has_its_counter = step.in_force.enabled &&
                                   step.reading.running == step.reading.enabled &&
                                   throttles_in(subject_).count == 0;
      found_.unless(step.page->index != 0 || !has_its_counter ||
                        (step.page->capabilities & kMayReadPmc) == 0 ||
                        subject_.limits.word("index") == "optional",
                    "wrong-index",
                    "in {}, the page of a running event offers rdpmc and has no index",
                    step.description);
      found_.unless(!step.page->pmc_trapped, "wrong-index",
                    "in {}, the page has the index {}, and the CPU refuses to read that counter",
                    step.description, step.page->index);
      if (subject_.run().self_monitoring && step.in_force.enabled && !waits)
        judge_timer(step, *step.page);
    }
    const JsonValue metrics = {{"reads", reads_}};
    if (found_.total() > 0) return violated(found_.examples(), metrics);
    if (reads_ == 0) {
      return undecided(subject_.kind() == Kind::kHardware
                           ? "the task may not read the PMU itself"
                           : "the event had counted nothing when its page was read",
                       "read the page after a workload; on x86, allow rdpmc", metrics);
    }
    return holds("each read of the page lies between the read(2) before it and the one after",
                 metrics);
  }

 private:
  static constexpr uint64_t kMayReadPmc = 4;  // among Page::capabilities

  void judge_header(const Page& page) {
    constexpr uint64_t kDeprecatedBits = 3, kBit0IsDeprecated = 2, kLeastSize = 72;
    const auto require = [&](bool sound, const char* field, uint64_t value) {
      found_.unless(sound, "wrong-header", "the page's {} is {}", field, value);
    };
    require(page.compat_version == 0, "compat_version", page.compat_version);
    require((page.capabilities & kDeprecatedBits) == kBit0IsDeprecated, "capabilities",
            page.capabilities);
    require(page.size >= kLeastSize && page.size <= page.page_size, "size", page.size);
    require(page.data_offset == page.page_size, "data_offset", page.data_offset);
    require(page.data_size == subject_.run().ring_bytes, "data_size", page.data_size);
    require(page.index == 0 || subject_.kind() == Kind::kHardware, "index", page.index);
  }

  void judge_timer(const Step& step, const Page& page) {
    const uint64_t slack = whole(subject_.limits["timer_slack"]);
    const auto require = [&](const char* what, uint64_t time, uint64_t before, uint64_t after) {
      found_.unless(Range{above(before, slack), after + slack}.holds(time), "wrong-timer",
                    "in {}, the CPU's timer gives {} for {}, which was {} before and {} after",
                    step.description, grouped(time), what, grouped(before), grouped(after));
      ++reads_;
    };
    if (page.age)
      require("time_enabled, by time_offset", page.enabled + *page.age,
              subject_.model.reading_before(step).enabled, step.reading.enabled);
    if (page.clock && (!subject_.attr().has(abi::flag::kUseClockid) ||
                       subject_.limits.word("time_zero") == "of-the-records"))
      require("the records' clock, by time_zero", *page.clock, step.begin, step.end);
  }

  void judge_values(const Step& step, const Page& page, bool waits) {
    const Reading before = subject_.model.reading_before(step);
    const auto require_between = [&](const char* shape, const char* field, uint64_t value,
                                     uint64_t Reading::* read) {
      const auto is_of = [&](size_t event) {
        const Model other(subject_.run(), event);
        return Range{other.reading_before(step).*read, other.steps()[step.index].reading.*read}
            .holds(value);
      };
      bool is_anothers = false;
      for (size_t event = 1; event < subject_.run().events.size(); ++event)
        is_anothers = is_anothers || is_of(event);
      Strings signs = sign_if(is_anothers, "another-events-values");
      if (Range{before.*read, step.reading.*read}.holds(value + kCounterRange))
        signs = {"off-by-48-bits"};
      found_.unless(is_of(0), {shape, signs},
                    "in {}, the page's {} is {}; read(2) gives {} before and {} after",
                    step.description, field, grouped(value), grouped(before.*read),
                    grouped(step.reading.*read));
    };
    require_between("wrong-count", "count", page.count, &Reading::value);
    // The times are written at a schedule-in, which a disabled event does not have, nor one
    // whose task makes its own calls.
    if (step.in_force.enabled && !subject_.run().self_monitoring) {
      require_between(waits ? "stale-while-waiting" : "wrong-time", "time_enabled", page.enabled,
                      &Reading::enabled);
      require_between("wrong-time", "time_running", page.running, &Reading::running);
    }
    reads_ += (waits ? before.enabled : before.value) > 0 ? 1 : 0;
  }

  Mismatches found_;
  uint64_t reads_ = 0;
};

std::vector<Capture> plant_stale_page(const Planting& in) {
  Synthetic made(in.event, 0);
  made.work(0, 1000, 1000);
  made.act(op::ReadPage{}).page = {.count = 1000 - whole(in.size),
                                   .by_pmc = true,
                                   .enabled = 1000,
                                   .running = 1000,
                                   .capabilities = 2,
                                   .size = 96,
                                   .data_offset = 4096,
                                   .page_size = 4096};
  return {made.capture()};
}

}  // namespace

CheckType mapped_page_check() {
  return {
      .name = "mapped-page",
      .hurts = "programs that read their own counters",
      .invariant = "What a task reads of its own event in the mapped page is what read(2) gives.",
      .source = "perf_event_open(2), \"MMAP layout\".",
      .shapes = {"wrong-header", "wrong-count", "wrong-time", "stale-while-waiting", "wrong-index",
                 "wrong-timer"},
      .limits =
          {{"index", kWord, "whether cap_user_rdpmc promises an index", {"required", "optional"}},
           {"time_zero",
            kWord,
            "the clock that time_zero gives under use_clockid",
            {"of-the-records", "perfs-own"}},
           {"timer_slack", kNanoseconds, "how far a time from the CPU's timer may be off"}},
      .understands = {passive_operations() | operations<op::ReadPage, op::Reset, op::Disable>(),
                      "the page is written only while the event is scheduled"},
      .lacks = [](const Model& model) -> std::string {
        if (!model.run().self_monitoring &&
            model.first_step_outside(~operations<op::Disable>()) != nullptr)
          return "'self_monitoring' for the step disable";
        // No other PMU of the kernel's own writes the page at a schedule-in.
        return unless(model.first_step_outside(~operations<op::ReadPage>()) != nullptr &&
                          (model.attr().type == abi::type::kSoftware ||
                           kind_of(model.attr()) == Kind::kHardware),
                      "the step read-page, and no tracepoint, probe or breakpoint");
      },
      .make = make_check<MappedPage>,
      .needs_samples = false,
      .faults = {{"leave the page's count behind", "events", 1, 1, kAnyKind, plant_stale_page}}};
}

}  // namespace pmucheck
