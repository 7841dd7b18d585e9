#include "speculation/machine.h"

#include "model/error.h"
#include "model/files.h"
#include "model/loop_sample.h"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <set>
#include <sstream>

namespace dp {
namespace {

struct Cost {
  std::string_view key;
  double Machine::* field;
  std::string_view meaning;
  double least = 0;
};

constexpr double kHighestCost = 1e12;

constexpr Cost kCosts[] = {
    {"fork_join", &Machine::forkJoin, "starting and joining the cores, once an invocation"},
    {"signal", &Machine::signal, "until another core sees a signal or a value"},
    {"synchronise", &Machine::synchronise, "executing a segment's Wait and Signal"},
    {"spawn", &Machine::spawn, "between the starts of two speculative iterations"},
    {"commit", &Machine::commit, "committing an iteration"},
    {"commit_per_byte", &Machine::commitPerByte, "more, for each byte that it wrote"},
    {"squash", &Machine::squash, "from a violation to the restart"},
    {"slowdown", &Machine::slowdown, "the factor on speculative code", 1},
    {"buffer_bytes", &Machine::bufferBytes, "what a speculative iteration can write"},
};

double numberIn(const std::string& key, const std::string& text, double least, double most) {
  double value = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (fault != std::errc() || end != text.data() + text.size() || !std::isfinite(value) ||
      value < least || value > most)
    throw Error("{} must be a number from {} to {}, and is `{}`", key, least, most, text);
  return value;
}

std::string trimmed(std::string_view text) {
  return boost::algorithm::trim_copy(std::string(text));
}

/// Returns the key.
std::string assign(Machine& machine, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos)
    throw Error("expected KEY=VALUE, and found `{}`", trimmed(assignment));
  std::string key = trimmed(assignment.substr(0, equals));
  const std::string value = trimmed(assignment.substr(equals + 1));
  if (const Cost* cost = std::ranges::find(kCosts, key, &Cost::key); cost != std::end(kCosts)) {
    machine.*cost->field = numberIn(key, value, cost->least, kHighestCost);
  } else if (key == "cores") {
    const double cores = numberIn(key, value, 2, kMaxCores);
    machine.cores = static_cast<unsigned>(cores);
    if (machine.cores != cores) throw Error("cores must be a whole number, and is `{}`", value);
  } else if (key == "speculates") {
    machine.speculates = boost::algorithm::iequals(value, "true");
    if (!machine.speculates && !boost::algorithm::iequals(value, "false"))
      throw Error("speculates must be true or false, and is `{}`", value);
  } else {
    std::string keys = "cores, speculates";
    for (const Cost& known : kCosts) keys += fmt::format(", {}", known.key);
    throw Error("a machine has no `{}`. It has {}", key, keys);
  }
  return key;
}

Machine parseMachine(const std::string& path, std::string text) {
  if (text.find('\0') != std::string::npos)
    throw Error("{} is not UTF-8 text. If it is UTF-16, save it as UTF-8", path);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  Machine machine = namedMachines().front();
  machine.name = path;
  std::set<std::string> given;
  std::istringstream lines(text);
  std::string line;
  for (unsigned number = 1; std::getline(lines, line); ++number) {
    line = trimmed(line.substr(0, line.find('#')));
    try {
      if (!line.empty() && !given.insert(assign(machine, line)).second)
        throw Error("an earlier line sets this too");
    } catch (const Error& fault) {
      throw Error("{}:{}: {}", path, number, fault.what());
    }
  }
  if (given.empty())
    throw Error("{} sets nothing. `dp-hybrid simulate --print-machine` prints an example", path);
  return machine;
}

} // namespace

const std::vector<Machine>& namedMachines() {
  static const std::vector<Machine> machines = [] {
    const Machine hardware{.name = "hardware-tls",
                           .cores = 16,
                           .forkJoin = 500,
                           .signal = 50,
                           .synchronise = 4,
                           .speculates = true,
                           .spawn = 10,
                           .commit = 10,
                           .squash = 50,
                           .bufferBytes = 65'536};
    const Machine multicore{
        .name = "multicore", .cores = 16, .forkJoin = 5000, .signal = 1500, .synchronise = 1000};
    Machine software = multicore;
    software.name = "software-tls";
    software.speculates = true;
    software.spawn = 200;
    software.commit = 500;
    software.commitPerByte = 1;
    software.squash = 2000;
    software.slowdown = 2;
    software.bufferBytes = 16 << 20;
    return std::vector{hardware, software, multicore};
  }();
  return machines;
}

Machine loadMachine(const std::string& nameOrPath) {
  constexpr std::uintmax_t kMostBytes = 1 << 20;
  std::vector<std::string_view> names;
  for (const Machine& machine : namedMachines()) {
    if (machine.name == nameOrPath) return machine;
    names.push_back(machine.name);
  }
  std::error_code fault;
  const std::uintmax_t bytes = std::filesystem::file_size(nameOrPath, fault);
  if (!fault && bytes > kMostBytes)
    throw Error("{} has {} bytes, and a machine's file may have {}", nameOrPath, bytes, kMostBytes);
  const std::optional<std::string> text = fault ? std::nullopt : readFile(nameOrPath);
  if (!text)
    throw Error("{} is neither a file that can be read nor one of {}", nameOrPath,
                fmt::join(names, ", "));
  return parseMachine(nameOrPath, *text);
}

std::string describeMachine(const Machine& machine) {
  std::string text = fmt::format("# Times count instructions.\ncores = {}\nspeculates = {}\n",
                                 machine.cores, machine.speculates);
  for (const Cost& cost : kCosts)
    text += fmt::format("{:<24} # {}\n", fmt::format("{} = {}", cost.key, machine.*cost.field),
                        cost.meaning);
  return text;
}

void setCost(Machine& machine, std::string_view assignment) { assign(machine, assignment); }

} // namespace dp
