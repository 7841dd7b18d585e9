#include "static/formats.h"

#include "model/errno_format.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstrTypes.h>

namespace dp {

using namespace llvm;

namespace {

/// All of a call's effects must fit in one event.
constexpr std::size_t kMaxPointers = 64;

Operand number(std::uint64_t value) { return {Operand::Kind::Number, value}; }
Operand argument(unsigned position) { return {Operand::Kind::Argument, position}; }

class FormatReader {
public:
  FormatReader(const Effect& format, const CallBase& call, StringRef text)
      : call_(call), text_(text), next_(format.subject.number + 1) {}

  /// Each of these reads one conversion, from just after its `%`.
  bool print() {
    text_ = text_.ltrim("-+ #0'");
    if (text_.consume_front("*")) ++next_;
    text_ = text_.drop_while(isDigit);
    std::vector<Operand> limit;
    if (text_.consume_front("."))
      limit = {text_.consume_front("*") ? argument(next_++) : number(takeNumber())};
    if (!limit.empty() && limit.front().kind == Operand::Kind::Argument &&
        !passes(limit.front().number, Type::IntegerTyID))
      return false;
    const StringRef size = takeSize();
    const char conversion = take();
    if (conversion == '%' || conversion == 'm') return true;
    if (conversion == 's')
      return size.empty() &&
             add({.kind = Effect::Kind::Read, .measure = Effect::Measure::String, .limit = limit});
    ++next_;
    return StringRef("diouxXcpaAeEfFgG").contains(conversion);
  }

  bool scan() {
    const bool skipped = text_.consume_front("*");
    const std::uint64_t width = takeNumber();
    const StringRef size = takeSize();
    const char conversion = take();
    if (conversion == '[') {
      text_.consume_front("^");
      text_ = text_.substr(1).split(']').second;
    }
    if (skipped || conversion == '%') return true;
    Effect write{Effect::Kind::Write};
    // The result does not tell whether the scan got as far as a `%n`.
    if (conversion == 'n')
      write.kind = Effect::Kind::Update;
    else
      write.guard = {Guard::Kind::AtLeast, ++matches_};
    if (StringRef("s[").contains(conversion) && size.empty())
      write.measure = Effect::Measure::String;
    else if (conversion == 'c' && size.empty())
      write.factors = {number(std::max<std::uint64_t>(width, 1))};
    else if (StringRef("diouxXn").contains(conversion))
      write.factors = {
          number(StringSwitch<unsigned>(size).Case("", 4).Case("h", 2).Case("hh", 1).Default(8))};
    else if (StringRef("aAeEfFgG").contains(conversion))
      write.factors = {number(StringSwitch<unsigned>(size).Case("", 4).Case("l", 8).Default(16))};
    else
      return false;
    return add(std::move(write));
  }

  bool toNextConversion() {
    text_ = text_.drop_until([](char c) { return c == '%'; });
    return text_.consume_front("%");
  }

  Effects effects;

private:
  char take() {
    const char first = text_.empty() ? '?' : text_.front();
    text_ = text_.substr(1);
    return first;
  }

  std::uint64_t takeNumber() {
    std::uint64_t value = 0;
    text_.consumeInteger(10, value);
    return value;
  }

  StringRef takeSize() {
    const StringRef size = text_.take_front(text_.find_first_not_of("hljztLq"));
    text_ = text_.drop_front(size.size());
    return size;
  }

  [[nodiscard]] bool passes(unsigned argument, Type::TypeID type) const {
    const unsigned position = operandOf(call_, argument);
    return position < call_.arg_size() &&
           call_.getArgOperand(position)->getType()->getTypeID() == type;
  }

  bool add(Effect effect) {
    if (!passes(next_, Type::PointerTyID) || effects.size() == kMaxPointers) return false;
    effect.subject = argument(next_++);
    effects.push_back(std::move(effect));
    return true;
  }

  const CallBase& call_;
  StringRef text_;
  unsigned next_;
  unsigned matches_ = 0;
};

} // namespace

bool mayPrintErrno(const Effect& effect, const CallBase& call) {
  if (effect.kind != Effect::Kind::Print && effect.kind != Effect::Kind::PrintList) return false;
  StringRef text;
  return !getConstantStringInfo(call.getArgOperand(operandOf(call, effect.subject.number)), text) ||
         printsErrno(text.str().c_str());
}

std::optional<Effects> effectsOfFormat(const Effect& format, const CallBase& call) {
  const unsigned position = operandOf(call, format.subject.number);
  if (none_of(drop_begin(call.args(), position + 1),
              [](const Use& value) { return value->getType()->isPointerTy(); }))
    return Effects{{Effect::Kind::Read, format.subject, {}, Effect::Measure::String}};

  StringRef text;
  if (!getConstantStringInfo(call.getArgOperand(position), text)) return std::nullopt;
  FormatReader reader(format, call, text);
  while (reader.toNextConversion())
    if (!(format.kind == Effect::Kind::Print ? reader.print() : reader.scan())) return std::nullopt;
  return std::move(reader.effects);
}

} // namespace dp
