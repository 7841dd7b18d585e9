// A recursive function keeps its signature. Its outermost call starts the team and calls it again,
// and each thread knows the depth of the task that it is running.
#include "patch/task_change.h"

#include "patch/task_fork.h"
#include "reports/source_lines.h"

#include <fmt/format.h>

#include <algorithm>

namespace dp::patch {
namespace {

/// Layers, from the outside in.
constexpr int kAroundFork = 0;
constexpr int kAroundBranch = 1;

class TaskWriter {
public:
  TaskWriter(Workshop& workshop, const Region& region)
      : workshop_(workshop), region_(region), source_(workshop.sourceOf(region.where.file)),
        forks_(forksOf(source_, region)), change_{.where = region.where,
                                                  .function = region.function,
                                                  .plain = false,
                                                  .coverage = region.coverage} {}

  Change write() && {
    if (region_.recursion)
      addTasks(*region_.recursion);
    else
      addSections();
    return std::move(change_);
  }

private:
  [[nodiscard]] Span spanOf(std::span<const Node> statements) const {
    return {statements.front().span.begin, source_.spanOfStatement(statements.back()).end};
  }

  void wrap(Span span, Lines before, Lines after, int layer) {
    Edits& edits = layer == kTimerLayer ? change_.timers : change_.edits;
    edits.push_back({source_.name(), span, Edit::Kind::Before, std::move(before), layer});
    if (!after.empty())
      edits.push_back({source_.name(), span, Edit::Kind::After, std::move(after), layer});
  }

  static std::string declaration(const Type& type, std::string_view name) {
    return fmt::format("{}{}{};", type.spelling, type.spelling.ends_with('*') ? "" : " ", name);
  }

  /// Turns `long a = f();` into an assignment, and gives what must then precede the fork.
  Lines hoistDeclarations(const Fork& fork, Edits& replacements) const {
    Lines hoisted;
    for (const Node& statement : fork.statements()) {
      if (statement.kind != Syntax::Declarations) continue;
      const Node& declared = statement.children.front();
      const bool hides = std::ranges::any_of(fork.statements(), [&](const Node& other) {
        return std::ranges::any_of(findAll(other, Syntax::Name), [&](const Node* name) {
          return name->name == declared.name && name->variable != declared.variable;
        });
      });
      if (statement.children.size() != 1 || !declared.type.isScalar() || statement.has(kInMacro) ||
          !source_.variable(declared.variable).automatic ||
          !source_.variable(declared.variable).initialised || hides ||
          !beforeValue(declared).ends_with('='))
        throw Refusal(
            "`{}` is declared among the tasks. Declare it above them, and assign it there",
            declared.name);
      hoisted.push_back(declaration(declared.type, declared.name));
      replacements.push_back({source_.name(),
                              {statement.span.begin, declared.children.back().span.begin},
                              Edit::Kind::Replace,
                              {declared.name + " = "}});
    }
    return hoisted;
  }

  [[nodiscard]] std::string_view beforeValue(const Node& declared) const {
    const std::string_view text =
        source_.text({declared.span.begin, declared.children.back().span.begin});
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  }

  static std::string privateClause(const Fork& fork) {
    return fork.privates.empty() ? "" : fmt::format(" private({})", fmt::join(fork.privates, ", "));
  }

  void addSections() {
    const double forkCost = workshop_.machine.forkJoin * static_cast<double>(region_.activations) /
                            static_cast<double>(region_.instructions);
    // Sections beside much longer ones gain nothing, unless there are no others.
    const auto saving = [&](const Fork& fork) { return savedShare(fork) - forkCost; };
    if (std::ranges::any_of(forks_, [&](const Fork& fork) { return saving(fork) > 0; }))
      std::erase_if(forks_, [&](const Fork& fork) { return saving(fork) <= 0; });
    double covered = 0;
    double saved = 0;
    for (const Fork& fork : forks_) {
      const Span span = spanOf(fork.statements());
      Lines before = hoistDeclarations(fork, change_.edits);
      change_.directive = "parallel sections" + privateClause(fork);
      before.insert(before.end(), {"#pragma omp " + change_.directive, "{"});
      wrap(span, before, {"}"}, kAroundFork);
      wrap(span, {kStartTimer}, {kStopTimer}, kTimerLayer);
      for (const Branch& branch : fork.branches) {
        if (branch.statements.size() == 1)
          wrap(spanOf(branch.statements), {"#pragma omp section"}, {}, kAroundBranch);
        else
          wrap(spanOf(branch.statements), {"#pragma omp section", "{"}, {"}"}, kAroundBranch);
        covered += branch.share;
      }
      change_.stretches.push_back({source_.name(), span});
      saved += saving(fork);
    }
    change_.coverage *= covered;
    change_.speedUp = covered / (covered - saved);
  }

  /// The threads take the sections in their order.
  [[nodiscard]] double savedShare(const Fork& fork) const {
    std::vector<double> busy(workshop_.machine.cores);
    double sum = 0;
    for (const Branch& branch : fork.branches) {
      *std::ranges::min_element(busy) += branch.share;
      sum += branch.share;
    }
    return sum - std::ranges::max(busy);
  }

  /// The function's call of itself, with its own parameters.
  [[nodiscard]] std::string callAgain(const Node& function) const {
    std::vector<std::string_view> arguments;
    for (const Node& child : function.children)
      if (child.kind == Syntax::Variable) arguments.push_back(child.name);
    const Node& body = function.children.back();
    const std::string_view opening =
        source_.text({body.span.begin, body.children.front().span.begin});
    const bool plainResult = function.type.isScalar() || function.type.category == Category::Void;
    if (function.has(kDynamic) || function.has(kInMacro) || !plainResult || throwsOut(function) ||
        std::ranges::count(arguments, "") > 0 || opening.find('#') != std::string_view::npos ||
        source_.text(body.span).find(function.name + "<") != std::string_view::npos)
      throw Refusal(
          "`{}` cannot simply call itself again to start the threads. Make each recursive "
          "call an `omp task`, and put the outermost in `omp parallel` and `omp single`",
          function.name);
    return fmt::format("{}({});", function.name, fmt::join(arguments, ", "));
  }

