#pragma once

#include "model/facts.h"

namespace dp {

/// A hash of the facts that leaves out the folders of their files, so that runs of one project add
/// up wherever it was built.
std::uint64_t fingerprintOf(ModuleFacts facts);

} // namespace dp
