#pragma once

#include "model/findings.h"
#include "model/profile.h"
#include "speculation/machine.h"

#include <span>

namespace dp {

/// Fills in each loop's `speculation`, and the `behaviour` of its dependences. `loops` are those of
/// `sum`, which adds up the runs, in its order and with its names of files.
void assessSpeculation(const RunSource& runs, const Profile& sum, std::span<LoopFinding> loops,
                       const Machine& machine = namedMachines().front());

/// Not if code that was not profiled, or other threads, may order its iterations in unseen ways.
bool canBeModelled(const LoopFinding& loop);

} // namespace dp
