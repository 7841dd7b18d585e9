#include "reports/verification_words.h"

#include "reports/phrases.h"
#include "reports/terminal.h"

#include <fmt/format.h>

#include <algorithm>

namespace dp {
namespace {

std::string describeMeasurement(const MeasuredChange& change) {
  if (change.measured == 0) return change.dropped + ".";
  return fmt::format("{}measured {:.2f}×, predicted {:.2f}×.",
                     change.dropped.empty() ? "" : change.dropped + "; ", change.measured,
                     change.predicted);
}

} // namespace

std::string describeVerification(const Verification& verification) {
  const auto kept = std::ranges::count(verification.changes, "", &MeasuredChange::dropped);
  if (kept == 0)
    return fmt::format("On {} threads, no change was both right and faster.", verification.threads);
  return fmt::format("With {} on {} threads, the program ran {:.2f}× as fast ({:.3g} s, down from "
                     "{:.3g} s); {:.2f}× was predicted.",
                     counted(kept, "change"), verification.threads, verification.measured(),
                     verification.patchedSeconds, verification.plainSeconds,
                     verification.predicted);
}

std::string renderVerification(const Verification& verification, TextStyle style) {
  std::string text;
  for (const MeasuredChange& change : verification.changes) {
    const bool kept = change.dropped.empty();
    text += message(style, change.where, kept ? Ink::Green : Ink::Yellow, kept ? "kept" : "dropped",
                    describeMeasurement(change));
  }
  for (const std::string& note : verification.notes) text += printable(note) + "\n";
  return text + paint(style, Ink::Bold, describeVerification(verification)) + "\n";
}

} // namespace dp
