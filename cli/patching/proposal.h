// The changes that `patch` prints and `verify` tries. Each has been compiled.
#pragma once

#include "cli/patching/rebuilder.h"
#include "patch/planner.h"

namespace dp::cli {

/// Those that this process may use, and at least 2.
unsigned availableCores();

/// For the named loops and regions; without any, the best set that do not nest.
patch::Plan proposeChanges(const Findings& findings, const std::vector<Binary>& binaries,
                           const Scratch& scratch, const Command& places, unsigned cores);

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
