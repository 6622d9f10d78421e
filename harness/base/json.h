#pragma once

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/file.h"
#include "base/json_value.h"

namespace pmucheck {

/// Indented by default; bytes that are not UTF-8 (task names can hold any) become U+FFFD.
std::string json_text(const Json& value, int indent = 1);
/// Throws InputError for a file that is unreadable, too large, too deep, damaged or repeats a key.
/// Members with the names in `left_out` are passed over, at any depth.
Json read_json_file(const Path& path, const Strings& left_out = {});
/// Use this in place of Json::parse(). The linker keeps one copy of the library's lexer, and one
/// from a less optimised unit makes every report half again as slow to read.
Json parse_json(std::string_view text);

/// Null unless `object` is an object with that key, since a saved report can hold anything.
const Json& field_of(const Json& object, const char* key);

/// The library's message, without its code.
std::string cause_of(const Json::exception& error);

/// Runs `read`, and turns a value of the wrong kind into an InputError that names the file.
template <typename Read>
auto reading_json(const Path& path, const char* what, Read read) {
  const auto damaged = [&](const std::string& cause) {
    return InputError(fmt::format("{}: the {} is damaged: {}; save or copy it again", path.string(),
                                  what, cause));
  };
  try {
    return read();
  } catch (const Json::exception& error) {
    throw damaged(cause_of(error));
  } catch (const InputError& error) {
    throw damaged(error.what());
  }
}

/// Reads `key` if it is there, so that files from before a field existed still open.
template <typename T>
void read_field(const Json& in, const char* key, T& field) {
  if (!in.is_object()) throw InputError(fmt::format("expected an object with '{}'", key));
  try {
    if (const auto found = in.find(key); found != in.end()) field = found->get<T>();
  } catch (const Json::type_error& error) {
    throw InputError(fmt::format("'{}' has a value of the wrong kind ({})", key, cause_of(error)));
  }
}

}  // namespace pmucheck

/// An absent value is null.
template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) {
    out = value ? json(*value) : json(nullptr);
  }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional<T>(in.get<T>());
  }
};

#define PMUCHECK_JSON_WRITE(field) out[#field] = value.field;
#define PMUCHECK_JSON_READ(field) read_field(in, #field, value.field);
#define PMUCHECK_JSON_EACH(action, ...) \
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(action, __VA_ARGS__))
/// Defines to_json and from_json for a struct, with its fields' names as keys.
#define PMUCHECK_JSON_FIELDS(Type, ...)                  \
  void to_json(Json& out, const Type& value) {           \
    PMUCHECK_JSON_EACH(PMUCHECK_JSON_WRITE, __VA_ARGS__) \
  }                                                      \
  void from_json(const Json& in, Type& value) {          \
    PMUCHECK_JSON_EACH(PMUCHECK_JSON_READ, __VA_ARGS__)  \
  }
