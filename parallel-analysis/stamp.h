// When and where an access happened, in one word that compares by time.
#pragma once

#include <algorithm>
#include <cstdint>

namespace dp {

/// From the top: the count of instructions executed (43 bits), the site (19) and a span code (2).
using Stamp = std::uint64_t;

using SiteId = std::uint32_t;
using ObjectId = std::uint32_t; ///< 0 is storage that belongs to no variable.
using LoopId = std::uint32_t;
using RegionId = std::uint32_t;
using CandidateId = std::uint32_t;
using DependenceId = std::uint32_t;

inline constexpr unsigned kSpanBits = 2;
inline constexpr unsigned kSiteBits = 19;
inline constexpr unsigned kTimeShift = kSpanBits + kSiteBits;
inline constexpr Stamp kSpanMask = (1U << kSpanBits) - 1;
inline constexpr SiteId kMaxSites = 1U << kSiteBits;
inline constexpr Stamp kSiteMask = Stamp{kMaxSites - 1} << kSpanBits;
/// The sites of updates have odd ids, so that a stamp shows whether it came from one.
inline constexpr Stamp kUpdateBit = 1U << kSpanBits;
inline constexpr Stamp kSiteNumberMask = kSiteMask - kUpdateBit;

constexpr Stamp stampAt(std::uint64_t time) { return time << kTimeShift; }
constexpr std::uint64_t timeOf(Stamp stamp) { return stamp >> kTimeShift; }
constexpr Stamp stampOfSite(SiteId site) { return Stamp{site} << kSpanBits; }
constexpr bool isUpdate(Stamp stamp) { return (stamp & kUpdateBit) != 0; }
constexpr SiteId siteOf(Stamp stamp) { return (stamp >> kSpanBits) & (kMaxSites - 1); }

/// 8 bytes have code 0, so that a zeroed cell stands for a whole word.
constexpr Stamp spanCode(unsigned bytes) { return 3 - __builtin_ctz(bytes); }
constexpr unsigned spanOf(Stamp stamp) { return 8U >> (stamp & kSpanMask); }

struct TimeSpan {
  Stamp from = 0;
  Stamp until = 0;

  void narrowTo(TimeSpan other) {
    *this = {std::max(from, other.from), std::min(until, other.until)};
  }
};

constexpr TimeSpan instantOf(Stamp stamp) {
  return {stampAt(timeOf(stamp)), stampAt(timeOf(stamp) + 1)};
}

/// The clock starts here, so that anything earlier means "never".
inline constexpr Stamp kFirstStamp = stampAt(1);
inline constexpr Stamp kForever = ~Stamp{0};

/// A loop's key fits between the sites of a source and a sink, in one word.
inline constexpr LoopId kMaxLoops = (1U << (64 - 2 * kTimeShift)) - 1;
constexpr std::uint64_t keyOfLoop(LoopId loop) { return (std::uint64_t{loop} + 1) << kTimeShift; }

inline constexpr unsigned kPageBits = 12;
inline constexpr std::uint64_t kPageBytes = 1U << kPageBits;

inline constexpr std::uint64_t kAddressLimit = std::uint64_t{1} << 48U;

} // namespace dp
