// What uninstrumented functions do. library_effects.txt is the built-in table, users add to it in
// `dp-hybrid.effects` files, and docs/libraries.md gives the syntax of both.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class CallBase;
class Function;
} // namespace llvm

namespace dp {

struct Operand {
  enum class Kind : std::uint8_t { Number, Argument, Result, Global, Name };

  struct Step {
    enum class Kind : std::uint8_t { Load, Add, Locate };
    Kind kind{};
    std::uint64_t amount = 0;
    std::string locator; ///< A function of the runtime that finds a part of a libstdc++ object.
  };

  Kind kind{};
  std::uint64_t number = 0; ///< Or the argument's position.
  std::string name;
  std::vector<Step> steps; ///< Applied in order.

  /// Nothing but additions is applied, so a pointer stays within its object.
  [[nodiscard]] bool isDirect() const;
};

/// A condition on the call's result or an argument.
struct Guard {
  enum class Kind : std::uint8_t { Equal, Unequal, AtLeast };
  Kind kind{};
  std::uint64_t number = 0;
  Operand tested{Operand::Kind::Result};
};

struct Effect {
  enum class Kind : std::uint8_t {
    Read,
    Write,
    Update,
    Allocate,
    Free,
    Reallocate,
    Keep,
    State,
    Stream,
    Print,
    PrintList,
    Scan,
    Leave,
    Callback,
    Errno,
  };
  enum class Measure : std::uint8_t { None, String, Wide, Compared, Searched, Numeral, Mpi };

  Kind kind{};
  Operand subject;
  std::vector<Operand> factors; ///< Their product is the number of bytes, unless it is measured.
  Measure measure{};
  std::optional<Operand> measured; ///< The text to measure, if not the subject.
  std::vector<Operand> message;    ///< For MPI: a count and a datatype; a communicator; a root.
  std::vector<Operand> limit;      ///< Their product is the most bytes.
  std::optional<Guard> guard;
};

using Effects = std::vector<Effect>;

bool isInEffectsTable(std::string_view symbol);

/// Whether the function is left uninstrumented, because a table stands for it.
bool effectsReplaceBody(const llvm::Function& function);

/// Null unless the call goes to a function that a table knows, with arguments that fit it.
const Effects* libraryEffects(const llvm::CallBase& call);

/// Whether the function is only declared, and a table says that it has no effects.
bool isPureLibraryFunction(const llvm::Function& function);

/// The function that the call reaches, or null if that is not known.
llvm::Function* libraryCallee(const llvm::CallBase& call);

/// Whether the compiler itself takes the function, by its name and type, to be the C library's.
bool isStandardFunction(const llvm::Function& function);

/// The call's operand for `aN`, which does not count the hidden pointer to a returned struct.
unsigned operandOf(const llvm::CallBase& call, std::uint64_t argument);

/// Whether a pointer derived from this operand of a known call outlives it, the result aside.
bool keepsOperand(const llvm::CallBase& call, unsigned operand);

} // namespace dp
