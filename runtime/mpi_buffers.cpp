// Measures the buffers of MPI calls. The runtime links to no MPI, so instrumented code hands it the
// program's own functions. A handle is an int or a pointer, and either is passed in a register.
#include "runtime/runtime.h"

namespace dp::runtime {

using Handle = std::uintptr_t;
using ExtentQuery = int (*)(Handle datatype, std::ptrdiff_t* lowerBound, std::ptrdiff_t* extent);
using GroupQuery = int (*)(Handle communicator, int* answer);

inline constexpr std::int64_t kEveryRank = -1;

/// From the buffer to the end of its last item. The datatype need not be valid if it has none.
std::size_t mpiBytes(const void* buffer, std::int64_t items, Handle datatype, ExtentQuery stepOf,
                     ExtentQuery dataOf) DP_EXPORT("mpi_bytes");
/// The ranks of the communicator, if this one is the root; otherwise 0.
std::int64_t mpiShares(Handle communicator, std::int64_t root, GroupQuery sizeOf, GroupQuery rankIn)
    DP_EXPORT("mpi_shares");

std::size_t mpiBytes(const void* buffer, std::int64_t items, Handle datatype, ExtentQuery stepOf,
                     ExtentQuery dataOf) {
  // MPI_IN_PLACE is 1 in Open MPI, and -1 in MPICH.
  const bool hasData = reinterpret_cast<std::intptr_t>(buffer) > 1 && items > 0;
  if (gChannel == nullptr || stepOf == nullptr || dataOf == nullptr || !hasData) return 0;
  std::ptrdiff_t start = 0;
  std::ptrdiff_t step = 0;
  std::ptrdiff_t length = 0;
  stepOf(datatype, &start, &step);
  dataOf(datatype, &start, &length);
  const std::ptrdiff_t end = start + length + (items - 1) * step;
  return end > 0 ? end : 0;
}

std::int64_t mpiShares(Handle communicator, std::int64_t root, GroupQuery sizeOf,
                       GroupQuery rankIn) {
  if (gChannel == nullptr || sizeOf == nullptr || rankIn == nullptr) return 0;
  int size = 0;
  int rank = 0;
  sizeOf(communicator, &size);
  rankIn(communicator, &rank);
  return root == kEveryRank || root == rank ? size : 0;
}

} // namespace dp::runtime
