#include "cli/patching/proposal.h"

#include "cli/findings.h"
#include "cli/layout.h"
#include "cli/report_subject.h"
#include "model/files.h"
#include "model/loop_sample.h"
#include "patch/syntax_archive.h"
#include "reports/phrases.h"
#include "reports/source_lines.h"
#include "reports/terminal.h"

#include <boost/algorithm/string/split.hpp>
#include <sched.h>

#include <algorithm>

namespace dp::cli {

namespace fs = std::filesystem;

using patch::Change;
using patch::Changes;
using patch::Refusal;

/// Parses units as their files are asked for.
class SourceReader {
public:
  SourceReader(const Findings& findings, const std::vector<Binary>& binaries,
               const Scratch& scratch, bool tried)
      : findings_(findings), output_(scratch.folder() / "parsed") {
    for (const Binary& binary : binaries)
      for (const CompileUnit& unit : binary.units) unread_.push_back(&unit);
    if (tried) units_ = unread_;
  }

  const patch::Source& read(const std::string& name) {
    const auto text = findings_.sources.find(name);
    if (text == findings_.sources.end() || !text->second)
      throw Refusal("{} has changed or gone since it was profiled. Build and run again", name);
    const fs::path path = fs::canonical(name);
    if (!isWithin(path, fs::current_path()) || isWithin(path, buildFolder()))
      throw Refusal(
          "{} is generated, or lies outside this folder. Add the pragma where it comes from", name);
    // A header is most likely part of the unit that is named like it.
    std::ranges::stable_sort(unread_, {}, [&](const CompileUnit* unit) {
      return std::pair(unit->source == path, unit->source.stem() == path.stem());
    });
    for (; !parsed_.contains(name) && !unread_.empty(); unread_.pop_back()) parse(*unread_.back());
    if (!parsed_.contains(name))
      throw Refusal("Clang cannot read {} as it was built{}. Build again", name, fault_);
    if (!sources_.contains(name)) findOwnGlobals(path, parsed_.at(name).variables);
    return sources_.try_emplace(name, name, *text->second, parsed_.at(name)).first->second;
  }

private:
  /// A global is as good as static if it is in a unit's own file, and no other has its name.
  /// Headers are not searched, so this is for changes that are tried.
  void findOwnGlobals(const fs::path& file, std::vector<patch::Variable>& variables) const {
    if (std::ranges::count(units_, file, &CompileUnit::source) == 0) return;
    std::set<std::string> words;
    for (const CompileUnit* unit : units_) {
      if (unit->source == file) continue;
      const std::optional<std::string> text = readFile(unit->source);
      if (!text) return;
      std::set<std::string> own;
      words.merge(boost::split(own, *text, [](char byte) { return !isNameByte(byte); }));
    }
    for (patch::Variable& variable : variables)
      variable.namedElsewhere &= words.contains(variable.name);
  }

  void parse(const CompileUnit& unit) {
    Command command{libraryFolder() / "dp-hybrid-parse", output_};
    std::map<std::string, std::string> names;
    for (const auto& [name, text] : findings_.sources)
      if (text && !parsed_.contains(name)) names[command.emplace_back(fs::absolute(name))] = name;
    command.emplace_back("--");
    std::ranges::move(parsingCommand(unit), std::back_inserter(command));
    if (const Ending ending = runChild({command, unit.call.folder}); ending.status != 0) {
      fault_ = fmt::format(" ({})", ending.err.substr(0, ending.err.find('\n')));
      return;
    }
    for (patch::ParsedFile& file :
         unarchived<std::vector<patch::ParsedFile>>(readFile(output_).value_or("")))
      parsed_[names.at(file.path)] = std::move(file);
  }

