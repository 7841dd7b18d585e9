#include "cli/words.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace dp::cli {
namespace {

bool isOneOf(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

bool backslashEscapes(char next, char openQuote, Quoting quoting) {
  if (openQuote == 0 || quoting == Quoting::ResponseFile) return true;
  return openQuote == '"' && isOneOf(next, "\"\\$`");
}

bool needsNoQuotes(unsigned char c) {
  return c >= 0x80 || std::isalnum(c) != 0 || isOneOf(static_cast<char>(c), "%+,-./:=@_");
}

std::string quoted(const std::string& word) {
  if (!word.empty() && std::ranges::all_of(word, needsNoQuotes)) return word;
  std::string text = "'";
  for (const char c : word) {
    // The two readers agree on these characters only outside quotes.
    if (isOneOf(c, "'\\"))
      text += {'\'', '\\', c, '\''};
    else
      text += c;
  }
  return text + "'";
}

} // namespace

std::vector<std::string> splitWords(std::string_view text, Quoting quoting) {
  std::vector<std::string> words;
  bool inWord = false;
  char openQuote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (openQuote == 0 && isOneOf(c, " \t\r\n")) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true)) words.emplace_back();
    if (c == '\\' && i + 1 < text.size() && backslashEscapes(text[i + 1], openQuote, quoting))
      words.back() += text[++i];
    else if (openQuote == 0 && isOneOf(c, "'\""))
      openQuote = c;
    else if (c == openQuote)
      openQuote = 0;
    else
      words.back() += c;
  }
  return words;
}

std::string joinWords(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    line += quoted(word);
  }
  return line;
}

} // namespace dp::cli
