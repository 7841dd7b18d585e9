#include "cli/moved_project.h"

#include "cli/layout.h"
#include "model/files.h"
#include "model/relocation.h"

#include <algorithm>
#include <ranges>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

struct FolderMove {
  fs::path from;
  fs::path to;
};

/// A project may hold two copies of one file, so all the others must be there too.
bool findsEverySource(const Run& run, const FolderMove& move) {
  return std::ranges::all_of(run.profile.sourceHashes, [&](const auto& source) {
    const fs::path path = source.first;
    std::error_code ignored;
    return !isWithin(path, move.from) ||
           fs::exists(move.to / path.lexically_relative(move.from), ignored);
  });
}

std::optional<FolderMove> moveBySources(const Run& run, const fs::path& here) {
  for (const auto& [source, hash] : run.profile.sourceHashes) {
    const fs::path path = source;
    for (fs::path from = path.parent_path(); from.has_relative_path(); from = from.parent_path())
      if (hashOfFile(here / path.lexically_relative(from)) == hash && !isWithin(here, from) &&
          findsEverySource(run, {from, here}))
        return FolderMove{from, here};
  }
  return std::nullopt;
}

/// The folders that are left of two paths without the end that they have in common.
FolderMove differingFolders(const fs::path& theirs, const fs::path& ours) {
  FolderMove move{theirs.parent_path(), ours.parent_path()};
  while (move.from.filename() == move.to.filename() &&
         move.from.parent_path().has_relative_path() && move.to.parent_path().has_relative_path())
    move = {move.from.parent_path(), move.to.parent_path()};
  return move;
}

std::optional<FolderMove> moveByUnits(const Run& run, const ProfiledBuild& build) {
  for (const auto& [theirs, versions] : run.modules)
    for (const auto& [ours, ownVersions] : build.modules())
      if (versions == ownVersions) return differingFolders(theirs, ours);
  return std::nullopt;
}

bool mapsOnto(const Run& run, const FolderMove& move, const ProfiledBuild& build) {
  return std::ranges::all_of(run.modules, [&](const auto& module) {
    return build.modules().contains(move.to / fs::path(module.first).lexically_relative(move.from));
  });
}

} // namespace

bool moveIntoProject(Run& run, const ProfiledBuild& build) {
  const fs::path here = fs::current_path();
  const auto sources = std::views::keys(run.modules);
  if (std::ranges::any_of(sources, [&](auto& source) { return build.modules().contains(source); }))
    return true;
  const bool inside =
      std::ranges::any_of(sources, [&](auto& path) { return isWithin(path, here); });
  std::optional<FolderMove> move = inside ? std::nullopt : moveBySources(run, here);
  if (!move) move = moveByUnits(run, build);
  // Two programs of one project may each have a copy of some file.
  if (inside && !(move && mapsOnto(run, *move, build))) return true;
  if (move) run = relocated(run, move->from, move->to);
  return move.has_value();
}

} // namespace dp::cli
