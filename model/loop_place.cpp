#include "model/loop_place.h"

#include "model/error.h"

#include <charconv>
#include <filesystem>
#include <utility>

namespace dp {
namespace {

/// Takes `:NUMBER` off the end of the text. 0 if there is none.
std::uint32_t takeNumber(std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) return 0;
  std::uint32_t number = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data() + colon + 1, end, number).ptr != end || number == 0) return 0;
  text.erase(colon);
  return number;
}

} // namespace

LoopPlace::LoopPlace(std::string text) : text_(std::move(text)), wanted_{text_} {
  wanted_.line = takeNumber(wanted_.file);
  if (const std::uint32_t line = takeNumber(wanted_.file); line != 0)
    wanted_.column = std::exchange(wanted_.line, line);
  if (wanted_.line == 0 || wanted_.file.empty())
    throw Error("a loop is named as FILE:LINE, such as src/solver.c:42, and not as `{}`", text_);
  // Facts hold real paths.
  const std::filesystem::path path = std::filesystem::path(wanted_.file).lexically_normal();
  wanted_.file = path.is_absolute() || *path.begin() == ".."
                     ? std::filesystem::weakly_canonical(std::filesystem::absolute(path))
                     : "/" / path;
}

bool LoopPlace::names(const Location& where) const {
  return where.line == wanted_.line && (wanted_.column == 0 || where.column == wanted_.column) &&
         ("/" + where.file).ends_with(wanted_.file);
}

} // namespace dp
