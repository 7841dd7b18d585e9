// One line per output: `compiled` or `linked`, then `program` or `part`, then the path.
#include "cli/build_log.h"

#include "cli/process.h"
#include "cli/words.h"
#include "model/error.h"
#include "model/files.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

constexpr const char* kLogVariable = "DP_HYBRID_BUILD_LOG";

bool isProbe(const fs::path& output) {
  constexpr std::array kMarks{"/conftest",    "/CMakeScratch/",  "/CMakeTmp/",
                              "/CompilerIdC", "/meson-private/", "/dev/null"};
  return std::ranges::any_of(
      kMarks, [&](const char* mark) { return output.native().find(mark) != std::string::npos; });
}

/// libtool links `.libs/NAME`, and writes a script `NAME` that finds its libraries.
fs::path launcherOf(const fs::path& program) {
  const fs::path script = program.parent_path().parent_path() / program.filename();
  return program.parent_path().filename() == ".libs" && fs::exists(script) ? script : program;
}

} // namespace

void startBuildLog(const fs::path& file) { setenv(kLogVariable, fs::absolute(file).c_str(), 1); }

void logCompilerCall(const CompilerCall& call) {
  const std::string file = environmentValue(kLogVariable);
  if (file.empty()) return;
  for (const fs::path& output : call.outputs) {
    const Command entry{call.hasSource ? "compiled" : "linked",
                        call.product == Product::Program ? "program" : "part",
                        fs::absolute(output)};
    // A single write to a file opened for appending: parallel compilers do not interleave.
    if (!(std::ofstream(file, std::ios::app) << joinWords(entry) + "\n" << std::flush))
      throw Error("cannot write {}: {}", file, std::strerror(errno));
  }
}

BuildLog readBuildLog(const fs::path& file) {
  BuildLog log;
  const Command words = splitWords(readFile(file).value_or(""), Quoting::Shell);
  for (std::size_t i = 0; i + 2 < words.size(); i += 3) {
    const fs::path output = words[i + 2];
    if (isProbe(output)) continue;
    log.compiledSource |= words[i] == "compiled";
    if (!fs::is_regular_file(output)) continue;
    log.outputs.insert(fs::canonical(output));
    if (words[i + 1] == "program") log.programs.insert(launcherOf(fs::canonical(output)));
  }
  return log;
}

} // namespace dp::cli
