#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace dp {

/// A fault that the user can mend. Its text says what was needed, what was found and the remedy.
class Error : public std::runtime_error {
public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

} // namespace dp
