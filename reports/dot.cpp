#include "reports/dot.h"

#include "reports/phrases.h"
#include "reports/templates.h"
#include "reports/text.h"

#include <fmt/format.h>

namespace dp {
namespace {

constexpr std::size_t kMostOnLabel = 4;

/// Graphviz reads escapes and HTML entities even in a quoted string.
std::string dotLabel(std::initializer_list<std::string_view> lines) {
  std::string label;
  for (const std::string_view line : lines) {
    if (line.empty()) continue;
    if (!label.empty()) label += "\\n";
    for (const char byte : printable(line)) {
      if (byte == '"' || byte == '\\') label += '\\';
      label += byte;
      if (byte == '&') label += "amp;";
    }
  }
  return '"' + label + '"';
}

std::string dotEdge(std::size_t from, std::size_t to, DependenceKind kind, std::string_view names) {
  const std::string label =
      kind == DependenceKind::Raw ? std::string(names) : fmt::format("{} {}", nameOf(kind), names);
  return fmt::format("  u{} -> u{} [label={}];\n", from, to, dotLabel({label}));
}

} // namespace

std::string renderDot(const Region& region) {
  std::map<std::string, std::string, std::less<>> slots;
  for (const char* name :
       {"stages", "critical", "light", "units", "rows", "edges", "carried", "renamings"})
    slots[name];
  slots["title"] = dotLabel({region.function, place(region.where)});

  for (std::size_t index = 0; index < region.units.size(); ++index) {
    const Unit& unit = region.units[index];
    // A subgraph's style reaches only the nodes that it is the first to name.
    if (unit.critical || !unit.heavy)
      slots[unit.critical ? "critical" : "light"] += fmt::format("    u{};\n", index);
    slots["units"] += fmt::format(
        "  u{} [label={}];\n", index,
        dotLabel(
            {fmt::format("{}{}{}", nameOf(unit.kind), unit.callee.empty() ? "" : " ", unit.callee),
             lineList(unit.lines, kMostOnLabel), percent(unit.share), unit.barrier}));
  }
  for (std::size_t stage = 1; stage <= region.stages.size(); ++stage) {
    slots["stages"] += fmt::format("    s{0} [label=\"stage {0}\"];\n", stage);
    if (stage > 1) slots["stages"] += fmt::format("    s{} -> s{};\n", stage - 1, stage);
    slots["rows"] += fmt::format("  {{ rank=same; s{}; u{}; }}\n", stage,
                                 fmt::join(region.stages[stage - 1], "; u"));
  }
  for (const UnitEdge& edge : region.edges)
    slots[edge.carried ? "carried" : "edges"] +=
        dotEdge(edge.from, edge.to, edge.kind, listed(edge.variables, kMostOnLabel));
  for (const Renaming& renaming : region.renamings)
    slots["renamings"] += dotEdge(renaming.from, renaming.to, renaming.kind, renaming.variable);
  return fillTemplate(regionTemplate(), slots);
}

} // namespace dp
