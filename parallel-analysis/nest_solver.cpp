// Each part restates a rule of the shards for whole sets of iterations: cell_rules.h for the
// dependences, update_purity.h for reductions and clause_evidence.h for the clauses.
#include "parallel-analysis/nest_solver.h"

#include "parallel-analysis/clause_evidence.h"
#include "parallel-analysis/nest_flows.h"
#include "parallel-analysis/point_sets.h"

#include <algorithm>

namespace dp {
namespace {

using Dependences = std::vector<NestDependence>;

isl::set firstCoordinates(const isl::set& set, std::size_t count) {
  return isl::manage(isl_set_project_out(set.copy(), isl_dim_set, count, set.tuple_dim() - count));
}

/// The points of `set` whose first coordinates are in `outer`.
isl::set within(const isl::set& outer, const isl::set& set) {
  return set.intersect(isl::manage(
      isl_set_add_dims(outer.copy(), isl_dim_set, set.tuple_dim() - outer.tuple_dim())));
}

void addTo(isl::set& all, const isl::set& more) { all = all.is_null() ? more : all.unite(more); }

/// The access's iterations whose last write lies outside their invocation of its loop at `depth`.
isl::set unwrittenIn(const NestAccess& access, std::size_t depth, const Dependences& dependences) {
  isl::set rest = access.iterations;
  for (const NestDependence& each : dependences)
    if (each.sink == &access && each.kind != DependenceKind::War && each.enclosing >= depth)
      rest = simplified(rest.subtract(each.pairs.range()));
  return rest;
}

/// The access's iterations that no write follows.
isl::set neverOverwritten(const NestAccess& access, const Dependences& dependences) {
  isl::set rest = access.iterations;
  for (const NestDependence& each : dependences)
    if (each.source == &access && each.kind != DependenceKind::Raw)
      rest = simplified(rest.subtract(each.pairs.domain()));
  return rest;
}

class NestSolver {
public:
  NestSolver(isl::ctx isl, const NestInstance& nest, const SolverContext& context)
      : nest_(nest), context_(context), program_(context.program), domains_(isl, nest) {}

  std::optional<NestSolution> solve() {
    countLoops();
    for (const NestArray& array : arraysOf(countNodes(), domains_)) {
      if (!array.isRegister())
        owner_ = solution_.owners[array.lowest] = context_.ownerOf(array.lowest);
      const Dependences dependences = dependencesIn(array);
      for (const NestDependence& dependence : dependences) {
        // The run must show which loop writes its bound.
        if (dependence.sink->code.readsBound()) return std::nullopt;
        if (dependence.carried) addLink(dependence, dependences);
        checkPurity(dependence);
        if (dependence.kind == DependenceKind::Raw) noteReadAfterLoops(dependence);
      }
      for (const NestAccess& access : array.accesses) noteAccess(access, dependences);
      if (array.isRegister()) {
        addRegister(array, dependences);
      } else {
        addFirstAccesses(array, dependences);
        addLastAccesses(array, dependences);
      }
    }
    for (const auto& [dependence, iterations] : hit_)
      solution_.hits[dependence] = countPoints(iterations);
    writeActs();
    // The first WAR to happen is the one that is reported.
    std::ranges::stable_sort(links_, {}, &TimedLink::time);
    for (Stamp time = context_.now; TimedLink & each : links_) {
      if (!each.time.empty()) each.link.witnessed = time++;
      context_.seen.links.push_back(each.link);
    }
    return std::move(solution_);
  }

private:
  /// The loops that a mock iteration lies in, from the root, and whether it is in each one's final.
  using MockPath = std::vector<std::pair<Index, bool>>;

  struct TimedLink {
    Link link;
    std::vector<std::int64_t> time; ///< For a WAR, orders it by its sink and then by its source.
  };

  void countLoops() {
    solution_.loops.resize(nest_.facts->loops.size());
    for (Index loop = 0; loop < solution_.loops.size(); ++loop) {
      if (domains_.invocations(loop).is_null()) continue;
      const isl::set iterations = domains_.iterations(loop);
      LoopCounts& counts = solution_.loops[loop];
      counts.invocations = countPoints(domains_.invocations(loop));
      counts.iterations = countPoints(iterations);
      if (counts.iterations > 0)
        counts.longestInvocation =
            integerOf(iterations.dim_max_val(static_cast<int>(iterations.tuple_dim()) - 1)) + 1;
    }
  }

