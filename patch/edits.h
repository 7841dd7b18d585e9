// Changes to a file's text. New lines take the indentation and the line ends of their neighbours.
#pragma once

#include "patch/source.h"

namespace dp::patch {

using Lines = std::vector<std::string>;

struct Edit {
  enum class Kind : std::uint8_t { After, Before, Indent, Replace };

  std::string file;
  Span subject;
  Kind kind{};
  Lines lines;   ///< Each leading tab stands for a level of indentation.
  int layer = 0; ///< Of those with the same subject, a lower one goes further out.

  auto operator<=>(const Edit&) const = default;
};

using Edits = std::vector<Edit>;

/// Puts lines around a statement, with braces if they would otherwise leave an `if` or a loop.
void surround(const Source& source, const Node& statement, Lines before, Lines after, Edits& edits,
              int layer = 0);

/// Moves each line of the span to the right. `levels` holds a tab for each.
void indent(const Source& source, Span span, const std::string& levels, Edits& edits);

/// Equal edits count once. All must be for this text, and no two replacements may overlap.
std::string applyEdits(std::string_view text, Edits edits);

} // namespace dp::patch
