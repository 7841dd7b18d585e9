#include "cli/compiler_call.h"

#include "cli/words.h"
#include "model/error.h"
#include "model/files.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

using Names = std::initializer_list<std::string_view>;

// clang-format off
const Names kOptionsWithValue = {
    "--include", "--language", "--output", "--param", "--sysroot", "-A", "-B", "-D", "-I", "-L",
    "-MF", "-MJ", "-MQ", "-MT", "-T", "-U", "-Xassembler", "-Xclang", "-Xlinker", "-Xpreprocessor",
    "-aux-info", "-dumpbase", "-dumpdir", "-e", "-fdebug-compilation-dir", "-idirafter", "-imacros",
    "-imultilib", "-include", "-include-pch", "-iprefix", "-iquote", "-isysroot", "-isystem",
    "-iwithprefix", "-iwithprefixbefore", "-l", "-mllvm", "-o", "-specs", "-target", "-u", "-x", "-z"};
// clang-format on

constexpr int kDeepestResponseFile = 32;

enum class InputKind : std::uint8_t { Source, Header, Assembly, ForLinker };

bool isAmong(std::string_view name, Names names) {
  return std::ranges::find(names, name) != names.end();
}

/// As in GCC, `@name` stays an ordinary word where there is no such file.
void expand(std::span<const std::string> words, int depth, std::vector<std::string>& expanded) {
  for (const std::string& word : words) {
    const auto text = word.starts_with('@') ? readFile(word.substr(1)) : std::nullopt;
    if (!text)
      expanded.push_back(word);
    else if (depth < kDeepestResponseFile)
      expand(splitWords(*text, Quoting::ResponseFile), depth + 1, expanded);
    else
      throw Error("the response file {} includes itself", word.substr(1));
  }
}

std::vector<Argument> pairWithValues(const std::vector<std::string>& words) {
  std::vector<Argument> arguments;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (isAmong(word, kOptionsWithValue) && i + 1 < words.size())
      arguments.push_back({word, words[++i]});
    else if (word.size() > 2 && isAmong(word.substr(0, 2), {"-o", "-x"}))
      arguments.push_back({word.substr(0, 2), word.substr(2)});
    else
      arguments.push_back({word});
  }
  return arguments;
}

/// `language` is the value of the last `-x`.
InputKind kindOf(const fs::path& input, std::string_view language) {
  if (language.ends_with("-header")) return InputKind::Header;
  if (language.starts_with("assembler")) return InputKind::Assembly;
  if (language != "none" || input == "-" || languageOf(input)) return InputKind::Source;
  const std::string extension = input.extension();
  if (isAmong(extension, {".i", ".ii"})) return InputKind::Source;
  if (isAmong(extension, {".h", ".hh", ".hpp", ".hxx", ".H"})) return InputKind::Header;
  return isAmong(extension, {".s", ".S", ".sx"}) ? InputKind::Assembly : InputKind::ForLinker;
}

bool hasOption(const CompilerCall& call, Names names) {
  return std::ranges::any_of(
      call.arguments, [&](const Argument& argument) { return isAmong(argument.text, names); });
}

Product productOf(const CompilerCall& call) {
  if (hasOption(call, {"-E", "-M", "-MM", "-fsyntax-only"})) return Product::None;
  if (hasOption(call, {"-c", "-S", "-r", "-Wl,-r"})) return Product::Objects;
  return hasOption(call, {"-shared", "--shared"}) ? Product::Library : Product::Program;
}

std::vector<fs::path> defaultOutputs(const CompilerCall& call, std::vector<fs::path> inputs) {
  if (!hasOption(call, {"-c", "-S"})) return {"a.out"};
  for (fs::path& input : inputs)
    input = input.filename().replace_extension(hasOption(call, {"-S"}) ? ".s" : ".o");
  return inputs;
}

} // namespace

std::optional<Language> languageOf(const fs::path& file) {
  const std::string extension = file.extension();
  if (extension == ".c") return Language::C;
  if (isAmong(extension, {".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CPP"}))
    return Language::Cxx;
  return std::nullopt;
}

CompilerCall parseCompilerCall(std::span<const std::string> words) {
  std::vector<std::string> expanded;
  expand(words, 0, expanded);
  CompilerCall call{.arguments = pairWithValues(expanded),
                    .usedResponseFile = !std::ranges::equal(words, expanded)};

  std::string language = "none";
  std::vector<fs::path> inputs;
  bool namesLibrary = false;
  for (const Argument& argument : call.arguments) {
    if (argument.isInput()) {
      const InputKind kind = kindOf(argument.text, language);
      call.hasSource |= kind == InputKind::Source || kind == InputKind::Header;
      call.hasAssembly |= kind == InputKind::Assembly;
      if (kind != InputKind::Header) inputs.emplace_back(argument.text);
    } else if (argument.value && isAmong(argument.text, {"-x", "--language"})) {
      language = *argument.value;
    } else if (argument.value && isAmong(argument.text, {"-o", "--output"})) {
      call.outputs = {*argument.value};
    } else if (argument.text.starts_with("-l") || argument.text.starts_with("-Wl,")) {
      namesLibrary = true;
    }
  }

  call.linksStatically = hasOption(call, {"-static", "--static", "-static-pie"});
  if (!inputs.empty() || (namesLibrary && !call.hasSource)) call.product = productOf(call);
  if (call.product == Product::None)
    call.outputs.clear();
  else if (call.outputs.empty())
    call.outputs = defaultOutputs(call, std::move(inputs));
  return call;
}

} // namespace dp::cli
