// Lets the parser hand its trees to dp-hybrid.
#pragma once

#include "model/archive.h"
#include "patch/syntax.h"

namespace dp::patch {

using dp::serialize;

} // namespace dp::patch