  /// Returns the accesses that happen.
  std::vector<NestAccess> countNodes() {
    using enum RecordKind;
    std::vector<NestAccess> accesses;
    for (Index index = 0; index < nest_.facts->nodes.size(); ++index) {
      const NestNode& node = nest_.facts->nodes[index];
      const isl::set& iterations = domains_.ofNode(index);
      if (solution_.runs.emplace_back(iterations.is_null() ? 0 : countPoints(iterations)) == 0)
        continue;
      const Segment& segment = *context_.events.find(nest_.module->firstEvent + node.event);
      const auto add = [&](Stamp site, AccessCode code) -> NestAccess& {
        return accesses.emplace_back(
            NestAccess{index,
                       nest_.pathTo(node.position.loop),
                       site & (kSiteMask | kSpanMask),
                       code,
                       {},
                       iterations,
                       isl::manage(isl_map_from_domain(iterations.copy()))});
      };
      for (const MemoryOp& op : segment.accesses()) {
        Form address = nest_.forms[node.addresses[op.slot - 1]];
        address[0] += op.offset;
        if (op.code.kind() != Write) add(op.delta, op.code.as(Read)).address = address;
        if (op.code.kind() != Read) add(op.delta, op.code.as(Write)).address = address;
      }
      for (const RegisterOp& op : segment.registers()) {
        const auto addUse = [&](Stamp site, RecordKind kind) {
          add(site, {kind, op.object}).registerNumber = op.number;
        };
        for (const auto& [kind, site] : op.sinks)
          addUse(site, kind == DependenceKind::Raw ? Read : Write);
        if (op.kind != RegisterOp::Kind::Write) continue;
        if (op.lastWrite != op.sinks.back().stamp) addUse(op.lastWrite, Write);
        if (op.readAfter != 0) addUse(op.readAfter, Read);
      }
    }
    std::ranges::stable_sort(accesses, {}, [&](const NestAccess& each) { return placesOf(each); });
    return accesses;
  }

  /// For each of the access's loops, the node at which it, or the loop that holds it, stands there.
  [[nodiscard]] std::vector<Index> placesOf(const NestAccess& access) const {
    std::vector<Index> places;
    for (const Index inner : std::span(access.loops).subspan(1))
      places.push_back(nest_.loop(inner).header);
    places.push_back(access.node);
    return places;
  }

  [[nodiscard]] ObjectId objectOf(const NestAccess& access) const {
    return access.code.subject() != 0 ? access.code.subject() : owner_;
  }
  [[nodiscard]] CandidateId candidateIn(Index loop, const NestAccess& access) const {
    return program_.loops[nest_.idOf(loop)].candidateFor(objectOf(access));
  }

  /// For each loop, the counter of this one iteration and the access's place in it.
  [[nodiscard]] std::vector<std::int64_t> timeOf(const NestAccess& access,
                                                 const isl::set& iteration) const {
    const isl::multi_val counters = iteration.sample_point().multi_val();
    std::vector<std::int64_t> time;
    for (int i = 0; const Index place : placesOf(access))
      time.insert(time.end(), {integerOf(counters.at(i++)), place});
    return time;
  }

  void addLink(const NestDependence& dependence, const Dependences& all) {
    const auto& [kind, source, sink, depth, carried, pairs] = dependence;
    TimedLink& added = links_.emplace_back();
    Link& link = added.link = {program_.dependenceId(kind, nest_.idOf(dependence.loop()),
                                                     siteOf(source->site), siteOf(sink->site),
                                                     objectOf(*sink)),
                               siteOf(source->site), siteOf(sink->site)};
    if (link.dependence == kNone) return links_.pop_back();
    const isl::set sinks = pairs.range();
    addTo(hit_[link.dependence], firstCoordinates(sinks, depth));
    const auto limited = [](std::int64_t distance) {
      return static_cast<std::uint32_t>(std::min<std::int64_t>(distance, kExactDistance + 1));
    };
    if (kind == DependenceKind::War) {
      // As in a cell, the witness is the first read in the latest invocation that has one.
      const isl::set write = sinks.lexmin();
      const isl::set reads = pairs.intersect_range(write).domain();
      const isl::set latest = firstCoordinates(reads.lexmax(), reads.tuple_dim() - 1);
      added.time = timeOf(*sink, write);
      std::vector<std::int64_t> read = timeOf(*source, within(latest, reads).lexmin());
      link.minDistance = link.maxDistance =
          limited(added.time[2 * depth - 2] - read[2 * depth - 2]);
      std::transform(read.begin(), read.end() - 2, read.begin(), std::negate());
      added.time.insert(added.time.end(), read.begin(), read.end());
      link.overwritesInput = objectOf(*sink) != 0 && sink->registerNumber == kNone &&
                             !sinks.is_disjoint(unwrittenIn(*sink, depth, all));
      return;
    }
    const isl::set both = pairs.wrap();
    const isl::multi_aff counters = both.space().identity_multi_aff_on_domain();
    const isl::aff distance = counters.at(static_cast<int>(source->loops.size() + depth - 1))
                                  .sub(counters.at(static_cast<int>(depth - 1)));
    link.minDistance = limited(integerOf(both.min_val(distance)));
    link.maxDistance = limited(integerOf(both.max_val(distance)));
  }

