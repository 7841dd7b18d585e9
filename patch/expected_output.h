// What the plain program puts out, less what differs from one of its runs to the next.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace dp::patch {

/// From a name such as "stdout" to its bytes.
using Outputs = std::map<std::string, std::string>;

/// With any tolerance, decimal numbers this close count as equal too, as two residuals do.
inline constexpr double kAbsoluteTolerance = 1e-10;

class ExpectedOutput {
public:
  explicit ExpectedOutput(Outputs plain) : plain_(std::move(plain)) {}

  /// Sets aside the words in which another plain run differs.
  void allowFor(const Outputs& another);

  /// The first, as a phrase. Decimal numbers may differ by the share `tolerance`; all else, and
  /// everything if that is 0, must be the same to the byte.
  [[nodiscard]] std::optional<std::string> differenceIn(const Outputs& outputs,
                                                        double tolerance) const;

  /// A phrase for each output of which something is set aside.
  [[nodiscard]] std::vector<std::string> setAside() const;

private:
  static constexpr std::size_t kWholeLine = SIZE_MAX;
  /// From a line to some of its words.
  using Unsteady = std::map<std::size_t, std::set<std::size_t>>;

  [[nodiscard]] std::optional<std::string>
  differenceIn(const std::string& name, std::string_view bytes, double tolerance) const;

  Outputs plain_;
  std::map<std::string, Unsteady> unsteady_;
  std::set<std::string> whollyUnsteady_;
  bool namesVary_ = false;
};

} // namespace dp::patch
