#pragma once

#include "model/terms.h"

namespace dp {

/// A loop as the user names it: FILE:LINE or FILE:LINE:COLUMN, where FILE is the end of its path.
class LoopPlace {
public:
  /// Throws an Error if the text has another form.
  explicit LoopPlace(std::string text);

  [[nodiscard]] bool names(const Location& where) const;
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::uint32_t line() const { return wanted_.line; }

private:
  std::string text_;
  Location wanted_;
};

} // namespace dp
