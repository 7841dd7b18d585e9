#pragma once

#include "static/loop_headers.h"
#include "static/registers.h"
#include "static/source_loops.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

namespace dp {

/// What an access is part of.
struct AccessRole {
  Operator update{};
  Index fixedIn = kNone;
  bool bound = false;
  bool unsignedOrder = false; ///< Of a minimum or maximum.
  bool readsOldErrno = false;
  bool guessesName = false; ///< Of a library call with several named operands.
};

/// A marker that becomes an event.
struct TrackedAccess {
  Index object = kNone;
  std::uint32_t number = 0; ///< Among the function's tracked registers.
  bool writes = false;
};

/// A marker before a statement of a region, or after its last.
struct StatementStart {
  Index region = kNone;
  Index statement = 0;
};

/// Which loops name a variable in memory, and how.
struct Naming {
  bool mayWrite = false;
  bool takesAddress = false;
  bool mayWriteThroughPointer = false;
  bool leavesPointer = false;
  bool byCallee = false;
};

/// A function that is ready to be instrumented, and all that is known about it.
struct FunctionAnalysis {
  FunctionAnalysis(llvm::Function& function, Index id, bool library, FactsBuilder& builder)
      : function(function), id(id), library(library),
        nest(function, library ? kNone : id, builder) {}

  llvm::Function& function;
  Index id;
  bool library;
  LoopNest nest;
  std::vector<Register> registers;
  /// The locals whose accesses need events, with their scopes. No loop can carry the others.
  llvm::MapVector<llvm::AllocaInst*, const SourceLoop*> locals;
  std::map<const SourceLoop*, LoopHeader> headers;
  llvm::DenseMap<const SourceLoop*, std::map<Index, Naming>> namings;
  llvm::DenseMap<const llvm::Instruction*, AccessRole> roles;
  llvm::DenseMap<const llvm::Instruction*, TrackedAccess> tracked;
  llvm::DenseMap<const llvm::Instruction*, StatementStart> statementStarts;
  /// The loops that were found to have no proof, and to lie in no nest that has one.
  llvm::DenseSet<const SourceLoop*> unproved;
  /// The clones of proved nests, and their guards.
  llvm::DenseSet<const llvm::BasicBlock*> unprofiled;
};

} // namespace dp
