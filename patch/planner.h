// Turns findings into changes, and chooses among them.
#pragma once

#include "patch/change.h"
#include "speculation/nest_overlap.h"

namespace dp::patch {

struct LeftAlone {
  Location where;
  double coverage = 0;
  std::string reason;
};

struct Plan {
  Changes changes;                  ///< In the order of their places.
  std::vector<LeftAlone> leftAlone; ///< Heaviest first.
};

class Planner {
public:
  explicit Planner(Workshop workshop);

  /// These ask for a change, whatever it gains.
  void request(const LoopFinding& loop);
  void request(const Region& region);
  /// Considers every finding that may gain.
  void considerAll();

  /// Takes back a change that has proved wrong, so that the next plan may have others in its stead.
  void withdraw(const Change& change, std::string reason);

  /// All that were requested; otherwise the best set that do not nest.
  [[nodiscard]] Plan plan() const;

private:
  [[nodiscard]] bool isWanted(const Change& change) const;
  void offer(const Location& where, double coverage, const std::function<Change()>& make);
  [[nodiscard]] Changes bestDisjoint() const;
  [[nodiscard]] double shareInside(const Location& inner, const Location& outer) const;
  [[nodiscard]] bool clash(const Change& one, const Change& other) const;
  [[nodiscard]] bool isWorthTelling(const LeftAlone& entry, const Changes& changes) const;

  Workshop workshop_;
  NestOverlap nest_;
  bool requested_ = true;
  Changes offers_;
  std::vector<LeftAlone> refused_;
};

} // namespace dp::patch
