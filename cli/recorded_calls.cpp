// A record is a mark and a line of words, in a section that is not loaded.
#include "cli/recorded_calls.h"

#include "cli/words.h"
#include "model/error.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace dp::cli {
namespace {

constexpr std::string_view kRecordMark = "dp-hybrid-call: ";
/// Linux passes no longer word to a program.
constexpr std::size_t kLongestWord = 128 * 1024 - 1;

std::string recordOf(std::string role, std::string_view compiler, const CompilerCall& call) {
  Command words{std::move(role), std::filesystem::current_path(), std::string(compiler)};
  for (const Argument& argument : call.arguments) {
    words.push_back(argument.text);
    if (argument.value) words.push_back(*argument.value);
  }
  return std::string(kRecordMark) + joinWords(words);
}

/// The path of an assembly file that holds just the record. Clang inherits it.
std::string assemblyOf(std::string_view record) {
  std::string text = ".section .note.GNU-stack,\"\",%progbits\n"
                     ".section .dp_hybrid.link,\"R\",%progbits\n.asciz \"";
  for (const unsigned char byte : record) text += fmt::format("\\{:03o}", byte);
  std::string path = fmt::format("/proc/self/fd/{}", memfd_create("link", 0));
  if (!(std::ofstream(path) << text << "\"\n" << std::flush))
    throw Error("cannot record the link command: {}", std::strerror(errno));
  return path;
}

} // namespace

void recordCall(std::string_view compiler, const CompilerCall& call, Command& clangArguments) {
  if (call.product == Product::None) return;
  if (const std::string record = recordOf("compile", compiler, call);
      call.hasSource && record.size() <= kLongestWord)
    clangArguments.insert(clangArguments.end(),
                          {"-Xclang", "-record-command-line", "-Xclang", record});
  if (call.product != Product::Objects)
    clangArguments.insert(clangArguments.end(),
                          {"-x", "assembler", assemblyOf(recordOf("link", compiler, call))});
}

std::vector<RecordedCall> callsRecordedIn(std::string_view bytes) {
  std::vector<RecordedCall> calls;
  for (std::size_t at = 0; (at = bytes.find(kRecordMark, at)) != std::string_view::npos;) {
    at += kRecordMark.size();
    const Command words = splitWords(bytes.substr(at, bytes.find('\0', at) - at), Quoting::Shell);
    if (words.size() < 4 || (words[0] != "compile" && words[0] != "link")) continue;
    RecordedCall call{words[0] == "link", words[1], words[2], {words.begin() + 3, words.end()}};
    if (std::ranges::count(calls, call) == 0) calls.push_back(std::move(call));
  }
  return calls;
}

} // namespace dp::cli
