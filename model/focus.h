// A focused build profiles only some loops and functions, with all that they call. Its modules pin
// notes to a board in shared memory, from which `run` learns what the events cannot show.
#pragma once

#include "model/terms.h"

#include <tuple>
#include <vector>

namespace dp {

/// Holds the focus when compiling: functions and FILE:LINEs, between commas.
inline constexpr const char* kFocusVariable = "DP_HYBRID_FOCUS";

/// Profiled code calls a function of this name before it goes on unprofiled. That writes no event,
/// so the analyser takes it for unknown code.
inline constexpr const char* kOutsideFocus = "code outside the focus";

/// Marks the copies of functions that run outside the focus.
inline constexpr const char* kUnprofiledAttribute = "dp-unprofiled";

/// One that a loop may need a clause for, and that code outside the focus may read.
struct ExposedVariable {
  Location loop;
  std::string name;

  auto fields() { return std::tie(loop, name); }
};

/// Its places are lines without columns, and stand for every instance of their function.
struct FocusNote {
  /// A module says these when it is loaded.
  std::uint64_t module = 0;
  std::vector<std::string> focus;
  std::vector<std::string> found; ///< The parts of the focus that lie in it.
  std::vector<Location> settingErrno;
  std::vector<ExposedVariable> exposed;

  /// Loops and regions that run unprofiled. A function says so when it first does.
  std::vector<Location> unprofiled;
  bool readsErrno = false; ///< Code outside the focus did, after the focus had run.

  auto fields() {
    return std::tie(module, focus, found, settingErrno, exposed, unprofiled, readsErrno);
  }
};

std::string encodeFocusNote(const FocusNote& note);
FocusNote decodeFocusNote(std::string_view bytes);

/// The parts of a focus, sorted. Throws an Error if one is malformed.
std::vector<std::string> parseFocus(std::string_view text);
/// As opposed to a function.
bool namesLoop(std::string_view part);

} // namespace dp
