// Tries changes against the plain program: for their results, for races, and for speed.
#pragma once

#include "cli/patching/actions.h"
#include "cli/patching/proposal.h"
#include "cli/patching/reruns.h"
#include "patch/change.h"

namespace dp::cli {

struct TrialResults {
  patch::Changes kept;
  Verification verification;
};

TrialResults tryChanges(const Findings& findings, Proposal& proposal, const Scratch& scratch,
                        Rebuilder& rebuilder, Reruns& reruns, const VerifyOptions& options);

} // namespace dp::cli
