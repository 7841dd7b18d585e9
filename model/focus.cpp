#include "model/focus.h"

#include "model/archive.h"
#include "model/loop_place.h"

#include <set>

namespace dp {

std::string encodeFocusNote(const FocusNote& note) { return archived(note); }

FocusNote decodeFocusNote(std::string_view bytes) { return unarchived<FocusNote>(bytes); }

std::vector<std::string> parseFocus(std::string_view text) {
  std::set<std::string> parts;
  std::istringstream list{std::string(text)};
  for (std::string part; std::getline(list >> std::ws, part, ',');) {
    part.erase(part.find_last_not_of(" \t\r\n") + 1);
    if (!part.empty()) parts.insert(namesLoop(part) ? LoopPlace(part).text() : part);
  }
  return {parts.begin(), parts.end()};
}

bool namesLoop(std::string_view part) {
  const bool hasLoneColon = part.find(':') != part.find("::");
  return hasLoneColon || part.find_first_of("./") != std::string_view::npos;
}

} // namespace dp
