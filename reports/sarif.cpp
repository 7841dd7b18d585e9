#include "reports/sarif.h"

#include "model/files.h"
#include "reports/advice.h"
#include "reports/explanation.h"
#include "reports/json_values.h"
#include "reports/phrases.h"
#include "reports/sketch.h"

#include <fmt/format.h>

#include <algorithm>

namespace dp {
namespace {

constexpr std::size_t kMostRelatedBlockers = 10;

constexpr auto kRules = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"parallel", "The loop's iterations are independent."},
    {"reduction", "The loop can run in parallel as a reduction."},
    {"needs-renaming", "The loop could run in parallel with separate storage."},
    {"sequential", "The loop must run in order."},
    {"unknown", "There is too little evidence to judge the loop."},
    {"speculation", "The loop is sequential, but could run speculatively."},
    {"near-miss", "Only a few data structures block this heavy loop."},
    {"tasks", "Parts of this region can run side by side."},
    {"pipeline", "The loop can run as a pipeline."},
});

/// SARIF reads `{0}` as a placeholder, and `[a](b)` as a link.
Json sarifMessage(std::string_view plain) {
  std::string text;
  for (const char byte : plain) {
    if (byte == '{' || byte == '}') text += byte;
    if (byte == '(' && text.ends_with(']')) text += ' ';
    text += byte;
  }
  return {{"text", text}};
}

Json artifactAt(std::string_view file) {
  std::string uri;
  for (const unsigned char byte : file) {
    if (std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != std::string_view::npos)
      uri += static_cast<char>(byte);
    else
      uri += fmt::format("%{:02X}", byte);
  }
  if (file.starts_with('/')) return {{"uri", "file://" + uri}};
  return {{"uri", uri}, {"uriBaseId", "%SRCROOT%"}};
}

Json sarifLocation(const Location& where) {
  Json physical = {{"artifactLocation", artifactAt(where.file)}};
  if (where.line != 0) physical["region"] = {{"startLine", where.line}};
  return {{"physicalLocation", physical}};
}

/// What is worth acting on is a note; the rest is there to be looked up.
Json sarifResult(std::string_view rule, const Location& where, const std::string& function,
                 std::vector<std::string> sentences) {
  std::erase(sentences, "");
  const bool isAdvice = rule != "sequential" && rule != "unknown";
  Json location = sarifLocation(where);
  location["logicalLocations"] = {{{"name", function}, {"kind", "function"}}};
  const auto* const entry = std::ranges::find(kRules, rule, &decltype(kRules)::value_type::first);
  return {{"ruleId", rule},
          {"ruleIndex", entry - kRules.begin()},
          {"kind", isAdvice ? "fail" : "informational"},
          {"level", isAdvice ? "note" : "none"},
          {"message", sarifMessage(fmt::to_string(fmt::join(sentences, " ")))},
          {"locations", Json::array({location})}};
}

Json relatedPlaces(const LoopFinding& loop, std::span<const Blocker> blockers) {
  Json places = Json::array();
  const auto add = [&](const Location& where, const std::string& text) {
    if (where.file.empty()) return;
    Json location = sarifLocation(where);
    location.update({{"id", places.size()}, {"message", sarifMessage(text)}});
    places.push_back(std::move(location));
  };
  for (const Blocker& blocker : blockers.first(std::min(blockers.size(), kMostRelatedBlockers))) {
    if (!blocker.places.empty()) add(blocker.places.front(), blocker.sentence);
    if (blocker.dependences.empty()) continue;
    const Dependence& worst = loop.dependences[blocker.dependences.front()];
    add(worst.source, sourceNote(worst));
    add(worst.sink, sinkNote(worst));
  }
  return places;
}

Json loopResult(const Findings& findings, const LoopFinding& loop, SourceLines& sources) {
  const Explanation words = explain(findings, loop);
  std::vector<std::string> sentences{
      fmt::format("This loop in `{}` {}.", loop.function, words.headline), words.reason,
      words.gain};
  const auto append = [&](const auto& more) {
    std::ranges::copy(more, std::back_inserter(sentences));
  };
  append(words.speculation);
  append(words.remedies);
  if (words.suggestion) {
    append(words.suggestion->rewrites);
    sentences.push_back(fmt::format("Use `{}`.", words.suggestion->pragma));
  }
  append(words.caveats);
  const std::string_view rule = loop.speculation.candidate ? "speculation"
                                : !words.remedies.empty()  ? "near-miss"
                                                           : nameOf(loop.verdict);
  Json result = sarifResult(rule, loop.where, loop.function, std::move(sentences));
  const std::uint64_t fingerprint = contentHash(loop.function + sketchOf(loop, sources));
  result.update({{"relatedLocations", relatedPlaces(loop, words.blockers)},
                 {"partialFingerprints", {{"loopText/v1", fmt::format("{:016x}", fingerprint)}}},
                 {"properties",
                  {{"verdict", nameOf(loop.verdict)},
                   {"evidence", words.evidence},
                   {"coverage", loop.coverage}}}});
  return result;
}

Json sarifResults(const Findings& findings) {
  SourceLines sources(findings);
  Json results = arrayOf(
      findings.loops, [&](const LoopFinding& loop) { return loopResult(findings, loop, sources); });
  for (const Opportunity& opportunity : findings.ranking.opportunities) {
    if (concernsLoop(opportunity)) continue;
    const Advice advice = adviceFor(findings, opportunity);
    std::vector<std::string> sentences{advice.title + ".", advice.reason, advice.gain};
    std::ranges::copy(advice.steps, std::back_inserter(sentences));
    std::ranges::copy(advice.caveats, std::back_inserter(sentences));
    results.push_back(
        sarifResult(nameOf(opportunity.kind), advice.where, advice.function, std::move(sentences)));
  }
  return results;
}

} // namespace

std::string renderSarif(const Findings& findings, std::string_view toolVersion) {
  const Json rules = arrayOf(kRules, [](const auto& rule) -> Json {
    return {{"id", rule.first}, {"shortDescription", sarifMessage(rule.second)}};
  });
  Json invocation = {{"executionSuccessful", true}};
  if (const std::string warning = runWarning(findings); !warning.empty())
    invocation["toolExecutionNotifications"] = {
        {{"level", "warning"}, {"message", sarifMessage(warning)}}};
  Json run = {
      {"tool", {{"driver", {{"name", "dp-hybrid"}, {"version", toolVersion}, {"rules", rules}}}}},
      {"invocations", Json::array({invocation})}};
  run["results"] = sarifResults(findings);
  Json log = {{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                          "sarif-schema-2.1.0.json"},
              {"version", "2.1.0"}};
  log["runs"].push_back(std::move(run));
  return dump(log, 2) + "\n";
}

} // namespace dp
