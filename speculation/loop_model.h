// All the models of one loop, over its samples, and the choice among them.
#pragma once

#include "model/findings.h"
#include "speculation/models.h"

#include <deque>

namespace dp {

/// For each of a sample's dependences, its index among the loop's reported ones; or none, if it is
/// an induction, a reduction or private.
using ReportedAs = std::vector<std::optional<std::size_t>>;
ReportedAs matchDependences(const LoopSample& sample, const LoopFinding& loop);
/// For a sample whose dependences are the reported ones.
ReportedAs eachAsItself(const LoopFinding& loop);

/// Whether its sink is a call that cannot be rolled back.
bool isIrrevocable(const Dependence& dependence, const LoopFinding& loop);

/// Whether the loop can end other than by running through a count that is known at its start.
bool mayEndEarly(const LoopFinding& loop);

/// The offset for Policy::exitOffset.
std::optional<double> exitOffsetOf(const LoopSample& sample, const LoopFinding& loop);

/// The speed-up of a loop that takes `timeShare` of its sequential time, before forks and joins.
double speedUpOf(const LoopFinding& loop, double timeShare, const Machine& machine);

class LoopModel {
public:
  /// `loop` must outlive the model.
  explicit LoopModel(const LoopFinding& loop) : loop_(loop) {}

  /// The sample counts in proportion to its instructions.
  void add(const LoopSample& sample, const ReportedAs& reported);

  /// Fills in what the models say, of the loop and of each of its dependences.
  void predict(const Machine& machine, Speculation& speculation,
               std::vector<Dependence>& dependences);

private:
  struct Part {
    Workload workload;
    DataflowLimit limit;
    double scale = 0; ///< From its time to instructions of the loop.
    ReportedAs reported;
    std::vector<Endpoint> endpoints; ///< The source and then the sink of each dependence.
    Policy policy;
    std::vector<Segment> everySegment;
    std::vector<Segment> hybridSegments;
  };

  /// `abortsBy` is by reported dependence, and `time` a share of the sequential time.
  [[nodiscard]] Outcome run(Strategy strategy, const Machine& machine) const;
  [[nodiscard]] Prediction compare(const Machine& machine) const;
  static std::vector<Segment> segmentsFor(const Part& part, const std::vector<bool>& chosen);
  [[nodiscard]] std::vector<double> conflictShares(unsigned cores) const;
  void chooseHybrid(const Machine& machine);
  void synchronise(const std::vector<bool>& chosen);
  [[nodiscard]] Handling handlingOf(std::size_t dependence, Strategy strategy) const;

  const LoopFinding& loop_;
  std::deque<Part> parts_;
  double instructions_ = 0;
  std::vector<bool> synchronised_; ///< By reported dependence, in the hybrid.
};

} // namespace dp
