#include "reports/suggestion.h"

#include "reports/phrases.h"
#include "reports/source_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace dp {
namespace {

/// A clause can list `n` or `config::n`, but not `s->n`.
bool isName(std::string_view variable) {
  return std::ranges::all_of(variable, [](char byte) { return isNameByte(byte) || byte == ':'; });
}

/// OpenMP's `atomic` has no update form for the other operators.
bool hasAtomicForm(Operator op) {
  return op != Operator::And && op != Operator::Or && op != Operator::Min && op != Operator::Max;
}

class SuggestionBuilder {
public:
  explicit SuggestionBuilder(const LoopFinding& loop) : loop_(loop) {}

  Suggestion build() && {
    addInductions();
    for (const PrivateVariable& entry : loop_.privates)
      if (!named_.contains(entry.variable)) privates_[entry.clause].insert(entry.variable);
    // After an invocation without an iteration, GCC copies out what nothing has assigned.
    if (loop_.iterations < loop_.longestInvocation * loop_.invocations)
      for (const PrivateVariable& entry : loop_.privates)
        if (entry.clause == Clause::LastPrivate && !named_.contains(entry.variable))
          privates_[Clause::FirstPrivate].insert(entry.variable);
    addRoomForCopies();
    for (const Reduction& reduction : loop_.reductions) addReduction(reduction);
    return {pragma(), std::move(rewrites_)};
  }

private:
  void addInductions() {
    // A canonical loop has one counter. Any other variable of the condition, as `j` in
    // `i < j; i++, j--`, moves along like an ordinary induction once the bound is hoisted.
    const auto found = std::ranges::find(loop_.inductions, true, &Induction::controlsLoop);
    const Induction* counter = found == loop_.inductions.end() ? nullptr : &*found;
    if (!loop_.canonical) addCountedFor(counter);
    if (!loop_.respeltStart.empty())
      rewrites_.push_back(fmt::format("Start the loop with {}, which is the only form that GCC "
                                      "takes under the pragma.",
                                      code(loop_.respeltStart)));
    for (const Induction& induction : loop_.inductions) {
      named_.insert(induction.variable);
      const bool nameable = isName(induction.variable);
      if (&induction == counter && !induction.readAfterLoop) continue;
      if (&induction == counter && nameable)
        privates_[Clause::LastPrivate].insert(induction.variable);
      else if (nameable && !induction.step.empty())
        linears_.push_back(fmt::format("linear({}:{})", induction.variable, linearStep(induction)));
      else
        addClosedForm(induction);
    }
  }

  void addRoomForCopies() {
    std::set<std::string> large;
    for (const PrivateVariable& entry : loop_.privates)
      if (entry.large) large.insert(entry.variable);
    for (const std::string& variable : large)
      rewrites_.push_back(
          fmt::format("Make room for a copy of {} on each thread's stack, with `OMP_STACKSIZE` and "
                      "`ulimit -s`: it is over 1 MB.",
                      code(variable)));
  }

  void addCountedFor(const Induction* counter) {
    rewrites_.push_back(fmt::format(
        "Rewrite the loop as a counted `for` over {} that runs the same iterations, in the plain "
        "form `for (i = start; i < end; i += step)` and with those computed before the loop.{}",
        counter != nullptr ? code(counter->variable) : "a new counter",
        loop_.inductions.size() > (counter != nullptr ? 1 : 0)
            ? " Initialise the other variables before the loop, and step them in the body."
            : " If its header does anything else, do that before the loop or in the body."));
  }

  void addClosedForm(const Induction& induction) {
    rewrites_.push_back(fmt::format(
        "Replace `{}` in the body by a local that each iteration computes afresh: its value before "
        "the loop, plus its step times the number of earlier iterations.{}",
        induction.variable,
        induction.readAfterLoop ? " Give it its final value after the loop." : ""));
  }

  void addReduction(const Reduction& reduction) {
    switch (reduction.form) {
    case ReductionForm::Clause: reductions_[reduction.op].insert(reduction.variable); break;
    case ReductionForm::Declared: addDeclared(reduction); break;
    case ReductionForm::Local: addLocal(reduction); break;
    case ReductionForm::Atomic: addAtomic(reduction); break;
    }
  }

