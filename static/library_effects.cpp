#include "static/library_effects.h"

#include "model/files.h"
#include "static/debug_info.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <deque>

namespace dp {

using namespace llvm;

namespace {

constexpr StringLiteral kTable =
#include "library_effects.inc"
    ;

constexpr const char* kUserFile = "dp-hybrid.effects";

bool isWordCharacter(char c) { return isAlnum(c) || c == '_'; }

/// Reads what follows an entry's colon. After a fault it only winds down.
class EffectsParser {
public:
  explicit EffectsParser(StringRef text) : text_(text) {}

  Effects parse() {
    Effects effects;
    if (!takeWord("pure")) {
      effects.push_back(effect());
      while (take(";") && !atEnd()) effects.push_back(effect());
    }
    take(";");
    if (!atEnd()) expected(effects.empty() ? "nothing after `pure`" : "`;` between effects");
    return effects;
  }

  std::string fault;

private:
  static constexpr unsigned kMaxDepth = 16;

  Effect effect() {
    using enum Effect::Kind;
    const auto kind = StringSwitch<std::optional<Effect::Kind>>(peekWord())
                          .Case("read", Read)
                          .Case("write", Write)
                          .Case("update", Update)
                          .Case("allocate", Allocate)
                          .Case("free", Free)
                          .Case("reallocate", Reallocate)
                          .Case("keep", Keep)
                          .Case("state", State)
                          .Case("stream", Stream)
                          .Case("print", Print)
                          .Case("vprint", PrintList)
                          .Case("scan", Scan)
                          .Case("leave", Leave)
                          .Case("callback", Callback)
                          .Case("errno", Errno)
                          .Default(std::nullopt);
    if (!kind)
      expected("`pure`, or an effect such as read, write, update, allocate, free or state");
    word();
    Effect effect{kind.value_or(Leave)};
    if (is_contained({Leave, Errno}, effect.kind) ||
        (effect.kind == Callback && !text_.ltrim().starts_with("(")))
      return effect;
    require("(");
    effect.subject = subject(effect.kind);
    if (is_contained({Read, Write, Update, Allocate, Reallocate}, effect.kind)) {
      if (!take(",")) expected("`,` and a number of bytes");
      extent(effect);
    }
    require(")");
    if (is_contained({Read, Write, Update, Allocate}, effect.kind) && takeWord("if"))
      effect.guard = guard();
    return effect;
  }

  Operand subject(Effect::Kind kind) {
    using enum Effect::Kind;
    const StringRef start = text_;
    Operand subject = operand();
    const bool plain = subject.steps.empty();
    const bool isArgument = subject.kind == Operand::Kind::Argument;
    if (is_contained({Print, PrintList, Scan, Keep}, kind) && !(isArgument && plain))
      expectedAt(start, "an argument such as `a0`");
    if (is_contained({Free, Reallocate, Stream, Callback}, kind) && !isArgument)
      expectedAt(start, "a pointer from an argument such as `a0`");
    if (subject.kind == Operand::Kind::Number ||
        (subject.kind == Operand::Kind::Name && !(kind == State && plain)))
      expectedAt(start, "a pointer such as `a0` or `result`");
    return subject;
  }

  void extent(Effect& effect) {
    using enum Effect::Measure;
    effect.measure = StringSwitch<Effect::Measure>(peekWord())
                         .Case("string", String)
                         .Case("wide", Wide)
                         .Case("compared", Compared)
                         .Case("searched", Searched)
                         .Case("numeral", Numeral)
                         .Case("mpi", Mpi)
                         .Default(None);
    if (effect.measure == None) {
      effect.factors = product();
    } else if (word(); effect.measure == Mpi) {
      effect.message = message();
    } else if (take("(")) {
      effect.measured = subject(Effect::Kind::Read);
      require(")");
    }
    if (take("<")) effect.limit = product();
  }

