#include "patch/loop_site.h"

#include <algorithm>

namespace dp::patch {
namespace {

constexpr const char* kCountedFor = "Rewrite it as `for (i = start; i < end; i += step)`, with all "
                                    "else before the loop or in its body";

const Node& loopAt(const Source& source, const Location& where) {
  const Nodes loops = findAll(source.root(), [&](const Node& node) {
    return isLoop(node) && source.lineOf(node.span.begin) == where.line &&
           source.columnOf(node.span.begin) == where.column;
  });
  if (loops.empty())
    throw Refusal("it stands in a macro's argument, or in code that is under OpenMP already. Add "
                  "the pragma that `dp-hybrid report` suggests by hand");
  const Node& loop = *loops.front();
  if (loop.kind == Syntax::While || loop.kind == Syntax::Do)
    throw Refusal("OpenMP takes no `{}` loop. {}", loop.kind == Syntax::Do ? "do" : "while",
                  kCountedFor);
  const std::string_view text = source.text(loop.span);
  if (!text.starts_with("for") || text.find_first_not_of(" \t\r\n", 3) != text.find('('))
    throw Refusal("the loop comes from a macro. Write it out here, or put `_Pragma(\"omp parallel "
                  "for\")` with the report's clauses into the macro");
  return loop;
}

bool isLoopPragma(std::string_view line) {
  const auto has = [&](std::string_view word) { return line.find(word) != std::string_view::npos; };
  return (has("pragma") || has("_Pragma")) && (has("omp") || has("acc") || has("unroll") ||
                                               has("ivdep") || has("loop") || has("vector"));
}

} // namespace

LoopSite::LoopSite(const LoopFinding& loopFinding, const Source& file)
    : finding(loopFinding), source(file), loop(loopAt(source, finding.where)) {
  if (!isStatement(loop) || isLoopPragma(source.lineAbove(loop.span.begin)))
    throw Refusal("the loop has a pragma or an attribute already. Combine the two by hand");
  if (!finding.canonical || (loop.kind == Syntax::For && loop.children.size() != 4))
    throw Refusal("OpenMP does not accept the loop's header. {}", kCountedFor);
  if (throwsOut(loop))
    throw Refusal("no exception may leave a parallel loop. Catch it in the body, and throw it "
                  "again after the loop");
  if (std::ranges::any_of(findAll(loop, Syntax::Call), [](const Node* call) {
        return call->name == "alloca" || call->name == "__builtin_alloca";
      }))
    throw Refusal("what `alloca` gives would not outlive the threads. Use `malloc`");
  if (loop.kind == Syntax::RangeFor) return;

  const Node& first = loop.children[0];
  if (first.kind == Syntax::Declarations && first.children.size() == 1 &&
      !first.children[0].children.empty()) {
    counter = first.children[0].variable;
    start = &first.children[0].children.back();
    if (source.text(start->span).starts_with('{') && !start->children.empty())
      start = &start->children.front();
  } else if (first.name == "=" || first.name == "operator=") {
    counter = first.children.front().variable;
    start = &first.children.back();
  }
  if (counter == kNoVariable)
    throw Refusal("the loop's header does not start its counter. {}", kCountedFor);
  if (const Node& test = bare(loop.children[1]); test.kind == Syntax::Binary)
    bound = &test.children[bare(test.children[0]).variable == counter ? 1 : 0];
}

void LoopSite::respellHeader(Edits& edits) const {
  if (!finding.respeltStart.empty())
    edits.push_back(
        {source.name(), loop.children[0].span, Edit::Kind::Replace, {finding.respeltStart + ";"}});
}

double LoopSite::trips() const {
  return static_cast<double>(finding.iterations) / static_cast<double>(finding.invocations);
}

const Node* LoopSite::sharedVariable(std::string_view name) const {
  name = name.substr(name.rfind(':') + 1);
  const Node* shared = nullptr;
  bool own = false;
  for (const Node* node : findAll(loop, [&](const Node& each) {
         return each.variable != kNoVariable && each.name == name;
       })) {
    if (source.isLocalTo(node->variable, loop))
      own = true;
    else if (shared == nullptr)
      shared = node;
    else if (shared->variable != node->variable)
      throw Refusal("the loop uses two variables named `{}`. Rename one", name);
  }
  if (shared == nullptr && !own)
    throw Refusal("`{}` needs a clause, but the loop does not use it by that name. Work on a local "
                  "variable in its place",
                  name);
  return shared;
}

bool LoopSite::isInvariant(const Node& expression) const {
  return findAll(expression,
                 [&](const Node& node) {
                   if (node.kind == Syntax::Call || node.kind == Syntax::Lambda || isWrite(node))
                     return true;
                   if (node.kind != Syntax::Name) return false;
                   return node.variable == counter || source.isLocalTo(node.variable, loop) ||
                          std::ranges::count(finding.privates, node.name,
                                             &PrivateVariable::variable) > 0 ||
                          std::ranges::any_of(
                              mentionsOf(node.variable, loop),
                              [](const Node* mention) { return writeTo(*mention) != nullptr; });
                 })
      .empty();
}

} // namespace dp::patch
