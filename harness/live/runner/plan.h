#pragma once

#include <optional>
#include <vector>

#include "cases/case.h"
#include "live/host/host.h"

namespace pmucheck {

/// A case as it would run on this machine.
struct Planned {
  Case of;  // on a hybrid machine, with a core PMU's name appended to its id
  std::vector<Event> events;
  std::vector<uint32_t> cpus;
  std::optional<Unavailable> obstacle;  // known before anything is opened
  std::string plain_id{};               // without that name
};

/// Every case, in the order to run them. Throws InputError for one that is wrong or unsafe.
std::vector<Planned> plan_cases(const std::vector<Case>& cases, const Host& host,
                                const std::vector<uint32_t>& cpus);
/// Those that the globs select; with no glob, all but the long ones. Throws InputError.
std::vector<Planned> select_cases(std::vector<Planned> plan, const Strings& globs, bool with_long);
/// Throws InputError for a glob that selects none of `plan`. `what` names where it was given.
void require_matches(const std::vector<Planned>& plan, const Strings& globs,
                     const std::string& what);

/// What is known of its run beforehand.
Run outline_of(const Planned& planned);
/// The first event as it will be opened, which decides the limits.
Event subject_of(const Planned& planned);

}  // namespace pmucheck
