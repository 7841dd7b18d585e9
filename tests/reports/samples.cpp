#include "tests/reports/samples.h"

#include <fmt/format.h>

#include <span>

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
void frame(struct world *w, int n) {
  int drawn = 0;
  step(w + 0, n);
  step(w + 1, n);
  draw(w, &drawn);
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
          .instructions = static_cast<std::uint64_t>(coverage * 1000),
          .coverage = coverage};
}

Location sim(std::uint32_t line, std::uint32_t column = 0) { return {"src/sim.c", line, column}; }

std::vector<Prediction> predictions(double efficiency) {
  std::vector<Prediction> curve;
  for (unsigned cores = 2; cores <= 64; cores *= 2) {
    const double tls = std::min(cores, 24U) * efficiency;
    curve.push_back(
        {.cores = cores, .doacross = 1.1, .tls = tls, .hybrid = tls * 0.9, .limit = cores * 0.97});
  }
  return curve;
}

LoopFinding candidate() {
  const Location read{"src/table.h", 3};
  const Location write{"src/table.h", 4};
  LoopFinding loop = loopAt(sim(17, 3), 18, Verdict::Sequential, 0.2);
  loop.dependences = {{DependenceKind::Raw, "table", write, read, 0.3, 1, 65'537},
                      {DependenceKind::Waw, "table", write, write, 0.3, 1, 900}};
  loop.dependences[0].behaviour = {.rhythm = Rhythm::Phases,
                                   .phases = {0, 0.1, 0.3, 0.8},
                                   .distances = {0.01, 0, 0.2, 0.79},
                                   .lowestFrequency = 0.1,
                                   .highestFrequency = 0.4,
                                   .handling = Handling::Speculate,
                                   .abortRate = 0.005};
  const DdgEdge real{write, read, DependenceKind::Raw};
  loop.speculation = {
      .candidate = true,
      .strategy = Strategy::Tls,
      .cores = 16,
      .speedUp = 12,
      .programSpeedUp = 1.22,
      .abortRate = 0.005,
      .predictions = predictions(0.75),
      .conflictRate = 0.3,
      .windows = 8,
      .sampledIterations = 4096,
      .machine = "hardware-tls",
      .otherMachines = {{"software-tls", Strategy::Tls, predictions(0.25)}},
      .graphs = GraphComparison{.oracle = {real},
                                .compileTime = {{sim(18), sim(18), DependenceKind::Waw}, real},
                                .oracleSpeedUps = {1.5, 2, 2, 2, 2, 2},
                                .compileTimeSpeedUps = {1, 1, 1, 1, 1, 1}}};
  return loop;
}

Region forkedFrame() {
  return {.where = sim(27),
          .lastLine = 30,
          .function = "frame",
          .activations = 10,
          .instructions = 1000,
          .coverage = 1,
          .units = {{UnitKind::Init, {27}},
                    {UnitKind::Call, {28}, "step", 0.5, true, true},
                    {UnitKind::Call, {29}, "step", 0.49, true},
                    {UnitKind::Call, {30}, "draw", 0.01, false, true, "it calls unknown code"}},
          .edges = {{0, 3, DependenceKind::Raw, false, {"drawn"}},
                    {1, 3, DependenceKind::Raw, false, {"w->speed"}},
                    {2, 3, DependenceKind::Raw, false, {"w->speed"}}},
          .stages = {{0, 1, 2}, {3}},
          .privates = {"k"},
          .renamings = {{"table", DependenceKind::War, 1, 2}},
          .selfParallelism = 1.96,
          .speedUp = 1.9,
          .trivial = false};
}

Region pipedBody() {
  return {.where = sim(21, 3),
          .lastLine = 24,
          .function = "step",
          .isLoopBody = true,
          .activations = 200'000,
          .instructions = 230,
          .coverage = 0.23,
          .units = {{UnitKind::Control, {21}},
                    {UnitKind::Compute, {22}, "", 0.3, true, true},
                    {UnitKind::Branch, {23}, "", 0.7, true, true}},
          .edges = {{1, 2, DependenceKind::Raw, false, {"w->seed"}},
                    {1, 1, DependenceKind::Raw, true, {"w->seed"}},
                    {1, 0, DependenceKind::Raw, true, {"w->seed"}}},
          .stages = {{1}, {2}},
          .pipeline = Pipeline{{{{21, 22}, 0.3, false}, {{23}, 0.7, true}}, {"w->seed"}, 3.3}};
}

void addOpportunities(Findings& findings) {
  using enum OpportunityKind;
  findings.instructions = 1000;
  findings.regions = {forkedFrame(), pipedBody()};
  findings.ranking = {.cores = 16,
                      .opportunities = {{Loop, 0, Effort::Low, 0.41, 15, 0.38},
                                        {Speculation, 2, Effort::High, 0.2, 12, 0.18},
                                        {Pipeline, 1, Effort::High, 0.23, 3.3, 0.16},
                                        {Loop, 1, Effort::Medium, 0.12, 11, 0.11},
                                        {Tasks, 0, Effort::Medium, 1, 1.9, 0.47, 0}},
                      .program = {{2, 1.8}, {4, 3}, {8, 4.5}, {16, 5.9}, {32, 6.6}, {64, 7}}};
  findings.nearMisses = {{4,
                          {{"world", true, {"w->seed"}, Remedy::CopyState},
                           {"rand", false, {"rand"}, Remedy::SeedPerTask},
                           {"", false, {}, Remedy::CountedLoop}},
                          Effort::High}};
  findings.nest = {{{}, sim(27), 1000}};
  for (const LoopFinding& loop : std::span(findings.loops).first(5))
    findings.nest.push_back({sim(27), loop.where, loop.instructions});
}

} // namespace

