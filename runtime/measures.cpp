// What a C library function touches. Instrumented code asks around each call of one.
#include "model/errno_format.h"
#include "runtime/runtime.h"

#include <langinfo.h>

#include <cctype>
#include <cstring>
#include <cwchar>

namespace dp::runtime {

/// As `stringBytes`, for a wide string.
std::size_t wideBytes(const wchar_t* text, std::size_t limit) DP_EXPORT("wide_bytes");
/// What a comparison of two strings reads of each, with or without regard to case.
std::size_t comparedBytes(const char* left, const char* right, std::size_t limit)
    DP_EXPORT("compared_bytes");
/// What a search reads: up to and including `found`, else `limit` bytes or the whole string.
std::size_t searchedBytes(const char* text, const char* found, std::size_t limit)
    DP_EXPORT("searched_bytes");
/// At least what parsing a number reads. Measuring the whole string would take quadratic time
/// over a buffer of many numbers.
std::size_t numberBytes(const char* text) DP_EXPORT("number_bytes");
/// The word at this address, or null for null.
const void* load(const void* address) DP_EXPORT("load");
bool formatPrintsErrno(const char* format) DP_EXPORT("prints_errno");

std::size_t stringBytes(const char* text, std::size_t limit) {
  if (text == nullptr) return 0;
  const std::size_t length = strnlen(text, limit);
  return length < limit ? length + 1 : limit;
}

std::size_t wideBytes(const wchar_t* text, std::size_t limit) {
  if (text == nullptr) return 0;
  const std::size_t most = limit / sizeof(wchar_t);
  const std::size_t length = limit == SIZE_MAX ? std::wcslen(text) : wcsnlen(text, most);
  return (length < most ? length + 1 : most) * sizeof(wchar_t);
}

std::size_t comparedBytes(const char* left, const char* right, std::size_t limit) {
  const auto folded = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  for (std::size_t i = 0; i < limit; ++i)
    if (left[i] == '\0' || folded(left[i]) != folded(right[i])) return i + 1;
  return limit;
}

std::size_t searchedBytes(const char* text, const char* found, std::size_t limit) {
  if (found != nullptr) return found - text + 1;
  return limit == SIZE_MAX ? stringBytes(text, limit) : limit;
}

std::size_t numberBytes(const char* text) {
  const auto* end = reinterpret_cast<const unsigned char*>(text);
  const auto radix = static_cast<unsigned char>(*nl_langinfo(RADIXCHAR));
  while (std::isspace(*end) != 0) ++end;
  while (std::isalnum(*end) != 0 || *end == '+' || *end == '-' || *end == radix) ++end;
  return reinterpret_cast<const char*>(end) - text + 1;
}

const void* load(const void* address) {
  const void* word = nullptr;
  if (address != nullptr) std::memcpy(static_cast<void*>(&word), address, sizeof word);
  return word;
}

bool isInstrumented(const char* code) {
  // Foreign code may start a page that follows a hole; instrumented code never does.
  constexpr std::uintptr_t kPageBytes = 4096;
  constexpr channel::Word kMark = channel::kFunctionMark;
  return reinterpret_cast<std::uintptr_t>(code) % kPageBytes >= sizeof kMark &&
         std::memcmp(code - sizeof kMark, &kMark, sizeof kMark) == 0;
}

bool formatPrintsErrno(const char* format) { return format != nullptr && printsErrno(format); }

} // namespace dp::runtime