  void checkPurity(const NestDependence& dependence) {
    const SiteId source = siteOf(dependence.source->site);
    const SiteId sink = siteOf(dependence.sink->site);
    if (program_.updateClass(source) == program_.updateClass(sink)) {
      if (source != sink && program_.updateClass(sink) != 0)
        context_.seen.relatedUpdates.insert(pairOf(source, sink));
      return;
    }
    for (const SiteId site : {source, sink}) {
      if (program_.updateClass(site) == 0) continue;
      solution_.impureUpdates.insert(site);
      for (const Index loop : std::span(dependence.sink->loops).first(dependence.enclosing))
        context_.seen.impureUpdates.insert(pairOf(nest_.idOf(loop), site));
    }
  }

  /// The shards remember only so many invocations, and take older ones for early iterations.
  [[nodiscard]] isl::set finalPart(const isl::set& writes, Index loop, bool readLate) const {
    isl::set part = domains_.inFinalIteration(writes, loop);
    if (!readLate || solution_.loops[loop].invocations <= ClauseEvidence::kRememberedInvocations)
      return part;
    return within(domains_.invocations(loop).lexmax(), part);
  }

  void noteReadAfterLoops(const NestDependence& flow) {
    for (const Index loop : std::span(flow.source->loops).subspan(flow.enclosing)) {
      const CandidateId candidate = candidateIn(loop, *flow.sink);
      if (candidate == kNone) continue;
      const isl::set writes = flow.pairs.domain();
      program_.addEvidence(candidate, writes.is_subset(finalPart(writes, loop, false))
                                          ? kFinalValueRead
                                          : kEarlierValueRead);
    }
  }

  void noteAccess(const NestAccess& access, const Dependences& dependences) {
    for (std::size_t depth = 1; depth <= access.loops.size(); ++depth) {
      const CandidateId candidate = candidateIn(access.loops[depth - 1], access);
      if (candidate == kNone) continue;
      if (access.code.subject() == 0) program_.addEvidence(candidate, kThroughPointer);
      if (!access.writes() && !unwrittenIn(access, depth, dependences).is_empty())
        program_.addEvidence(candidate, kReadsInput);
    }
  }

  static void addActs(std::vector<Act>& acts, const NestArray& array, const NestAccess& access,
                      const isl::set& cells, bool quiet) {
    const unsigned bytes = spanOf(access.site);
    for (const auto& [address, count, stride] : rowsOf(cells, array.origin, array.weights))
      acts.push_back({.kind = Act::Kind::Access,
                      .site = access.site,
                      .range = {address, (count - 1) * stride + bytes, access.code,
                                static_cast<std::uint32_t>(count > 1 ? stride : bytes), quiet}});
  }

  void addFirstAccesses(const NestArray& array, const Dependences& dependences) {
    for (const bool writes : {false, true}) {
      std::map<Stamp, std::pair<const NestAccess*, isl::set>> bySite;
      for (const NestAccess& access : array.accesses) {
        if (access.writes() != writes) continue;
        auto& [example, cells] = bySite[access.site];
        example = &access;
        addTo(cells, unwrittenIn(access, 1, dependences).apply(access.cells));
      }
      for (const auto& [site, touched] : bySite)
        addActs(first_, array, *touched.first, touched.second, false);
    }
  }

  void addLastAccesses(const NestArray& array, const Dependences& dependences) {
    isl::set unread;
    for (const NestAccess& access : array.accesses) {
      if (!access.writes()) continue;
      byMockIteration(access, neverOverwritten(access, dependences), {},
                      [&](std::vector<Act>& acts, const isl::set& writes) {
                        addActs(acts, array, access, writes.apply(access.cells), true);
                      });
      addTo(unread, access.cells.range());
    }
    for (const NestAccess& access : array.accesses) {
      if (access.writes() || unread.is_null()) continue;
      const isl::set cells = neverOverwritten(access, dependences).apply(access.cells);
      addActs(lastReads_, array, access, cells.intersect(unread), true);
      unread = simplified(unread.subtract(cells));
    }
  }

