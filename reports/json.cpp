#include "reports/json.h"

#include "reports/explanation.h"
#include "reports/json_regions.h"
#include "reports/json_report.h"
#include "reports/verification_words.h"

namespace dp {
namespace {

Json runJson(const RunSummary& run) {
  return {{"command", run.command},
          {"complete", run.complete},
          {"label", run.label},
          {"focus", textOrNull(run.focus)}};
}

Json sharingJson(const ThreadSharing& sharing) {
  return {{"kind", nameOf(sharing.kind)},
          {"variable", sharing.variable},
          {"source", locationJson(sharing.source)},
          {"sink", locationJson(sharing.sink)}};
}

Json measuredChangeJson(const MeasuredChange& change) {
  return {{"file", change.where.file},
          {"line", change.where.line},
          {"function", change.function},
          {"directive", change.directive},
          {"predicted", change.predicted},
          {"measured", change.measured > 0 ? Json(change.measured) : Json()},
          {"dropped", textOrNull(change.dropped)}};
}

Json verificationJson(const Verification& verification) {
  return {{"threads", verification.threads},
          {"predicted", verification.predicted},
          {"measured", verification.measured()},
          {"plain_seconds", verification.plainSeconds},
          {"patched_seconds", verification.patchedSeconds},
          {"summary", describeVerification(verification)},
          {"notes", verification.notes},
          {"changes", arrayOf(verification.changes, measuredChangeJson)}};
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

} // namespace

Json reportFrame(const Findings& findings) {
  return objectOf(
      {{"format", kJsonFormat},
       {"runs", arrayOf(findings.runs, runJson)},
       {"warning", textOrNull(runWarning(findings))},
       {"advice", textOrNull(emptyAdvice(findings))},
       {"instructions", findings.instructions},
       {"accesses", {{"all", findings.accesses.all}, {"saved", findings.accesses.saved}}},
       {"ranking", rankingJson(findings)},
       {"verification", valueOrNull(findings.verification, verificationJson)},
       {"near_misses", nearMissesJson(findings)},
       {"loops", nullptr},
       {"task_groups", nullptr},
       {"pipelines", nullptr},
       {"nest", nestJson(findings)},
       {"thread_sharing", arrayOf(findings.sharing, sharingJson)},
       {"causes", causesJson()}});
}

std::string renderJson(const Findings& findings) {
  SourceLines sources(findings);
  Json report = reportFrame(findings);
  report["loops"] = arrayOf(
      findings.loops, [&](const LoopFinding& loop) { return loopJson(findings, loop, sources); });
  report["task_groups"] = taskGroupsJson(findings);
  report["pipelines"] = pipelinesJson(findings);
  return dump(report, 2) + "\n";
}

} // namespace dp
