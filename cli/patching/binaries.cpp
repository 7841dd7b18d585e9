#include "cli/patching/binaries.h"

#include "cli/layout.h"
#include "cli/project_files.h"
#include "model/error.h"
#include "model/files.h"

#include <algorithm>
#include <fstream>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

void addWords(const Argument& argument, Command& words) {
  words.push_back(argument.text);
  if (argument.value) words.push_back(*argument.value);
}

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

bool writesFile(const Argument& argument) {
  return argument.text == "-o" ||
         startsWithAny(argument.text, {"--output", "-M", "-Wp,-M", "-save-temps", "-Wl,-Map",
                                       "-Wl,--dependency-file"});
}

bool isForCompiling(const Argument& argument) {
  const bool namesPrecompiled = argument.text == "-include-pch" ||
                                argument.value == "-include-pch" ||
                                argument.value.value_or("").ends_with(".pch");
  return !argument.isInput() && !writesFile(argument) && !namesPrecompiled &&
         argument.text != "-c" && argument.text != "-S" && argument.text != "-x" &&
         argument.text != "-shared" &&
         !startsWithAny(argument.text, {"-l", "-L", "-Wl,", "-Xlinker"});
}

/// Calls `visit(argument, language)`, where that is set for a C or C++ source, and may be "none".
void forEachArgument(const RecordedCall& call, auto visit) {
  std::string language = "none";
  for (const Argument& argument : parseCompilerCall(call.arguments).arguments) {
    if (argument.text == "-x") language = argument.value.value_or("none");
    const bool isSource =
        argument.isInput() && (language == "none" ? languageOf(argument.text).has_value()
                                                  : language == "c" || language == "c++");
    visit(argument, isSource ? std::optional(language) : std::nullopt);
  }
}

void addUnits(const RecordedCall& call, std::vector<CompileUnit>& units) {
  RecordedCall common{false, call.folder, call.compiler};
  for (const Argument& argument : parseCompilerCall(call.arguments).arguments)
    if (isForCompiling(argument)) addWords(argument, common.arguments);
  forEachArgument(call, [&](const Argument& argument, const std::optional<std::string>& language) {
    if (!language) return;
    CompileUnit& unit =
        units.emplace_back(fs::weakly_canonical(call.folder / argument.text), common);
    if (*language != "none")
      unit.call.arguments.insert(unit.call.arguments.end(), {"-x", *language});
    unit.call.arguments.push_back(argument.text);
  });
}

std::optional<Binary> binaryAt(const fs::path& path) {
  std::string magic(4, '\0');
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) ||
      (fs::status(path).permissions() & fs::perms::owner_exec) == fs::perms::none ||
      !std::ifstream(path).read(magic.data(), 4) || magic != "\177ELF")
    return std::nullopt;
  Binary binary{fs::canonical(path)};
  for (const RecordedCall& call : callsRecordedIn(readFile(path).value_or(""))) {
    if (call.links)
      binary.link = call;
    else
      addUnits(call, binary.units);
  }
  return binary.link.links ? std::optional(std::move(binary)) : std::nullopt;
}

} // namespace

std::vector<Binary> binariesBehind(const std::vector<Command>& commands,
                                   const std::vector<StoredRun>& runs) {
  std::map<fs::path, Binary> found;
  bool scripted = false;
  for (const Command& command : commands) {
    if (const std::optional<Binary> binary = binaryAt(findProgram(command.front())))
      found.emplace(binary->path, *binary);
    else
      scripted = true;
  }
  std::set<fs::path> profiled;
  for (const StoredRun& stored : runs)
    for (const auto& [source, versions] : stored.run.modules)
      profiled.insert(fs::weakly_canonical(source));
  for (const fs::path& root : {fs::current_path(), buildFolder()}) {
    for (const fs::path& file : projectFiles(root)) {
      if (!scripted && file.filename().native().find(".so") == std::string::npos) continue;
      if (const std::optional<Binary> binary = binaryAt(file);
          binary && std::ranges::any_of(binary->units, [&](const CompileUnit& unit) {
            return profiled.contains(unit.source);
          }))
        found.emplace(binary->path, *binary);
    }
  }
  if (found.empty())
    throw Error("the instrumented program is gone from this folder, and with it the commands that "
                "built it. Build it again with `dp-hybrid build`; the runs stay valid");
  std::vector<Binary> binaries;
  for (auto& [path, binary] : found) {
    for (const CompileUnit& unit : binary.units)
      if (!fs::exists(unit.source) || !fs::exists(unit.call.folder))
        throw Error("{} was built from {}, which has gone. Build it again with `dp-hybrid build`",
                    path.string(), (unit.call.folder / unit.call.arguments.back()).string());
    binaries.push_back(std::move(binary));
  }
  std::ranges::stable_partition(binaries, [](const Binary& binary) {
    return parseCompilerCall(binary.link.arguments).product == Product::Library;
  });
  return binaries;
}

Command linkArguments(const Binary& binary) {
  Command words;
  bool wholeArchives = false;
  forEachArgument(
      binary.link, [&](const Argument& argument, const std::optional<std::string>& language) {
        const std::string option = argument.value.value_or(argument.text);
        if (option.find("whole-archive") != std::string::npos)
          wholeArchives = option.find("no-whole-archive") == std::string::npos;
        if (language || writesFile(argument) || argument.text == "-x") return;
        // New objects come first, so an archive only adds its members that were not instrumented.
        const fs::path input = binary.link.folder / argument.text;
        if (argument.isInput() && (input.extension() != ".a" || wholeArchives)) {
          const std::optional<std::string> bytes = readFile(input);
          const std::vector<RecordedCall> calls = callsRecordedIn(bytes.value_or(""));
          if (!bytes || (!calls.empty() && std::ranges::none_of(calls, &RecordedCall::links)))
            return;
        }
        addWords(argument, words);
      });
  return words;
}

} // namespace dp::cli
