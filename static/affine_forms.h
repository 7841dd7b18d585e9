// Writes the values of a loop nest as affine functions of its counters. The factors are
// polynomials in values that the nest does not change, so `a[i*n+j]` is affine.
#pragma once

#include "model/affine.h"
#include "static/source_loops.h"

#include <llvm/ADT/SetVector.h>

#include <optional>

namespace llvm {
class AAResults;
class ICmpInst;
class LoadInst;
} // namespace llvm

namespace dp {

/// A value that the nest does not change, widened to 64 bits.
struct Parameter {
  llvm::Value* value = nullptr;
  bool isSigned = true;
};

/// From products of parameters to their factors, modulo 2^64. No factor is 0.
using Polynomial = std::map<std::vector<unsigned>, std::uint64_t>;

/// Equals a value modulo that value's width.
struct Affine {
  std::array<Polynomial, kMaxNestDepth + 1> terms; ///< Laid out as a Form.
  /// It equals the value outright, when that is read as signed or as unsigned.
  bool exactSigned = false;
  bool exactUnsigned = false;

  static Affine constant(std::int64_t value);
  /// Itself plus a multiple of another.
  [[nodiscard]] Affine plus(const Affine& other, std::int64_t factor = 1) const;
  /// Nothing if the term depends on a parameter.
  [[nodiscard]] std::optional<std::int64_t> knownTerm(unsigned depth) const;
};

/// What the forms take for granted: wherever the block runs, this one lies within the bounds.
struct AssumedRange {
  Affine form;
  const llvm::BasicBlock* block = nullptr;
  std::int64_t low = 0;
  std::int64_t high = 0;
};

/// Holds if the form is 0 or, unless `equality` is set, greater.
struct Condition {
  Affine form;
  bool equality = false;
  bool negated = false;
};

class AffineForms {
public:
  /// Two numbers within this have a difference that does not overflow.
  static constexpr std::int64_t kLargest = std::int64_t{1} << 61U;

  AffineForms(const SourceLoop& root, const LoopNest& nest, llvm::AAResults& aliases);

  /// The value as the block `user` sees it.
  std::optional<Affine> of(llvm::Value& value, const llvm::BasicBlock& user);
  std::optional<Condition> conditionOf(const llvm::BranchInst& branch);

  std::vector<Parameter> parameters;
  std::vector<AssumedRange> ranges;
  /// What the nest computes the parameters with, operands first.
  llvm::SetVector<llvm::Instruction*> invariants;
  /// The loads among those which stay the same only if the nest's stores miss them.
  llvm::SmallSetVector<llvm::LoadInst*, 4> exposedLoads;

private:
  enum class Exposure : std::uint8_t { None, Possible, Likely };

  bool isInvariant(llvm::Value& value, unsigned depth = 0);
  Exposure exposureOf(const llvm::LoadInst& load);
  /// The first of the invariants that compute the same.
  llvm::Value* representative(llvm::Value& invariant);
  Affine parameter(llvm::Value& invariant, bool isSigned);
  std::optional<Affine> exactly(llvm::Value& value, bool isSigned, const llvm::BasicBlock& user);
  std::optional<Affine> derive(llvm::Instruction& instruction);
  std::optional<Affine> ofArithmetic(llvm::Instruction& instruction);
  std::optional<Affine> ofElement(llvm::GetElementPtrInst& element);
  std::optional<Affine> ofCounter(llvm::PHINode& phi);

  const SourceLoop& root_;
  const LoopNest& nest_;
  llvm::AAResults& aliases_;
  std::vector<const llvm::Instruction*> writes_;
  llvm::DenseMap<const llvm::Value*, bool> invariant_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> representatives_;
  std::map<const llvm::Value*, std::optional<Affine>> known_;
  unsigned nesting_ = 0;
};

} // namespace dp
