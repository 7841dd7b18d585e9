#include "patch/expected_output.h"

#include "reports/phrases.h"
#include "reports/source_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace dp::patch {
namespace {

using Pieces = std::vector<std::string_view>;

bool isBinary(std::string_view bytes) { return bytes.find('\0') != std::string_view::npos; }

bool isDigit(char byte) { return byte >= '0' && byte <= '9'; }

/// Unlike a source's, an output's line ends and BOM count.
Pieces outputLines(std::string_view bytes) {
  Pieces lines;
  for (; !bytes.empty(); bytes.remove_prefix(lines.back().size()))
    lines.push_back(bytes.substr(0, std::min(bytes.find('\n'), bytes.size()) + 1));
  return lines;
}

/// Names and numbers, with their signs; and each other mark by itself.
Pieces wordsOf(std::string_view line) {
  const auto goesOn = [&](std::size_t at, std::size_t start) {
    if (isNameByte(line[at])) return true;
    if (at + 1 == line.size() || !isDigit(line[at + 1])) return false;
    const bool mayBeSigned = at == start || line[at - 1] == 'e' || line[at - 1] == 'E';
    return line[at] == '.' || (mayBeSigned && (line[at] == '-' || line[at] == '+'));
  };
  Pieces words;
  for (std::size_t at = 0; (at = line.find_first_not_of(" \t", at)) != std::string_view::npos;) {
    std::size_t end = at;
    while (end < line.size() && goesOn(end, at)) ++end;
    words.push_back(line.substr(at, std::max<std::size_t>(1, end - at)));
    at += words.back().size();
  }
  return words;
}

std::optional<double> numberIn(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [end, fault] = std::from_chars(word.begin(), word.end(), value);
  return fault == std::errc() && end == word.end() && std::isfinite(value) ? std::optional(value)
                                                                           : std::nullopt;
}

/// What a tiny error can add by tipping the rounding; nothing for a number that is too short to
/// tell that from a real difference.
double lastPlaceOf(std::string_view word, double value) {
  constexpr int kLeastDigits = 5;
  word = word.substr(0, word.find_first_of("eE"));
  const auto digits = std::ranges::count_if(
      word.substr(std::min(word.find_first_of("123456789"), word.size())), isDigit);
  return digits < kLeastDigits ? 0
                               : 1.001 * std::pow(10, std::floor(std::log10(std::abs(value))) + 1 -
                                                          static_cast<double>(digits));
}

bool areClose(std::string_view one, std::string_view other, double tolerance) {
  const auto isDecimal = [](std::string_view word) {
    return word.find_first_of(".+-", 1) != std::string_view::npos;
  };
  const std::optional<double> a = numberIn(one);
  const std::optional<double> b = numberIn(other);
  return tolerance > 0 && a && b && (isDecimal(one) || isDecimal(other)) &&
         std::abs(*a - *b) <= std::max({tolerance * std::abs(*a), kAbsoluteTolerance,
                                        lastPlaceOf(one.size() > other.size() ? one : other, *a)});
}

std::string quotedLine(std::string_view line) {
  constexpr std::size_t kMostBytes = 70;
  line = line.substr(0, line.find_last_not_of(" \r\n") + 1);
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return fmt::format("\"{}{}\"", line.substr(0, kMostBytes), line.size() > kMostBytes ? "..." : "");
}

} // namespace

void ExpectedOutput::allowFor(const Outputs& another) {
  for (const auto& [name, bytes] : plain_) {
    const auto found = another.find(name);
    if (found != another.end() && found->second == bytes) continue;
    namesVary_ |= found == another.end();
    const Pieces lines = outputLines(bytes);
    const Pieces others = found == another.end() ? Pieces() : outputLines(found->second);
    if (lines.size() != others.size() || isBinary(bytes) || found == another.end()) {
      whollyUnsteady_.insert(name);
      continue;
    }
    for (std::size_t line = 0; line < lines.size(); ++line) {
      if (lines[line] == others[line]) continue;
      std::set<std::size_t>& unsteady = unsteady_[name][line];
      const Pieces words = wordsOf(lines[line]);
      const Pieces otherWords = wordsOf(others[line]);
      if (words.size() != otherWords.size()) unsteady.insert(kWholeLine);
      for (std::size_t word = 0; word < std::min(words.size(), otherWords.size()); ++word)
        if (words[word] != otherWords[word]) unsteady.insert(word);
    }
  }
}

std::optional<std::string> ExpectedOutput::differenceIn(const std::string& name,
                                                        std::string_view bytes,
                                                        double tolerance) const {
  const std::string& plain = plain_.at(name);
  if (isBinary(plain) || isBinary(bytes))
    return fmt::format("{} differs from byte {} on", name,
                       std::ranges::mismatch(plain, bytes).in1 - plain.begin());
  const Pieces lines = outputLines(plain);
  const Pieces others = outputLines(bytes);
  const auto known = unsteady_.find(name);
  for (std::size_t line = 0; line < std::min(lines.size(), others.size()); ++line) {
    if (lines[line] == others[line]) continue;
    const bool varies = known != unsteady_.end() && known->second.contains(line);
    const auto isSetAside = [&](std::size_t word) {
      return varies && known->second.at(line).contains(word);
    };
    if (isSetAside(kWholeLine)) continue;
    const Pieces words = wordsOf(lines[line]);
    const Pieces otherWords = wordsOf(others[line]);
    // Only a word that has changed may move the blanks around it.
    bool matches = words.size() == otherWords.size() && (varies || words != otherWords);
    for (std::size_t word = 0; matches && word < words.size(); ++word)
      matches = words[word] == otherWords[word] || isSetAside(word) ||
                areClose(words[word], otherWords[word], tolerance);
    if (!matches)
      return fmt::format("line {} of {} is {}, not {}", line + 1, name, quotedLine(others[line]),
                         quotedLine(lines[line]));
  }
  if (lines.size() == others.size()) return std::nullopt;
  return fmt::format("{} has {}, not {}", name, counted(others.size(), "line"), lines.size());
}

std::optional<std::string> ExpectedOutput::differenceIn(const Outputs& outputs,
                                                        double tolerance) const {
  for (const auto& [name, bytes] : plain_) {
    if (whollyUnsteady_.contains(name)) continue;
    const auto found = outputs.find(name);
    if (found == outputs.end()) return name + " is missing";
    if (found->second == bytes) continue;
    if (auto difference = differenceIn(name, found->second, tolerance)) return difference;
  }
  for (const auto& [name, bytes] : outputs)
    if (!plain_.contains(name) && !namesVary_) return name + " is new";
  return std::nullopt;
}

std::vector<std::string> ExpectedOutput::setAside() const {
  constexpr std::size_t kMostRanges = 6;
  std::vector<std::string> phrases;
  for (const std::string& name : whollyUnsteady_) phrases.push_back("all of " + name);
  for (const auto& [name, unsteady] : unsteady_) {
    if (whollyUnsteady_.contains(name)) continue;
    std::vector<std::uint32_t> lines;
    for (const auto& [line, words] : unsteady) lines.push_back(line + 1);
    phrases.push_back(fmt::format("words in {} of {}, as in {}", lineList(lines, kMostRanges), name,
                                  quotedLine(outputLines(plain_.at(name)).at(lines.front() - 1))));
  }
  return phrases;
}

} // namespace dp::patch
