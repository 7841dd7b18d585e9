#include "patch/change.h"

#include "reports/suggestion.h"

namespace dp::patch {

std::string Workshop::freshName(const Source& source, std::string_view stem) {
  const std::string base = identifierFor(stem);
  std::string name = base;
  for (int suffix = 2;
       source.text().find(name) != std::string_view::npos || !newNames.insert(name).second;
       ++suffix)
    name = base + std::to_string(suffix);
  return name;
}

std::string Workshop::localName(const Source& source, std::string_view stem) {
  std::string name = freshName(source, stem);
  newNames.erase(name);
  return name;
}

std::string Workshop::hidingLine(const Source& source, const std::string& global) {
  return fmt::format("__typeof__({0}) {1} = {0}, {0} = {1};", global,
                     localName(source, global + " global"));
}

std::map<std::string, std::string> editedFiles(const Findings& findings, const Edits& edits) {
  std::map<std::string, Edits> byFile;
  for (const Edit& edit : edits) byFile[edit.file].push_back(edit);
  std::map<std::string, std::string> texts;
  for (auto& [file, own] : byFile)
    texts[file] = applyEdits(findings.sources.at(file).value(), std::move(own));
  return texts;
}

Edits editsOf(std::span<const Change> changes, Edits Change::* part) {
  Edits edits;
  for (const Change& change : changes)
    edits.insert(edits.end(), (change.*part).begin(), (change.*part).end());
  return edits;
}

Edits timersOf(std::span<const Change> changes) {
  Edits timers;
  for (std::size_t number = 0; number < changes.size(); ++number)
    for (const Edit& timer : changes[number].timers)
      for (std::string& line : timers.emplace_back(timer).lines)
        if (const std::size_t at = line.find('@'); at != std::string::npos)
          line.replace(at, 1, std::to_string(number));
  return timers;
}

double predictedSpeedUp(std::span<const Change> changes, unsigned cores) {
  double time = 1;
  for (const Change& change : changes) time -= change.gain();
  return 1 / std::max(time, 1.0 / cores);
}

} // namespace dp::patch
