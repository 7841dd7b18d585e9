// Notes one stage's carried dependences: which sites, how far apart, and in which iterations.
#pragma once

#include "parallel-analysis/batch.h"
#include "parallel-analysis/observations.h"
#include "parallel-analysis/program.h"
#include "parallel-analysis/shortcut.h"

#include <boost/container_hash/hash.hpp>

namespace dp {

struct Sink {
  DependenceKind kind;
  Stamp stamp;
};

/// Names one sink, or two that meet the same source and so share a look-up.
struct SinkTag {
  /// The kind of a tag for one site's read and write.
  static constexpr unsigned kRawAndWaw = 3;

  /// `variant` tells apart those that share the kind and the site.
  SinkTag(unsigned kind, Stamp sink, std::uint32_t variant)
      : bits(((sink & kSiteMask) | kind) << (64 - kTimeShift)), variant(variant) {}
  static SinkTag ofWar(Stamp sink, ObjectId object) {
    return {static_cast<unsigned>(DependenceKind::War), sink, object};
  }

  std::uint64_t bits;
  std::uint32_t variant;
};

/// Below, `carrier` is the current iteration of the loop in an earlier one of which `source` lies.
class DependenceLog {
public:
  explicit DependenceLog(Program& program) : program_(program) {}

  void beginBatch(Batch& batch) { batch_ = &batch; }
  /// Closes all shortcuts, since their rows are the batch's.
  void endBatch();

  /// The shortcut that may stand for a key. It is the caller's to check.
  [[nodiscard, gnu::always_inline]] const Shortcut& find(std::uint64_t key,
                                                         std::uint32_t variant) const {
    return entryFor(key, variant).shortcut;
  }

  /// These return the times from which the same source site would add nothing more in this
  /// iteration. They may open `own`, a shortcut that the caller finds by the tag.
  template <std::size_t Count>
  TimeSpan noteFlow(SinkTag tag, std::array<Sink, Count> sinks, Stamp source,
                    const Iteration& carrier, ObjectId object, Shortcut* own);
  TimeSpan noteWar(Stamp sink, Stamp source, const Iteration& carrier, ObjectId object,
                   bool overwritesInput, Shortcut* own);

  void handOver(DataObservations& seen) const;

private:
  struct alignas(64) Entry {
    Shortcut shortcut; ///< Its rows are null until the batch needs them.
    std::uint64_t key;
    std::array<Link*, 2> links;
    std::array<DependenceId, 2> dependences; ///< Those of the links, a cache miss nearer.
  };

  static constexpr unsigned kRecentBits = 13;

  [[nodiscard]] Entry& entryFor(std::uint64_t key, std::uint32_t variant) const {
    return recent_[spread<kRecentBits>(key + variant)];
  }
  /// The entry of the sinks, with its rows.
  Entry& prepare(SinkTag tag, std::span<const Sink> sinks, Stamp source, const Iteration& carrier,
                 ObjectId object);
  Link& linkFor(const Sink& sink, Stamp source, const Iteration& carrier, ObjectId object);
  void addRows(Entry& entry, const Invocation& carrier);
  void open(Shortcut* own, const Entry& entry, SinkTag tag, const Iteration& carrier);

  Program& program_;
  Batch* batch_ = nullptr;
  SparseTable<Entry, 1U << kRecentBits> recent_;
  std::vector<Shortcut*> open_;
  SightingLog sightings_;
  using LinkKey = std::pair<std::uint64_t, ObjectId>;
  std::unordered_map<LinkKey, Link, boost::hash<LinkKey>> links_;
};

} // namespace dp