  std::vector<Operand> message() {
    constexpr std::size_t kMostParts = 4;
    std::vector<Operand> parts;
    require("(");
    do {
      parts.push_back(subject(Effect::Kind::Keep));
    } while (parts.size() < kMostParts && take(","));
    if (parts.size() < 2) expected("`,` and the argument with the datatype");
    require(")");
    return parts;
  }

  std::vector<Operand> product() {
    std::vector<Operand> factors;
    do {
      const StringRef start = text_;
      const Operand& factor = factors.emplace_back(operand());
      if (factor.kind == Operand::Kind::Name || !yieldsNumber(factor))
        expectedAt(start, "a number of bytes such as `8`, `a1` or `string`");
    } while (take("*"));
    return factors;
  }

  static bool yieldsNumber(const Operand& factor) {
    for (const Operand::Step& step : reverse(factor.steps))
      if (step.kind != Operand::Step::Kind::Add)
        return step.kind == Operand::Step::Kind::Load && factor.kind != Operand::Kind::Number;
    return factor.kind != Operand::Kind::Global;
  }

  Guard guard() {
    const StringRef start = text_;
    Guard guard{.tested = operand()};
    if (!guard.tested.steps.empty() ||
        !is_contained({Operand::Kind::Result, Operand::Kind::Argument}, guard.tested.kind))
      expectedAt(start, "`result` or an argument after `if`");
    if (take("!="))
      guard.kind = Guard::Kind::Unequal;
    else if (take(">="))
      guard.kind = Guard::Kind::AtLeast;
    else if (!take("=="))
      expected("`==`, `!=` or `>=`");
    guard.number = number();
    return guard;
  }

  Operand operand(unsigned depth = 0) {
    Operand operand = primary(depth);
    if (take("+")) operand.steps.push_back({Operand::Step::Kind::Add, number()});
    return operand;
  }

  Operand primary(unsigned depth) {
    if (depth > kMaxDepth) expected("fewer levels of `@` and `(`");
    if (take("@")) {
      Operand pointer = primary(depth + 1);
      pointer.steps.push_back({Operand::Step::Kind::Load});
      return pointer;
    }
    const StringRef locator = is_contained({"tree", "heap"}, peekWord()) ? word() : "";
    if (take("(")) {
      Operand inner = operand(depth + 1);
      require(")");
      if (!locator.empty()) inner.steps.push_back({Operand::Step::Kind::Locate, 0, locator.str()});
      return inner;
    }
    const bool global = take("&");
    const StringRef text = locator.empty() ? word() : locator;
    if (text.empty()) expected("an operand such as `a0`");
    Operand operand{global ? Operand::Kind::Global : Operand::Kind::Name, 0, text.str()};
    if (global) return operand;
    if (text == "result") operand.kind = Operand::Kind::Result;
    if (!text.getAsInteger(10, operand.number)) operand.kind = Operand::Kind::Number;
    if (std::uint8_t position = 0;
        text.starts_with("a") && !text.substr(1).getAsInteger(10, position))
      operand = {Operand::Kind::Argument, position};
    return operand;
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    if (peekWord().getAsInteger(10, value)) expected("a number");
    word();
    return value;
  }

  [[nodiscard]] bool atEnd() const { return text_.ltrim().empty(); }
  [[nodiscard]] StringRef peekWord() const { return text_.ltrim().take_while(isWordCharacter); }
  bool takeWord(StringRef wanted) { return peekWord() == wanted && take(wanted); }

  StringRef word() {
    const StringRef found = peekWord();
    take(found);
    return found;
  }

  bool take(StringRef token) {
    text_ = text_.ltrim();
    return text_.consume_front(token);
  }

  void require(StringRef token) {
    if (!take(token)) expected("`" + token + "`");
  }

  void expected(const Twine& what) { expectedAt(text_, what); }