  /// One op stands for the first write, the last and the read after it, as in an event.
  void addRegister(const NestArray& array, const Dependences& dependences) {
    const auto newOp = [&](const NestAccess& access, DependenceKind kind) {
      return &context_.registerOps.emplace_back(access.registerNumber, access.code.subject(),
                                                Sink{kind, access.site});
    };
    RegisterOp* write = nullptr;
    for (const NestAccess& access : array.accesses) {
      if (unwrittenIn(access, 1, dependences).is_empty()) continue;
      if (access.writes())
        write = newOp(access, DependenceKind::Waw);
      else
        first_.push_back({.kind = Act::Kind::Register, .op = newOp(access, DependenceKind::Raw)});
    }
    for (const NestAccess& access : array.accesses) {
      const isl::set last = neverOverwritten(access, dependences);
      if (write == nullptr || last.is_empty()) continue;
      (access.writes() ? write->lastWrite : write->readAfter) = access.site;
      if (access.writes())
        byMockIteration(access, last, {}, [&](std::vector<Act>& acts, const isl::set&) {
          acts.push_back({.kind = Act::Kind::Register, .op = write});
        });
    }
  }

  /// Splits last writes by final iterations, for each loop whose clauses could name their object.
  void byMockIteration(const NestAccess& access, const isl::set& writes, MockPath path,
                       const std::function<void(std::vector<Act>&, const isl::set&)>& add) {
    if (writes.is_empty()) return;
    const auto inner = std::span(access.loops).subspan(path.size());
    const auto names = [&](Index loop) { return candidateIn(loop, access) != kNone; };
    if (!path.empty() && std::ranges::none_of(inner, names)) return add(lastWrites_[path], writes);
    const isl::set late = names(inner.front()) ? finalPart(writes, inner.front(), true) : writes;
    path.emplace_back(inner.front(), false);
    byMockIteration(access, writes.subtract(late), path, add);
    path.back().second = true;
    byMockIteration(access, late, path, add);
  }

  void writeActs() {
    std::vector<Act>& acts = solution_.acts;
    mock(nest_.root, {}, true);
    // A register is written before any mock loop begins, but keeps the stamp of its place here.
    for (const Act& act : std::span(acts).subspan(1)) {
      solution_.ticks += act.kind <= Act::Kind::End ? 1 : 0;
      if (act.kind != Act::Kind::Register) continue;
      act.op->lastWrite += stampAt(solution_.ticks);
      if (act.op->readAfter != 0) act.op->readAfter += stampAt(solution_.ticks);
    }
    std::stable_partition(acts.begin() + 1, acts.end(),
                          [](const Act& act) { return act.kind == Act::Kind::Register; });
    first_.push_back({Act::Kind::Wait});
    acts.insert(acts.begin() + 1, first_.begin(), first_.end());
    acts.insert(acts.end() - 1, lastReads_.begin(), lastReads_.end());
  }

  [[nodiscard]] bool hasLastWrites(const MockPath& path) const {
    const auto next = lastWrites_.lower_bound(path);
    return next != lastWrites_.end() && std::ranges::mismatch(path, next->first).in1 == path.end();
  }

  /// Every loop that ran is `due` once, since its end may matter even if it wrote nothing.
  void mock(Index loop, MockPath path, bool due) {
    std::vector<Act>& acts = solution_.acts;
    const Act iterate{Act::Kind::Iterate, nest_.idOf(loop)};
    path.emplace_back(loop, true);
    const bool writesLate = hasLastWrites(path);
    path.back().second = false;
    const bool writesEarly = hasLastWrites(path);
    if (!writesEarly && !writesLate && !(due && solution_.loops[loop].invocations > 0)) return;
    for (const bool isFinal : {false, true}) {
      if (!isFinal && !writesEarly) continue;
      path.back().second = isFinal;
      acts.push_back(iterate);
      if (const auto found = lastWrites_.find(path); found != lastWrites_.end())
        acts.insert(acts.end(), found->second.begin(), found->second.end());
      for (Index inner = loop + 1; inner < solution_.loops.size(); ++inner)
        if (nest_.loop(inner).position.loop == loop) mock(inner, path, due && isFinal);
    }
    if (nest_.testsFirst(loop)) acts.push_back(iterate);
    acts.push_back({Act::Kind::End, nest_.idOf(loop)});
  }

  const NestInstance& nest_;
  const SolverContext& context_;
  Program& program_;
  NestDomains domains_;
  NestSolution solution_;
  ObjectId owner_ = 0; ///< Of the array at hand.
  std::vector<TimedLink> links_;
  std::map<DependenceId, isl::set> hit_;
  std::vector<Act> first_;
  std::map<MockPath, std::vector<Act>> lastWrites_;
  std::vector<Act> lastReads_;
};

} // namespace

std::optional<NestSolution> solveNest(const NestInstance& nest, const SolverContext& context) {
  const std::unique_ptr<isl_ctx, decltype(&isl_ctx_free)> isl(isl_ctx_alloc(), isl_ctx_free);
  isl_options_set_on_error(isl.get(), ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(isl.get(), context.budget);
  try {
    return NestSolver(isl.get(), nest, context).solve();
  } catch (const isl::exception&) {
    return std::nullopt;
  }
}

} // namespace dp
