// What the compiler learnt about one translation unit. The facts travel inside the object file, so
// they always match the code. Every Index refers to a table of the same ModuleFacts.
#pragma once

#include "model/affine.h"
#include "model/proofs.h"
#include "model/region_facts.h"

#include <tuple>
#include <vector>

namespace dp {

using Index = std::uint32_t;
inline constexpr Index kNone = ~Index{0};

struct FileFacts {
  std::string path;
  std::uint64_t hash = 0;

  auto fields() { return std::tie(path, hash); }
};

struct Place {
  Index file = kNone;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  auto fields() { return std::tie(file, line, column); }
  auto operator<=>(const Place&) const = default;
};

enum class Signedness : std::uint8_t { None, Signed, Unsigned };

enum class Storage : std::uint8_t { Register, Local, Global };

/// What a variable's type allows a clause to do.
enum class Copying : std::uint8_t {
  Any,
  OnlyIn, ///< It copies as bytes, but constructing or assigning it may run code: `firstprivate`.
  None,
};

/// A call to a function that another module defines, if any does.
struct ForeignCall {
  std::uint64_t callee = 0; ///< A hash of its name.
  Index loop = kNone;       ///< The innermost around the call.

  auto fields() { return std::tie(callee, loop); }
};

/// A variable.
struct ObjectFacts {
  std::string name;
  std::string symbol; ///< Set if other modules can name it too.
  std::string record; ///< The struct that it, or each of its elements, is.
  Storage storage{};
  bool aggregate = false;
  bool reducible = false; ///< A `reduction` clause accepts its type and size.
  bool large = false;     ///< A copy may not fit a thread's stack.
  bool defined = false;   ///< A global whose module tells the run where it lies.
  Copying copying{};
  Signedness signedness{};   ///< Of it or its elements. A module that only declares it cannot tell.
  std::vector<Index> keptIn; ///< The innermost loops, or kNone, where its address is stored.
  std::vector<Index> lentIn; ///< Likewise, where its address is passed to a call that drops it.
  std::vector<ForeignCall> passedIn; ///< Each has an entry in `keptIn`, which linking may revoke.

  auto fields() {
    return std::tie(name, symbol, record, storage, aggregate, reducible, large, defined, copying,
                    signedness, keptIn, lentIn, passedIn);
  }
};

/// Where the source reads or writes something.
struct SiteFacts {
  Place place;
  Index function = kNone;
  std::uint32_t ownLine = 0;   ///< In that function, even if the place is in one inlined there.
  std::string variable;        ///< As spelled: `s->block`.
  std::string record;          ///< The struct that the leading pointer points to.
  Index object = kNone;        ///< The variable whose name the address is computed from.
  bool indirect = false;       ///< The spelling starts at a pointer.
  bool inlined = false;        ///< It is spelled in a callee of `function`.
  bool guessed = false;        ///< It is a library call, whose other operands have other names.
  bool bound = false;          ///< Its loop's bound or step is computed from what it reads.
  Operator update{};           ///< Set if it is part of `x = x op y`.
  std::uint8_t updateType = 0; ///< Updates of different types do not commute.
  Signedness order{};          ///< How a minimum or maximum compares integers.
  Index fixedIn = kNone; ///< For an update, the outermost loop in which its address is constant.

  auto fields() {
    return std::tie(place, function, ownLine, variable, record, object, indirect, inlined, guessed,
                    bound, update, updateType, order, fixedIn);
  }
  auto operator<=>(const SiteFacts&) const = default;
};

struct ObstacleFacts {
  ObstacleKind kind{};
  std::string subject;
  Place place; ///< Empty in library code, which borrows that of the user's call.

  auto fields() { return std::tie(kind, subject, place); }
  auto operator<=>(const ObstacleFacts&) const = default;
};

struct CallFacts {
  Index site = kNone;       ///< Lent to library code that runs under this call.
  Index obstacle = kNone;   ///< Stands if the callee turns out not to be instrumented.
  std::uint64_t symbol = 0; ///< A hash of the callee's name.

  auto fields() { return std::tie(site, obstacle, symbol); }
};

enum class Role : std::uint8_t { Induction, Reduction, Private, LastPrivate };

/// A scalar whose part in a loop follows from the program's text.
struct ScalarFacts {
  std::string name;
  Role role{};
  Operator op{};
  std::string step;
  bool controlsLoop = false;
  bool readAfterLoop = false;
  bool enumeration = false; ///< Of C++, which no clause can reduce.