  void expectedAt(StringRef rest, const Twine& what) {
    rest = rest.trim();
    if (fault.empty())
      fault = ("expected " + what + ", found " +
               (rest.empty() ? "the end of the line" : "`" + rest.take_front(40).str() + "`"))
                  .str();
    text_ = {};
  }

  StringRef text_;
};

struct Entry {
  Effects effects;
  std::string place; ///< FILE:LINE.
};

class Table {
public:
  /// Returns the faults. A name that is in the table already keeps its entry.
  std::vector<std::string> add(StringRef text, StringRef file) {
    std::vector<std::string> faults;
    SmallVector<StringRef> names;
    StringSet<> namedHere;
    std::string place;
    text.consume_front("\xEF\xBB\xBF");
    for (unsigned number = 1; !text.empty(); ++number) {
      const StringRef line = takeLine(text).split('#').first;
      if (line.trim().empty()) continue;
      place = (file + ":" + Twine(number)).str();
      const std::size_t colon = findColon(line);
      std::string fault = addNames(line.take_front(colon), names, namedHere);
      if (colon != StringRef::npos) {
        std::string effects = line.substr(colon + 1).str();
        for (; continues(effects, text); ++number) effects += takeLine(text).split('#').first;
        if (fault.empty()) fault = addEntry(names, effects, place);
      }
      if (colon != StringRef::npos || !fault.empty()) names.clear();
      if (!fault.empty()) faults.push_back((Twine(place) + ": " + fault).str());
    }
    if (!names.empty())
      faults.push_back((place + ": expected `:` and effects after `" + names.back() + "`").str());
    return faults;
  }

  [[nodiscard]] const Entry* find(StringRef name) const {
    if (const Entry* exact = byName_.lookup(name)) return exact;
    for (const auto& [prefix, entry] : byPrefix_)
      if (name.starts_with(prefix)) return entry;
    return nullptr;
  }

  [[nodiscard]] bool empty() const { return entries_.empty(); }

private:
  static StringRef takeLine(StringRef& text) {
    const StringRef line = text.take_front(text.find_first_of("\r\n"));
    text = text.drop_front(line.size());
    if (!text.consume_front("\r\n")) text = text.substr(1);
    return line;
  }

  /// Effects go on, after the colon or a semicolon, in an indented line that starts no entry.
  static bool continues(StringRef effects, StringRef rest) {
    const StringRef next = takeLine(rest).split('#').first;
    effects = effects.trim();
    return (effects.empty() || effects.ends_with(";")) && next.ltrim().size() < next.size() &&
           !next.contains(':');
  }

  /// The `::` of a C++ name does not count.
  static std::size_t findColon(StringRef line) {
    std::size_t colon = line.find(':');
    while (line.substr(colon).starts_with("::")) colon = line.find(':', colon + 2);
    return colon;
  }

  static std::string addNames(StringRef text, SmallVectorImpl<StringRef>& names,
                              StringSet<>& namedHere) {
    const std::size_t known = names.size();
    SplitString(text, names);
    for (const StringRef name : drop_begin(names, known)) {
      const StringRef stem = name.ends_with("*") ? name.drop_back() : name;
      if (stem.empty() || name == "pure" || !all_of(stem, [](char c) {
            return isWordCharacter(c) || StringRef(":~$").contains(c);
          })) {
        std::string shown;
        raw_string_ostream(shown).write_escaped(name.take_front(40));
        return "expected function names and then `:`, found `" + shown + "`";
      }
      if (!namedHere.insert(name).second) return ("`" + name + "` has an entry already").str();
    }
    return {};
  }

  std::string addEntry(ArrayRef<StringRef> names, StringRef text, const std::string& place) {
    if (names.empty()) return "expected a function's name before `:`";
    EffectsParser parser(text);
    Effects effects = parser.parse();
    if (!parser.fault.empty()) return parser.fault;
    const Entry* entry = &entries_.emplace_back(Entry{std::move(effects), place});
    for (StringRef name : names) {
      if (name.consume_back("*"))
        byPrefix_.emplace_back(name, entry);
      else
        byName_.try_emplace(name, entry);
    }
    return {};
  }

