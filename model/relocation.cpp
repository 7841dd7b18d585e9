#include "model/relocation.h"

#include "model/stored_form.h"

namespace dp {
namespace {

using Json = nlohmann::json;

/// Works on the stored form, so that it finds every path, whichever field holds it.
Json withPathsMoved(const Json& stored, const std::string& from, const std::string& to) {
  const auto moved = [&](const std::string& text) {
    return text.starts_with(from) ? to + text.substr(from.size()) : text;
  };
  if (stored.is_string()) return moved(stored);
  if (stored.is_primitive()) return stored;
  Json result(stored.type());
  for (const auto& [key, value] : stored.items()) {
    Json& item = stored.is_object() ? result[moved(key)] : result.emplace_back();
    item = withPathsMoved(value, from, to);
  }
  return result;
}

} // namespace

Run relocated(const Run& run, const std::string& from, const std::string& to) {
  Run result = runFromStoredForm(withPathsMoved(storedForm(run), from + '/', to + '/'));
  result.command = run.command;
  result.origin = run.origin;
  result.profile.normalise();
  return result;
}

} // namespace dp
