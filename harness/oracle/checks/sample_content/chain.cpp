#include "oracle/checks/sample_content/chain.h"

#include <fmt/format.h>

namespace pmucheck {

bool judge_landmark_chain(const Subject& subject, const Sample& sample, const Landmark& landmark,
                          Mismatches& found) {
  const Attr& attr = subject.attr();
  const std::span<const uint64_t> chain = sample.callchain;
  const auto require = [&](bool sound, const char* shape, const std::string& what) {
    if (!sound)
      found.add(shape, [&] {
        return fmt::format("the call chain {}: {:#x}", what, fmt::join(chain, " "));
      });
    return sound;
  };
  const bool in_kernel = (sample.misc & abi::misc::kModeMask) == abi::misc::kKernel &&
                         !attr.has(abi::flag::kExcludeCallchainKernel);
  const auto marker = std::ranges::find(chain, abi::kContextUser);
  const bool has_kernel_part = marker != chain.begin();
  require(
      in_kernel ? marker - chain.begin() > 1 && chain[0] == abi::kContextKernel : !has_kernel_part,
      "wrong-callchain",
      in_kernel ? "does not begin with frames of the kernel" : "has frames of the kernel");
  const auto depth = static_cast<size_t>(
      std::ranges::count_if(chain, [](uint64_t entry) { return entry < abi::kContextMax; }));
  const bool is_cut = attr.sample_max_stack > 0 && depth >= attr.sample_max_stack;
  require(!is_cut || depth == attr.sample_max_stack, "wrong-callchain",
          fmt::format("is deeper than sample_max_stack, {}", attr.sample_max_stack));
  if (attr.has(abi::flag::kExcludeCallchainUser)) {
    require(marker == chain.end(), "wrong-callchain", "has the user frames that were excluded");
    return true;
  }
  const std::span<const uint64_t> frames(marker == chain.end() ? marker : marker + 1, chain.end());
  if (is_cut && has_kernel_part) return true;
  if (frames.size() <= 1 && !is_cut && subject.limits.word("user_frames") == "optional")
    return false;

  const std::vector<AddressRange>& code = subject.run().code;
  // An extra frame is the link register, which rightly holds the trampoline that it has led to.
  const size_t extra = whole(subject.limits["extra_frames"]);
  const auto of_the_stack = frames.subspan(extra > 0 ? std::min(1 + extra, frames.size()) : 0);
  if (const auto slots = std::ranges::find(code, "[uprobes]", &AddressRange::name);
      slots != code.end())
    require(std::ranges::none_of(of_the_stack, [&](uint64_t frame) { return slots->holds(frame); }),
            "trampoline-shown", "has a uretprobe's trampoline in place of a return address");
  const Source source = source_of(subject.run().events[subject.model.event()]);
  if (source == Source::kFault && !require(!frames.empty() && frames[0] == landmark.ip,
                                           "wrong-callchain", "does not begin at the fault"))
    return true;
  // A system call and a probed function lie one call deeper than the fault.
  const auto room = static_cast<ptrdiff_t>(1 + subject.limits["extra_frames"]) +
                    (source == Source::kFault ? 0 : 1);
  const auto first = std::ranges::find(frames, landmark.callers[0]);
  const auto [frame, caller] =
      std::mismatch(first, frames.end(), landmark.callers.begin(), landmark.callers.end());
  if (!require(first - frames.begin() <= room, "wrong-callchain",
               fmt::format("does not go on to the caller {:#x}", landmark.callers[0])))
    return true;
  if (caller != landmark.callers.end() && (frame != frames.end() || !is_cut))
    require(
        false, "wrong-callchain",
        fmt::format("lacks caller {}, at {:#x}", caller - landmark.callers.begin() + 1, *caller));
  if (source == Source::kCall && attr.config == 0 && !is_cut && !landmark.has_odd_entry &&
      subject.limits.word("entry_caller") == "required")
    require(std::ranges::count(frames, landmark.called_from) == 1, "entry-caller-missing",
            fmt::format("of a function's first instruction lacks its caller, {:#x}",
                        landmark.called_from));
  return true;
}

}  // namespace pmucheck