  std::deque<Entry> entries_;
  StringMap<const Entry*> byName_;
  std::vector<std::pair<std::string, const Entry*>> byPrefix_;
};

const Table& builtInTable() {
  static const Table table = [] {
    Table parsed;
    for (const std::string& fault : parsed.add(kTable, "library_effects.txt"))
      report_fatal_error(Twine("dp-hybrid: ") + fault);
    return parsed;
  }();
  return table;
}

/// The declarations in the source's folder and those above it. The nearest wins.
class UserTable {
public:
  static UserTable& of(const Module& module) {
    thread_local StringMap<UserTable> bySource;
    const auto [known, isNew] = bySource.try_emplace(module.getSourceFileName());
    if (isNew) known->second.load(module);
    return known->second;
  }

  const Entry* find(StringRef symbol) {
    if (table_.empty()) return nullptr;
    const auto [known, isNew] = bySymbol_.try_emplace(symbol, table_.find(symbol));
    if (isNew && known->second == nullptr) known->second = table_.find(displayName(symbol));
    return known->second;
  }

  void warnOfMisfit(const Entry& entry, const Function& callee) {
    if (!warned_.insert(callee.getName()).second) return;
    const std::string text = entry.place +
                             ": these effects do not fit the parameters or result of " +
                             displayName(callee.getName()) + ", so they are ignored";
    callee.getContext().diagnose(DiagnosticInfoInlineAsm(/*LocCookie=*/0, text, DS_Warning));
  }

private:
  void load(const Module& module) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    fs::path folder = fs::absolute(module.getSourceFileName(), ignored).lexically_normal();
    while (folder.has_relative_path()) {
      folder = folder.parent_path();
      const fs::path file = folder / kUserFile;
      if (!fs::exists(file, ignored)) continue;
      const auto text = fs::is_regular_file(file, ignored) ? readFile(file) : std::nullopt;
      if (!text) module.getContext().emitError(file.string() + ": cannot read this file");
      for (const std::string& fault : table_.add(text.value_or(""), file.string()))
        module.getContext().emitError(fault);
    }
  }

  Table table_;
  StringMap<const Entry*> bySymbol_;
  StringSet<> warned_;
};

bool fits(const Operand& operand, const CallBase& call, bool isPointer) {
  const Type* type = call.getType();
  if (operand.kind == Operand::Kind::Argument) {
    const unsigned position = operandOf(call, operand.number);
    if (position >= call.arg_size()) return false;
    type = call.getArgOperand(position)->getType();
  } else if (operand.kind != Operand::Kind::Result) {
    return true;
  }
  return isPointer || !operand.isDirect() ? type->isPointerTy() : type->isIntegerTy();
}

bool fits(const Effect& effect, const CallBase& call) {
  const auto isCount = [&](const Operand& operand) { return fits(operand, call, false); };
  const auto isPointer = [&](const Operand& operand) { return fits(operand, call, true); };
  const auto pointsAt = [&](std::uint64_t n) { return isPointer({Operand::Kind::Argument, n}); };
  const auto isHandle = [&](const Operand& part) { return isCount(part) || isPointer(part); };
  return isPointer(effect.subject) && all_of(effect.factors, isCount) &&
         all_of(effect.message, isHandle) && all_of(effect.limit, isCount) &&
         (!effect.measured || isPointer(*effect.measured)) &&
         (!effect.guard || isHandle(effect.guard->tested)) &&
         (effect.measure != Effect::Measure::Searched || call.getType()->isPointerTy()) &&
         (effect.measure != Effect::Measure::Compared || (pointsAt(0) && pointsAt(1))) &&
         (effect.kind != Effect::Kind::Reallocate || call.getType()->isPointerTy()) &&
         (effect.kind != Effect::Kind::Scan || call.getType()->isIntegerTy()) &&
         (effect.kind != Effect::Kind::PrintList || pointsAt(effect.subject.number + 1));
}

bool fits(const Entry& entry, const CallBase& call) {
  // Nothing may follow a call that must be a tail call.
  return !call.isMustTailCall() &&
         all_of(entry.effects, [&](const Effect& effect) { return fits(effect, call); });
}

/// A program may give a libc name, such as `index` or `y1`, to a function of its own. Then it has
/// declared the function itself, which old programs also do for the standard ones. MPI reserves
/// its prefix, and its header may lie anywhere.
bool mayBeProgramsOwn(const Function& callee) {
  return !callee.getName().starts_with("_") && !callee.getName().starts_with("MPI_") &&
         !isLibraryCode(callee) && callee.getSubprogram()->isPrototyped() &&
         !isStandardFunction(callee);
}

} // namespace

