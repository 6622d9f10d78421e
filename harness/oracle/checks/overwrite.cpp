// The count in each sample numbers it, so the ring shows which samples it has kept.

#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class Overwrite final : public Check {
 public:
  explicit Overwrite(const Subject& subject) : Check(subject) {}

  void on_sample(const Sample& sample) override {
    const uint64_t number = sample.counts.empty() ? 0 : sample.counts[0].value;
    found_.unless(size_ == 0 || number == last_ + 1, "out-of-sequence",
                  "the sample of event {} follows that of event {}", number, last_);
    last_ = number;
    size_ = std::max<uint64_t>(size_, sample.size);
    bytes_ += sample.size;
  }
  void on_side_band(const Origin& record) override {
    if (subject_.run().perf && record.time == 0) return;  // perf has made it up
    largest_other_ = std::max<uint64_t>(largest_other_, record.size);
    bytes_ += record.size;
  }

  Finding finish(const Seen& seen) override {
    const uint64_t counted =
        subject_.final_reading().value_or(subject_.run().reference.value_or(Reading{})).value;
    const uint64_t others = bytes_ - std::min(bytes_, seen.samples * size_);
    const uint64_t room =
        above(subject_.run().ring_bytes, others + largest_other_) / std::max<uint64_t>(size_, 1);
    const JsonValue metrics = {
        {"samples", seen.samples}, {"room", room}, {"counted", counted}, {"lost", seen.lost}};
    found_.unless(last_ == counted && seen.lost == 0, "newest-missing",
                  "the newest sample is of event {} of {}, and {} are lost", grouped(last_),
                  grouped(counted), grouped(seen.lost));
    found_.unless(seen.samples >= std::min(room, last_), "oldest-missing",
                  "the ring holds {} samples, and has room for {}", grouped(seen.samples),
                  grouped(room));
    if (found_.total() > 0) return violated(found_.examples(), metrics);
    if (counted <= room)
      return undecided("the ring did not fill", "use fewer 'ring_pages', or a longer workload",
                       metrics);
    return holds(fmt::format("the ring holds the newest {} of {} samples, in order",
                             grouped(seen.samples), grouped(counted)),
                 metrics);
  }

 private:
  Mismatches found_;
  uint64_t last_ = 0;
  uint64_t size_ = 0;
  uint64_t bytes_ = 0;
  uint64_t largest_other_ = 0;
};

std::vector<Capture> plant_stale_ring(const Planting& in) {
  Synthetic made(in.event, 1, 0, abi::sample::kRead);
  made.run().ring_bytes = 100 * Synthetic::kRecordSize;
  made.steady(1000, 1, [&](uint64_t i, uint64_t time) {
    if (i + whole(in.size) >= 900 && i + whole(in.size) < 1000)
      made.sample(time).counts = {{i + 1}};
  });
  return {made.capture()};
}

}  // namespace

CheckType overwrite_check() {
  return {
      .name = "overwrite",
      .hurts = "flight recorders, such as perf record --overwrite",
      .invariant =
          "A ring that is mapped read-only holds the newest samples that fit, in order, and loses "
          "none.",
      .source =
          "perf_event_open(2): data_tail and write_backward; "
          "Documentation/userspace-api/perf_ring_buffer.rst.",
      .shapes = {"newest-missing", "oldest-missing", "out-of-sequence"},
      .understands = {.kinds = passive_operations() | operations<op::Disable>(),
                      .overwritten_ring = true},
      .lacks =
          [](const Model& model) {
            const Attr& attr = model.attr();
            return unless(
                model.run().overwrites && (model.run().events.size() == 1 || model.run().perf) &&
                    kind_of(attr) == Kind::kSoftware && attr.sample_period == 1 &&
                    model.has_fixed_period() && attr.samples(abi::sample::kRead) &&
                    !model.follows_children(),
                "'overwrite: true' and 'period: 1', on one software event with :S, on a task");
          },
      .make = make_check<Overwrite>,
      .faults = {{"leave out the newest samples", "samples", 1, 1, kOnSoftware, plant_stale_ring}}};
}

}  // namespace pmucheck
