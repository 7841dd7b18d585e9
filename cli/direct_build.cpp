#include "cli/direct_build.h"

#include "cli/compiler_call.h"
#include "cli/layout.h"
#include "cli/process.h"
#include "cli/project_files.h"
#include "cli/words.h"
#include "model/error.h"
#include "model/files.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

struct Unit {
  fs::path source; ///< Relative to the current folder.
  fs::path folder; ///< Where the compiler runs.
  Language language{};
  Command arguments; ///< They name the source, and no output.
};

struct Objects {
  std::vector<std::pair<fs::path, std::string>> mains; ///< Source and object.
  Command others;
  Language language = Language::C;
  Command linkFlags{"-pthread"};
};

void append(Command& command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
}

Command flagsIn(const char* variable) {
  return splitWords(environmentValue(variable), Quoting::Shell);
}

Command wrapperFor(Language language) {
  return {toolPath(), language == Language::Cxx ? "c++" : "cc"};
}

fs::path objectFolder() { return buildFolder() / "objects.d"; }

bool definesMain(const fs::path& object) {
  const fs::path listing = objectFolder() / "symbols";
  runChecked({"nm", "--portability", "--extern-only", "--defined-only", "--quiet", object},
             {.output = listing});
  return ("\n" + readFile(listing).value_or("")).find("\nmain ") != std::string::npos;
}

Objects compile(const std::vector<Unit>& units) {
  fs::remove_all(objectFolder());
  fs::create_directories(objectFolder());
  Objects objects;
  for (std::size_t i = 0; i < units.size(); ++i) {
    const Unit& unit = units[i];
    const fs::path object = objectFolder() / fmt::format("{}-{}.o", unit.source.stem().string(), i);
    fmt::print(stderr, "[{}/{}] {}\n", i + 1, units.size(), unit.source.string());
    Command command = wrapperFor(unit.language);
    append(command, unit.arguments);
    append(command, {"-c", "-o", object});
    if (waitFor(spawn(command, {.folder = unit.folder})) != 0)
      throw Error("{} did not compile. If it needs flags, set CFLAGS or CXXFLAGS, or give your own "
                  "command: dp-hybrid build -- CMD...",
                  unit.source.string());

    if (definesMain(object))
      objects.mains.emplace_back(unit.source, object);
    else
      objects.others.push_back(object);
    if (unit.language == Language::Cxx) objects.language = Language::Cxx;
    if (std::ranges::count(unit.arguments, "-fopenmp") > 0)
      objects.linkFlags.emplace_back("-fopenmp");
  }
  return objects;
}

void link(const Objects& objects, const Command& inputs, const fs::path& program) {
  fs::create_directories(program.parent_path());
  Command command = wrapperFor(objects.language);
  for (const Command& part :
       {objects.linkFlags, flagsIn("LDFLAGS"), inputs, flagsIn("LDLIBS"), {"-lm", "-o", program}})
    append(command, part);
  if (waitFor(spawn(command)) != 0)
    throw Error("{} did not link. If it needs libraries, name them (LDLIBS=-lz dp-hybrid build), "
                "or give your own command: dp-hybrid build -- CMD...",
                program.filename().string());
}

/// Writes ./prog, unless that name is taken by a file that no earlier build wrote.
void linkProg(const Objects& objects) {
  const fs::path receipt = objectFolder().parent_path() / "prog.hash";
  const auto hashOfProg = [] { return std::to_string(contentHash(readFile("prog").value_or(""))); };
  const bool taken = fs::exists(fs::symlink_status("prog")) && readFile(receipt) != hashOfProg();

  Command inputs{objects.mains.front().second};
  append(inputs, objects.others);
  link(objects, inputs, (taken ? buildFolder() : fs::current_path()) / "prog");
  if (taken)
    fmt::print(stderr, "dp-hybrid: your own ./prog is kept; the instrumented one is in {}\n",
               (resultsFolder() / "build").string());
  else
    replaceFile(receipt, hashOfProg());
}

