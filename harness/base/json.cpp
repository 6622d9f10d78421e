#include "base/json.h"

#include <algorithm>

namespace pmucheck {
namespace {

/// Builds the value that the library's parser reports, within limits, and without some members.
class JsonBuilder {
 public:
  JsonBuilder(const Path& path, const Strings& left_out) : path_(path), left_out_(left_out) {}

  bool null() { return put(nullptr); }
  bool boolean(bool value) { return put(value); }
  bool number_integer(int64_t value) { return put(value); }
  bool number_unsigned(uint64_t value) { return put(value); }
  bool number_float(double value, const std::string& /*text*/) { return put(value); }
  bool string(const std::string& value) { return put(value); }
  static bool binary(const Json::binary_t& /*value*/) { return false; }
  bool start_object(size_t /*size*/) { return open(Json::value_t::object); }
  bool start_array(size_t /*size*/) { return open(Json::value_t::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    member_ = nullptr;
    const auto is_name = [&](const std::string& each) { return each == name; };
    if (open_.back() == nullptr || std::ranges::any_of(left_out_, is_name)) return true;
    const auto [member, is_new] = open_.back()->get_ref<Json::object_t&>().try_emplace(name);
    if (!is_new) {
      throw InputError(fmt::format("{}: the key {} stands twice in one object; keep one",
                                   path_.string(), Json(name).dump()));
    }
    member_ = &member->second;
    return true;
  }
  bool parse_error(size_t /*at*/, const std::string& /*token*/, const Json::exception& error) {
    throw InputError(fmt::format("{}: damaged or not JSON ({}); save or copy it again",
                                 path_.string(), cause_of(error)));
  }

  Json take() { return std::move(root_); }

 private:
  /// Null inside what is left out.
  Json* next_place() {
    if (open_.empty()) return &root_;
    if (open_.back() == nullptr) return nullptr;
    return open_.back()->is_array() ? &open_.back()->emplace_back() : member_;
  }
  template <typename T>
  bool put(const T& value) {
    if (Json* place = next_place()) *place = value;
    return true;
  }
  bool open(Json::value_t type) {
    constexpr size_t kMostDepth = 64;
    if (open_.size() > kMostDepth) {
      throw InputError(fmt::format("{}: nested deeper than the limit of {}; is it the right file?",
                                   path_.string(), kMostDepth));
    }
    Json* place = next_place();
    if (place != nullptr) *place = Json(type);
    open_.push_back(place);
    return true;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  const Path& path_;
  const Strings& left_out_;
  Json root_;
  std::vector<Json*> open_;
  Json* member_ = nullptr;
};

}  // namespace

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

const Json& field_of(const Json& object, const char* key) {
  static const Json nothing;
  const auto found = object.find(key);
  return found == object.end() ? nothing : *found;
}

std::string cause_of(const Json::exception& error) {
  const std::string what = error.what();
  return what.substr(what.find("] ") + 2);
}

Json parse_json(std::string_view text) { return Json::parse(text.begin(), text.end()); }

Json read_json_file(const Path& path, const Strings& left_out) {
  constexpr size_t kMostBytes = 256 << 20;
  const std::string text = read_text_file(path, kMostBytes);
  JsonBuilder builder(path, left_out);
  Json::sax_parse(text.data(), text.data() + text.size(), &builder);
  return builder.take();
}

}  // namespace pmucheck
