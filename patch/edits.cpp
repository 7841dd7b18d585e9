#include "patch/edits.h"

#include "reports/source_lines.h"

#include <algorithm>

namespace dp::patch {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kLineEnds = "\r\n";

std::string_view indentOf(std::string_view line) {
  return line.substr(0, line.find_first_not_of(kBlanks));
}

std::string_view lastLineOf(std::string_view text) {
  return text.substr(text.find_last_of(kLineEnds) + 1);
}

class Editor {
public:
  explicit Editor(std::string_view text) : text_(text) {}

  std::string apply(Edits edits) && {
    std::ranges::stable_sort(edits, {}, [&](const Edit& edit) { return orderOf(edit); });
    for (auto edit = edits.begin(); edit != edits.end(); ++edit)
      if (std::find(edits.begin(), edit, *edit) == edit) add(*edit);
    return std::move(result_.append(text_.substr(copied_)));
  }

private:
  /// At one offset, what ends goes first, innermost first; then what begins, outermost first.
  [[nodiscard]] std::tuple<std::size_t, Edit::Kind, std::int64_t, int>
  orderOf(const Edit& edit) const {
    const auto [begin, end] = edit.subject;
    if (edit.kind == Edit::Kind::After)
      return {pastComment(end), edit.kind, -std::int64_t{begin}, -edit.layer};
    return {begin, edit.kind, -std::int64_t{end}, edit.layer};
  }

  /// A comment at the end of a line stays with its statement.
  [[nodiscard]] std::size_t pastComment(std::size_t offset) const {
    std::string_view rest = text_.substr(offset);
    rest = rest.substr(0, rest.find_first_of(kLineEnds));
    const std::string_view words = rest.substr(indentOf(rest).size());
    const bool closed = words.starts_with("/*") && words.find("*/", 2) == words.size() - 2;
    const bool isComment = closed || (words.starts_with("//") && !words.ends_with('\\'));
    return words.empty() || isComment ? offset + rest.size() : offset;
  }

  [[nodiscard]] std::string_view lineEndNear(std::size_t offset) const {
    std::size_t at = text_.find_first_of(kLineEnds, offset);
    if (at == std::string_view::npos) at = text_.find_first_of(kLineEnds);
    if (at == std::string_view::npos) return "\n";
    return text_.substr(at, text_.substr(at).starts_with(kLineEnds) ? 2 : 1);
  }

  /// That of the first indented line below an opening brace.
  [[nodiscard]] std::string_view indentUnit() const {
    std::string_view above;
    for (const std::string_view line : splitLines(text_)) {
      if (indentOf(above).empty() && above.ends_with('{') && !indentOf(line).empty())
        return indentOf(line);
      above = line;
    }
    return "  ";
  }

  void addLine(std::string_view line) {
    for (; line.starts_with('\t'); line.remove_prefix(1)) result_ += indentUnit();
    result_ += line;
  }

  void add(const Edit& edit) {
    const std::size_t at = std::get<0>(orderOf(edit));
    if (edit.kind == Edit::Kind::Indent && at < copied_) return;
    result_ += text_.substr(copied_, at - copied_);
    copied_ = at;
    const std::string newLine =
        std::string(lineEndNear(at)) +
        std::string(indentOf(lastLineOf(text_.substr(0, edit.subject.begin))));
    if (edit.kind == Edit::Kind::Replace) {
      result_ += edit.lines.front();
      copied_ = edit.subject.end;
    } else if (edit.kind == Edit::Kind::Indent) {
      addLine(edit.lines.front());
    } else if (edit.kind == Edit::Kind::After) {
      for (const std::string& line : edit.lines) {
        result_ += newLine;
        addLine(line);
      }
      // Nothing may follow a pragma on its line.
      if (edit.lines.back().starts_with('#') && text_.find_first_of(kLineEnds, at) != at)
        result_ += newLine;
    } else {
      if (lastLineOf(result_).find_first_not_of(kBlanks) != std::string_view::npos)
        result_.erase(result_.find_last_not_of(kBlanks) + 1).append(newLine);
      for (const std::string& line : edit.lines) {
        addLine(line);
        result_ += newLine;
      }
    }
  }

  std::string_view text_;
  std::string result_;
  std::size_t copied_ = 0;
};

} // namespace

void surround(const Source& source, const Node& statement, Lines before, Lines after, Edits& edits,
              int layer) {
  if (statement.parent->kind != Syntax::Block && (before.size() > 1 || !after.empty())) {
    before.insert(before.begin(), "{");
    after.emplace_back("}");
  }
  const Span span = source.spanOfStatement(statement);
  edits.push_back({source.name(), span, Edit::Kind::Before, std::move(before), layer});
  if (!after.empty())
    edits.push_back({source.name(), span, Edit::Kind::After, std::move(after), layer});
}

void indent(const Source& source, Span span, const std::string& levels, Edits& edits) {
  for (const std::string_view line : splitLines(source.text(span))) {
    const auto at =
        static_cast<std::uint32_t>(line.data() - source.text().data() + indentOf(line).size());
    if (indentOf(line) != line)
      edits.push_back({source.name(), {at, at}, Edit::Kind::Indent, {levels}});
  }
}

std::string applyEdits(std::string_view text, Edits edits) {
  return Editor(text).apply(std::move(edits));
}

} // namespace dp::patch
