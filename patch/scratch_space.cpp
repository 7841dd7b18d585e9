// A loop whose iterations reuse a buffer can run in parallel if each has its own, and if no value
// enters or leaves an iteration through it. The text must suggest that, and a trial then shows it.
#include "patch/extents.h"
#include "patch/loop_draft.h"
#include "patch/scratch_variables.h"

#include <algorithm>

namespace dp::patch {
namespace {

class ScratchWriter {
public:
  ScratchWriter(Workshop& workshop, const LoopSite& site, LoopDraft& draft)
      : workshop_(workshop), site_(site), source_(site.source), draft_(draft),
        callees_(source_.functionsReachedFrom(site.body())) {}

  void write() {
    const Node& body = site_.body();
    if (body.children.empty()) throw Refusal("the loop has no body");
    for (const std::int32_t variable : scratchVariables(workshop_, site_)) addOwn(variable);

    const bool braced = body.kind == Syntax::Block;
    const Node& first = braced ? body.children.front() : body;
    const auto add = [&](Edits& edits, const Node& subject, Edit::Kind kind, const Lines& lines,
                         int layer) {
      if (!lines.empty())
        edits.push_back({source_.name(), source_.spanOfStatement(subject), kind, lines, layer});
    };
    if (!braced) {
      opening_.insert(opening_.begin(), "{");
      add(draft_.change.edits, body, Edit::Kind::After, {"}"}, kScratchLayer);
    }
    add(draft_.change.edits, first, Edit::Kind::Before, opening_, kScratchLayer);
    add(draft_.change.poison, first, Edit::Kind::Before, poison_, kPoisonLayer);
    surround(source_, site_.loop, {""}, poison_, draft_.change.poison, kPoisonLayer);
  }

private:
  /// For a pointer with an extent. Only C++ allows that for a global, and does it for each thread.
  [[nodiscard]] bool isAllocatedByInitialiser(std::int32_t index) const {
    return source_.variable(index).type.category == Category::Pointer &&
           source_.variable(index).initialised;
  }

  /// Callees then reach the thread's own by the same name.
  void makeThreadPrivate(std::int32_t index) {
    const Variable& variable = source_.variable(index);
    const Node& declaration = *source_.declarationOf(index);
    if (declaration.parent != &source_.root() || declaration.span.begin > site_.loop.span.begin ||
        !Extent{variable.name}.holdsIn(*enclosing(site_.loop, Syntax::Function)))
      throw Refusal("the loop cannot name `{}`", variable.name);
    const auto end = static_cast<std::uint32_t>(source_.text().find(';', declaration.span.end) + 1);
    if (end == 0) throw Refusal("a macro declares `{}`", variable.name);
    if (!isAllocatedByInitialiser(index)) {
      draft_.change.edits.push_back(
          {source_.name(),
           {declaration.span.begin, end},
           Edit::Kind::After,
           {fmt::format("#pragma omp threadprivate({})", variable.name)}});
    } else if (findAll(source_.root(), [&](const Node& other) {
                 return other.parent == declaration.parent && other.span.meets(declaration.span);
               }).size() == 1) {
      // GCC cannot link such a variable under the pragma.
      draft_.change.edits.push_back({source_.name(),
                                     {declaration.span.begin, declaration.span.begin},
                                     Edit::Kind::Replace,
                                     {"thread_local "}});
    } else {
      throw Refusal("`{}` is declared with others", variable.name);
    }
    draft_.covered.insert(index);
  }

  void addOwn(std::int32_t index) {
    const Variable& variable = source_.variable(index);
    const std::string& name = variable.name;
    const Node* function = enclosing(site_.loop, Syntax::Function);
    const bool isPointer = variable.type.category == Category::Pointer;
    const auto extent = isPointer ? extentOf(source_, index)
                                  : Extent{.bytes = variable.type.bytes, .holders = {index}};
    const bool inCallee = std::ranges::any_of(
        callees_, [&](const Node* callee) { return !mentionsOf(index, *callee).empty(); });
    if (!extent || function == nullptr || !extent->holdsIn(*function) ||
        variable.type.category == Category::Other || !(isPointer || inCallee) ||
        mentionsOf(index, site_.loop).size() != mentionsOf(index, site_.body()).size())
      throw Refusal("`{}` cannot be copied", name);
    checkNoLaterReader(workshop_, site_, extent->holders);
    draft_.addCopy(name, extent->bytes);
    if (inCallee) makeThreadPrivate(index);
    if (!isPointer) return poison("&" + name, "sizeof " + name);

    const std::string own = workshop_.localName(source_, name + " own");
    const std::string array = fmt::format("__typeof__(*{}) {}[{}]", name, own, extent->text());
    if (!inCallee) {
      opening_.push_back(fmt::format("{}, *{} = {};", array, name, own));
    } else if (isAllocatedByInitialiser(index)) {
      // Each use of the global would check whether the thread has initialised it.
      opening_.push_back(workshop_.hidingLine(source_, name));
    } else {
      const std::string shared = workshop_.freshName(source_, name + " shared");
      draft_.before.push_back(fmt::format("__typeof__({0}) {1} = {0};", name, shared));
      draft_.after.push_back(fmt::format("{} = {};", name, shared));
      opening_.insert(opening_.end(), {array + ";", fmt::format("{} = {};", name, own)});
    }
    poison(name, std::to_string(extent->bytes));
  }

  /// A huge number of any type, which shows in results where a NaN might pass every test.
  void poison(std::string_view address, std::string_view size) {
    poison_.push_back(fmt::format("__builtin_memset((void*){}, 0x7f, {});", address, size));
  }

  Workshop& workshop_;
  const LoopSite& site_;
  const Source& source_;
  LoopDraft& draft_;
  Nodes callees_;
  Lines opening_; ///< The first lines of the body.
  Lines poison_;  ///< For the start of each iteration, and for after the loop.
};

} // namespace

void addScratchSpace(Workshop& workshop, const LoopSite& site, LoopDraft& draft) {
  ScratchWriter(workshop, site, draft).write();
}

} // namespace dp::patch