/// Names each program after its source. From an archive, each takes only the objects it needs.
void linkEachMain(const Objects& objects) {
  const fs::path archive = objectFolder() / "common.a";
  Command pack{"ar", "rcs", archive};
  append(pack, objects.others);
  runChecked(pack);
  for (const auto& [source, object] : objects.mains) {
    const fs::path name = *source.begin() == ".." ? source.filename() : source;
    link(objects, {object, archive}, buildFolder() / fs::path(name).replace_extension());
  }
}

void build(const std::vector<Unit>& units) {
  const Objects objects = compile(units);
  if (objects.mains.empty())
    throw Error(
        "none of the sources here defines main. Add a program that calls this code, or give "
        "your own command: dp-hybrid build -- CMD...");
  if (objects.mains.size() == 1)
    linkProg(objects);
  else
    linkEachMain(objects);
}

bool isHiddenOrGenerated(const fs::path& file) {
  return std::ranges::any_of(file, [](const fs::path& part) {
    return part.native().starts_with('.') || part == "CMakeFiles";
  });
}

/// An entry's arguments, less the compiler, its launcher and whatever would write into the tree.
Command argumentsOf(const nlohmann::json& entry) {
  const Command words = entry.contains("arguments")
                            ? entry.at("arguments").get<Command>()
                            : splitWords(entry.at("command").get<std::string>(), Quoting::Shell);
  const auto firstArgument = std::ranges::find_if(words, [](const std::string& word) {
    return word.starts_with('-') || word.starts_with('@') || languageOf(word);
  });
  Command arguments;
  for (const Argument& argument : parseCompilerCall({firstArgument, words.end()}).arguments) {
    if (argument.text == "-o" || argument.text.starts_with("-M")) continue;
    // A command that compiles and links several files appears once for each.
    if (argument.isInput() && !argument.text.starts_with('@')) continue;
    arguments.push_back(argument.text);
    if (argument.value) arguments.push_back(*argument.value);
  }
  arguments.push_back(entry.at("file").get<std::string>());
  return arguments;
}

std::vector<Unit> readCompilationDatabase() {
  std::vector<Unit> units;
  std::set<fs::path> seen;
  for (const auto& entry : nlohmann::json::parse(readFile(kCompilationDatabase).value_or(""))) {
    const fs::path folder = entry.at("directory").get<std::string>();
    if (!fs::is_directory(folder))
      throw Error("{} names the folder {}, which does not exist. Generate it again on this machine",
                  kCompilationDatabase, folder.string());
    const fs::path source = fs::proximate(folder / entry.at("file").get<std::string>());
    if (seen.insert(source).second)
      units.push_back(
          {source, folder, languageOf(source).value_or(Language::C), argumentsOf(entry)});
  }
  return units;
}

} // namespace

void buildLooseSources() {
  std::vector<Unit> units;
  std::set<std::string> includes{"-I.", "-Iinclude"};
  const fs::path root = fs::current_path();
  for (const fs::path& path : projectFiles(root)) {
    const fs::path file = path.lexically_relative(root);
    if (isHiddenOrGenerated(file)) continue;
    if (const auto language = languageOf(file))
      units.push_back({.source = file, .language = *language});
    else if (file.extension().native().starts_with(".h") && file.has_parent_path())
      includes.insert("-iquote" + file.parent_path().string());
  }
  if (units.empty())
    throw Error("found no CMakeLists.txt, meson.build, Makefile, configure, {} or C or C++ source "
                "in {}. Change to the project's folder, or give your own command: "
                "dp-hybrid build -- CMD...",
                kCompilationDatabase, root.string());

  for (Unit& unit : units) {
    unit.arguments.assign(includes.begin(), includes.end());
    append(unit.arguments, flagsIn("CPPFLAGS"));
    append(unit.arguments, flagsIn(unit.language == Language::Cxx ? "CXXFLAGS" : "CFLAGS"));
    unit.arguments.push_back(unit.source);
  }
  build(units);
}

void buildFromCompilationDatabase() {
  try {
    build(readCompilationDatabase());
  } catch (const nlohmann::json::exception& error) {
    throw Error("{} is not a compilation database ({}). Generate it again, or remove it",
                kCompilationDatabase, error.what());
  }
}

} // namespace dp::cli