  const Findings& findings_;
  fs::path output_;
  std::vector<const CompileUnit*> units_;
  std::vector<const CompileUnit*> unread_;
  std::map<std::string, patch::ParsedFile> parsed_;
  std::map<std::string, patch::Source> sources_;
  std::string fault_;
};

namespace {

Machine machineWith(unsigned cores) {
  Machine machine = loadMachine("multicore");
  machine.cores = cores;
  // Measured on short loops, whose data must also move between the caches.
  machine.forkJoin *= 2;
  return machine;
}

/// A compiler that cannot compile the files as they are has no say.
Fault compileWithBoth(Rebuilder& rebuilder, const Texts& texts) {
  for (const Toolchain toolchain : {Toolchain::Clang, Toolchain::Gcc}) {
    // GCC finds some faults only while it generates code.
    const Flavour flavour{toolchain, {"-fopenmp", "-O0", "-g0", "-S"}};
    if (const Fault fault = rebuilder.compile(flavour, texts, true);
        fault && !rebuilder.compile(flavour, texts, false))
      return fmt::format(
          "{} rejects the pragma ({}). Adapt the one that `dp-hybrid report` suggests by hand",
          toolchain == Toolchain::Gcc ? "GCC" : "Clang", *fault);
  }
  return std::nullopt;
}

/// As `patch` reads a name in a header.
std::string diffLabel(const std::string& name) {
  std::string escaped;
  for (const char byte : name)
    escaped += static_cast<unsigned char>(byte) < ' ' || byte == '"' || byte == '\\'
                   ? fmt::format("\\{:03o}", static_cast<unsigned>(byte))
                   : std::string(1, byte);
  return escaped == name && name.find(' ') == std::string::npos ? name : '"' + escaped + '"';
}

} // namespace

unsigned availableCores() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  return std::clamp<unsigned>(CPU_COUNT(&allowed), 2, kMaxCores);
}

Proposal::Proposal(const Findings& findings, const std::vector<Binary>& binaries,
                   const Scratch& scratch, const Command& places, unsigned cores, bool tried)
    : findings_(findings),
      reader_(std::make_unique<SourceReader>(findings, binaries, scratch, tried)),
      planner_({findings, machineWith(cores), std::bind_front(&SourceReader::read, reader_.get()),
                tried}),
      rebuilder_(scratch, binaries) {
  for (const std::string& place : places) {
    const std::vector<const LoopFinding*> loops = loopsAt(findings, place);
    if (loops.empty()) planner_.request(regionNamed(findings, place));
    for (const LoopFinding* loop : loops) planner_.request(*loop);
  }
  if (places.empty()) planner_.considerAll();
}

Proposal::~Proposal() = default;

patch::Plan Proposal::plan() {
  while (true) {
    patch::Plan plan = planner_.plan();
    const Changes compiled = sift(
        plan.changes,
        [&](const Changes& some) {
          return compileWithBoth(rebuilder_, editedFiles(findings_, editsOf(some)));
        },
        std::bind_front(&Proposal::withdraw, this));
    if (compiled.size() == plan.changes.size()) return plan;
  }
}

Changes sift(const Changes& changes, const std::function<Fault(const Changes&)>& test,
             const std::function<void(const Change&, const std::string&)>& reject) {
  Changes kept;
  const std::function<void(std::span<const Change>)> admit = [&](std::span<const Change> group) {
    Changes together = kept;
    together.insert(together.end(), group.begin(), group.end());
    if (const Fault fault = test(together); !fault) {
      kept = std::move(together);
    } else if (group.size() == 1) {
      reject(group.front(), *fault);
    } else {
      admit(group.first(group.size() / 2));
      admit(group.subspan(group.size() / 2));
    }
  };
  if (!changes.empty()) admit(changes);
  return kept;
}

std::string unifiedDiff(const Findings& findings, const Changes& changes, const Scratch& scratch) {
  std::string diff;
  const fs::path edited = scratch.folder() / "edited";
  for (const auto& [name, text] : editedFiles(findings, editsOf(changes))) {
    // `patch` does not follow a link.
    const fs::path file = fs::canonical(name);
    const std::string path = file.lexically_relative(fs::current_path());
    replaceFile(edited, text);
    const Ending ending =
        runChild({.command = {"diff", "--text", "--unified", "--label", diffLabel("a/" + path),
                              "--label", diffLabel("b/" + path), file, edited},
                  .environment = {{"LC_ALL", "C"}}});
    if (ending.status != 1) throw Error("`diff` failed on {}: {}", printable(name), ending.err);
    diff += ending.out;
  }
  return diff;
}

void printNote(const Location& where, std::string_view tag, std::string_view text) {
  const Ink ink = tag == "patched" ? Ink::Green : Ink::Yellow;
  fmt::print(stderr, "{}", message(styleFor(stderr), where, ink, tag, text));
}

void printLeftAlone(const patch::Plan& plan) {
  for (const auto& [where, coverage, reason] : plan.leftAlone)
    printNote(where, "left alone",
              fmt::format("{} of the work, but {}.", percent(coverage), reason));
}

} // namespace dp::cli