  void addDeclared(const Reduction& reduction) {
    const std::string name = reduction.variable + "_sum";
    declared_.push_back(fmt::format("reduction({}:{})", name, reduction.variable));
    rewrites_.push_back(fmt::format("Declare the sum just before the pragma: `{}`.",
                                    declarationOfSum(reduction, name)));
  }

  void addLocal(const Reduction& reduction) {
    const std::string local = localNameFor(reduction.variable);
    reductions_[reduction.op].insert(local);
    rewrites_.push_back(fmt::format("Reduce `{}` in a local number: copy its value into `{}` "
                                    "before the loop, update that instead{}, "
                                    "and store it back after the loop.",
                                    reduction.variable, local, atUpdates(reduction)));
  }

  void addAtomic(const Reduction& reduction) {
    const std::string updates =
        fmt::format("each update of `{}`{}", reduction.variable, atUpdates(reduction));
    rewrites_.push_back(
        hasAtomicForm(reduction.op)
            ? fmt::format("Put `#pragma omp atomic` before {}, written as a statement of its own "
                          "in the form `x {}= value;`.",
                          updates, nameOf(reduction.op))
            : fmt::format(
                  "Put {}, with any test that guards it, in a `#pragma omp critical` block.",
                  updates));
  }

  /// " at line 4 and util.h:9", with no update left out.
  std::string atUpdates(const Reduction& reduction) const {
    std::vector<std::uint32_t> lines;
    std::set<std::string> elsewhere;
    for (const Location& update : reduction.updates) {
      if (update.file == loop_.where.file)
        lines.push_back(update.line);
      else
        elsewhere.insert(place({update.file, update.line}));
    }
    std::vector<std::string> places(elsewhere.begin(), elsewhere.end());
    if (!lines.empty()) places.insert(places.begin(), lineList(lines));
    return places.empty() ? "" : " at " + listed(places);
  }

  std::string localNameFor(const std::string& variable) {
    const std::string stem = identifierFor(variable + " local");
    std::string name = stem;
    for (int suffix = 2; !named_.insert(name).second; ++suffix)
      name = stem + std::to_string(suffix);
    return name;
  }

  std::string pragma() const {
    std::string text = "#pragma omp parallel for";
    for (const auto& [clause, variables] : privates_)
      text += fmt::format(" {}({})", nameOf(clause), fmt::join(variables, ", "));
    for (const std::string& linear : linears_) text += " " + linear;
    for (const auto& [op, variables] : reductions_)
      text += fmt::format(" reduction({}:{})", nameOf(op), fmt::join(variables, ", "));
    for (const std::string& clause : declared_) text += " " + clause;
    return text;
  }

  const LoopFinding& loop_;
  std::set<std::string> named_; ///< Inductions and new locals, which take no further clause.
  std::map<Clause, std::set<std::string>> privates_;
  std::vector<std::string> linears_;
  std::vector<std::string> declared_;
  std::map<Operator, std::set<std::string>> reductions_;
  std::vector<std::string> rewrites_;
};

} // namespace

std::string linearStep(const Induction& induction) {
  // Clang multiplies it by an unsigned counter in 32 bits, which would lose the sign.
  return induction.step.starts_with('-') ? induction.step + "L" : induction.step;
}

std::string declarationOfSum(const Reduction& reduction, std::string_view name) {
  std::vector<std::string> sums;
  for (const std::string& part : reduction.parts)
    sums.push_back(fmt::format("omp_out{0} += omp_in{0}", part));
  return fmt::format(
      "#pragma omp declare reduction({} : __typeof__({}) : {}) initializer(omp_priv = {{0}})", name,
      reduction.variable, fmt::join(sums, ", "));
}

std::string identifierFor(std::string_view expression) {
  std::string name;
  for (const char byte : expression) {
    if (isNameByte(byte))
      name += byte;
    else if (!name.empty() && !name.ends_with('_'))
      name += '_';
  }
  return name;
}

std::optional<Suggestion> suggest(const LoopFinding& loop) {
  if (!runsInParallel(loop.verdict)) return std::nullopt;
  return SuggestionBuilder(loop).build();
}

} // namespace dp
