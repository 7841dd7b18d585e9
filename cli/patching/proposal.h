// The changes that `patch` prints and `verify` tries. Each has been compiled.
#pragma once

#include "cli/patching/rebuilder.h"
#include "patch/planner.h"

namespace dp::cli {

/// Those that this process may use, and at least 2.
unsigned availableCores();

class SourceReader;

class Proposal {
public:
  /// For the named loops and regions; without any, the best set that do not nest. Some changes are
  /// offered only if they will be `tried`.
  Proposal(const Findings& findings, const std::vector<Binary>& binaries, const Scratch& scratch,
           const Command& places, unsigned cores, bool tried);
  ~Proposal();

  patch::Plan plan();
  /// The next plan may have others in its stead.
  void withdraw(const patch::Change& change, const std::string& fault) {
    planner_.withdraw(change, fault);
  }

private:
  const Findings& findings_;
  std::unique_ptr<SourceReader> reader_;
  patch::Planner planner_;
  Rebuilder rebuilder_;
};

/// Keeps as many as pass the test together, and tells `reject` why each other one fails.
patch::Changes sift(const patch::Changes& changes,
                    const std::function<Fault(const patch::Changes&)>& test,
                    const std::function<void(const patch::Change&, const std::string&)>& reject);

/// For `patch -p1`.
std::string unifiedDiff(const Findings& findings, const patch::Changes& changes,
                        const Scratch& scratch);

/// One line on stderr, as a compiler would print it.
void printNote(const Location& where, std::string_view tag, std::string_view text);

void printLeftAlone(const patch::Plan& plan);

} // namespace dp::cli
