// Repeats the recorded compiler calls in a scratch folder, without instrumentation.
#pragma once

#include "cli/patching/binaries.h"
#include "cli/patching/scratch.h"

namespace dp::cli {

enum class Toolchain : std::uint8_t {
  Own, ///< The compiler that the build named; Clang where that was a wrapper.
  Clang,
  Gcc,
};

struct Flavour {
  Toolchain toolchain{};
  Command flags; ///< For compiling and linking, after the build's own.
  bool timed = false;
};

/// The compiler's first error, if it failed.
using Fault = std::optional<std::string>;

/// What makes Clang read the unit as the instrumented build did, starting with Clang's path.
Command parsingCommand(const CompileUnit& unit);

class Rebuilder {
public:
  Rebuilder(const Scratch& scratch, const std::vector<Binary>& binaries)
      : scratch_(scratch), binaries_(binaries) {}

  /// Compiles the units that the files are part of, as `texts` has them or else as they are.
  Fault compile(const Flavour& flavour, const Texts& texts, bool edited);

  /// Puts new binaries in the places of the instrumented ones. What was built before is reused.
  Fault install(const Flavour& flavour, const Texts& texts);

private:
  /// Those of the texts that may be part of the unit.
  [[nodiscard]] Texts textsIn(const CompileUnit& unit, const Texts& texts) const;
  [[nodiscard]] Command commandFor(const RecordedCall& call, const Flavour& flavour) const;
  /// Gives the output's path, which tells what it is made of.
  std::string make(Command command, const std::filesystem::path& folder, const Texts& texts,
                   Fault& fault);
  std::string objectOf(const CompileUnit& unit, const Flavour& flavour, const Texts& texts,
                       Fault& fault);

  const Scratch& scratch_;
  const std::vector<Binary>& binaries_;
};

} // namespace dp::cli
