// As much of Clang's syntax tree as patches need, as plain data. Implicit conversions are left out.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace dp::patch {

/// Bytes of a file. Within a macro, they are those of its whole use.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] bool holds(Span other) const { return begin <= other.begin && other.end <= end; }
  [[nodiscard]] bool meets(Span other) const { return begin < other.end && other.begin < end; }
  auto fields() { return std::tie(begin, end); }
  auto operator<=>(const Span&) const = default;
};

enum class Category : std::uint8_t { Other, Void, Integer, Real, Pointer, Array };

struct Type {
  Category category{};
  std::uint64_t bytes = 0; ///< 0 where that depends on a template or on the run.
  bool floating = false;   ///< It, or an element of it, is a floating-point number.
  std::string spelling;    ///< Of a number or a pointer, without qualifiers.

  [[nodiscard]] bool isNumber() const {
    return category == Category::Integer || category == Category::Real;
  }
  [[nodiscard]] bool isScalar() const { return isNumber() || category == Category::Pointer; }
  auto fields() { return std::tie(category, bytes, floating, spelling); }
};

enum class Syntax : std::uint8_t {
  Other,
  Function, ///< Its parameters, then its body. Its type is that of its result.
  Lambda,
  Variable, ///< A declaration. Its last child is any initialiser.
  Block,
  Declarations,
  For, ///< Those of its four parts that it has.
  RangeFor,
  While,
  Do,
  If,
  Label, ///< Also `case` and `default`.
  Try,
  Throw,
  Jump,
  Empty,
  Name,   ///< Of a variable.
  Callee, ///< The name of a function.
  Member,
  Subscript,
  Call,
  Unary,
  Binary, ///< Also an assignment.
  Parentheses,
  Cast,
  Literal,
  Size, ///< `sizeof`.
};

enum Trait : std::uint8_t {
  kInMacro = 1U << 0U,   ///< All of it comes from one use of a macro.
  kSystem = 1U << 1U,    ///< A call of what a system header declares.
  kUnaligned = 1U << 2U, ///< A bit-field, or less aligned than its size.
  kDynamic = 1U << 3U,   ///< A function that is virtual or variadic, or a special member.
  kRead = 1U << 4U,      ///< A name whose value is taken, and not its place.
  kExternal = 1U << 5U,  ///< A function that other files can call.
};

inline constexpr std::int32_t kNoVariable = -1;

struct Node {
  Syntax kind{};
  std::uint8_t traits = 0;
  Span span;
  std::string name; ///< Of a variable, function or member; or the operator.
  Type type;
  std::int32_t variable = kNoVariable; ///< What a Name or a Variable stands for.
  std::int64_t constant = 0; ///< The value of a `sizeof`, or of an allocation's argument; else 0.
  std::vector<Node> children;
  const Node* parent = nullptr; ///< Set by Source.

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }
  auto fields() { return std::tie(kind, traits, span, name, type, variable, constant, children); }
};

struct Variable {
  std::string name;
  bool automatic = false;
  bool namedElsewhere = false; ///< Other files can name it, and are not known not to.
  bool reference = false;
  bool initialised = false;
  Type type;
  std::uint64_t pointeeBytes = 0;

  auto fields() {
    return std::tie(name, automatic, namedElsewhere, reference, initialised, type, pointeeBytes);
  }
};

struct ParsedFile {
  std::string path;
  bool renumbered = false; ///< By `#line`.
  std::vector<Variable> variables;
  Node root; ///< Holds the functions and the global variables.

  auto fields() { return std::tie(path, renumbered, variables, root); }
};

} // namespace dp::patch
