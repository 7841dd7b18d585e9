#include "patch/task_fork.h"

#include <algorithm>
#include <utility>

namespace dp::patch {
namespace {

using Stage = std::vector<std::size_t>;

/// Whether the statement assigns the variable before anything can read it.
bool assignsFirst(const Node& statement, std::int32_t variable) {
  const Node& write = statement.kind == Syntax::For ? statement.children.front() : statement;
  return write.kind == Syntax::Binary && write.name == "=" &&
         bare(write.children[0]).variable == variable &&
         mentionsOf(variable, write.children[1]).empty();
}

bool startsAfresh(const Branch& branch, std::int32_t variable) {
  for (const Node& statement : branch.statements)
    if (const Nodes mentions = mentionsOf(variable, statement); !mentions.empty())
      return assignsFirst(statement, variable) ||
             std::ranges::all_of(mentions, [&](const Node* mention) {
               for (const Node* loop = mention; (loop = enclosing(*loop, Syntax::For)) != nullptr;)
                 if (statement.span.holds(loop->span) && assignsFirst(*loop, variable)) return true;
               return false;
             });
  return true;
}

class ForkFinder {
public:
  ForkFinder(const Source& source, const Region& region, const Stage& stage)
      : source_(source), region_(region), stage_(stage) {}

  void addTo(std::vector<Fork>& forks) const {
    const Node* block = innermostBlock();
    if (block == nullptr) return;
    const auto& all = block->children;
    const auto fits = [&](const Node& statement) { return isInStage(statement); };
    for (auto first = all.begin(); (first = std::find_if(first, all.end(), fits)) != all.end();) {
      const auto last = std::find_if_not(first, all.end(), fits);
      if (Fork fork = split({first, last}); fork.branches.size() > 1) {
        check(fork);
        forks.push_back(std::move(fork));
      }
      first = last;
    }
  }

private:
  [[nodiscard]] Stage unitsOf(const Node& statement) const {
    Stage units;
    for (std::size_t unit = 0; unit < region_.units.size(); ++unit)
      if (std::ranges::any_of(region_.units[unit].lines, [&](std::uint32_t line) {
            return source_.coversLine(statement, line);
          }))
        units.push_back(unit);
    return units;
  }

  [[nodiscard]] const Node* innermostBlock() const {
    const Nodes blocks = findAll(source_.root(), [&](const Node& node) {
      return node.kind == Syntax::Block && std::ranges::all_of(stage_, [&](std::size_t index) {
               const Unit& unit = region_.units[index];
               return !unit.heavy || (source_.coversLine(node, unit.lines.front()) &&
                                      source_.coversLine(node, unit.lines.back()));
             });
    });
    return blocks.empty() ? nullptr : blocks.back();
  }

  [[nodiscard]] bool isInStage(const Node& statement) const {
    const Stage units = unitsOf(statement);
    return !units.empty() && statement.kind != Syntax::Jump && statement.kind != Syntax::Label &&
           std::ranges::all_of(units, [&](std::size_t unit) {
             return std::ranges::count(stage_, unit) > 0 && region_.units[unit].barrier.empty();
           });
  }

  /// Cuts wherever no unit has statements on both sides, and both sides have real work.
  [[nodiscard]] Fork split(std::span<const Node> statements) const {
    Fork fork;
    std::set<std::size_t> open;
    const Node* first = statements.data();
    for (const Node& statement : statements) {
      for (const std::size_t unit : unitsOf(statement)) open.insert(unit);
      const Node* next = &statement + 1;
      if (std::any_of(next, std::to_address(statements.end()), [&](const Node& later) {
            return std::ranges::any_of(unitsOf(later),
                                       [&](std::size_t unit) { return open.contains(unit); });
          }))
        continue;
      Branch branch{{first, next}};
      bool heavy = false;
      for (const std::size_t unit : std::exchange(open, {})) {
        branch.share += region_.units[unit].share;
        heavy |= region_.units[unit].heavy;
      }
      if (heavy) fork.branches.push_back(branch);
      if (heavy || fork.branches.empty()) first = next;
    }
    return fork;
  }

  void check(Fork& fork) const {
    const Span span{fork.statements().front().span.begin, fork.statements().back().span.end};
    if (source_.text(span).find('#') != std::string_view::npos)
      throw Refusal("a directive stands among the tasks. Add the sections by hand");
    for (const Node& statement : fork.statements()) {
      if (throwsOut(statement))
        throw Refusal(
            "no exception may leave a task. Catch it there, and throw it again afterwards");
      for (const Renaming& renaming : region_.renamings)
        if (std::ranges::count(unitsOf(statement), renaming.to) > 0)
          throw Refusal("two tasks use `{}` in turn. Give each a copy of its own",
                        renaming.variable);
      for (const Node* name : findAll(statement, Syntax::Name))
        if (writeTo(*name) != nullptr && isShared(fork, name->variable)) {
          checkPrivate(fork, span, *name);
          fork.privates.insert(name->name);
        }
    }
  }

  static bool isShared(const Fork& fork, std::int32_t variable) {
    return std::ranges::count_if(fork.branches, [&](const Branch& branch) {
             return std::ranges::any_of(branch.statements, [&](const Node& statement) {
               return !mentionsOf(variable, statement).empty();
             });
           }) > 1;
  }

  /// No value may come into a branch, or go from one to later code.
  void checkPrivate(const Fork& fork, Span span, const Node& name) const {
    const std::int32_t variable = name.variable;
    const auto isOwnCounter = [&](const Node* mention) {
      for (const Node* loop = mention; (loop = enclosing(*loop, Syntax::For)) != nullptr;)
        if (!loop->span.holds(span) && assignsFirst(*loop, variable)) return true;
      return false;
    };
    const bool fits =
        source_.variable(variable).automatic && !source_.variable(variable).reference &&
        std::ranges::all_of(fork.branches,
                            [&](const Branch& branch) { return startsAfresh(branch, variable); }) &&
        std::ranges::all_of(mentionsOf(variable, source_.root()), [&](const Node* mention) {
          return mention->parent->name != "&" &&
                 (span.holds(mention->span) || isOwnCounter(mention));
        });
    if (!fits)
      throw Refusal("several tasks assign `{}`. Give each a variable of its own", name.name);
  }

  const Source& source_;
  const Region& region_;
  const Stage& stage_;
};

} // namespace

std::vector<Fork> forksOf(const Source& source, const Region& region) {
  std::vector<Fork> forks;
  for (const Stage& stage : region.stages)
    if (std::ranges::count_if(stage, [&](std::size_t unit) { return region.units[unit].heavy; }) >
        1)
      ForkFinder(source, region, stage).addTo(forks);
  if (forks.empty())
    throw Refusal("it has no independent statements with real work that follow each other. Give "
                  "each task a statement on a line of its own, with nothing between them");
  return forks;
}

} // namespace dp::patch
