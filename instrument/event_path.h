#pragma once

#include "static/function_analysis.h"

namespace dp {

/// An event, and where and from what the program writes it.
struct PlannedEvent {
  llvm::Instruction* before = nullptr;
  Index event = kNone;
  llvm::SmallVector<llvm::Value*, 4> words; ///< After the header.
  llvm::Value* route = nullptr;             ///< If set, it is added to `event`.
};

/// What has happened along one path since its last event was written. Accesses at constant
/// offsets from one base share a word, and all that is known when compiling takes none.
///
/// Past a join it has several routes, each with an event of its own. They share their words, and
/// the program picks the header.
class EventPath {
public:
  /// The paths are those that the block's predecessors hand on.
  static EventPath join(llvm::BasicBlock& block,
                        const llvm::DenseMap<const llvm::BasicBlock*, EventPath>& paths);

  void countInstruction();
  void coverLine(Index line);
  void endAtCall(Place call);

  void add(StepKind kind, Index subject);
  void add(StepKind kind, Index subject, llvm::Value& word);
  /// `extent` is a number of bytes. Reallocation also has a `destination`.
  void addRange(StepKind kind, Index subject, llvm::Value& address, llvm::Value& extent,
                llvm::Value* destination = nullptr);
  void addAccess(bool writes, Index site, llvm::Value& address, llvm::Value& extent,
                 const llvm::DataLayout& layout);
  void addRegisterAccess(Index site, const TrackedAccess& access);
  void addStatement(const StatementStart& start);

  /// One more instruction's steps might not fit.
  [[nodiscard]] bool isFull() const;
  /// Repeating it in the events of each way out of a block costs less than an event of its own.
  [[nodiscard]] bool isShort(unsigned copies) const;

  /// Plans the event, unless nothing has happened, and starts afresh.
  void flush(llvm::Instruction& before, std::vector<EventFacts>& events,
             std::vector<PlannedEvent>& plan);

private:
  std::uint8_t slotOf(llvm::Value& word);
  void add(Step step);

  [[nodiscard]] bool isEmpty() const;
  [[nodiscard]] std::size_t steps() const; ///< Of all routes.

  llvm::SmallVector<EventFacts, 1> routes_{1};
  llvm::Value* route_ = nullptr; ///< Its index, if there are several.
  llvm::SmallVector<llvm::Value*, 4> words_;
};

/// The facts that describe an instruction's place in the source.
class SiteMaker {
public:
  SiteMaker(const FunctionAnalysis& analysis, FactsBuilder& builder)
      : analysis_(analysis), builder_(builder) {}

  /// These give kNone in library code, whose accesses go by the site of the user's call.
  Index site(const llvm::Instruction& instruction, const Spelling& spelling);
  Index site(const llvm::Use& address);

  Index obstacle(ObstacleKind kind, std::string subject, const llvm::Instruction& instruction);
  Index call(CallFacts call);

  /// False for constants, `errno`, and locals that no loop can carry.
  [[nodiscard]] bool needsEvents(const llvm::Value& address) const;

private:
  const FunctionAnalysis& analysis_;
  FactsBuilder& builder_;
};

} // namespace dp
