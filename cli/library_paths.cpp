#include "cli/library_paths.h"

#include "model/files.h"

#include <algorithm>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

/// The values of an option such as -L, whether joined to it or not.
std::vector<std::string> valuesOf(const CompilerCall& call, std::string_view option) {
  std::vector<std::string> values;
  for (const Argument& argument : call.arguments)
    if (argument.text.starts_with(option))
      values.push_back(argument.value.value_or(argument.text.substr(option.size())));
  return values;
}

std::vector<fs::path> namedLibraries(const CompilerCall& call) {
  std::vector<fs::path> libraries;
  for (const Argument& argument : call.arguments)
    if (argument.isInput()) libraries.emplace_back(argument.text);
  for (const fs::path folder : valuesOf(call, "-L"))
    for (const std::string& name : valuesOf(call, "-l"))
      libraries.push_back(folder / (name.starts_with(':') ? name.substr(1) : "lib" + name + ".so"));
  std::erase_if(libraries, [](const fs::path& file) {
    return file.filename().native().find(".so") == std::string::npos;
  });
  return libraries;
}

} // namespace

std::set<fs::path> instrumentedLibraryFolders(const CompilerCall& call) {
  std::set<fs::path> folders;
  for (const fs::path& library : namedLibraries(call))
    if (readFile(library).value_or("").find(kSharedRuntime) != std::string::npos)
      folders.insert(fs::canonical(fs::absolute(library).parent_path()));
  return folders;
}

} // namespace dp::cli
