#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

namespace pmucheck {

using Json = nlohmann::json;

/// A Json behind a pointer, for code that builds or carries one and computes nothing with it. The
/// library's templates take several times as long to compile as a check does.
class JsonValue {
 public:
  struct Member;

  JsonValue();  // null
  JsonValue(std::initializer_list<Member> members);
  JsonValue(bool truth);
  JsonValue(double number);
  JsonValue(uint64_t number);
  JsonValue(uint32_t number) : JsonValue(uint64_t{number}) {}
  JsonValue(const std::string& text);
  JsonValue(const char* text);
  JsonValue(const std::vector<JsonValue>& items);
  JsonValue(const std::map<std::string, JsonValue>& members);
  template <typename T>
  JsonValue(const std::optional<T>& value) : JsonValue(value ? JsonValue(*value) : JsonValue()) {}
  template <typename T>
  JsonValue(const std::vector<T>& items)
      : JsonValue(std::vector<JsonValue>(items.begin(), items.end())) {}

  static JsonValue object();
  static JsonValue of(Json json);

  /// This object, with more members.
  [[nodiscard]] JsonValue with(std::initializer_list<Member> members) const;
  /// The member `key`, if there is one and it is a number.
  [[nodiscard]] std::optional<double> number(const std::string& key) const;
  /// To use it, include base/json.h.
  [[nodiscard]] const Json& json() const { return *json_; }
  bool operator==(const JsonValue& other) const;

 private:
  explicit JsonValue(std::shared_ptr<const Json> json) : json_(std::move(json)) {}

  std::shared_ptr<const Json> json_;
};

struct JsonValue::Member {
  const char* key;
  JsonValue value;
};

void to_json(Json& out, const JsonValue& value);
void from_json(const Json& in, JsonValue& value);

}  // namespace pmucheck
