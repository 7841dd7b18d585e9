#include "patch/source.h"

#include "reports/source_lines.h"

#include <algorithm>

namespace dp::patch {
namespace {

void collect(const Node& node, const std::function<bool(const Node&)>& test, Nodes& found) {
  if (test(node)) found.push_back(&node);
  for (const Node& child : node.children) collect(child, test, found);
}

bool endsInItsLastChild(const Node& node) {
  return node.kind == Syntax::If || node.kind == Syntax::Label ||
         (isLoop(node) && node.kind != Syntax::Do);
}

std::size_t skipSpaceAndComments(std::string_view text, std::size_t at) {
  while ((at = text.find_first_not_of(" \t\r\n\f\v", at)) != std::string_view::npos) {
    if (text.substr(at).starts_with("//"))
      at = text.find_first_of("\r\n", at);
    else if (text.substr(at).starts_with("/*"))
      at = std::min(text.find("*/", at + 2), text.size()) + 2;
    else
      break;
  }
  return at;
}

} // namespace

Nodes findAll(const Node& node, const std::function<bool(const Node&)>& test) {
  Nodes found;
  collect(node, test, found);
  return found;
}

Nodes findAll(const Node& node, Syntax kind) {
  return findAll(node, [&](const Node& each) { return each.kind == kind; });
}

Nodes mentionsOf(std::int32_t variable, const Node& node) {
  return findAll(node, [&](const Node& each) {
    return each.kind == Syntax::Name && each.variable == variable;
  });
}

const Node* enclosing(const Node& node, Syntax kind) {
  const Node* around = node.parent;
  while (around != nullptr && around->kind != kind) around = around->parent;
  return around;
}

const Node& bare(const Node& node) {
  return node.kind == Syntax::Parentheses && node.children.size() == 1 ? bare(node.children[0])
                                                                       : node;
}

bool isLoop(const Node& node) { return node.kind >= Syntax::For && node.kind <= Syntax::Do; }

bool isWrite(const Node& node) {
  const std::string& op = node.name;
  if (node.kind == Syntax::Unary) return op == "++" || op == "--";
  return node.kind == Syntax::Binary && op.ends_with('=') && op != "==" && op != "!=" &&
         op != "<=" && op != ">=";
}

const Node* writeTo(const Node& target) {
  const Node& parent = *target.parent;
  if (parent.kind == Syntax::Parentheses) return writeTo(parent);
  return isWrite(parent) && &parent.children.front() == &target ? &parent : nullptr;
}

bool isStatement(const Node& node) {
  const Node& parent = *node.parent;
  switch (parent.kind) {
  case Syntax::Block: return true;
  case Syntax::Do: return &node == &parent.children.front();
  case Syntax::If: return &node != &parent.children.front();
  default: return endsInItsLastChild(parent) && &node == &parent.children.back();
  }
}

bool throwsOut(const Node& node) {
  return std::ranges::any_of(findAll(node, Syntax::Throw), [&](const Node* thrown) {
    const Node* attempt = enclosing(*thrown, Syntax::Try);
    return attempt == nullptr || !node.span.holds(attempt->span) ||
           !attempt->children.front().span.holds(thrown->span);
  });
}

Source::Source(std::string name, std::string_view text, ParsedFile parsed)
    : name_(std::move(name)), text_(text), parsed_(std::move(parsed)),
      declarations_(parsed_.variables.size()) {
  if (parsed_.renumbered)
    throw Refusal("`#line` renumbers its file, so the place is in doubt. Add the pragma to what "
                  "the file is generated from");
  link(parsed_.root);
  for (const std::string_view line : splitLines(text_))
    lineStarts_.push_back(lineStarts_.empty() ? 0 : line.data() - text_.data());
}

void Source::link(Node& node) {
  if (node.kind == Syntax::Variable) declarations_.at(node.variable) = &node;
  for (Node& child : node.children) {
    child.parent = &node;
    link(child);
  }
}

std::string_view Source::text(Span span) const {
  return text_.substr(span.begin, span.end - span.begin);
}

const Node* Source::declarationOf(std::int32_t variable) const {
  return declarations_.at(variable);
}

bool Source::isLocalTo(std::int32_t index, const Node& node) const {
  const Node* declaration = declarationOf(index);
  return variable(index).automatic && declaration != nullptr && node.span.holds(declaration->span);
}

std::optional<std::string> Source::oneLine(const Node& node) const {
  const std::string_view written = text(node.span);
  if (written.empty() || written.find_first_of("#\\\"'{") != std::string_view::npos ||
      written.find("//") != std::string_view::npos)
    return std::nullopt;
  std::string line;
  for (const char byte : written) {
    if (std::isspace(static_cast<unsigned char>(byte)) == 0)
      line += byte;
    else if (!line.ends_with(' '))
      line += ' ';
  }
  return line;
}

std::optional<std::string> Source::operand(const Node& node) const {
  using enum Syntax;
  constexpr std::array kWhole{Name, Literal, Size, Parentheses};
  const std::optional<std::string> line = oneLine(node);
  return !line || std::ranges::count(kWhole, node.kind) > 0 ? line : "(" + *line + ")";
}

bool Source::areAlike(const Node& one, const Node& other) const {
  const Node& left = bare(one);
  const Node& right = bare(other);
  const bool onlyTextTells = left.kind == Syntax::Literal || left.kind == Syntax::Size ||
                             (left.kind == Syntax::Other && left.children.empty());
  return left.kind == right.kind && left.name == right.name && left.variable == right.variable &&
         left.type.spelling == right.type.spelling &&
         (!onlyTextTells || text(left.span) == text(right.span)) &&
         std::ranges::equal(left.children, right.children,
                            [&](const Node& a, const Node& b) { return areAlike(a, b); });
}

Span Source::spanOfStatement(const Node& statement) const {
  const Node* last = &statement;
  while (endsInItsLastChild(*last) && !last->children.empty()) last = &last->children.back();
  Span span = statement.span;
  if (last->kind == Syntax::Block || text(span).ends_with(';')) return span;
  if (const std::size_t next = skipSpaceAndComments(text_, span.end);
      next < text_.size() && text_[next] == ';')
    span.end = next + 1;
  return span;
}

std::uint32_t Source::lineOf(std::uint32_t offset) const {
  return std::ranges::upper_bound(lineStarts_, offset) - lineStarts_.begin();
}

std::uint32_t Source::columnOf(std::uint32_t offset) const {
  return offset - lineStarts_.at(lineOf(offset) - 1) + 1;
}

bool Source::coversLine(const Node& node, std::uint32_t line) const {
  return lineOf(node.span.begin) <= line && line <= lineOf(node.span.end);
}

std::string_view Source::lineAbove(std::uint32_t offset) const {
  const std::size_t last = text_.substr(0, offset).find_last_not_of(" \t\r\n");
  if (last == std::string_view::npos) return {};
  const std::uint32_t start = lineStarts_.at(lineOf(last) - 1);
  return text_.substr(start, last + 1 - start);
}

Nodes Source::functionsReachedFrom(const Node& node) const {
  const Nodes functions = findAll(root(), Syntax::Function);
  Nodes reached{&node};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Node* use : findAll(*reached[next], [](const Node& each) {
           return each.kind == Syntax::Call || each.kind == Syntax::Callee;
         }))
      for (const Node* function : functions)
        if (function->name == use->name &&
            std::count(reached.begin() + 1, reached.end(), function) == 0)
          reached.push_back(function);
  }
  return {reached.begin() + 1, reached.end()};
}

} // namespace dp::patch
