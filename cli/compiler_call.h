// What a GCC-style command line asks for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace dp::cli {

enum class Language : std::uint8_t { C, Cxx };

/// The language that a source file's extension stands for.
std::optional<Language> languageOf(const std::filesystem::path& file);

/// An input file, or an option with the word after it where that is its value.
struct Argument {
  std::string text;
  std::optional<std::string> value;

  [[nodiscard]] bool isInput() const { return text == "-" || !text.starts_with('-'); }
};

enum class Product : std::uint8_t {
  None,    ///< No code: a query, preprocessed text, dependencies or a precompiled header.
  Objects, ///< Object files or assembly, which includes a partial link.
  Library, ///< A shared one.
  Program,
};

struct CompilerCall {
  std::vector<Argument> arguments; ///< With response files expanded.
  bool usedResponseFile = false;
  bool hasSource = false;   ///< An input is C or C++, perhaps a header.
  bool hasAssembly = false; ///< An input is assembly.
  bool linksStatically = false;
  Product product = Product::None;
  std::vector<std::filesystem::path> outputs; ///< The files that will hold the product.
};

CompilerCall parseCompilerCall(std::span<const std::string> words);

} // namespace dp::cli