bool Operand::isDirect() const {
  return all_of(steps, [](const Step& step) { return step.kind == Step::Kind::Add; });
}

bool isInEffectsTable(std::string_view symbol) { return builtInTable().find(symbol) != nullptr; }

bool effectsReplaceBody(const Function& function) {
  // The compiler adds calls to these wherever it likes, even in the middle of an event.
  if (!function.hasLocalLinkage() &&
      is_contained({"memcpy", "memmove", "memset"}, function.getName()))
    return true;
  return UserTable::of(*function.getParent()).find(function.getName()) != nullptr;
}

bool isStandardFunction(const Function& function) {
  static const TargetLibraryInfoImpl standard{Triple(function.getParent()->getTargetTriple())};
  LibFunc which{};
  return standard.getLibFunc(function, which);
}

unsigned operandOf(const CallBase& call, std::uint64_t argument) {
  return argument + (call.hasStructRetAttr() ? 1 : 0);
}

Function* libraryCallee(const CallBase& call) {
  if (auto* callee = dyn_cast<Function>(call.getCalledOperand())) return callee;
  // std::stoi and std::to_string pass a C function to a helper, always the same for one instance.
  const Function& helper = *call.getFunction();
  if (!helper.getName().starts_with("_ZN9__gnu_cxx6__stoaI") &&
      !helper.getName().starts_with("_ZN9__gnu_cxx12__to_xstringI"))
    return nullptr;
  for (const User* user : helper.users())
    if (const auto* use = dyn_cast<CallBase>(user); use && use->getCalledOperand() == &helper)
      return dyn_cast<Function>(use->getArgOperand(operandOf(*use, 0)));
  return nullptr;
}

const Effects* libraryEffects(const CallBase& call) {
  const Function* callee = libraryCallee(call);
  if (callee == nullptr || callee->isIntrinsic()) return nullptr;
  UserTable& declared = UserTable::of(*callee->getParent());
  if (const Entry* entry = declared.find(callee->getName())) {
    if (fits(*entry, call)) return &entry->effects;
    declared.warnOfMisfit(*entry, *callee);
    return nullptr;
  }
  if (!callee->isDeclaration() && !effectsReplaceBody(*callee)) return nullptr;
  const Entry* entry = builtInTable().find(callee->getName());
  return entry != nullptr && fits(*entry, call) && !mayBeProgramsOwn(*callee) ? &entry->effects
                                                                              : nullptr;
}

bool isPureLibraryFunction(const Function& function) {
  const Entry* entry = UserTable::of(*function.getParent()).find(function.getName());
  if (entry == nullptr && isStandardFunction(function))
    entry = builtInTable().find(function.getName());
  return function.isDeclaration() && entry != nullptr && entry->effects.empty();
}

bool keepsOperand(const CallBase& call, unsigned operand) {
  return any_of(*libraryEffects(call), [&](const Effect& effect) {
    return effect.kind == Effect::Kind::Keep && operandOf(call, effect.subject.number) == operand;
  });
}

} // namespace dp
