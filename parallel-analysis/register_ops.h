// What an event does with registers, boiled down to the accesses that can tell something.
#pragma once

#include "parallel-analysis/dependence_log.h"

#include <boost/container/static_vector.hpp>

namespace dp {

/// One or two accesses that meet a register's earlier value. Times count from the event's start.
struct RegisterOp {
  enum class Kind : std::uint8_t {
    Read,
    Reread, ///< Its reads need not be kept, as another access of the event will be.
    Write,  ///< Its last sink is a write.
  };

  RegisterOp(std::uint32_t number, ObjectId object, Sink first);
  /// There must be room for it, and a write comes last.
  void add(Sink sink);

  SinkTag tag;
  std::uint32_t number; ///< Within the frame.
  Kind kind = Kind::Read;
  bool last = true; ///< Of its event's.
  /// Counts down while a clause may yet make the register right, and is 0 once none can.
  mutable std::uint8_t watch = 0;
  /// Names the invocation in which it last read a value from before that invocation.
  mutable Stamp readsInputOf = kForever;
  /// A write stands for all that the event does to the register from then on, and leaves these.
  Stamp lastWrite = 0;
  Stamp readAfter = 0; ///< 0 for none.
  ObjectId object;
  boost::container::static_vector<Sink, 2> sinks; ///< RAW for a read, and WAW for a write.
  /// The register stage is alone in using these, and closes them after each batch.
  mutable Shortcut war;
  mutable std::array<Shortcut, kSourceWays> flows{};
};

/// Adds the event's next access. Nothing else can touch a register, so within one iteration only
/// these tell anything: the reads before the first write, the first and the last write, and one
/// read after that.
void addRegisterAccess(std::vector<RegisterOp>& ops, std::uint32_t number, ObjectId object,
                       Sink access);

} // namespace dp
