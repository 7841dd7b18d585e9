#pragma once

#include "parallel-analysis/event_table.h"
#include "parallel-analysis/observations.h"

namespace dp {

struct RunConditions {
  bool concurrent = false; ///< Threads, forks or signal handlers shared an address space.
  bool complete = false;
};

/// Restates what a run observed in the source's terms.
Profile buildProfile(const Program& program, const EventTable& events,
                     const ControlObservations& control, const DataObservations& data,
                     RunConditions conditions);

} // namespace dp
