// A source file with its tree, and the questions that patches ask of them.
#pragma once

#include "model/error.h"
#include "patch/syntax.h"

#include <functional>
#include <optional>

namespace dp::patch {

/// Why a finding gets no pragma, and what to do by hand.
class Refusal : public Error {
public:
  using Error::Error;
};

using Nodes = std::vector<const Node*>;

/// The node and all below it that pass the test, in the source's order.
Nodes findAll(const Node& node, const std::function<bool(const Node&)>& test);
Nodes findAll(const Node& node, Syntax kind);
Nodes mentionsOf(std::int32_t variable, const Node& node);

/// The nearest ancestor of that kind, if any.
const Node* enclosing(const Node& node, Syntax kind);

/// Without its parentheses.
const Node& bare(const Node& node);

bool isLoop(const Node& node);
/// An assignment, `++` or `--`. Its target is its first child.
bool isWrite(const Node& node);
/// The write whose target this is, if any.
const Node* writeTo(const Node& target);
/// Whether an expression or a loop stands where a pragma may precede it.
bool isStatement(const Node& node);
/// A `throw` that no `try` within the node surrounds.
bool throwsOut(const Node& node);

class Source {
public:
  /// `name` is the file's in the findings. `text` must outlive this.
  Source(std::string name, std::string_view text, ParsedFile parsed);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view text(Span span) const;
  [[nodiscard]] const Node& root() const { return parsed_.root; }
  [[nodiscard]] const Variable& variable(std::int32_t index) const {
    return parsed_.variables.at(index);
  }
  [[nodiscard]] const Node* declarationOf(std::int32_t variable) const;
  /// Whether each run of the node has its own.
  [[nodiscard]] bool isLocalTo(std::int32_t variable, const Node& node) const;

  /// Its text as one line of a pragma; nothing if it holds a comment, a directive or braces.
  [[nodiscard]] std::optional<std::string> oneLine(const Node& node) const;
  /// The same, in parentheses if an operator beside it could take it apart.
  [[nodiscard]] std::optional<std::string> operand(const Node& node) const;
  /// Whether two expressions are written alike, and name the same variables.
  [[nodiscard]] bool areAlike(const Node& one, const Node& other) const;
  /// With its semicolon.
  [[nodiscard]] Span spanOfStatement(const Node& statement) const;

  [[nodiscard]] std::uint32_t lineOf(std::uint32_t offset) const;
  [[nodiscard]] std::uint32_t columnOf(std::uint32_t offset) const;
  [[nodiscard]] bool coversLine(const Node& node, std::uint32_t line) const;
  /// The nearest line above the offset's that is not blank.
  [[nodiscard]] std::string_view lineAbove(std::uint32_t offset) const;

  /// The functions of this file that running the node may lead to, going by their names.
  [[nodiscard]] Nodes functionsReachedFrom(const Node& node) const;

private:
  void link(Node& node);

  std::string name_;
  std::string_view text_;
  ParsedFile parsed_;
  Nodes declarations_; ///< By variable.
  std::vector<std::uint32_t> lineStarts_;
};

} // namespace dp::patch
