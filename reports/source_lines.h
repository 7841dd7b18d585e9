#pragma once

#include "model/findings.h"

#include <string_view>

namespace dp {

/// What every format says in place of a source that the findings do not hold.
inline constexpr std::string_view kSourceMissing =
    "has changed or gone since the build, so its lines are not shown";

/// Whether the byte can be part of an identifier or a number.
bool isNameByte(unsigned char byte);

/// A file's lines as Clang numbers them (LF, CRLF or CR ends one), without line ends or a BOM.
std::vector<std::string_view> splitLines(std::string_view bytes);

/// The findings' sources, each split when it is first needed.
class SourceLines {
public:
  explicit SourceLines(const Findings& findings) : sources_(findings.sources) {}

  /// Nothing if the findings do not hold that line. The first is 1.
  std::optional<std::string_view> line(const std::string& file, std::uint32_t number);

private:
  const decltype(Findings::sources)& sources_;
  std::map<std::string, std::vector<std::string_view>> lines_;
};

} // namespace dp
