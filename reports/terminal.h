// The one way by which text reaches the terminal formats: made harmless, then coloured.
#pragma once

#include "reports/text.h"

namespace dp {

enum class Ink : std::uint8_t { Plain, Bold, Faint, Green, Yellow, Red, Magenta, Cyan };

Ink inkOf(Verdict verdict);

std::string paint(TextStyle style, Ink ink, std::string_view text);

/// One line, as a compiler prints it: "a.c:4:2: note: text".
std::string message(TextStyle style, const Location& where, Ink ink, std::string_view tag,
                    std::string_view text);

/// What the summary and the full text open with: counts, and any warning about the runs.
std::string renderHeading(const Findings& findings, TextStyle style);

} // namespace dp
