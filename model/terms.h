// The vocabulary that facts, profiles and findings share.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace dp {

struct Location {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0; ///< In bytes, from 1; 0 where only the line is meant.

  auto operator<=>(const Location&) const = default;
};

enum class DependenceKind : std::uint8_t { Raw, War, Waw };

/// What one end of a dependence reaches its bytes through.
struct Holder {
  std::string variable; ///< The name that its spelling starts with.
  std::string function; ///< Set if that is a pointer: the function that uses it.
  std::string record;   ///< The struct that the pointer points to, if any.
  bool updates = false; ///< The access is part of `x = x op y`.

  auto operator<=>(const Holder&) const = default;
};

enum class Operator : std::uint8_t {
  None,
  Add,
  Multiply,
  BitAnd,
  BitOr,
  BitXor,
  And,
  Or,
  Min,
  Max
};

enum class Clause : std::uint8_t { Private, FirstPrivate, LastPrivate };

/// Distances up to this many iterations are exact; longer ones are reported as one more.
inline constexpr std::uint32_t kExactDistance = 65'536;

constexpr std::string_view nameOf(DependenceKind kind) {
  return std::array{"RAW", "WAR", "WAW"}.at(static_cast<std::size_t>(kind));
}

constexpr std::string_view nameOf(Operator op) {
  return std::array{"", "+", "*", "&", "|", "^", "&&", "||", "min", "max"}.at(
      static_cast<std::size_t>(op));
}

constexpr std::string_view nameOf(Clause clause) {
  return std::array{"private", "firstprivate", "lastprivate"}.at(static_cast<std::size_t>(clause));
}

/// What, besides a dependence, stands in a loop's way.
enum class ObstacleKind : std::uint8_t {
  // These make it sequential.
  EarlyExit,     ///< A `break`, `return` or `goto` leaves the loop.
  UncountedLoop, ///< The condition depends on the data, or there is none.
  BoundWritten,  ///< The loop writes the subject, which its bound or step is computed from.
  HiddenState,   ///< The subject, a library function, keeps state: a stream, a seed.
  LeftAbruptly,  ///< An exception, `longjmp` or `exit` was seen to leave the loop.
  // These make it unknown.
  UnknownCall,      ///< The subject is code whose effects are not known.
  ThreadLocal,      ///< The subject is thread-local, so each thread would see its own.
  Synchronises,     ///< The subject is atomic or volatile, and other threads ran.
  UnseenReaders,    ///< The subject would need a clause, but not all later reads were profiled.
  CutShort,         ///< The profile ends inside the loop.
  TooFewIterations, ///< No invocation had two iterations.
  OutsideFocus,     ///< Some of it, or some of its invocations, ran outside the build's focus.
};

struct Obstacle {
  ObstacleKind kind{};
  std::string subject; ///< A variable or function, where the kind has one.
  Location where;

  auto operator<=>(const Obstacle&) const = default;
};

} // namespace dp
