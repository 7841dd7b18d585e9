#include "reports/json.h"

#include "reports/explanation.h"
#include "reports/json_regions.h"
#include "reports/source_lines.h"

namespace dp {
namespace {

constexpr int kFormat = 1;

Json runJson(const RunSummary& run) {
  return {{"command", run.command}, {"complete", run.complete}, {"label", run.label}};
}

Json runVerdictJson(const VerdictOfRun& own) {
  return {{"run", own.run}, {"verdict", nameOf(own.verdict)}};
}

Json sharingJson(const ThreadSharing& sharing) {
  return {{"kind", nameOf(sharing.kind)},
          {"variable", sharing.variable},
          {"source", locationJson(sharing.source)},
          {"sink", locationJson(sharing.sink)}};
}

Json privateJson(const PrivateVariable& entry) {
  return {{"variable", entry.variable}, {"clause", nameOf(entry.clause)}};
}

Json reductionJson(const Reduction& reduction) {
  return {{"variable", reduction.variable},
          {"operator", nameOf(reduction.op)},
          {"updates", arrayOf(reduction.updates, locationJson)}};
}

Json dependenceJson(const Dependence& dependence) {
  return {
      {"kind", nameOf(dependence.kind)},           {"variable", dependence.variable},
      {"source", locationJson(dependence.source)}, {"sink", locationJson(dependence.sink)},
      {"frequency", dependence.frequency},         {"abort_rate", dependence.behaviour.abortRate},
      {"min_distance", dependence.minDistance},    {"max_distance", dependence.maxDistance}};
}

Json blockerJson(const Blocker& blocker) {
  return {{"cause", blocker.cause->name},
          {"subject", blocker.subject},
          {"label", blocker.label},
          {"sentence", blocker.sentence},
          {"dependences", blocker.dependences},
          {"places", arrayOf(blocker.places, locationJson)}};
}

Json suggestionJson(const std::optional<Suggestion>& suggestion) {
  if (!suggestion) return nullptr;
  return {{"pragma", suggestion->pragma}, {"rewrites", suggestion->rewrites}};
}

Json loopJson(const LoopFinding& loop, const Explanation& words) {
  return {{"file", loop.where.file},
          {"line", loop.where.line},
          {"column", loop.where.column},
          {"last_line", loop.lastLine},
          {"function", loop.function},
          {"verdict", nameOf(loop.verdict)},
          {"proved", loop.proved},
          {"invocations", loop.invocations},
          {"iterations", loop.iterations},
          {"coverage", loop.coverage},
          {"effort", nameOf(loop.effort)},
          {"self_parallelism", loop.selfParallelism},
          {"stability", nameOf(loop.stability)},
          {"verdicts_of_runs", arrayOf(loop.verdictsOfRuns, runVerdictJson)},
          {"private", arrayOf(loop.privates, privateJson)},
          {"reductions", arrayOf(loop.reductions, reductionJson)},
          {"dependences", arrayOf(loop.dependences, dependenceJson)},
          {"speculation",
           {{"candidate", loop.speculation.candidate},
            {"strategy", nameOf(loop.speculation.strategy)},
            {"conflict_rate", loop.speculation.conflictRate},
            {"reason", textOrNull(words.speculation)}}},
          {"lines_never_run", loop.linesNeverRun},
          {"evidence", words.evidence},
          {"headline", words.headline},
          {"reason", words.reason},
          {"caveats", words.caveats},
          {"blockers", arrayOf(words.blockers, blockerJson)},
          {"suggestion", suggestionJson(words.suggestion)}};
}

/// Said once for the report, since thousands of blockers can share a cause.
Json causesJson() {
  Json causes = Json::object();
  for (const Cause& cause : allCauses())
    causes[std::string(cause.name)] = {{"remedy", cause.remedy}};
  for (const auto kind : {DependenceKind::Raw, DependenceKind::War, DependenceKind::Waw})
    causes[std::string(nameOf(kind))].update(
        {{"source_action", sourceAction(kind)}, {"sink_action", sinkAction(kind)}});
  return causes;
}

Json reportJson(const Findings& findings) {
  Json report = {{"format", kFormat},
                 {"runs", arrayOf(findings.runs, runJson)},
                 {"warning", textOrNull(runWarning(findings))},
                 {"advice", textOrNull(emptyAdvice(findings))},
                 {"causes", causesJson()},
                 {"instructions", findings.instructions}};
  // An ordered object copies its values whenever it grows, so it gets all its keys first.
  for (const char* key :
       {"ranking", "near_misses", "loops", "task_groups", "pipelines", "nest", "thread_sharing"})
    report[key] = nullptr;
  report["ranking"] = rankingJson(findings);
  report["near_misses"] = nearMissesJson(findings);
  report["task_groups"] = taskGroupsJson(findings);
  report["pipelines"] = pipelinesJson(findings);
  report["nest"] = nestJson(findings);
  report["thread_sharing"] = arrayOf(findings.sharing, sharingJson);
  report["loops"] = arrayOf(findings.loops, [&](const LoopFinding& loop) {
    return loopJson(loop, explain(findings, loop));
  });
  return report;
}

Json sourceJson(const std::pair<const std::string, std::optional<std::string>>& source) {
  const auto& [file, bytes] = source;
  return {{"file", file}, {"lines", bytes ? Json(splitLines(*bytes)) : Json()}};
}

} // namespace

std::string renderJson(const Findings& findings) { return dump(reportJson(findings), 2) + "\n"; }

std::string renderPageData(const Findings& findings) {
  return dump({{"report", reportJson(findings)},
               {"sources", arrayOf(findings.sources, sourceJson)},
               {"source_missing", kSourceMissing},
               {"exact_distance", kExactDistance}},
              -1);
}

} // namespace dp
