#include "cli/focus_notes.h"

#include "model/error.h"
#include "model/focus.h"
#include "model/focus_board.h"
#include "reports/text.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/mman.h>

#include <algorithm>

namespace dp::cli {

using channel::FocusBoard;
using channel::kBoardDescriptor;

namespace {

std::vector<FocusNote> readNotes() {
  void* memory = mmap(nullptr, sizeof(FocusBoard), PROT_READ, MAP_SHARED, kBoardDescriptor, 0);
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  const auto& board = *static_cast<const FocusBoard*>(memory);
  if (board.overflowed)
    throw Error("the programs have more functions than a focused run can follow. Profile fewer");
  std::vector<FocusNote> notes;
  for (std::size_t i = 0; i < std::min(board.slotsUsed.load(), std::size(board.slots)); ++i)
    if (const FocusBoard::Slot& slot = board.slots[i]; slot.size > 0)
      notes.push_back(decodeFocusNote(
          std::string_view(board.bytes, sizeof board.bytes).substr(slot.offset, slot.size)));
  munmap(memory, sizeof(FocusBoard));
  return notes;
}

/// A module without the focus would take a copy's work for profiled, and so for harmless.
std::vector<std::string> commonFocus(const std::vector<FocusNote>& notes, const Run& run) {
  std::map<std::uint64_t, std::vector<std::string>> ofModule;
  for (const FocusNote& note : notes)
    if (!note.focus.empty()) ofModule[note.module] = note.focus;
  if (ofModule.empty()) throw Error("the program has overwritten the notes on its focus");
  std::vector<std::string> focus = ofModule.begin()->second;
  for (const auto& [source, versions] : run.modules)
    for (const std::uint64_t version : versions)
      if (ofModule[version] != focus)
        throw Error("{} was not compiled with the focus {}, as other code was. Build all of the "
                    "program and its libraries with the same focus",
                    printable(source), printable(fmt::format("{}", fmt::join(focus, ","))));
  return focus;
}

void checkFound(const std::vector<std::string>& focus, const std::vector<FocusNote>& notes) {
  std::set<std::string> missing(focus.begin(), focus.end());
  for (const FocusNote& note : notes)
    for (const std::string& part : note.found) missing.erase(part);
  if (missing.empty()) return;
  const std::string fault =
      fmt::format("the focus names {}, but the program has no such function, and no loop whose "
                  "keyword is on such a line",
                  printable(fmt::format("{}", fmt::join(missing, ", "))));
  if (missing.size() == focus.size()) throw Error("{}. Build it with another `--focus`", fault);
  fmt::print(stderr, "dp-hybrid: warning: {}\n", fault);
}

/// What all the notes say, by lines without columns.
struct Unseen {
  explicit Unseen(const std::vector<FocusNote>& notes) {
    const bool readsErrno = std::ranges::any_of(notes, &FocusNote::readsErrno);
    for (const FocusNote& note : notes) {
      runs.insert(note.unprofiled.begin(), note.unprofiled.end());
      if (readsErrno) errnoReads.insert(note.settingErrno.begin(), note.settingErrno.end());
      for (const ExposedVariable& each : note.exposed) reads.emplace(each.loop, each.name);
    }
  }

  std::set<Location> runs;
  std::set<Location> errnoReads;
  std::set<std::pair<Location, std::string>> reads;
};

bool ranUnprofiled(const StatementCounts& statement) {
  return std::ranges::any_of(statement.barriers, [](const std::string& reason) {
    return reason.find(kOutsideFocus) != std::string::npos;
  });
}

void weaken(LoopProfile& loop, const Unseen& unseen) {
  const Location line{loop.where.file, loop.where.line};
  // Such a loop has missed writes, so the dependences that it shows may not exist.
  const bool hasGap = std::ranges::count(loop.obstacles, kOutsideFocus, &Obstacle::subject) > 0;
  if (hasGap) {
    loop.dependences.clear();
    std::erase_if(loop.obstacles,
                  [](const Obstacle& each) { return each.kind == ObstacleKind::UnknownCall; });
  }
  if (hasGap || unseen.runs.contains(line))
    loop.obstacles.insert({ObstacleKind::OutsideFocus, {}, loop.where});
  if (unseen.errnoReads.contains(line))
    loop.obstacles.insert({ObstacleKind::ThreadLocal, "errno", loop.where});
  for (auto& [name, storage] : loop.storage)
    if (unseen.reads.contains({line, name})) storage.evidence |= kUnseenReaders;
}

} // namespace

FocusNotes::FocusNotes() {
  const int file = memfd_create(channel::kBoardName, MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, sizeof(FocusBoard)) != 0 ||
      fcntl(file, F_DUPFD_CLOEXEC, kBoardDescriptor) != kBoardDescriptor)
    throw Error("cannot share memory with the program as descriptor {} ({}); check that the "
                "descriptor is free, and `ulimit -a`",
                kBoardDescriptor, std::generic_category().message(errno));
  close(file);
}

FocusNotes::~FocusNotes() { close(kBoardDescriptor); }

void FocusNotes::applyTo(Run& run) const {
  const std::vector<FocusNote> notes = readNotes();
  if (notes.empty()) return;
  const std::vector<std::string> focus = commonFocus(notes, run);
  checkFound(focus, notes);
  run.origin.focus = fmt::format("{}", fmt::join(focus, ","));
  const Unseen unseen(notes);
  for (LoopProfile& loop : run.profile.loops) weaken(loop, unseen);
  for (RegionProfile& region : run.profile.regions)
    region.counts.abandoned |= unseen.runs.contains({region.where.file, region.where.line}) ||
                               std::ranges::any_of(region.counts.statements, ranUnprofiled);
  run.profile.normalise();
}

} // namespace dp::cli
