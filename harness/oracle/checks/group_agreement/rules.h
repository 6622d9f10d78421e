// The two rules by which group-agreement holds a member against its leader.

#pragma once

#include <memory>

#include "oracle/examine/check.h"

namespace pmucheck {

/// A member that counts what its leader counts.
struct Member {
  size_t event;
  size_t place;  // in the group's read
};

/// For PMUs that interrupt at each overflow: the deltas meet in every sample.
std::unique_ptr<Check> compare_samples(const Subject& subject, Member member);
/// For PMUs that deliver batches, where a member is read when the batch is drained.
std::unique_ptr<Check> compare_batches(const Subject& subject, Member member);

inline Finding no_pairs() {
  return undecided("no sample holds both the leader and the member", "sample a longer workload");
}

}  // namespace pmucheck
