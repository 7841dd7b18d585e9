#include "cli/clang_flags.h"

#include "cli/library_paths.h"
#include "model/debug_mark.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

using Words = std::vector<std::string>;

/// A final `*` matches any ending, and `-fx` also matches `-fno-x`.
using Patterns = std::initializer_list<std::string_view>;

// clang-format off
/// Settings that the analysis fixes, and other instrumentation, which would be profiled as if it
/// were part of the program.
const Patterns kOverridden = {
    "-O*", "-g*", "-fdebug-*", "-ffile-compilation-dir*", "-fdiscard-value-names", "-flto*",
    "-ffat-lto-objects", "-fwhole-program*", "-fvirtual-function-elimination", "-finline*",
    "-fsanitize*", "-fprofile-*", "-fauto-profile*", "-ftest-coverage", "-fcoverage-*",
    "--coverage", "-coverage", "-p", "-pg", "-Wfatal-errors"};

/// What Clang rejects, and a correct program does not depend on.
const Patterns kGccOnly = {
    "--param*", "-specs*", "--specs=*", "-aux-info", "-dumpbase", "-Wa,-a*", "-fabi-version=*",
    "-faggressive-loop-optimizations", "-fallocation-dce", "-fallow-store-data-races", "-fanalyzer*",
    "-fauto-inc-dec", "-fbranch-probabilities", "-fcallgraph-info*", "-fcanonical-system-headers",
    "-fcode-hoisting", "-fconcepts*", "-fconserve-stack", "-fconstexpr-cache-depth=*",
    "-fconstexpr-loop-limit=*", "-fconstexpr-ops-limit=*", "-fcprop-registers", "-fcrossjumping",
    "-fcse-*", "-fcx-fortran-rules", "-fdce", "-fdelete-dead-exceptions", "-fdevirtualize*",
    "-fdiagnostics-column-*", "-fdiagnostics-format=json", "-fdiagnostics-path-format=*",
    "-fdiagnostics-plain-output", "-fdiagnostics-show-caret", "-fdiagnostics-urls=*", "-fdse",
    "-fdump-*", "-fearly-inlining", "-femit-struct-debug-*", "-fenforce-eh-specs",
    "-fext-numeric-literals", "-fforward-propagate", "-ffp-int-builtin-inexact", "-fgcse*",
    "-fgnu-unique", "-fgraphite*", "-fguess-branch-probability", "-fharden*", "-fif-conversion*",
    "-findirect-inlining", "-fipa-*", "-fira-*", "-fisolate-erroneous-paths-*",
    "-fkeep-static-functions", "-flarge-source-files", "-flifetime-dse*", "-flive-*", "-floop-*",
    "-fmove-loop-*", "-fopt-info*", "-foptimize-strlen", "-fpartial-inlining", "-fpch-deps",
    "-fpeephole*", "-fpredictive-commoning", "-fpretty-templates", "-fprintf-return-value", "-free",
    "-freorder-*", "-frerun-*", "-fsched*", "-fsection-anchors", "-fsel-sched*",
    "-fselective-scheduling*", "-fshrink-wrap*", "-fsimd-cost-model=*", "-fsplit-ivs-in-unroller",
    "-fsplit-loops", "-fsplit-paths", "-fsplit-wide-types*", "-fssa-*", "-fstack-check=*",
    "-fstack-reuse=*", "-fstdarg-opt", "-fstore-merging", "-fstrict-volatile-bitfields",
    "-fstrong-eval-order*", "-fthread-jumps", "-ftoplevel-reorder", "-ftrack-macro-expansion*",
    "-ftree-*", "-fvar-tracking*", "-fvect-cost-model*", "-fversion-loops-for-strides",
    "-fworking-directory", "-maccumulate-outgoing-args", "-mavx256-split-*", "-mfunction-return=*",
    "-mincoming-stack-boundary=*", "-mindirect-branch*", "-minline-stringops-dynamically",
    "-mno-push-args", "-mpreferred-stack-boundary=*", "-mstringop-strategy=*"};

/// What GCC 12 accepts in silence or with a warning. The user's own flags come later and win.
const Patterns kLeniency = {
    "-Qunused-arguments", "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
    "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
    "-Wno-error=int-conversion", "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=return-type", "-Wno-error=return-mismatch", "-Wno-error=c++11-narrowing",
    "-Wno-error=register", "-Wno-error=enum-constexpr-conversion", "-Wno-error=non-pod-varargs",
    "-Wno-error=reserved-user-defined-literal", "-Wno-error=invalid-constexpr",
    "-Wno-error=incompatible-pointer-types", "-Wno-error=missing-template-arg-list-after-template-kw"};