Findings typical() {
  LoopFinding move = loopAt(sim(7, 3), 12, Verdict::Parallel, 0.41);
  move.privates = {{"t", Clause::Private}};
  move.linesNeverRun = {10};
  move.proof = {.hindrance = Hindrance::Effect, .subject = "force", .where = sim(8, 9)};

  LoopFinding tally = loopAt(sim(13, 3), 16, Verdict::Reduction, 0.12);
  tally.proved = true;
  tally.reductions = {{"energy", Operator::Add, ReductionForm::Clause, {sim(14)}},
                      {"w->stats.hits", Operator::Add, ReductionForm::Local, {sim(15)}}};

  LoopFinding shift = loopAt(sim(19, 3), 20, Verdict::NeedsRenaming, 0.03);
  shift.dependences = {{DependenceKind::War, "w->trail", sim(20), sim(20), 0.9999, 1, 1}};
  shift.verdictsOfRuns = {{0, Verdict::Parallel}, {1, Verdict::NeedsRenaming}};
  shift.stability = Stability::Varies;

  LoopFinding settle = loopAt(sim(21, 3), 24, Verdict::Sequential, 0.23);
  settle.dependences = {{DependenceKind::Raw, "w->seed", sim(22), sim(21), 1, 1, 1}};
  settle.obstacles = {{ObstacleKind::HiddenState, "rand", sim(22, 30)},
                      {ObstacleKind::EarlyExit, "", sim(23, 21)}};

  LoopFinding options = loopAt({"src/main.c", 9, 3}, 11, Verdict::Unknown, 0.00001);
  options.function = "main";
  options.iterations = options.invocations;
  options.obstacles = {{ObstacleKind::TooFewIterations}};

  Findings findings{
      .runs = {{{"./sim", "--steps", "10", "small world.txt"}, true, "small"}, {{"./sim"}, false}},
      .accesses = {.all = 5000, .saved = 600},
      .loops = {move, tally, candidate(), shift, settle, options},
      .sharing = {{"w->done", DependenceKind::Raw, sim(30), {}}},
      .sources = {{"src/sim.c", kSimulation}, {"src/table.h", kTable}, {"src/main.c", {}}}};
  findings.verification = {
      .threads = 2,
      .changes = {{move.where, "step", "parallel for private(t)", 1.98, 1.91},
                  {tally.where, "step", "parallel for", 1.7, 0, "line 1 of stdout is \"<b>\""}},
      .predicted = 1.25,
      .plainSeconds = 2.4,
      .patchedSeconds = 2,
      .notes = {"ThreadSanitizer and Archer found no race."}};
  addOpportunities(findings);
  return findings;
}

Findings awkward() {
  const std::string text = "</script><!--<script>\"'&{{data}}{}<img src=x>\\N&lt;\x1b[31m\xff";
  const std::string file = text + "?#%.c";
  LoopFinding loop = loopAt({file, 3, 2}, 4, Verdict::Sequential, 1);
  loop.function = text;
  loop.dependences = {{DependenceKind::Raw, text, {file, 4}, {file, 99}, 1, 1, 1}};
  loop.obstacles = {{ObstacleKind::UnknownCall, text, {"absent.h", 1}}};
  const Region region{.where = loop.where,
                      .lastLine = 4,
                      .function = text,
                      .isLoopBody = true,
                      .units = {{UnitKind::Call, {4}, text, 0.5, true, true, text},
                                {UnitKind::Call, {4}, text, 0.5, true}},
                      .edges = {{1, 0, DependenceKind::Raw, true, {text}}},
                      .stages = {{0, 1}},
                      .privates = {text},
                      .trivial = false};
  return {.runs = {{{text}, true, text}},
          .loops = {loop},
          .regions = {region},
          .ranking = {.cores = 16, .opportunities = {{OpportunityKind::Tasks}}},
          .nearMisses = {{0, {{text, true, {text, text}}}}},
          .nest = {{{}, loop.where, 1}},
          .sources = {
              {file, "\xEF\xBB\xBFint a;\r\n/* caf\xE9 */\r\tfor (;;)\r\n\t\tf(); // " + text}}};
}

Region ladder(std::uint32_t stages) {
  Region region{
      .where = {"large.c", 1}, .lastLine = 2 * stages, .function = "ladder", .trivial = false};
  for (std::uint32_t index = 0; index < 2 * stages; ++index) {
    const bool heavy = index % 100 < 2;
    region.units.push_back({UnitKind::Call, {index + 1}, "weigh", heavy ? 0.05 : 0.0001, heavy});
    if (index % 2 == 1) region.stages.push_back({index - 1, index});
    for (std::uint32_t from = index % 2; from < index && from < 8; from += 2)
      region.edges.push_back({index - 2 - (from / 2 * 2), index});
  }
  return region;
}

Findings large() {
  Findings findings{.runs = {{{"./large"}, true}}};
  std::string source;
  for (int line = 1; line <= 250'000; ++line)
    source += fmt::format("  total += weigh(s, {}); /* x */\n", line);
  findings.sources["large.c"] = source;

  for (std::uint32_t index = 0; index < 600; ++index) {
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
  findings.regions = {ladder(300)};
  return findings;
}

} // namespace dp::samples