  auto fields() { return std::tie(name, role, op, step, controlsLoop, readAfterLoop, enumeration); }
  auto operator<=>(const ScalarFacts&) const = default;
};

/// A variable that a loop names and may write, and that outlives the loop's iterations. Only the
/// run can tell whether a clause makes it right.
struct CandidateFacts {
  Index object = kNone;
  Operator soleUpdate{}; ///< Set if the body names it only in updates with this operator.
  bool namedByCallee = false;
  bool leavesPointer = false;  ///< One to it may outlive the loop, besides any in `passedIn`.
  bool alwaysAssigned = false; ///< Every iteration writes all of it.
  bool counter = false;        ///< An induction, unless something reaches it other than by name.
  bool lentToWriters = false;  ///< It is one only if the run shows no write through a pointer.
  ScalarFacts induction;
  std::vector<std::string> summedParts; ///< Set if the body adds to it as a whole: see Reduction.

  auto fields() {
    return std::tie(object, soleUpdate, namedByCallee, leavesPointer, alwaysAssigned, counter,
                    lentToWriters, induction, summedParts);
  }
};

/// Why a loop has no proof.
struct HindranceFacts {
  Hindrance kind = Hindrance::NotAdmitted;
  std::string subject;
  Place place;

  auto fields() { return std::tie(kind, subject, place); }
};

struct LoopFacts {
  Place place;
  std::uint32_t lastLine = 0;
  std::uint32_t ordinal = 0; ///< Tells apart the loops of one macro.
  Index function = kNone;
  Index parent = kNone;
  bool canonical = false;
  bool testsFirst = false;
  bool testCalls = false; ///< Its condition calls code that may write.
  bool maySetErrno = false;
  std::vector<ObstacleFacts> obstacles;
  std::vector<ScalarFacts> scalars;
  std::vector<CandidateFacts> candidates;
  HindranceFacts hindrance;

  auto fields() {
    return std::tie(place, lastLine, ordinal, function, parent, canonical, testsFirst, testCalls,
                    maySetErrno, obstacles, scalars, candidates, hindrance);
  }
};

/// Statements that always run together, and between which dependences are followed.
struct RegionFacts {
  Index file = kNone;
  Index function = kNone;
  Index loop = kNone;      ///< The innermost around it.
  std::uint32_t depth = 0; ///< The branches around it within that loop.
  std::vector<StatementFacts> statements;
  std::vector<StatementEdge> edges; ///< Those that need no run to be seen.

  [[nodiscard]] bool isLoopBody() const { return loop != kNone && depth == 0; }
  auto fields() { return std::tie(file, function, loop, depth, statements, edges); }
};

struct LineFacts {
  Index loop = kNone;
  std::uint32_t line = 0;

  auto fields() { return std::tie(loop, line); }
  auto operator<=>(const LineFacts&) const = default;
};

struct FunctionFacts {
  std::string name;
  std::vector<std::uint64_t> symbols; ///< Hashes of its name and of its aliases' names.
  bool library = false;               ///< From a system header.
  bool takesPointers = false;
  bool onlyBorrows = false; ///< Other modules can call it, and it keeps no pointer that they pass.
  std::uint32_t registers = 0;
  std::vector<Index> namedGlobals;

