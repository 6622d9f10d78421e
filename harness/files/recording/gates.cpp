#include "files/recording/gates.h"

#include "base/error.h"

namespace pmucheck {
namespace {

Gate parse_gate(const std::string& value) {
  static const Strings causes = {"lost",        "throttled",        "multiplexed",  "filtered",
                                 "overwritten", "short-tasks",      "excluded",     "stolen",
                                 "substituted", "truncated-stacks", "broken-stacks"};
  const size_t equals = value.find('=');
  Gate gate{replace_all(lower(trim(value.substr(0, equals))), "_", "-")};
  if (!contains(causes, gate.cause)) {
    throw InputError(fmt::format("--fail-on: '{}' is no cause of a shortfall{}", gate.cause,
                                 gate.cause.find(',') == std::string::npos
                                     ? did_you_mean(gate.cause, causes)
                                     : "; repeat the flag for each cause"));
  }
  if (equals == std::string::npos) return gate;
  gate.most_share = parse_number(value.substr(equals + 1));
  // No share is above 1, so such a gate could never fail.
  if (!gate.most_share || *gate.most_share >= 1) {
    throw InputError(
        fmt::format("--fail-on {}: the share must be from 0 to under 1, as in {}=0.05 or {}=5%",
                    value, gate.cause, gate.cause));
  }
  return gate;
}

/// Why a cause bears on a gate, from the least to the most.
enum class GateWeight : uint8_t { kInapplicable, kWithin, kUnknown, kBeyond };

GateWeight weight_at(const Gate& gate, const Shortfall& shortfall) {
  using enum Shortfall::State;
  if (shortfall.state == kInapplicable) return GateWeight::kInapplicable;
  if (shortfall.state == kUnknown) return GateWeight::kUnknown;
  const bool fails =
      gate.most_share ? shortfall.share > *gate.most_share : shortfall.state == kNamed;
  return fails ? GateWeight::kBeyond : GateWeight::kWithin;
}

}  // namespace

std::vector<Gate> parse_gates(const Strings& values) {
  std::vector<Gate> gates;
  for (const std::string& value : values) {
    const Gate gate = parse_gate(value);
    if (std::ranges::count(gates, gate.cause, &Gate::cause) > 0)
      throw InputError(fmt::format("--fail-on: {} is given twice; give it one share", gate.cause));
    gates.push_back(gate);
  }
  return gates;
}

Finding judge_gate(const Gate& gate, const std::vector<EventShortfalls>& events) {
  const Shortfall* worst = nullptr;
  std::string event;
  const auto rank = [&](const Shortfall& each) {
    return std::pair(weight_at(gate, each), each.share);
  };
  for (const EventShortfalls& each : events) {
    for (const Shortfall& shortfall : each.causes) {
      if (shortfall.cause != gate.cause || (worst != nullptr && rank(shortfall) <= rank(*worst)))
        continue;
      worst = &shortfall;
      event = each.event;
    }
  }
  if (worst == nullptr)
    return undecided("the recording has no event that takes samples", "record one that does");
  const GateWeight weight = weight_at(gate, *worst);
  if (weight == GateWeight::kUnknown || weight == GateWeight::kInapplicable) {
    return undecided(fmt::format("the recording cannot show '{}' for {}, since {}", gate.cause,
                                 event, worst->text),
                     worst->remedy);
  }
  const JsonValue metrics = {
      {"event", event}, {"share", worst->share}, {"most_share", gate.most_share}};
  const std::string seen = worst->share > 0 || worst->state == Shortfall::State::kNamed
                               ? fmt::format("{}: {}", event, worst->text)
                               : fmt::format("no event shows '{}'", gate.cause);
  const std::string allowed =
      gate.most_share ? fmt::format("; --fail-on allows {}", percent(*gate.most_share)) : "";
  if (weight == GateWeight::kWithin) {
    const bool is_slight = worst->share > 0 && !gate.most_share;
    return holds(seen + (is_slight ? ", which is too little for the account to name" : allowed),
                 metrics);
  }
  Finding finding = violated(gate.cause, seen + allowed, metrics);
  finding.remedy = worst->remedy;
  return finding;
}

}  // namespace pmucheck
