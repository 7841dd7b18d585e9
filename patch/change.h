// The edits that make one finding run in parallel.
#pragma once

#include "model/findings.h"
#include "patch/edits.h"
#include "speculation/machine.h"

#include <set>
#include <span>

namespace dp::patch {

struct Stretch {
  std::string file;
  Span span;

  [[nodiscard]] bool meets(const Stretch& other) const {
    return file == other.file && span.meets(other.span);
  }
};

struct Change {
  Location where;
  std::string function;
  std::string directive; ///< Its main pragma, without `#pragma omp`.
  Edits edits;
  /// What times the same code, with or without the edits. `@` stands for the change's number.
  Edits timers;
  /// If it gives each thread scratch space, these fill that with garbage wherever the change counts
  /// on its contents to be dead. The profile cannot tell that they are, so only `verify` may use
  /// it.
  Edits poison;
  std::vector<Stretch> stretches; ///< The code that it runs in parallel.
  std::vector<Stretch> guarded;   ///< The updates that it makes atomic or critical.
  /// It copies shared data in or out, so it must not itself be run by several threads at once.
  bool copiesSharedData = false;
  bool plain = true;             ///< A `parallel for` with no `ordered` block.
  bool reordersRounding = false; ///< It has a floating-point reduction.
  double coverage = 0;
  double forks = 1;
  double speedUp = 1; ///< Of the loop or region.
  std::vector<std::uint32_t> linesNeverRun;

  /// The share of the program's time that it would save.
  [[nodiscard]] double gain() const { return coverage * (1 - 1 / speedUp); }
};

using Changes = std::vector<Change>;

/// The layers of edits that lie outside the pragmas.
inline constexpr int kPoisonLayer = -1;
inline constexpr int kScratchLayer = -2;
inline constexpr int kTimerLayer = -3;
inline constexpr const char* kStartTimer = "dp_hybrid_start(@);";
inline constexpr const char* kStopTimer = "dp_hybrid_stop();";

/// What the makers of changes share.
struct Workshop {
  const Findings& findings;
  Machine machine;
  /// The parsed file of that name. It throws a Refusal if the file cannot be patched.
  std::function<const Source&(const std::string&)> sourceOf;
  bool triesChanges = false; ///< None is kept without a trial.
  std::set<std::string> newNames;

  /// An identifier like `stem` that neither the file nor another change uses.
  std::string freshName(const Source& source, std::string_view stem);
  /// Likewise, for one that goes out of scope with its change, so that others may have it too.
  std::string localName(const Source& source, std::string_view stem);
  /// Declares a local that has the name and the value of a global.
  std::string hidingLine(const Source& source, const std::string& global);
};

/// The new text of each file that the edits touch.
std::map<std::string, std::string> editedFiles(const Findings& findings, const Edits& edits);

Edits editsOf(std::span<const Change> changes, Edits Change::* part = &Change::edits);

/// Numbers the changes from 0.
Edits timersOf(std::span<const Change> changes);

/// The whole program's, with all of them made.
double predictedSpeedUp(std::span<const Change> changes, unsigned cores);

} // namespace dp::patch
