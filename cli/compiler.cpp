#include "cli/compiler.h"

#include "cli/build_log.h"
#include "cli/clang_flags.h"
#include "cli/layout.h"
#include "cli/recorded_calls.h"
#include "cli/shims.h"
#include "cli/words.h"
#include "model/error.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace dp::cli {
namespace {

constexpr const char* kHelp = R"(Compiles and links with instrumentation, in place of gcc or g++.
Usage: dp-hybrid cc|c++ ARGS...

ARGS are those of GCC or Clang. The optimisation level and the debug options are replaced.
For CC and CXX, the same commands are installed as dp-hybrid-cc and dp-hybrid-c++.

Examples:
  dp-hybrid cc main.c util.c -lm -o prog
  dp-hybrid c++ -std=c++20 main.cpp -o prog
  dp-hybrid run -- ./prog
)";

/// What came in a response file may be too long for a command line. Clang inherits this one.
std::string responseFileOf(const Command& arguments) {
  const std::string path = fmt::format("/proc/self/fd/{}", memfd_create("arguments", 0));
  if (!(std::ofstream(path) << joinWords(arguments) << std::flush))
    throw Error("cannot pass a response file on to Clang: {}", std::strerror(errno));
  return "@" + path;
}

[[noreturn]] void compile(std::string_view name, std::span<const std::string> words) {
  const Language driver = name.find("++") != std::string::npos ? Language::Cxx : Language::C;
  const CompilerCall call = parseCompilerCall(words);
  logCompilerCall(call);
  leaveShims();
  Command command = clangArguments(call, driver, libraryFolder());
  recordCall(name, call, command);
  if (call.usedResponseFile) command = {responseFileOf(command)};
  command.insert(command.begin(), DP_HYBRID_CLANG);
  execute(command);
}

[[noreturn]] void compileOrHelp(std::string_view name, std::span<const std::string> words) {
  if (words.size() != 1 || (words[0] != "--help" && words[0] != "-h")) compile(name, words);
  fmt::print("{}", kHelp);
  std::exit(0);
}

} // namespace

void actAsCompilerIfAsked(const Command& commandLine) {
  const std::string name = std::filesystem::path(commandLine.at(0)).filename();
  const auto words = std::span(commandLine).subspan(1);
  if (name == "dp-hybrid-cc" || name == "dp-hybrid-c++") compileOrHelp(name, words);
  if (isCompilerName(name)) {
    // A build system may have recorded a shim's path. Outside `build` it is the ordinary compiler.
    if (!shimsAreActive()) executeShadowed(commandLine);
    compile(name, words);
  }
  if (!words.empty() && (words[0] == "cc" || words[0] == "c++"))
    compileOrHelp("dp-hybrid-" + words[0], words.subspan(1));
}

} // namespace dp::cli
