#include "patch/extents.h"

#include "reports/source_lines.h"

#include <boost/algorithm/string/split.hpp>

#include <algorithm>

namespace dp::patch {
namespace {

const Node& withoutCasts(const Node& node) {
  const Node& inner = bare(node);
  return inner.kind == Syntax::Other && inner.children.size() == 1 ? withoutCasts(inner.children[0])
                                                                   : inner;
}

/// A pragma anywhere in the file can use it.
std::optional<std::string> portableText(const Source& source, const Node& count) {
  const bool namesLocal =
      !findAll(count, [&](const Node& node) {
         return node.kind == Syntax::Name && source.variable(node.variable).automatic;
       }).empty();
  return namesLocal || count.parent->has(kInMacro) ? std::nullopt : source.oneLine(count);
}

/// Takes `calloc(COUNT, sizeof ...)` and `malloc(COUNT * sizeof ...)`, in either order.
std::optional<Extent> extentOfAllocation(const Source& source, const Node& value,
                                         std::uint64_t element) {
  const Node& call = withoutCasts(value);
  if (call.kind != Syntax::Call || !call.has(kSystem)) return std::nullopt;
  const Node* factors = nullptr;
  std::int64_t bytes = 0;
  if (call.name == "calloc" && call.children.size() == 3) {
    factors = &call.children[1];
    bytes = factors[0].constant * factors[1].constant;
  } else if (call.name == "malloc" && bare(call.children.back()).kind == Syntax::Binary &&
             bare(call.children.back()).name == "*") {
    factors = bare(call.children.back()).children.data();
    bytes = call.children.back().constant;
  }
  if (bytes <= 0 || element == 0) return std::nullopt;
  for (const int size : {0, 1}) {
    const std::optional<std::string> count = portableText(source, factors[1 - size]);
    if (factors[size].kind == Syntax::Size &&
        factors[size].constant == static_cast<std::int64_t>(element) && count)
      return Extent{*count, static_cast<std::uint64_t>(bytes)};
  }
  return std::nullopt;
}

std::optional<Extent> extentOfArgument(const Source& source, const Node& argument,
                                       std::uint64_t element) {
  const Node& name = bare(argument);
  if (name.kind != Syntax::Name || source.variable(name.variable).pointeeBytes != element)
    return std::nullopt;
  const Node* declaration = source.declarationOf(name.variable);
  if (declaration == nullptr || declaration->parent->kind == Syntax::Function) return std::nullopt;
  if (name.type.category == Category::Pointer) return extentOf(source, name.variable);
  // The size is the one expression in the declaration of an array, besides any initialiser.
  const bool sized =
      declaration->children.size() == (source.variable(name.variable).initialised ? 2U : 1U);
  const auto count = sized ? portableText(source, declaration->children.front()) : std::nullopt;
  if (!count || name.type.bytes == 0) return std::nullopt;
  return Extent{*count, name.type.bytes};
}

std::optional<Extent> extentOfParameter(const Source& source, const Node& parameter) {
  const Node& function = *parameter.parent;
  const Nodes uses = findAll(source.root(), [&](const Node& node) {
    return node.kind == Syntax::Callee && node.name == function.name;
  });
  if (function.has(kExternal) || uses.empty()) return std::nullopt;
  // A call has its callee, then its arguments; a function its parameters, then its body.
  const std::size_t position = &parameter - function.children.data() + 1;
  std::optional<Extent> common;
  for (const Node* use : uses) {
    const Node& call = *use->parent;
    if (call.kind != Syntax::Call || use != &call.children.front() ||
        call.children.size() != function.children.size())
      return std::nullopt;
    const auto extent = extentOfArgument(source, call.children[position],
                                         source.variable(parameter.variable).pointeeBytes);
    if (!extent || (common && common->count != extent->count)) return std::nullopt;
    common = extent;
  }
  return common;
}

} // namespace

bool Extent::holdsIn(const Node& function) const {
  std::vector<std::string> words;
  boost::split(words, count, [](char byte) { return !isNameByte(byte); });
  return std::ranges::none_of(findAll(function, Syntax::Variable), [&](const Node* declared) {
    return !declared->name.empty() && std::ranges::count(words, declared->name) > 0;
  });
}

std::optional<Extent> extentOf(const Source& source, std::int32_t pointer) {
  const Variable& variable = source.variable(pointer);
  const Node* declaration = source.declarationOf(pointer);
  if (declaration == nullptr || variable.external || variable.type.category != Category::Pointer)
    return std::nullopt;
  Nodes values;
  if (variable.initialised) values.push_back(&declaration->children.back());
  for (const Node* mention : mentionsOf(pointer, source.root())) {
    const Node* write = writeTo(*mention);
    if (write != nullptr ? write->name != "=" : !mention->has(kRead)) return std::nullopt;
    if (write != nullptr) values.push_back(&write->children.back());
  }
  if (declaration->parent->kind == Syntax::Function)
    return values.empty() ? extentOfParameter(source, *declaration) : std::nullopt;
  if (values.size() != 1) return std::nullopt;
  return extentOfAllocation(source, *values.front(), variable.pointeeBytes);
}

} // namespace dp::patch
