// Over the workload `accesses`, a sample's instruction tells which word it has loaded or stored.

#include <cmath>

#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"
#include "scenario/workloads/accesses.h"

namespace pmucheck {
namespace {

constexpr uint64_t kMemoryLoad = 2, kMemoryStore = 4, kMemoryOps = 0x1f;  // in DATA_SRC

class PreciseData final : public Check {
 public:
  using Check::Check;

  void on_sample(const Sample& sample) override {
    const AddressRange* code = subject_.model.range_at(sample.time, sample.ip);
    if (code == nullptr || code->name != "accesses" || !subject_.model.may_be_of_workload(sample) ||
        (sample.misc & abi::misc::kExactIp) == 0)
      return;
    const std::vector<AddressRange>& ranges = subject_.model.step_at(sample.time).work->ranges;
    const uint64_t number = (sample.ip - code->begin) / accesses::kInstructionBytes;
    ++judged_;
    judge_hit(sample);
    judge(sample, ranges.back().begin + (number * accesses::kWordBytes), number % 2 == 0);
  }

  Finding finish(const Seen& /*seen*/) override {
    const JsonValue metrics = {{"samples", judged_}, {"wrong", found_.total()}};
    if (are_few(subject_, judged_))
      return too_few(judged_, "exact samples among the accesses", metrics);
    const uint64_t allowed = whole(std::ceil(subject_.limits["wrong_share"] * real(judged_)));
    if (found_.total() > allowed)
      return violated(found_.beyond(allowed, judged_, "samples"), metrics);
    // A few accesses miss the cache, or wait for something else.
    if (unlike_hits_.total() > judged_ / 2)
      return violated(unlike_hits_.beyond(judged_ / 2, judged_, "samples"), metrics);
    return holds(
        fmt::format("{} of {} samples have data that is not their instruction's; {} allowed",
                    found_.total(), grouped(judged_), allowed),
        metrics);
  }

 private:
  /// The words fit the first cache and its TLB, and no access is locked or shares its line.
  void judge_hit(const Sample& sample) {
    using namespace abi::sample;
    constexpr uint64_t kHit = 2, kFirstLevel = 8, kHitOrMiss = 6, kLocked = 1 << 25;
    constexpr uint64_t kSnooped = 0x1c << 19, kUnknownLevel = 15, kSlowestHit = 1000;
    const std::string& detail = subject_.limits.word("data_source");
    if (subject_.attr().samples(kDataSrc) && detail != "kind") {
      const uint64_t source = sample.word(kDataSrc);
      const uint64_t number = source >> 33 & 15;
      const uint64_t tlb = source >> 26 & (kHitOrMiss | kFirstLevel);
      const bool sound = (source >> 5 & 0x3fff) == (kFirstLevel | kHit) &&
                         (number <= 1 || number == kUnknownLevel) &&
                         (source & (kLocked | kSnooped)) == 0 &&
                         (detail == "cache" || tlb == (kFirstLevel | kHit));
      unlike_hits_.unless(sound, "wrong-source",
                          "the DATA_SRC {:#x} is not that of a plain hit in the first cache",
                          source);
      if (!sound) return;
    }
    if (!subject_.attr().samples(kWeight | kWeightStruct)) return;
    const uint64_t weight = subject_.attr().samples(kWeight)
                                ? sample.word(kWeight)
                                : static_cast<uint32_t>(sample.word(kWeightStruct));
    unlike_hits_.unless(weight <= kSlowestHit, "wrong-weight",
                        "a hit in the first cache has a latency of {} cycles", grouped(weight));
  }