  /// Has the outermost call run `enter`, the function itself and `leave`.
  Lines reentry(const Node& function, const std::string& test, const Lines& enter,
                const Lines& leave) {
    const bool returns = function.type.category != Category::Void;
    const std::string result =
        returns ? workshop_.freshName(source_, function.name + "_result") : "";
    Lines lines{fmt::format("if ({}) {{", test)};
    if (returns) lines.push_back("\t" + declaration(function.type, result));
    lines.insert(lines.end(), enter.begin(), enter.end());
    lines.push_back((enter.back().starts_with("\t\t") ? "\t\t" : "\t") +
                    (returns ? result + " = " : "") + callAgain(function));
    lines.insert(lines.end(), leave.begin(), leave.end());
    lines.insert(lines.end(), {returns ? fmt::format("\treturn {};", result) : "\treturn;", "}"});
    return lines;
  }

  void addPrologue(const Node& function, const std::string& depth) {
    // It lies outside a fork that starts at the first statement.
    const Span body{function.children.back().children.front().span.begin, function.span.end};
    Lines lines = reentry(function, depth + " == 0",
                          {"\t#pragma omp parallel", "\t#pragma omp single", "\t{",
                           fmt::format("\t\t{} = 1;", depth)},
                          {"\t}", fmt::format("\t{} = 0;", depth)});
    lines.insert(lines.begin(), {fmt::format("static int {};", depth),
                                 fmt::format("#pragma omp threadprivate({})", depth)});
    wrap(body, lines, {}, kAroundFork);
    lines = reentry(function, "!dp_hybrid_inside", {"dp_hybrid_inside = 1;", kStartTimer},
                    {kStopTimer, "dp_hybrid_inside = 0;"});
    lines.insert(lines.begin(), "static int dp_hybrid_inside;");
    wrap(body, lines, {}, kTimerLayer);
    change_.stretches.push_back({source_.name(), body});
  }

  void checkRepeatable(const Fork& fork) const {
    for (const Node& statement : fork.statements()) {
      const std::string_view text = source_.text(statement.span);
      bool fits = true;
      for (const std::string_view mark : {"R\"", "\\\n", "\\\r"})
        fits &= text.find(mark) == std::string_view::npos;
      for (const Node* declared : findAll(statement, Syntax::Variable))
        fits &= source_.variable(declared->variable).automatic;
      if (!fits)
        throw Refusal("a task holds a static variable or a string of several lines, and cannot be "
                      "repeated for the cut-off. Move that out");
    }
  }

  /// The fork's statements once more, for below the cut-off.
  [[nodiscard]] Lines plainCopy(const Fork& fork, Edits replacements) const {
    const Span span = spanOf(fork.statements());
    for (Edit& edit : replacements)
      edit.subject = {edit.subject.begin - span.begin, edit.subject.end - span.begin};
    const std::string text = applyEdits(source_.text(span), std::move(replacements));
    const std::size_t indent = source_.columnOf(span.begin) - 1;
    Lines lines;
    for (const std::string_view line : splitLines(text))
      lines.push_back("\t" + std::string(line.substr(
                                 std::min({indent, line.find_first_not_of(" \t"), line.size()}))));
    return lines;
  }

  void addTasks(const Recursion& recursion) {
    const Node& first = forks_.front().statements().front();
    const Node* function = enclosing(first, Syntax::Function);
    if (function == nullptr || enclosing(first, Syntax::Lambda) != nullptr)
      throw Refusal("the recursion is in a lambda. Make it a function");
    const std::string depth = workshop_.freshName(source_, function->name + "_depth");
    const std::string level = workshop_.freshName(source_, function->name + "_level");
    const std::uint32_t cutOff = std::max(1U, recursion.cutOffDepth);
    addPrologue(*function, depth);
    for (const Fork& fork : forks_) {
      const Span span = spanOf(fork.statements());
      checkRepeatable(fork);
      Edits replacements;
      Lines before = hoistDeclarations(fork, replacements);
      before.push_back(fmt::format("if ({} > {}) {{", depth, cutOff));
      std::ranges::move(plainCopy(fork, replacements), std::back_inserter(before));
      before.insert(before.end(), {"} else {", fmt::format("\tconst int {} = {};", level, depth)});
      wrap(span, before, {"\t#pragma omp taskwait", fmt::format("\t{} = {};", depth, level), "}"},
           kAroundFork);
      for (const Branch& branch : fork.branches)
        wrap(spanOf(branch.statements),
             {"\t#pragma omp task default(shared)" + privateClause(fork), "\t{",
              fmt::format("\t\t{} = {} + 1;", depth, level)},
             {"\t}"}, kAroundBranch);
      indent(source_, span, "\t\t", change_.edits);
      std::ranges::move(replacements, std::back_inserter(change_.edits));
    }
    change_.directive = fmt::format("task, down to depth {}", cutOff);
    const double serial = 1 / region_.speedUp;
    change_.speedUp = 1 / (serial + (1 - serial) / workshop_.machine.cores);
  }

  Workshop& workshop_;
  const Region& region_;
  const Source& source_;
  std::vector<Fork> forks_;
  Change change_;
};

} // namespace

Change changeForTasks(Workshop& workshop, const Region& region) {
  return TaskWriter(workshop, region).write();
}

} // namespace dp::patch
