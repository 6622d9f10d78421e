// Puts the counts of an event's stacks into words.

#include <fmt/core.h>

#include <algorithm>

#include "files/recording/stacks/stacks.h"
#include "oracle/numbers.h"

namespace pmucheck {
namespace {

constexpr const char* kTruncatedStacks = "truncated-stacks";
constexpr const char* kBrokenStacks = "broken-stacks";
constexpr uint64_t kDefaultMaxStack = 127;
constexpr uint64_t kLeastWalks = 10;

Shortfall without_stacks(const char* cause) {
  return inapplicable(cause, "it has no call stack that can be judged",
                      "record a longer workload, from its start");
}

std::string stacks_were(uint64_t part, uint64_t all, const std::string& what) {
  return fmt::format("{} of {} {} {} ({})", grouped(part), counted(all, "stack"),
                     part == 1 ? "was" : "were", what, percent(share(part, all)));
}

Shortfall truncated(uint64_t cut, uint64_t all, const std::string& where, std::string remedy) {
  constexpr double kLeastShare = 0.01;
  if (all == 0) return without_stacks(kTruncatedStacks);
  const bool matters = share(cut, all) >= kLeastShare && (cut >= kLeastWalks || 2 * cut > all);
  return {kTruncatedStacks, named_if(matters), share(cut, all),
          stacks_were(cut, all, "cut " + where), std::move(remedy)};
}

std::string remedy_for_breaks(const std::string& name, CodeMap::Role role,
                              const std::string& flag) {
  using enum CodeMap::Role;
  if (role == kGenerated)
    return "make the JIT keep frame pointers, as with -XX:+PreserveFramePointer for Java";
  // A leaf that leaves the frame pointer alone passes on the junk of its caller.
  const bool has_callers = role == kLibrary || role == kLibc;
  return fmt::format("record with --call-graph dwarf, or build {}{} with {}",
                     name.substr(name.rfind('/') + 1),
                     has_callers ? ", and any caller that lacks the flag," : "", flag);
}

}  // namespace

/// The depth at which the event's deepest chains were cut; nothing if they were not.
std::optional<uint64_t> Stacks::depth_limit(size_t event) const {
  const WalkCounts::Deepest& deepest = walks_.of(event).deepest;
  const uint64_t depth = deepest.depth;
  const uint64_t own = events_[event].attr.sample_max_stack;
  if (own > 0 || max_stack_)
    return depth == (own > 0 ? own : *max_stack_) ? std::optional(depth) : std::nullopt;
  // The file does not hold the sysctl. People set it to round numbers.
  constexpr uint64_t kLeastSet = 16;
  const bool is_round =
      std::has_single_bit(depth) || std::has_single_bit(depth + 1) || depth % 50 == 0;
  const bool looks_set =
      depth >= kLeastSet && is_round && 2 * deepest.short_of_main > deepest.chains;
  return depth == kDefaultMaxStack || looks_set ? std::optional(depth) : std::nullopt;
}

std::string Stacks::deeper_walks(const Attr& attr, uint64_t limit) const {
  // A sample has room for about 8,000 frames.
  constexpr uint64_t kMostFrames = 8000;
  const uint64_t allowed = max_stack_.value_or(kDefaultMaxStack);
  if (attr.sample_max_stack > 0 && limit < allowed)
    return fmt::format("ask for more, as in --call-graph fp,{} or the term max-stack={}", allowed,
                       allowed);
  if (limit >= kMostFrames)
    return "a sample has no room for more, so read it with 'perf report --no-children'";
  const uint64_t more = std::min(std::max<uint64_t>(std::bit_ceil(4 * limit), 1024), kMostFrames);
  return fmt::format("set kernel.perf_event_max_stack={}, and record with --call-graph fp,{}", more,
                     more);
}

Shortfall Stacks::cut_walks(size_t event) const {
  const WalkCounts& counts = walks_.of(event);
  const auto limit = depth_limit(event);
  const uint64_t cut = limit ? counts.deepest.chains : 0;
  // Idle CPUs and kernel threads would thin out the share of a program's stacks.
  const uint64_t all = counts.user_chains == 0
                           ? counts.chains
                           : counts.user_chains + (limit ? counts.deepest.in_kernel : 0);
  if (counts.deferred_at_limit > cut) {
    return truncated(
        cut + counts.deferred_at_limit, all,
        fmt::format("at {} frames, the most of a deferred chain", Walks::kMostDeferred),
        "raise kernel.perf_event_max_stack beyond that, and leave out 'defer'");
  }
  return truncated(cut + counts.deferred_at_limit, all,
                   fmt::format("at {}", counted(limit.value_or(0), "frame")),
                   deeper_walks(events_[event].attr, limit.value_or(0)));
}

Shortfall Stacks::broken_walks(size_t event) const {
  constexpr double kLeastShare = 0.05;
  constexpr size_t kMostNamed = 3;
  const WalkCounts& counts = walks_.of(event);
  if (counts.user_chains == 0) {
    return inapplicable(kBrokenStacks, "the kernel gave it no user frames",
                        "record user mode too, on a kernel that walks user stacks");
  }
  if (!has_mmap2_) {
    return cannot_show(kBrokenStacks, "walks are judged only in a file that has MMAP2 records",
                       "record with a newer perf and kernel");
  }
  WalkCounts::ByObject by_object = counts.broken;
  if (!depth_limit(event)) {
    for (const auto& [name, breaks] : counts.deepest.broken) by_object[name].add(breaks);
  }
  std::vector<std::pair<std::string, WalkCounts::Breaks>> worst(by_object.begin(), by_object.end());
  std::ranges::stable_sort(worst, std::greater(),
                           [](const auto& each) { return each.second.chains; });
  uint64_t broken = 0;
  for (const auto& [name, breaks] : worst) broken += breaks.chains;
  const double its_share = share(broken, counts.judged);
  const bool matters = broken >= kLeastWalks && its_share >= kLeastShare;
  if (!matters && 2 * counts.judged < counts.user_chains) {
    return cannot_show(kBrokenStacks, "most of its stacks begin in code of which it has no mapping",
                       "record the mappings too, in a ring that loses none");
  }
  if (!matters && counts.judged < kLeastWalks) return without_stacks(kBrokenStacks);
  if (broken == 0) return {kBrokenStacks};
  Shortfall shortfall{kBrokenStacks, named_if(matters), its_share};
  Strings places;
  for (const auto& [name, breaks] : worst) {
    // An object with a few stray walks would only distract from the one that matters.
    if (!places.empty() &&
        (places.size() == kMostNamed || share(breaks.chains, broken) < kLeastShare))
      break;
    shortfall.objects.push_back(name);
    places.push_back(fmt::format("{} in {}", grouped(breaks.chains), name));
  }
  shortfall.text = fmt::format("{}, since the walk ends in code that keeps no frame: {}",
                               stacks_were(broken, counts.judged, "broken"), join(places, ", "));
  shortfall.remedy = remedy_for_breaks(worst[0].first, worst[0].second.role, frame_flag_);
  return shortfall;
}

Shortfall Stacks::cut_dumps(const OfEvent& event) {
  if (!event.stack_pointer) {
    return cannot_show(kTruncatedStacks, "the stack pointer is not known among its registers",
                       "record to a file, with the registers that --call-graph dwarf chooses");
  }
  // With REGS_INTR, the size of a sample that has the largest dump wraps.
  const uint64_t most = event.attr.samples(abi::sample::kRegsIntr) ? 61'440 : 65'528;
  const uint64_t size = event.attr.sample_stack_user;
  return truncated(event.cut, event.stacks,
                   fmt::format("at the end of a dump of {} bytes", grouped(size)),
                   size < most ? fmt::format("dump more, up to --call-graph dwarf,{}", most)
                               : "no dump can be larger, so record with --call-graph fp");
}

Shortfall Stacks::full_lbrs(const OfEvent& event) const {
  constexpr uint64_t kDeepestLbr = 32;
  if (lbr_depth_ == 0 && (event.deepest == kDeepestLbr / 2 || event.deepest == kDeepestLbr / 4)) {
    return cannot_show(kTruncatedStacks, "the file does not say how deep the LBR is",
                       "record with a newer perf");
  }
  const uint64_t depth = lbr_depth_ > 0 ? lbr_depth_ : kDeepestLbr;
  return truncated(event.deepest >= depth ? event.cut : 0, event.stacks,
                   fmt::format("at the LBR's {} entries", depth),
                   "record with --call-graph fp or dwarf, or try 'perf report --stitch-lbr'");
}

std::vector<Shortfall> Stacks::shortfalls(size_t event) const {
  const OfEvent& own = events_[event];
  if (own.source == Source::kWalk) return {cut_walks(event), broken_walks(event)};
  // Neither a dump nor the LBR needs frame pointers.
  if (own.source == Source::kDump) return {cut_dumps(own), {kBrokenStacks}};
  if (own.source == Source::kLbr) return {full_lbrs(own), {kBrokenStacks}};
  const bool has_chains = own.attr.samples(abi::sample::kCallchain);
  const char* why =
      has_chains ? "its call stacks are a tool's, and not the kernel's" : "it has no call stacks";
  const char* remedy =
      has_chains ? "judge an event that 'perf record' has the kernel sample" : "record with -g";
  return {inapplicable(kTruncatedStacks, why, remedy), inapplicable(kBrokenStacks, why, remedy)};
}

}  // namespace pmucheck
