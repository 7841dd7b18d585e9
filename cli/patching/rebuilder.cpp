#include "cli/patching/rebuilder.h"

#include "cli/clang_flags.h"
#include "cli/layout.h"
#include "cli/words.h"
#include "model/error.h"
#include "model/files.h"
#include "reports/source_lines.h"

#include <algorithm>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

Language driverOf(const RecordedCall& call) {
  return call.compiler.find("++") != std::string::npos ? Language::Cxx : Language::C;
}

std::string firstError(const Ending& ending) {
  const std::vector<std::string_view> lines = splitLines(ending.err);
  for (const std::string_view mark : {"undefined reference", "error", ""})
    for (const std::string_view line : lines)
      if (line.find(mark) != std::string_view::npos) return std::string(line);
  return fmt::format("the compiler ended with status {}", ending.status);
}

} // namespace

Command parsingCommand(const CompileUnit& unit) {
  CompilerCall call = parseCompilerCall(unit.call.arguments);
  call.product = Product::None;
  Command words = clangArguments(call, driverOf(unit.call), libraryFolder());
  words.insert(words.begin(), DP_HYBRID_CLANG);
  return words;
}

Command Rebuilder::commandFor(const RecordedCall& call, const Flavour& flavour) const {
  const bool wrapped = call.compiler.starts_with("dp-hybrid");
  Command words = call.arguments;
  std::string compiler = call.compiler;
  if (flavour.toolchain == Toolchain::Gcc) {
    compiler = driverOf(call) == Language::Cxx ? "g++" : "gcc";
  } else if (flavour.toolchain == Toolchain::Clang || wrapped) {
    compiler = DP_HYBRID_CLANG;
    // A call without a source or a product is only translated.
    words = clangArguments({.arguments = parseCompilerCall(words).arguments}, driverOf(call),
                           libraryFolder());
  }
  const auto level = std::find_if(call.arguments.rbegin(), call.arguments.rend(),
                                  [](const std::string& word) { return word.starts_with("-O"); });
  words.push_back(level == call.arguments.rend() ? "-O2" : *level);
  // ThreadSanitizer cannot link statically.
  if (flavour.toolchain == Toolchain::Clang)
    std::erase_if(words, [](const std::string& word) {
      return word == "-static" || word == "-static-pie" || word == "-s";
    });
  for (std::string& word : words) word = scratch_.redirect(word);
  words.insert(words.begin(), compiler);
  words.insert(words.end(), flavour.flags.begin(), flavour.flags.end());
  return words;
}

Texts Rebuilder::textsIn(const CompileUnit& unit, const Texts& texts) const {
  Texts own = texts;
  // Any file that is not compiled by itself may be included anywhere.
  std::erase_if(own, [&](const auto& entry) {
    const fs::path file = fs::canonical(entry.first);
    return file != unit.source && std::ranges::any_of(binaries_, [&](const Binary& binary) {
             return std::ranges::count(binary.units, file, &CompileUnit::source) > 0;
           });
  });
  return own;
}

std::string Rebuilder::make(Command command, const fs::path& folder, const Texts& texts,
                            Fault& fault) {
  std::string key = folder.string() + joinWords(command);
  for (const auto& [name, text] : texts) key += text;
  std::string output = scratch_.folder() / fmt::format("{:016x}.o", contentHash(key));
  if (fault || fs::exists(output)) return output;
  command.insert(command.end(), {"-o", output});
  scratch_.withTexts(texts, [&] {
    if (const Ending ending = runChild(scratch_.child(command, folder)); ending.status != 0) {
      fault = scratch_.shown(firstError(ending));
      fs::remove(output);
    }
  });
  return output;
}

std::string Rebuilder::objectOf(const CompileUnit& unit, const Flavour& flavour, const Texts& texts,
                                Fault& fault) {
  Command command = commandFor(unit.call, flavour);
  command.emplace_back("-c");
  if (flavour.timed && !texts.empty())
    command.insert(command.end(), {"-include", libraryFolder() / "dp-hybrid-timers.h"});
  return make(std::move(command), unit.call.folder, texts, fault);
}

Fault Rebuilder::compile(const Flavour& flavour, const Texts& texts, bool edited) {
  Fault fault;
  for (const Binary& binary : binaries_)
    for (const CompileUnit& unit : binary.units)
      if (const Texts own = textsIn(unit, texts); !own.empty())
        objectOf(unit, flavour, edited ? own : Texts(), fault);
  return fault;
}

Fault Rebuilder::install(const Flavour& flavour, const Texts& texts) {
  Fault fault;
  for (const Binary& binary : binaries_) {
    if (scratch_.inside(binary.path) == binary.path)
      throw Error("{} lies outside this folder. Build and profile from a folder that holds both it "
                  "and its sources",
                  binary.path.string());
    Command objects;
    for (const CompileUnit& unit : binary.units)
      objects.push_back(objectOf(unit, flavour, textsIn(unit, texts), fault));
    if (flavour.timed) objects.push_back(libraryFolder() / "libdp-hybrid-timers.a");
    RecordedCall link = binary.link;
    link.arguments = linkArguments(binary);
    Command command = commandFor(link, flavour);
    command.insert(command.begin() + 1, objects.begin(), objects.end());
    const std::string output = make(std::move(command), link.folder, {}, fault);
    if (fault) break;
    fs::remove(scratch_.inside(binary.path));
    fs::copy_file(output, scratch_.inside(binary.path));
  }
  return fault;
}

} // namespace dp::cli
