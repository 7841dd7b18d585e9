#include "static/library_effects.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>

#include <deque>

namespace dp {

using namespace llvm;

namespace {

constexpr StringLiteral kTable =
#include "library_effects.inc"
    ;

Operand parseOperand(StringRef text) {
  using enum Operand::Kind;
  Operand operand;
  text = text.trim();
  while (text.consume_front("@")) ++operand.loads;
  if (!text.getAsInteger(10, operand.number)) return operand;
  const bool argument = text.starts_with("a") && !text.drop_front().getAsInteger(10, operand.number);
  operand.kind = StringSwitch<Operand::Kind>(text)
                     .Case("result", Result)
                     .Case("string", String)
                     .Case("compared", Compared)
                     .Case("searched", Searched)
                     .Case("numeral", Numeral)
                     .Default(argument ? Argument : Name);
  operand.name = text;
  return operand;
}

std::vector<Operand> parseProduct(StringRef text) {
  std::vector<Operand> factors;
  if (text.trim().empty()) return factors;
  for (const StringRef factor : split(text, '*')) factors.push_back(parseOperand(factor));
  return factors;
}

Effect parseEffect(StringRef text) {
  using enum Effect::Kind;
  const auto [verb, operands] = text.trim().rtrim(')').split('(');
  const auto kind = StringSwitch<std::optional<Effect::Kind>>(verb)
                        .Case("read", Read)
                        .Case("write", Write)
                        .Case("allocate", Allocate)
                        .Case("free", Free)
                        .Case("reallocate", Reallocate)
                        .Case("state", State)
                        .Case("print", Print)
                        .Case("scan", Scan)
                        .Case("leave", Leave)
                        .Case("callback", Callback)
                        .Default(std::nullopt);
  if (!kind) report_fatal_error("dp-hybrid: unknown library effect: " + text);
  const auto [subject, size] = operands.split(',');
  const auto [factors, limit] = size.split('<');
  return {*kind, parseOperand(subject), parseProduct(factors), parseProduct(limit)};
}

class Table {
public:
  Table() {
    SmallVector<StringRef> names;
    for (const StringRef line : split(kTable, '\n')) {
      const StringRef entry = line.split('#').first;
      const auto [more, text] = entry.split(':');
      SplitString(more, names);
      if (!entry.contains(':')) continue;
      Effects& effects = entries_.emplace_back();
      if (text.trim() != "pure")
        for (const StringRef effect : split(text, ';')) effects.push_back(parseEffect(effect));
      for (StringRef name : names) {
        if (name.consume_back("*"))
          byPrefix_.emplace_back(name, &effects);
        else
          byName_[name] = &effects;
      }
      names.clear();
    }
  }

  [[nodiscard]] const Effects* find(StringRef name) const {
    if (const Effects* exact = byName_.lookup(name)) return exact;
    for (const auto& [prefix, effects] : byPrefix_)
      if (name.starts_with(prefix)) return effects;
    return nullptr;
  }

private:
  std::deque<Effects> entries_;
  StringMap<const Effects*> byName_;
  std::vector<std::pair<StringRef, const Effects*>> byPrefix_;
};

/// A program may give a libc name, such as `index` or `y1`, to a function of its own.
bool fits(const Operand& operand, const CallBase& call, bool isPointer) {
  const Type* type = call.getType();
  if (operand.kind == Operand::Kind::Argument) {
    if (operand.number >= call.arg_size()) return false;
    type = call.getArgOperand(operand.number)->getType();
  } else if (operand.kind == Operand::Kind::Searched) {
    return type->isPointerTy();
  } else if (operand.kind != Operand::Kind::Result) {
    return true;
  }
  return isPointer || operand.loads > 0 ? type->isPointerTy() : type->isIntegerTy();
}

bool fits(const Effect& effect, const CallBase& call) {
  const auto isCount = [&](const Operand& operand) { return fits(operand, call, false); };
  return fits(effect.subject, call, true) && all_of(effect.factors, isCount) &&
         all_of(effect.limit, isCount);
}

const Table& table() {
  static const Table parsed;
  return parsed;
}

} // namespace

bool isInEffectsTable(std::string_view symbol) { return table().find(symbol) != nullptr; }

const Effects* libraryEffects(const CallBase& call) {
  const auto* callee = dyn_cast<Function>(call.getCalledOperand());
  if (callee == nullptr || !callee->isDeclaration() || callee->isIntrinsic()) return nullptr;
  const Effects* effects = table().find(callee->getName());
  if (effects == nullptr) return nullptr;
  return all_of(*effects, [&](const Effect& effect) { return fits(effect, call); }) ? effects
                                                                                    : nullptr;
}

} // namespace dp
