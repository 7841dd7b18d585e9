#include "patch/updates.h"

#include "reports/phrases.h"
#include "reports/source_lines.h"

#include <algorithm>

namespace dp::patch {
namespace {

using Path = std::vector<std::string>;

/// `s->stats.hits[i]` gives `s`, `stats` and `hits`.
void addPath(const Node& node, Path& path) {
  const bool leadsOn = node.kind != Syntax::Name && !node.children.empty();
  if (leadsOn) addPath(node.children.front(), path);
  if (node.kind == Syntax::Name || node.kind == Syntax::Member) path.push_back(node.name);
}

Path pathOf(std::string_view variable) {
  Path path;
  for (std::size_t at = 0; at < variable.size(); ++at) {
    if (variable[at] == ':') path.clear();
    if (!isNameByte(variable[at])) continue;
    if (at == 0 || !isNameByte(variable[at - 1])) path.emplace_back();
    path.back() += variable[at];
  }
  std::erase(path, "this");
  return path;
}

bool writesPath(const Node& write, const Path& wanted) {
  Path path;
  addPath(write.children.front(), path);
  return path == wanted;
}

bool writesMemory(const Source& source, const Node& node) {
  if (!isWrite(node)) return false;
  const Node& target = bare(node.children.front());
  return target.kind != Syntax::Name || !source.variable(target.variable).automatic ||
         source.variable(target.variable).reference;
}

Update updateBy(const Source& source, const Node& write, const Node& loop) {
  Update update{&source, &write, &bare(write.children.front()), &write};
  for (const Node* around = write.parent; around != nullptr && around != &loop;
       around = around->parent)
    if (around->kind == Syntax::If &&
        !occurrencesOf(source, *update.target, around->children[0]).empty())
      update.statement = around;
  const bool readsTarget =
      write.name != "=" || occurrencesOf(source, *update.target, *update.statement).size() > 1;
  if (!readsTarget || !isStatement(write) || write.has(kInMacro) || update.statement->has(kInMacro))
    throw Refusal("the update at {} is in a macro, or is not a statement of its own. Write it as "
                  "`x += value;` or `if (value > x) x = value;`",
                  place({source.name(), source.lineOf(write.span.begin)}));
  return update;
}

} // namespace

bool Update::hasAtomicForm() const {
  const auto isAmong = [](const std::string& op, std::initializer_list<std::string_view> all) {
    return std::ranges::count(all, op) > 0;
  };
  const bool fitsWord =
      target->type.isNumber() && target->type.bytes <= sizeof(double) &&
      findAll(*target, [](const Node& node) { return node.has(kUnaligned); }).empty();
  if (statement != write || !fitsWord) return false;
  const std::size_t occurrences = occurrencesOf(*source, *target, *write).size();
  if (write->name != "=")
    return occurrences == 1 &&
           isAmong(write->name, {"++", "--", "+=", "-=", "*=", "&=", "|=", "^="});
  const Node& value = write->children[1];
  return occurrences == 2 && value.kind == Syntax::Binary &&
         isAmong(value.name, {"+", "-", "*", "&", "|", "^"}) &&
         std::ranges::any_of(value.children, [&](const Node& operand) {
           return source->areAlike(operand, *target);
         });
}

std::vector<Update> updatesOf(const Workshop& workshop, const LoopSite& site,
                              const Reduction& reduction) {
  const Path path = pathOf(reduction.variable);
  std::vector<Update> updates;
  for (const Node* write : findAll(site.body(), [&](const Node& node) {
         return isWrite(node) && writesPath(node, path);
       })) {
    // A plain store to another element is no update.
    const Node& target = write->children.front();
    const bool listed = std::ranges::any_of(reduction.updates, [&](const Location& at) {
      return at.file == site.source.name() && site.source.coversLine(*write, at.line);
    });
    if (listed || write->name != "=" || occurrencesOf(site.source, target, *write).size() > 1)
      updates.push_back(updateBy(site.source, *write, site.loop));
  }
  const std::vector<Update> byName = updates;
  for (const Location& at : reduction.updates) {
    const Source& source = workshop.sourceOf(at.file);
    if (std::ranges::any_of(byName, [&](const Update& known) {
          return known.source == &source && source.coversLine(*known.statement, at.line);
        }))
      continue;
    // A callee may know the storage by any name.
    const Nodes writes = findAll(source.root(), [&](const Node& node) {
      return writesMemory(source, node) && source.coversLine(node, at.line);
    });
    if (writes.empty())
      throw Refusal("`{}` is updated at {} by no plain assignment. Put that update in a "
                    "`#pragma omp critical` block",
                    reduction.variable, place({at.file, at.line}));
    for (const Node* write : writes) updates.push_back(updateBy(source, *write, site.loop));
  }
  if (updates.empty())
    throw Refusal("the updates of `{}` are not in sight. Sum into a local variable instead",
                  reduction.variable);
  return updates;
}

Nodes occurrencesOf(const Source& source, const Node& target, const Node& node) {
  return findAll(node, [&](const Node& each) {
    return each.kind != Syntax::Parentheses && source.areAlike(each, target);
  });
}

const Node& baseOf(const Node& target) {
  const Node& node = bare(target);
  return node.kind == Syntax::Subscript ? baseOf(node.children.front()) : node;
}

} // namespace dp::patch
