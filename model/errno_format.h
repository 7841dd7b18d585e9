// The compiler asks this of a literal format, and the runtime of any other.
#pragma once

#include <cstring>

namespace dp {

/// Whether a `printf` format has the conversion `%m`, which prints the text of `errno`.
inline bool printsErrno(const char* format) {
  while ((format = std::strchr(format, '%')) != nullptr) {
    format += 1 + std::strspn(format + 1, "-+ #'.*0123456789");
    if (*format == 'm') return true;
    if (*format == '%') ++format;
  }
  return false;
}

} // namespace dp
