#include "patch/extents.h"

#include "reports/source_lines.h"

#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace dp::patch {
namespace {

/// A pragma anywhere in the file can use it.
std::optional<std::string> portableText(const Source& source, const Node& count) {
  const bool namesLocal =
      !findAll(count, [&](const Node& node) {
         return node.kind == Syntax::Name && source.variable(node.variable).automatic;
       }).empty();
  return namesLocal || count.parent->has(kInMacro) ? std::nullopt : source.oneLine(count);
}

/// For storage whose size is not written in the elements that the pointer leads to.
std::optional<Extent> extentOfBytes(const std::string& size, std::uint64_t bytes,
                                    const Variable& pointer) {
  if (bytes % pointer.pointeeBytes != 0) return std::nullopt;
  return Extent{.count = size, .bytes = bytes, .divisor = "sizeof *" + pointer.name};
}

/// Takes `calloc(COUNT, sizeof ...)` and `malloc(COUNT * sizeof ...)`, in either order.
std::optional<Extent> extentOfAllocation(const Source& source, const Node& value,
                                         const Variable& pointer) {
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
  if (bytes <= 0) return std::nullopt;
  const std::array texts{portableText(source, factors[0]), portableText(source, factors[1])};
  for (const int size : {0, 1})
    if (const std::optional<std::string>& count = texts[1 - size];
        factors[size].kind == Syntax::Size &&
        factors[size].constant == static_cast<std::int64_t>(pointer.pointeeBytes) && count)
      return Extent{*count, static_cast<std::uint64_t>(bytes)};
  if (!texts[0] || !texts[1]) return std::nullopt;
  return extentOfBytes(fmt::format("{} * {}", source.operand(factors[0]).value(),
                                   source.operand(factors[1]).value()),
                       bytes, pointer);
}

std::optional<Extent> extentThrough(const Source& source, std::int32_t holder,
                                    const Variable& pointer, unsigned calls);

std::optional<Extent> extentOfArgument(const Source& source, const Node& argument,
                                       const Variable& pointer, unsigned calls) {
  const Node& name = withoutCasts(argument);
  const Node* declaration =
      name.kind == Syntax::Name ? source.declarationOf(name.variable) : nullptr;
  if (declaration == nullptr) return std::nullopt;
  if (name.type.category == Category::Pointer)
    return extentThrough(source, name.variable, pointer, calls + 1);
  // The size is the one expression in the declaration of an array, besides any initialiser.
  const Variable& array = source.variable(name.variable);
  const bool sized = declaration->children.size() == (array.initialised ? 2U : 1U);
  const auto count = sized ? portableText(source, declaration->children.front()) : std::nullopt;
  if (!count || name.type.bytes == 0) return std::nullopt;
  std::optional extent = Extent{*count, name.type.bytes};
  if (array.pointeeBytes != pointer.pointeeBytes)
    extent =
        extentOfBytes(fmt::format("{} * {}", source.operand(declaration->children.front()).value(),
                                  array.pointeeBytes),
                      name.type.bytes, pointer);
  if (extent) extent->holders.insert(name.variable);
  return extent;
}

std::optional<Extent> extentOfParameter(const Source& source, const Node& parameter,
                                        const Variable& pointer, unsigned calls) {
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
    auto extent = extentOfArgument(source, call.children[position], pointer, calls);
    if (!extent || (common && common->text() != extent->text())) return std::nullopt;
    if (common) extent->holders.merge(common->holders);
    common = extent;
  }
  return common;
}

/// What `holder` leads to, counted in the elements of `pointer`, which gets its value from it.
std::optional<Extent> extentThrough(const Source& source, std::int32_t holder,
                                    const Variable& pointer, unsigned calls) {
  constexpr unsigned kMostCalls = 3; // This also ends a recursion.
  const Variable& variable = source.variable(holder);
  const Node* declaration = source.declarationOf(holder);
  if (declaration == nullptr || variable.namedElsewhere ||
      variable.type.category != Category::Pointer || calls > kMostCalls)
    return std::nullopt;
  Nodes values;
  if (variable.initialised) values.push_back(&declaration->children.back());
  for (const Node* mention : mentionsOf(holder, source.root())) {
    const Node* write = writeTo(*mention);
    if (write != nullptr ? write->name != "=" : !mention->has(kRead)) return std::nullopt;
    if (write != nullptr) values.push_back(&write->children.back());
  }
  const bool isParameter = declaration->parent->kind == Syntax::Function;
  if (values.size() != (isParameter ? 0U : 1U)) return std::nullopt;
  auto extent = isParameter ? extentOfParameter(source, *declaration, pointer, calls)
                            : extentOfAllocation(source, *values.front(), pointer);
  if (extent) extent->holders.insert(holder);
  return extent;
}

} // namespace

const Node& withoutCasts(const Node& node) {
  const Node& inner = bare(node);
  // The sizes in a cast's type come before its operand.
  const bool isCast =
      inner.kind == Syntax::Cast || (inner.kind == Syntax::Other && inner.children.size() == 1);
  return isCast && !inner.children.empty() ? withoutCasts(inner.children.back()) : inner;
}

bool Extent::holdsIn(const Node& function) const {
  std::vector<std::string> words;
  boost::split(words, count, [](char byte) { return !isNameByte(byte); });
  return std::ranges::none_of(findAll(function, Syntax::Variable), [&](const Node* declared) {
    return !declared->name.empty() && std::ranges::count(words, declared->name) > 0;
  });
}

std::optional<Extent> extentOf(const Source& source, std::int32_t pointer) {
  const Variable& variable = source.variable(pointer);
  return variable.pointeeBytes == 0 ? std::nullopt : extentThrough(source, pointer, variable, 0);
}

} // namespace dp::patch