// clang-format on

bool matches(std::string option, Patterns patterns) {
  if (option.starts_with("-fno-")) option.erase(2, 3);
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    return pattern.ends_with('*') ? option.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : option == pattern;
  });
}

void appendWords(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

/// The last argument that starts with the prefix, or nothing.
std::string_view lastOption(const CompilerCall& call, std::string_view prefix) {
  std::string_view last;
  for (const Argument& argument : call.arguments)
    if (argument.text.starts_with(prefix)) last = argument.text;
  return last;
}

/// Clang's default fuses a*b+c even in constant folding. GCC leaves it to a target with FMA, from
/// -O2 up, and never in ISO C.
std::string contractionFlag(const CompilerCall& call) {
  const std::string level(lastOption(call, "-O"));
  const std::string_view standard = lastOption(call, "-std=");
  const bool isoC = standard.starts_with("-std=c") && !standard.starts_with("-std=c++");
  const bool fuses = !isoC && !matches(level, {"", "-O", "-O0", "-O1", "-Og"});
  return fuses ? "-ffp-contract=fast" : "-ffp-contract=off";
}

Words translate(const Argument& argument) {
  const std::string& text = argument.text;
  const std::string afterEquals = text.substr(text.find('=') + 1);
  if (matches(text, kOverridden) || matches(text, kGccOnly) || text == "-Werror") return {};
  // Configure scripts rely on this one to find out which functions are declared.
  if (text == "-Werror=implicit-function-declaration") return {text};
  if (text.starts_with("-Werror=")) return {"-W" + afterEquals};
  if (text == "-pedantic-errors") return {"-pedantic"};
  // The program keeps its __FILE__, and the debug info the real path.
  if (text.starts_with("-ffile-prefix-map=")) return {"-fmacro-prefix-map=" + afterEquals};
  if (argument.value) return {text, *argument.value};
  return {text};
}

/// These go before the user's arguments, out of reach of their --as-needed and -Bstatic. -Xlinker
/// keeps the path safe from `-x c` and from being split at commas.
Words runtimeFlags(const CompilerCall& call, const fs::path& libraries) {
  if (call.linksStatically)
    return {"-Wl,--whole-archive", "-Xlinker", libraries / "libdp-hybrid-rt.a",
            "-Wl,--no-whole-archive"};
  Words words{"-Xlinker", libraries / kSharedRuntime};
  std::set<fs::path> folders = instrumentedLibraryFolders(call);
  folders.insert(libraries);
  for (const fs::path& folder : folders)
    appendWords(words, {"-Xlinker", "-rpath", "-Xlinker", folder});
  return words;
}

/// Also for preprocessing, which must see the macros and headers that compiling will.
Words instrumentationFlags(const fs::path& libraries) {
  return {"-O2", "-g", "-fstandalone-debug", "-fno-discard-value-names",
          // This would replace the declarations from which the pass reads the names of locals.
          "-Xclang", "-fexperimental-assignment-tracking=disabled",
          "-fpass-plugin=" + (libraries / "libdp-hybrid-pass.so").string(),
          // -Wp comes after every -D, in whichever way that was passed.
          "-Wp,-U_FORTIFY_SOURCE",
          // GNU as must be able to read what -S writes.
          "-fno-addrsig"};
}

} // namespace

Words clangArguments(const CompilerCall& call, Language driver, const fs::path& libraries) {
  Words words{driver == Language::Cxx ? "--driver-mode=g++" : "--driver-mode=gcc"};
  words.insert(words.end(), kLeniency.begin(), kLeniency.end());
  if (call.hasSource)
    appendWords(words, {"-isystem", libraries / "include", contractionFlag(call)});
  if (lastOption(call, "-O") == "-Ofast") words.emplace_back("-ffast-math");
  // Hand-written assembly is written for GNU as.
  if (call.hasAssembly && !call.hasSource) words.emplace_back("-fno-integrated-as");
  if (call.product == Product::Library || call.product == Product::Program)
    appendWords(words, runtimeFlags(call, libraries));
  for (const Argument& argument : call.arguments) appendWords(words, translate(argument));
  if (call.hasSource) appendWords(words, instrumentationFlags(libraries));
  if (call.hasSource && matches(std::string(lastOption(call, "-g")), {"", "-g0"}))
    appendWords(words, {"-Xclang", "-dwarf-debug-flags", "-Xclang", kUnwantedDebugInfo});
  return words;
}

} // namespace dp::cli
