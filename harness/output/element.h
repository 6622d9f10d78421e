#pragma once

#include <pugixml.hpp>

#include "report/wording.h"

// XML, HTML and SVG are built as trees, so that no text can become markup.
namespace pmucheck {

inline void set_attributes(pugi::xml_node node, const Facts& attributes) {
  for (const auto& [name, value] : attributes) {
    node.append_attribute(name.c_str()) = clean_line(value).c_str();
  }
}

inline pugi::xml_node add_element(pugi::xml_node parent, const char* name,
                                  const Facts& attributes = {}) {
  const pugi::xml_node node = parent.append_child(name);
  set_attributes(node, attributes);
  return node;
}

inline pugi::xml_node add_text(pugi::xml_node parent, const char* name, const std::string& text,
                               const Facts& attributes = {}) {
  const pugi::xml_node node = add_element(parent, name, attributes);
  node.text() = clean_line(text).c_str();
  return node;
}

}  // namespace pmucheck
