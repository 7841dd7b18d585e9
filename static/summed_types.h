// Variables that a loop may sum as a whole, as in `z += w` or `total = add(total, v)`. No built-in
// reduction takes them, and `atomic` does not either, but `declare reduction` can say how to add
// two.
#pragma once

#include <string>
#include <vector>

namespace llvm {
class StoreInst;
class Value;
} // namespace llvm

namespace dp {

/// What to add to sum two values of a local's type: `.real` and `.imag`, or one empty string for a
/// complex number. Nothing for other storage, and unless `{0}` makes a zero that the loop can
/// reach.
std::vector<std::string> summedParts(const llvm::Value& storage);

/// Whether it stores one number of such a variable, as that number's own type.
bool storesSummedPart(const llvm::StoreInst& store);

} // namespace dp
