#include "cli/layout.h"

#include "cli/process.h"
#include "cli/words.h"
#include "model/error.h"
#include "model/files.h"

#include <algorithm>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

/// Lists the programs in the build folder, relative to it so that the project can be moved.
fs::path programList() { return resultsFolder() / "programs"; }

} // namespace

fs::path toolPath() { return fs::read_symlink("/proc/self/exe"); }

fs::path libraryFolder() { return toolPath().parent_path().parent_path() / DP_HYBRID_LIBDIR; }

fs::path resultsFolder() {
  const std::string chosen = environmentValue("DP_HYBRID_DIR");
  return chosen.empty() ? ".dp-hybrid" : chosen;
}

fs::path reportPage() { return resultsFolder() / "report.html"; }

fs::path buildFolder() { return fs::weakly_canonical(fs::absolute(resultsFolder() / "build")); }

bool isWithin(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

void rememberPrograms(const std::vector<fs::path>& programs) {
  const fs::path folder = buildFolder();
  std::vector<std::string> names;
  for (const fs::path& program : programs)
    if (isWithin(program, folder)) names.push_back(program.lexically_relative(folder));
  replaceFile(programList(), joinWords(names));
}

std::string findProgram(const std::string& name) {
  const fs::path folder = buildFolder();
  const fs::path wanted = fs::absolute(name).lexically_normal();
  if (!isWithin(wanted, fs::current_path()) || isWithin(wanted, folder)) return name;

  std::vector<std::string> namesakes;
  for (const fs::path program : splitWords(readFile(programList()).value_or(""), Quoting::Shell)) {
    if (program.filename() != wanted.filename() || !fs::exists(folder / program)) continue;
    const fs::path found = resultsFolder() / "build" / program;
    if (fs::current_path() / program == wanted) return found;
    namesakes.push_back(found);
  }
  if (namesakes.size() > 1)
    throw Error("the build made several programs named {}. Run one by its path: {}",
                wanted.filename().string(), joinWords(namesakes));
  return namesakes.empty() ? name : namesakes.front();
}

} // namespace dp::cli
