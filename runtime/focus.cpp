// What a focused build needs. See instrument/focus.h.
#include "model/errno_format.h"
#include "model/focus_board.h"
#include "runtime/runtime.h"

#include <pthread.h>
#include <sys/single_threaded.h>

#include <algorithm>
#include <cstring>
#include <span>

namespace dp::runtime {

/// Each caller sets it, to tell the callee whether to run profiled.
extern __thread bool tInFocus DP_EXPORT("in_focus");
__thread bool tInFocus = false;

void pinNote(const char* note, std::uint64_t size) DP_EXPORT("pin_note");
/// Precedes a focused loop or function.
void enterFocus() DP_EXPORT("enter_focus");
/// Whether unprofiled code may read an `errno` that the focus has set. `format` may be null.
bool readsErrnoOfFocus(const char* format) DP_EXPORT("reads_errno_of_focus");

namespace {

channel::FocusBoard* gBoard;
__thread bool tFocusHasRun;

void mapBoard() {
  attach();
  if (gChannel == nullptr) return;
  gBoard = static_cast<channel::FocusBoard*>(
      mapFromAnalyser(channel::kBoardDescriptor, channel::kBoardName, sizeof *gBoard));
  // Then no stream opens. Events without their notes would pass for a whole profile.
  if (gBoard == nullptr) gChannel->lost = true;
}

/// A script may start the same program a thousand times.
bool isPinned(const char* note, std::uint64_t size) {
  const std::span slots(gBoard->slots,
                        std::min(gBoard->slotsUsed.load(), std::size(gBoard->slots)));
  return std::ranges::any_of(slots, [&](const channel::FocusBoard::Slot& slot) {
    return slot.size == size && std::memcmp(gBoard->bytes + slot.offset, note, size) == 0;
  });
}

} // namespace

void pinNote(const char* note, std::uint64_t size) {
  const KeepErrno keep;
  static pthread_once_t mapped = PTHREAD_ONCE_INIT;
  pthread_once(&mapped, mapBoard);
  if (gBoard == nullptr || isPinned(note, size)) return;
  const std::uint64_t index = gBoard->slotsUsed++;
  const std::uint64_t offset = gBoard->bytesUsed.fetch_add(size);
  if (index >= std::size(gBoard->slots) || offset + size > sizeof gBoard->bytes) {
    gBoard->overflowed = true;
    return;
  }
  std::memcpy(gBoard->bytes + offset, note, size);
  gBoard->slots[index].offset = offset;
  gBoard->slots[index].size = size;
}

void noteUnprofiledThread() {
  if (gBoard != nullptr && !gChannel->concurrent) gChannel->concurrent = true;
}

void enterFocus() {
  tFocusHasRun = true;
  if (__libc_single_threaded == 0) noteUnprofiledThread();
}

bool readsErrnoOfFocus(const char* format) {
  return tFocusHasRun && (format == nullptr || printsErrno(format));
}

} // namespace dp::runtime
