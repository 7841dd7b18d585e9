// What the writers of JSON, SARIF and the page's data share.
#pragma once

#include "model/terms.h"

#include <nlohmann/json.hpp>

namespace dp {

using Json = nlohmann::ordered_json;

struct Member {
  const char* key;
  mutable Json value;
};

/// For large values: Json's own constructor copies those that it has whenever the object grows.
inline Json objectOf(std::initializer_list<Member> members) {
  Json::object_t object;
  object.reserve(members.size());
  for (const Member& member : members) object.emplace_back(member.key, std::move(member.value));
  return object;
}

Json arrayOf(const auto& items, const auto& convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

template <typename Value> Json valueOrNull(const std::optional<Value>& value, const auto& convert) {
  return value ? Json(convert(*value)) : Json();
}

inline Json textOrNull(std::string_view text) { return text.empty() ? Json() : Json(text); }

inline Json locationJson(const Location& where) {
  return {{"file", where.file}, {"line", where.line}};
}

/// Invalid UTF-8 becomes U+FFFD. An `indent` of -1 leaves out all white space.
inline std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace dp
