#include "base/yaml.h"

#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

namespace pmucheck {

/// Copies yaml-cpp's tree, in which an alias can stand for any amount, within fixed limits.
class NodeBuilder {
 public:
  static constexpr size_t kMostBytes = 1 << 20;
  static constexpr size_t kMostValues = 100'000;
  static constexpr size_t kMostText = 8 * kMostBytes;
  static constexpr size_t kMostDepth = 32;

  explicit NodeBuilder(std::string file) : file_(std::move(file)) {}

  [[nodiscard]] std::string place(const YAML::Mark& mark) const {
    return fmt::format("{}:{}", file_, std::max(mark.line, 0) + 1);
  }
  static std::string too_deep() {
    return fmt::format("nested deeper than the limit of {}; flatten it", kMostDepth);
  }

  Node build(const YAML::Node& from, const YAML::Mark& mark, const std::string& key, size_t depth) {
    Node node;
    node.place_ = place(mark);
    node.key_ = key;
    if (depth > kMostDepth) node.reject(too_deep());
    text_ += key.size() + from.Scalar().size();
    if (++values_ > kMostValues || text_ > kMostText) {
      node.reject(
          fmt::format("with its aliases expanded the file passes the limit of {} values or "
                      "{} bytes; split it",
                      grouped(kMostValues), grouped(kMostText)));
    }
    if (from.IsScalar()) {
      node.form_ = Node::Form::kText;
      node.text_ = from.Scalar();
    } else if (from.IsSequence()) {
      node.form_ = Node::Form::kList;
      for (const auto& item : from)
        node.children_.push_back(build(item, item.Mark(), key, depth + 1));
    } else if (from.IsMap()) {
      node.form_ = Node::Form::kMap;
      node = with_entries(node, from, depth);
    }
    return node;
  }

 private:
  Node with_entries(Node map, const YAML::Node& from, size_t depth) {
    std::set<std::string> keys;
    std::vector<Node> merged;
    for (const auto& entry : from) {
      const std::string key = lower(trim(entry.first.Scalar()));
      Node value = build(entry.second, entry.first.Mark(), key, depth + 1);
      if (!entry.first.IsScalar())
        value.reject("a key must be a word; put text with { or [ in quotes");
      if (!keys.insert(key).second) {
        value.reject(fmt::format(
            "the key '{}' stands twice; keep one{}", key,
            entry.second.IsNull() ? ", or if this is text with {, put it in quotes" : ""));
      }
      if (key == "<<") {
        merged = value.list();
      } else {
        map.children_.push_back(std::move(value));
      }
    }
    for (const Node& defaults : merged) map = defaults.overlaid(map);
    return map;
  }