  /// It notes no more than one fault.
  void judge(const Sample& sample, uint64_t address, bool loads) {
    using namespace abi::sample;
    constexpr uint64_t kLeastPage = 4096;
    const auto is_sound = [&](uint64_t field, const char* name, const char* shape, auto test) {
      if (!subject_.attr().samples(field)) return true;
      const uint64_t value = field == kAddr ? sample.addr : sample.word(field);
      found_.unless(test(value), shape,
                    "the {} of {:#x} by the instruction at {:#x} has the {} {:#x}",
                    loads ? "load" : "store", address, sample.ip, name, value);
      return static_cast<bool>(test(value));
    };
    // With a threshold in config1, Intel's load latency event takes only loads that are slower.
    const auto is_slow_enough = [&](uint64_t weight) {
      return subject_.attr().config1 == 0 ||
             static_cast<uint32_t>(weight) >= subject_.attr().config1;
    };
    std::ignore =
        is_sound(kAddr, "ADDR", "wrong-data-address", [&](uint64_t at) { return at == address; }) &&
        is_sound(kPhysAddr, "PHYS_ADDR", "wrong-physical-address",
                 [&](uint64_t at) {
                   return at >= kLeastPage && at != address &&
                          at % kLeastPage == address % kLeastPage;
                 }) &&
        is_sound(kDataPageSize, "DATA_PAGE_SIZE", "wrong-physical-address",
                 [](uint64_t size) { return size >= kLeastPage && std::has_single_bit(size); }) &&
        is_sound(kDataSrc, "DATA_SRC", "wrong-source",
                 [&](uint64_t source) {
                   // The lowest bit says that the kind is unknown, and a driver may leave it set.
                   return (source & kMemoryOps & ~1ULL) == (loads ? kMemoryLoad : kMemoryStore);
                 }) &&
        is_sound(kWeight, "WEIGHT", "wrong-weight", is_slow_enough) &&
        is_sound(kWeightStruct, "WEIGHT_STRUCT", "wrong-weight", is_slow_enough);
  }

  uint64_t judged_ = 0;
  Mismatches found_;
  Mismatches unlike_hits_;
};

/// Samples of the first load, of which `size` name the word after its own.
std::vector<Capture> plant_in_accesses(const Planting& in) {
  constexpr uint64_t kCode = 0x1000, kWords = 0x8000;
  Synthetic made(in.event, 1000, 2 * abi::flag::kPreciseUnit, abi::sample::kAddr);
  made.steady(1000, 1000,
              [&](uint64_t i, uint64_t time) {
                Sample& sample = made.sample(time).sample;
                sample.ip = kCode;
                sample.misc |= abi::misc::kExactIp;
                sample.addr = kWords + (is_hit(in.size, i) ? accesses::kWordBytes : 0);
              })
      .work->ranges = {{"accesses", kCode, 2 * kCode}, {"words", kWords, 2 * kWords}};
  return {made.capture()};
}

}  // namespace

CheckType precise_data_check() {
  return {
      .name = "precise-data",
      .hurts = "memory profiles, such as those of perf mem and perf c2c",
      .invariant =
          "A precise sample of a load or a store has the address, the kind and the latency of "
          "that access.",
      .source =
          "perf_event_open(2): PERF_SAMPLE_ADDR, _PHYS_ADDR, _DATA_SRC and _WEIGHT, with "
          "precise_ip.",
      .shapes = {"wrong-data-address", "wrong-physical-address", "wrong-source", "wrong-weight"},
      .limits = {{"wrong_share", kShare, "share of the samples that may be wrong"},
                 {"data_source",
                  kWord,
                  "what DATA_SRC tells of an access beside its kind",
                  {"kind", "cache", "cache-and-tlb"}},
                 least_records()},
      .lacks =
          [](const Model& model) {
            using namespace abi::sample;
            return unless(kind_of(model.attr()) == Kind::kHardware &&
                              model.attr().samples(kAddr | kPhysAddr | kDataSrc | kDataPageSize |
                                                   kWeight | kWeightStruct) &&
                              model.runs(&WorkloadType::marks_data),
                          "a precise event with 'sample: addr' or another field of an access, over "
                          "the workload accesses");
          },
      .make = make_check<PreciseData>,
      .faults = {
          {"give the next word's address", "share", 1e-3, 0.2, kOnHardware, plant_in_accesses}}};
}

}  // namespace pmucheck
