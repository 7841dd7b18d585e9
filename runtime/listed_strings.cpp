// Follows a printf format through a `va_list`, to find the strings that `vprintf` and its kin read.
#include "runtime/runtime.h"

#include <cstdarg>
#include <cstring>

namespace dp::runtime {

struct Text {
  const char* start;
  std::size_t bytes;
};

/// What the format's `%s` number `index` reads. The start is null only if there is no such `%s`
/// and the whole format could be followed.
Text listedString(const char* format, std::va_list list, std::size_t index)
    DP_EXPORT("listed_string");

namespace {

constexpr Text kNothingKnown{"", 0};

bool isOneOf(char c, const char* set) { return c != '\0' && std::strchr(set, c) != nullptr; }

/// Reads a width or a precision.
long takeAmount(const char*& format, std::va_list list) {
  if (*format == '*') {
    ++format;
    return va_arg(list, int);
  }
  long amount = 0;
  for (; isOneOf(*format, "0123456789"); ++format) amount = amount * 10 % INT_MAX + (*format - '0');
  return amount;
}

Text follow(const char* format, std::va_list list, std::size_t index) {
  while ((format = std::strchr(format, '%')) != nullptr) {
    format += 1 + std::strspn(format + 1, "-+ #0'");
    takeAmount(format, list);
    const std::size_t limit = *format == '.' ? takeAmount(++format, list) : SIZE_MAX;
    const char* size = format;
    format += std::strspn(format, "hljztLq");
    const bool plain = size == format;
    const char conversion = *format++;
    if (conversion == 's' && plain) {
      const char* text = va_arg(list, const char*);
      if (index-- == 0)
        return text == nullptr ? kNothingKnown : Text{text, stringBytes(text, limit)};
    } else if (isOneOf(conversion, "diouxXcp")) {
      va_arg(list, long); // Each integer and pointer takes one word.
    } else if (isOneOf(conversion, "aAeEfFgG") && *size == 'L') {
      va_arg(list, long double);
    } else if (isOneOf(conversion, "aAeEfFgG") && format - size <= 2) {
      va_arg(list, double);
    } else if (!isOneOf(conversion, "%m")) {
      return kNothingKnown;
    }
  }
  return {};
}

} // namespace

Text listedString(const char* format, std::va_list list, std::size_t index) {
  if (format == nullptr) return {};
  std::va_list copy;
  va_copy(copy, list);
  const Text text = follow(format, copy, index);
  va_end(copy);
  return text;
}

} // namespace dp::runtime
