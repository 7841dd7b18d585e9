#include "reports/header_spelling.h"

#include "reports/tokens.h"

#include <algorithm>
#include <span>

namespace dp {
namespace {

constexpr std::uint32_t kMostHeaderLines = 20;

/// One of a header's parts. A pair of brackets and all that it holds is one word.
using Words = std::span<const std::string_view>;

bool isBracketed(std::string_view word) { return word.find_first_of("([{") == 0; }

/// The parts between the semicolons; none unless the text starts with a whole `for` header.
std::vector<std::vector<std::string_view>> partsOfHeader(Words tokens) {
  if (tokens.size() < 2 || tokens[0] != "for" || tokens[1] != "(") return {};
  std::vector<std::vector<std::string_view>> parts(1);
  int depth = 0;
  for (const std::string_view token : tokens.subspan(2)) {
    std::vector<std::string_view>& words = parts.back();
    if (depth > 0)
      words.back() = {words.back().begin(), token.end()};
    else if (token == ")")
      return parts;
    else if (token == ";")
      parts.emplace_back();
    else
      words.push_back(token);
    if (isBracketed(token)) ++depth;
    if (token.find_first_of(")]}") == 0) --depth;
  }
  return {};
}

std::string joined(Words words) {
  std::string text;
  for (const std::string_view word : words) text += isBracketed(word) ? "()" : word;
  return text;
}

/// The name that ends the words, with its namespaces.
std::string lastName(Words words) {
  std::size_t first = words.size() - 1;
  while (first >= 3 && words[first - 1] == ":" && words[first - 2] == ":") first -= 3;
  return joined(words.subspan(first));
}

bool compares(std::string_view test, const std::string& counter) {
  return std::ranges::any_of(std::array{"<", "<=", ">", ">=", "!="}, [&](const char* relation) {
    return test.starts_with(counter + relation) || test.ends_with(relation + counter);
  });
}

bool steps(std::string_view step, const std::string& counter) {
  if (step.find(',') != std::string_view::npos) return false;
  if (step.starts_with(counter + "=") && step.ends_with("+" + counter)) return true;
  return std::ranges::any_of(std::array<std::string, 2>{"+", "-"}, [&](const std::string& sign) {
    const std::string sum = counter + "=" + counter + sign;
    if (!step.starts_with(sum))
      return step == counter + sign + sign || step == sign + sign + counter ||
             step.starts_with(counter + sign + "=");
    // In `i = i + a + b`, the counter is no operand of the outer sum.
    for (std::size_t at = sum.size() + 1; at < step.size(); ++at)
      if (step[at] == '+' || (step[at] == '-' && step.substr(at, 2) != "->")) return false;
    return true;
  });
}

std::string withEquals(Words declarator, std::string_view bracketed) {
  const std::string_view value = bracketed.substr(1, bracketed.size() - 2);
  return std::string(declarator.front().begin(), declarator.back().end()) + " = " +
         std::string(tokensOf(value).empty() ? "0" : value);
}

} // namespace

void checkHeaderSpelling(LoopFinding& loop, SourceLines& sources) {
  if (!loop.canonical) return;
  const std::string text = textOf(loop, sources, kMostHeaderLines);
  const auto parts = partsOfHeader(tokensOf(text));
  if (parts.size() < 2) return;
  loop.canonical = false;
  if (parts.size() != 3 || parts[0].size() < 2) return;

  const Words start = parts[0];
  const std::size_t equals = std::ranges::find(start, "=") - start.begin();
  const bool isDirect =
      equals == start.size() || (equals + 2 == start.size() && start.back().starts_with('{'));
  const Words declarator = start.first(std::min(equals, start.size() - 1));
  if (declarator.empty()) return;
  const std::string counter = lastName(declarator);
  if (!compares(joined(parts[1]), counter) || !steps(joined(parts[2]), counter)) return;
  if (isDirect) {
    const std::string_view written(start.front().begin(), start.back().end());
    if (!isBracketed(start.back()) || written.find('\n') != std::string_view::npos) return;
    loop.respeltStart = withEquals(declarator, start.back());
  }
  loop.canonical = true;
}

} // namespace dp
