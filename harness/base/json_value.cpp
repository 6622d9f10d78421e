#include "base/json_value.h"

#include "base/json.h"

namespace pmucheck {

JsonValue JsonValue::of(Json json) {
  return JsonValue(std::make_shared<const Json>(std::move(json)));
}

JsonValue JsonValue::object() { return of(Json::object()); }

JsonValue::JsonValue() : JsonValue(of(nullptr)) {}
JsonValue::JsonValue(std::initializer_list<Member> members) : JsonValue(object().with(members)) {}
JsonValue::JsonValue(bool truth) : JsonValue(of(truth)) {}
JsonValue::JsonValue(double number) : JsonValue(of(number)) {}
JsonValue::JsonValue(uint64_t number) : JsonValue(of(number)) {}
JsonValue::JsonValue(const std::string& text) : JsonValue(of(text)) {}
JsonValue::JsonValue(const char* text) : JsonValue(std::string(text)) {}
JsonValue::JsonValue(const std::vector<JsonValue>& items) : JsonValue(of(items)) {}
JsonValue::JsonValue(const std::map<std::string, JsonValue>& members) : JsonValue(of(members)) {}

JsonValue JsonValue::with(std::initializer_list<Member> members) const {
  Json more = json();
  for (const Member& member : members) more[member.key] = member.value.json();
  return of(std::move(more));
}

std::optional<double> JsonValue::number(const std::string& key) const {
  const Json& value = field_of(json(), key.c_str());
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

bool JsonValue::operator==(const JsonValue& other) const { return json() == other.json(); }

void to_json(Json& out, const JsonValue& value) { out = value.json(); }

void from_json(const Json& in, JsonValue& value) { value = JsonValue::of(in); }

}  // namespace pmucheck
