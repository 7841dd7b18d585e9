// What `verify` measured, in words.
#pragma once

#include "model/verification.h"

namespace dp {

/// The whole program's measured speed-up, against the predicted one.
std::string describeVerification(const Verification& verification);

} // namespace dp
