// The programs of the checks that know all that a sample, or a ring, has to hold.

#include "tools/reproduce/printing.h"

namespace pmucheck {
namespace {

bool has_landmark(const Printing& out, size_t index) {
  return out.step(index).is_sampled() && out.step(index).name == "landmark";
}

void prepare_landmarks(Printing& out) {
  const Subject first = out.first();
  if (std::ranges::count(first.model.steps(), "landmark", &Step::name) == 0)
    throw NotReproducible("a landmark in another task");
  const Source source = source_of(first.event());
  out.add("each_sample = note_landmark, landmark_source = {};",
          source == Source::kFault  ? "AT_FAULT"
          : source == Source::kCall ? "AT_CALL"
                                    : "AT_SYSCALL");
  if (!first.attr().samples(abi::sample::kCallchain)) return;
  out.traits.insert("keeps_frames");
  if (first.limits.word("user_frames") == "optional") out.add("user_frames_are_optional = 1;");
  if (first.limits.word("entry_caller") == "required") out.add("entry_caller_is_required = 1;");
}

void expect_landmark(Printing& out, size_t index) {
  if (!has_landmark(out, index)) return;
  out.add("expect_landmark({}, {:d});", out.step(index).in_force.cpu ? "confined_to" : "-1",
          out.first().limits.word("fault_address") == "page");
}

void prepare_overwriting(Printing& out) {
  using namespace abi::flag;
  const Draft& draft = out.original.draft();
  if (out.run().has_own_read_format || draft.scope != Scope::kTask ||
      draft.signal != Signal::kNone || draft.has<op::Poll>())
    throw NotReproducible("an overwritten ring that is not a task's own, or that wakes anybody");
  const Attr& attr = out.first().attr();
  if (attr.has(kComm | kMmap | kMmapData | kTask | kNamespaces | kCgroup) ||
      attr.samples(abi::sample::kCallchain) || attr.samples(abi::sample::kStackUser))
    throw NotReproducible("an overwritten ring with records of several sizes");
}

}  // namespace

std::vector<Expectations> content_expectations() {
  return {{"sample-content",
           "sample-missing wrong-field wrong-registers wrong-stack wrong-callchain "
           "entry-caller-missing trampoline-shown",
           prepare_landmarks, expect_landmark, nullptr,
           [](Printing& out, size_t step) {
             if (has_landmark(out, step)) out.add("await_landmark();");
           }},
          {"overwrite", "newest-missing oldest-missing out-of-sequence", prepare_overwriting,
           nullptr, [](Printing& out) { out.add("expect_newest_samples();"); }}};
}

}  // namespace pmucheck
