// What uninstrumented library functions do. library_effects.txt holds the table and its syntax.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace llvm {
class CallBase;
} // namespace llvm

namespace dp {

struct Operand {
  enum class Kind : std::uint8_t {
    Number,
    Argument,
    Result,
    Name,
    // These measure the string that the effect's pointer points to.
    String,
    Compared,
    Searched,
    Numeral,
  };
  Kind kind{};
  std::uint64_t number = 0; ///< Or the argument's position.
  unsigned loads = 0;       ///< How many times it is dereferenced.
  std::string name;
};

struct Effect {
  enum class Kind : std::uint8_t {
    Read,
    Write,
    Allocate,
    Free,
    Reallocate,
    State,
    Print,
    Scan,
    Leave,
    Callback,
  };
  Kind kind{};
  Operand subject;
  std::vector<Operand> factors; ///< Their product is the number of bytes.
  std::vector<Operand> limit;   ///< Likewise for the most that a measure may give.
  unsigned afterMatches = 0;    ///< It happens only if the result is at least this.
};

using Effects = std::vector<Effect>;

bool isInEffectsTable(std::string_view symbol);

/// Null unless the call goes to a declaration that the table knows, with arguments that fit it.
const Effects* libraryEffects(const llvm::CallBase& call);

} // namespace dp
