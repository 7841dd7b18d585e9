#pragma once

#include "model/profile.h"

namespace dp::cli {

/// Collects the notes of the focused programs that this process starts while it exists.
class FocusNotes {
public:
  FocusNotes();
  FocusNotes(const FocusNotes&) = delete;
  FocusNotes& operator=(const FocusNotes&) = delete;
  ~FocusNotes();

  /// Takes from the run what its focus leaves unproved. Throws if the run cannot be trusted.
  void applyTo(Run& run) const;
};

} // namespace dp::cli