  std::string file_;
  size_t values_ = 0;
  size_t text_ = 0;
};

Node Node::parse(std::string_view text, const std::string& file) {
  NodeBuilder builder(file);
  try {
    auto documents = YAML::LoadAll(std::string(text));
    std::vector<Node> roots;
    for (const YAML::Node& document : documents) {
      if (!document.IsNull()) roots.push_back(builder.build(document, document.Mark(), "", 0));
    }
    if (roots.empty()) throw InputError(file + ":1: the file is empty; is it the right one?");
    if (roots.size() > 1) roots[1].reject("a second YAML document begins here; join the two");
    return roots[0];
  } catch (const YAML::DeepRecursion& error) {
    throw InputError(builder.place(error.mark) + ": " + NodeBuilder::too_deep());
  } catch (const YAML::Exception& error) {
    if (const size_t at = text.find("\xc2\xa0"); at != std::string_view::npos) {
      throw InputError(
          fmt::format("{}:{}: not valid YAML: the line has a no-break space; type a plain one",
                      file, 1 + std::ranges::count(text.substr(0, at), '\n')));
    }
    throw InputError(
        fmt::format("{}: not valid YAML: {}; check the indentation (spaces, not tabs) "
                    "and put text with : {{ or [ in quotes",
                    builder.place(error.mark), error.msg));
  }
}

Node Node::read(const Path& path) {
  return parse(read_text_file(path, NodeBuilder::kMostBytes), path);
}

void Node::reject(const std::string& cause) const { throw InputError(place_ + ": " + cause); }

std::string Node::label() const { return key_.empty() ? "this" : "'" + key_ + "'"; }

std::string Node::text() const {
  std::string text = trim(verbatim());
  if (text.empty()) reject(label() + " is empty; give it a value");
  return text;
}

const std::string& Node::verbatim() const {
  if (form_ == Form::kNothing) reject(label() + " is empty; give it a value");
  if (form_ != Form::kText) {
    reject(label() + " must be one value, not a list or a map; put text with { or [ in quotes");
  }
  return text_;
}

std::string Node::word(const Strings& valid) const {
  std::string word = lower(text());
  if (!contains(valid, word)) {
    reject(fmt::format("{} cannot be '{}'{}", label(), text_, did_you_mean(word, valid)));
  }
  return word;
}

bool Node::flag() const {
  return contains({"true", "yes", "on"}, word({"true", "false", "yes", "no", "on", "off"}));
}

uint64_t Node::count(uint64_t least, uint64_t most) const {
  if (text().starts_with('$')) reject(fmt::format("{} is not set; add it under 'for_each'", text_));
  const auto value = parse_count(text());
  if (!value || *value < least || *value > most) {
    reject(fmt::format("{} is '{}'; give a whole number from {} {}", label(), text_, grouped(least),
                       most == INT64_MAX ? "up" : "to " + grouped(most)));
  }
  return *value;
}

std::vector<Node> Node::list() const { return is_list() ? children_ : std::vector{*this}; }

Strings Node::texts() const {
  Strings texts;
  for (const Node& item : list()) texts.push_back(item.text());
  return texts;
}

const std::vector<Node>& Node::entries() const {
  if (!is_map()) reject(label() + " must be a map, as in {key: value}");
  return children_;
}

void Node::allow_keys(const Strings& valid) const {
  for (const Node& entry : entries()) {
    if (contains(valid, entry.key_)) continue;
    entry.reject(
        fmt::format("unknown key '{}'{}", entry.key_,
                    valid.empty() ? "; none is taken here" : did_you_mean(entry.key_, valid)));
  }
}

const Node* Node::find(const std::string& key) const {
  const auto found = std::ranges::find(entries(), key, &Node::key_);
  return found == children_.end() ? nullptr : &*found;
}

const Node& Node::at(const std::string& key) const {
  const Node* found = find(key);
  if (found == nullptr) reject(fmt::format("the key '{}' is missing; add it", key));
  return *found;
}

std::string Node::text_or_empty(const std::string& key) const {
  const Node* found = find(key);
  return found == nullptr ? "" : found->text();
}

Node Node::overlaid(const Node& other) const {
  Node result = other;
  for (const Node& entry : entries()) {
    if (other.find(entry.key_) == nullptr) result.children_.push_back(entry);
  }
  return result;
}

Node Node::with(const Node& entry) const {
  Node other = *this;
  other.children_ = {entry};
  return overlaid(other);
}

Node Node::without(const std::string& key) const {
  Node result = *this;
  std::erase_if(result.children_, [&](const Node& entry) { return entry.key_ == key; });
  return result;
}

Node Node::substituted(const std::string& name, const Node& value) const {
  const std::string variable = "$" + name;
  Node result = *this;
  if (trim(text_) == variable) {
    result = value;
    result.key_ = key_;
  } else if (text_.find(variable) != std::string::npos) {
    result.text_ = replace_all(text_, variable, value.text());
  } else {
    for (Node& child : result.children_) child = child.substituted(name, value);
  }
  return result;
}

size_t Node::bytes_after(const std::string& name, const Node& value) const {
  constexpr size_t kBytesOfANode = 32;
  const std::string variable = "$" + name;
  size_t bytes = kBytesOfANode + key_.size() + text_.size();
  for (size_t at = 0; (at = text_.find(variable, at)) != std::string::npos; ++at)
    bytes += value.text_.size();
  for (const Node& child : children_) bytes += child.bytes_after(name, value);
  return bytes;
}

}  // namespace pmucheck
