// How many bytes a string function touches. Instrumented code asks around each call of one.
#include "runtime/runtime.h"

#include <cctype>
#include <cstring>

namespace dp::runtime {

/// The string and its terminator, up to `limit` bytes.
std::size_t stringBytes(const char* text, std::size_t limit) DP_EXPORT("string_bytes");
/// What a comparison of two strings reads of each, with or without regard to case.
std::size_t comparedBytes(const char* left, const char* right, std::size_t limit)
    DP_EXPORT("compared_bytes");
/// What a search reads: up to and including `found`, or the whole string.
std::size_t searchedBytes(const char* text, const char* found) DP_EXPORT("searched_bytes");
/// At least what parsing a number reads. Measuring the whole string would take quadratic time
/// over a buffer of many numbers.
std::size_t numberBytes(const char* text) DP_EXPORT("number_bytes");

std::size_t stringBytes(const char* text, std::size_t limit) {
  if (text == nullptr) return 0;
  const std::size_t length = strnlen(text, limit);
  return length < limit ? length + 1 : limit;
}

std::size_t comparedBytes(const char* left, const char* right, std::size_t limit) {
  const auto folded = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  for (std::size_t i = 0; i < limit; ++i)
    if (left[i] == '\0' || folded(left[i]) != folded(right[i])) return i + 1;
  return limit;
}

std::size_t searchedBytes(const char* text, const char* found) {
  return (found != nullptr ? found - text : std::strlen(text)) + 1;
}

std::size_t numberBytes(const char* text) {
  const auto* end = reinterpret_cast<const unsigned char*>(text);
  while (std::isspace(*end) != 0) ++end;
  while (std::isalnum(*end) != 0 || *end == '+' || *end == '-' || *end == '.') ++end;
  return reinterpret_cast<const char*>(end) - text + 1;
}

} // namespace dp::runtime
