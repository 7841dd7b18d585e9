#include "tests/reports/samples.h"

#include <fmt/format.h>

namespace dp::samples {
namespace {

constexpr const char* kSimulation = R"(#include "table.h"

/* One step of the simulation:
   move, tally, and hash into cells. */
void step(struct world *w, int n) {
  double t, energy = 0;
  for (int i = 0; i < n; i++) {
    t = force(w, i) * 0.5;
    if (t > LIMIT)
      t = clamp(t, "too fast");
    w->speed[i] += t;
  }
  for (int i = 0; i < n; i++) {
    energy += w->speed[i] * w->speed[i];
    w->stats.hits += w->speed[i] > 1;
  }
  for (int i = 0; i < n; i++)
    insert(w->cell[i], i);
  for (int i = 0; i < n - 1; i++)
    w->trail[i] = w->trail[i + 1];
  while (w->seed != 0) {
    w->seed = w->seed * 31 + rand();
    if (settled(w)) break;
  }
}
)";

constexpr const char* kTable = R"(static int table[4096];
static inline void insert(int cell, int i) {
  int old = table[cell];
  table[cell] = mix(old, i);
}
)";

LoopFinding loopAt(const Location& where, std::uint32_t lastLine, Verdict verdict,
                   double coverage) {
  return {.where = where,
          .lastLine = lastLine,
          .function = "step",
          .verdict = verdict,
          .canonical = true,
          .invocations = 20,
          .iterations = 200'000,
          .coverage = coverage};
}

Location sim(std::uint32_t line, std::uint32_t column = 0) { return {"src/sim.c", line, column}; }

} // namespace

Findings typical() {
  LoopFinding move = loopAt(sim(7, 3), 12, Verdict::Parallel, 0.41);
  move.privates = {{"t", Clause::Private}};
  move.linesNeverRun = {10};

  LoopFinding tally = loopAt(sim(13, 3), 16, Verdict::Reduction, 0.12);
  tally.proved = true;
  tally.reductions = {{"energy", Operator::Add, ReductionForm::Clause, {sim(14)}},
                      {"w->stats.hits", Operator::Add, ReductionForm::Local, {sim(15)}}};

  LoopFinding hash = loopAt(sim(17, 3), 18, Verdict::Sequential, 0.2);
  hash.dependences = {
      {DependenceKind::Raw,
       "table",
       {"src/table.h", 4},
       {"src/table.h", 3},
       0.3,
       1,
       65'537,
       {.abortRate = 0.005}},
      {DependenceKind::Waw, "table", {"src/table.h", 4}, {"src/table.h", 4}, 0.3, 1, 900}};
  hash.speculation = {.candidate = true,
                      .strategy = Strategy::Tls,
                      .cores = 16,
                      .speedUp = 14,
                      .abortRate = 0.005,
                      .conflictRate = 0.3};

  LoopFinding shift = loopAt(sim(19, 3), 20, Verdict::NeedsRenaming, 0.03);
  shift.dependences = {{DependenceKind::War, "w->trail", sim(20), sim(20), 0.9999, 1, 1}};

  LoopFinding settle = loopAt(sim(21, 3), 24, Verdict::Sequential, 0.23);
  settle.dependences = {{DependenceKind::Raw, "w->seed", sim(22), sim(21), 1, 1, 1}};
  settle.obstacles = {{ObstacleKind::HiddenState, "rand", sim(22, 30)},
                      {ObstacleKind::EarlyExit, "", sim(23, 21)}};

  LoopFinding options = loopAt({"src/main.c", 9, 3}, 11, Verdict::Unknown, 0.00001);
  options.function = "main";
  options.iterations = options.invocations;
  options.obstacles = {{ObstacleKind::TooFewIterations}};

  return {.runs = {{{"./sim", "--steps", "10", "small world.txt"}, true}, {{"./sim"}, false}},
          .loops = {move, tally, hash, shift, settle, options},
          .sources = {{"src/sim.c", kSimulation}, {"src/table.h", kTable}, {"src/main.c", {}}}};
}

Findings awkward() {
  const std::string text = "</script><!--<script>\"'&{{data}}{}<img src=x>\x1b[31m\xff";
  const std::string file = text + "?#%.c";
  LoopFinding loop = loopAt({file, 3, 2}, 4, Verdict::Sequential, 1);
  loop.function = text;
  loop.dependences = {{DependenceKind::Raw, text, {file, 4}, {file, 99}, 1, 1, 1}};
  loop.obstacles = {{ObstacleKind::UnknownCall, text, {"absent.h", 1}}};
  return {.runs = {{{text}, true}},
          .loops = {loop},
          .sources = {
              {file, "\xEF\xBB\xBFint a;\r\n/* caf\xE9 */\r\tfor (;;)\r\n\t\tf(); // " + text}}};
}

Findings large() {
  Findings findings{.runs = {{{"./large"}, true}}};
  std::string source;
  for (int line = 1; line <= 250'000; ++line)
    source += fmt::format("  total += weigh(s, {}); /* x */\n", line);
  findings.sources["large.c"] = source;

  for (std::uint32_t index = 0; index < 3'000; ++index) {
    const std::uint32_t line = (index * 80) + 1;
    LoopFinding loop = loopAt({"large.c", line, 3}, line + (index == 0 ? 8'000 : 40),
                              static_cast<Verdict>(index % 5), 0.9 / (index + 1));
    loop.function = fmt::format("function{}", index);
    if (loop.verdict == Verdict::Sequential) {
      loop.speculation.candidate = index % 2 == 1;
      for (std::uint32_t n = 0; n < (index == 0 ? 400 : 20); ++n)
        loop.dependences.push_back({DependenceKind::Raw,
                                    fmt::format("s->field{}", n / 10),
                                    {"large.c", line + n},
                                    {"large.c", 249'000 - n},
                                    1.0 / (n + 1),
                                    1,
                                    n + 1});
    }
    findings.loops.push_back(std::move(loop));
  }
  return findings;
}

} // namespace dp::samples