  auto fields() {
    return std::tie(name, symbols, library, takesPointers, onlyBorrows, registers, namedGlobals);
  }
};

/// What an event reports. Below, "the address" is the word `slot` plus `offset`, and "the extent"
/// is the word `extent`.
enum class StepKind : std::uint8_t {
  Read,          ///< Site `subject` reads `extent` bytes (1, 2, 4 or 8) at the address.
  Write,         ///< Likewise.
  ReadRange,     ///< Site `subject` reads the extent at the address.
  WriteRange,    ///< Likewise.
  Birth,         ///< Object `subject` begins to live in the extent at the address.
  Death,         ///< The extent at the address ends its life.
  Allocate,      ///< The extent at the address is a new heap block.
  Free,          ///< Call `subject` frees the block at the address.
  Reallocate,    ///< Call `subject` moves it to the word after `extent`, with the extent as size.
  Iterate,       ///< Loop `subject` begins an iteration, and an invocation unless one is running.
  Finish,        ///< The condition of loop `subject` fails.
  Leave,         ///< Only the function's outermost `subject` loops go on.
  Enter,         ///< Function `subject` begins; the word `slot` tells this frame from others.
  Return,        ///< The function returns.
  Resume,        ///< An exception or `longjmp` arrives in the frame of function `subject`.
  Call,          ///< Call `subject` is about to be made.
  IndirectCall,  ///< Likewise; the word `slot` is what precedes the callee's code.
  Obstacle,      ///< Obstacle `subject` stands in the way of every running loop.
  ObstacleToAll, ///< Unless the word `slot` is 0, it stands in the way of every loop of the run.
  SetErrno,      ///< Unless the word `slot` is 0, `errno` has a new value.
  ReadErrno,   ///< Likewise, it is read: obstacle `subject` stands for the loops that it came from.
  ChangeErrno, ///< An iteration of loop `subject` has changed it.
  Statement,   ///< Region `subject` comes to statement `offset`, or with one past its last, ends.
  BeginNest,   ///< Nest `subject` is about to run without events.
  Gather,      ///< It reads at the `extent` addresses in this event's words, which are not affine.
  Nest,        ///< It has run, and its coefficients refer to this event's words.
};

/// The slot of accesses to registers, which are numbered within their frame.
inline constexpr std::uint8_t kFrameSlot = 0;

struct Step {
  StepKind kind{};
  Index subject = kNone;
  std::uint8_t slot = 0; ///< The header is word 0.
  std::uint8_t extent = 0;
  std::int32_t offset = 0;
  std::uint32_t time = 0; ///< Instructions since the event's first.

  auto fields() { return std::tie(kind, subject, slot, extent, offset, time); }
};

/// One path through a few blocks, with no call and no loop in it.
struct EventFacts {
  std::uint8_t words = 1;
  std::uint32_t instructions = 0;
  std::vector<Step> steps;
  std::vector<Index> lines;
  Place call; ///< Of the call that it ends at, if any. Traces tell calls apart by this.

  auto fields() { return std::tie(words, instructions, steps, lines, call); }
};

/// An arm of a branch that the data decide, but that touches no memory.
struct Detour {
  Index event = kNone;
  std::uint8_t runs = 0; ///< The word that says how often it ran.

  auto fields() { return std::tie(event, runs); }
};

/// A straight run of code in a proved nest. Forms go by their index.
struct NestNode {
  Index event = kNone; ///< It is never written, and has only reads and writes.
  NestPosition position;
  std::vector<Index> addresses; ///< For each of the event's words, a form; kNone if gathered.
  std::uint32_t gatheredReads = 0;
  /// The next node is `otherwise` if this form is negative or, with `equality`, is not 0.
  Index test = kNone;
  bool equality = false;
  bool testsLoop = false;
  Index next = kNone;
  Index otherwise = kNone;     ///< kNone for the end of the nest.
  std::vector<Detour> detours; ///< These follow it.
  std::uint8_t runs = 0;       ///< If it has detours, the word that says how often it ran.

  auto fields() {
    return std::tie(event, position, addresses, gatheredReads, test, equality, testsLoop, next,
                    otherwise, detours, runs);
  }
};

/// Loops whose bounds, branches and addresses are affine, so that one event can stand for them.
struct NestFacts {
  std::vector<NestLoop> loops; ///< Outer before inner.
  std::vector<NestNode> nodes; ///< Only the way round a loop leads to an earlier one.
  bool gathers = false;        ///< It is one loop, and only its other accesses are proved.
  std::uint32_t width = 0;
  std::vector<Coefficient> coefficients; ///< `width` for each form.

  auto fields() { return std::tie(loops, nodes, gathers, width, coefficients); }
};

struct ModuleFacts {
  std::string source;
  std::uint64_t fingerprint = 0; ///< Of all the rest, and the same in whatever folder it is built.
  std::vector<FileFacts> files;
  std::vector<ObjectFacts> objects;
  std::vector<SiteFacts> sites;
  std::vector<RegionFacts> regions;
  std::vector<ObstacleFacts> obstacles;
  std::vector<CallFacts> calls;
  std::vector<LoopFacts> loops;
  std::vector<LineFacts> lines;
  std::vector<FunctionFacts> functions;
  std::vector<EventFacts> events;
  std::vector<NestFacts> nests;

  auto fields() {
    return std::tie(source, fingerprint, files, objects, sites, regions, obstacles, calls, loops,
                    lines, functions, events, nests);
  }
};

std::string encodeFacts(const ModuleFacts& facts);
ModuleFacts decodeFacts(std::string_view bytes);

} // namespace dp
