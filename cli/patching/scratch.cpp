#include "cli/patching/scratch.h"

#include "cli/layout.h"
#include "model/error.h"
#include "model/files.h"
#include "reports/source_lines.h"

#include <boost/algorithm/string/replace.hpp>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace dp::cli {

namespace fs = std::filesystem;

namespace {

constexpr std::uintmax_t kMostCopiedGiB = 8;

/// All below `root` but the history and the stored results, each folder before what it holds.
std::vector<fs::directory_entry> entriesBelow(const fs::path& root, const fs::path& scratch) {
  const fs::path results = buildFolder().parent_path();
  std::vector<fs::directory_entry> entries;
  for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied);
       entry != end(entry); ++entry) {
    const fs::path& path = entry->path();
    if (path == scratch || path.filename() == ".git" ||
        (path.parent_path() == results && results != root && path != buildFolder()))
      entry.disable_recursion_pending();
    else
      entries.push_back(*entry);
  }
  return entries;
}

/// It changes with a file's contents, and with the kind of an entry.
fs::file_time_type stampOf(const fs::directory_entry& entry) {
  if (entry.is_symlink()) return fs::file_time_type::min();
  return entry.is_regular_file() ? entry.last_write_time() : fs::file_time_type::max();
}

bool continuesPath(char byte) { return isNameByte(byte) || byte == '.' || byte == '-'; }

} // namespace

Scratch::Temporary::Temporary() {
  std::string name = fs::canonical(fs::temp_directory_path()) / "dp-hybrid-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw Error("cannot make the folder {}: {}. Set TMPDIR to one that you can write", name,
                std::strerror(errno));
  path = name;
}

Scratch::Temporary::~Temporary() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

Scratch::Scratch(Files files, bool confined)
    : files_(files), confined_(confined), tree_(folder() / "tree"), outside_(folder() / "outside"),
      roots_{fs::current_path()} {
  if (!isInProject(buildFolder()) && fs::exists(buildFolder())) roots_.push_back(buildFolder());
  fs::create_directories(outside_);
  fs::create_directories(folder() / "tmp");
  for (const fs::path& root : roots_) addTree(root);
  for (const fs::path& root : roots_) linkSurroundings(root);
}

void Scratch::addTree(const fs::path& root) const {
  const std::vector<fs::directory_entry> entries = entriesBelow(root, folder());
  std::uintmax_t bytes = 0;
  for (const fs::directory_entry& entry : entries)
    if (files_ == Files::Copied && fs::is_regular_file(entry.symlink_status()))
      bytes += entry.file_size();
  if (bytes > kMostCopiedGiB << 30U)
    throw Error("{} holds {} GiB, and `verify` copies at most {}. Move large data out of it",
                root.string(), bytes >> 30U, kMostCopiedGiB);
  fs::create_directories(inside(root));
  for (const fs::directory_entry& entry : entries) restore(inside(entry.path()));
}

void Scratch::linkSurroundings(const fs::path& root) const {
  for (fs::path around = root; around.has_relative_path();) {
    around = around.parent_path();
    std::error_code takenOrUnreadable;
    for (const fs::path& neighbour : fs::directory_iterator(around, takenOrUnreadable))
      fs::create_symlink(neighbour, tree_ / neighbour.relative_path(), takenOrUnreadable);
  }
}

fs::path Scratch::originalOf(const fs::path& standIn) const {
  return "/" / standIn.lexically_relative(isWithin(standIn, tree_) ? tree_ : outside_);
}

void Scratch::restore(const fs::path& standIn) const {
  const fs::path original = originalOf(standIn);
  const fs::file_status status = fs::symlink_status(original);
  if (!fs::is_directory(status) || !fs::is_directory(fs::symlink_status(standIn)))
    fs::remove_all(standIn);
  if (fs::is_directory(status)) {
    fs::create_directory(standIn);
  } else if (fs::is_symlink(status)) {
    fs::create_symlink(inside(fs::read_symlink(original)), standIn);
  } else if (files_ == Files::Linked) {
    fs::create_symlink(original, standIn);
  } else if (fs::is_regular_file(status) && access(original.c_str(), R_OK) == 0) {
    fs::copy_file(original, standIn);
    fs::last_write_time(standIn, fs::last_write_time(original));
  }
}

bool Scratch::isInProject(const fs::path& path) const {
  return std::ranges::any_of(roots_, [&](const fs::path& root) { return isWithin(path, root); });
}

fs::path Scratch::inside(const fs::path& path) const {
  return path.is_absolute() && isInProject(path.lexically_normal()) ? tree_ / path.relative_path()
                                                                    : path;
}

std::string Scratch::redirect(std::string text) const {
  std::vector<fs::path> spellings = roots_;
  // The shell's name for this folder may go through a link.
  std::error_code ignored;
  if (const fs::path logical = environmentValue("PWD");
      logical != roots_.front() && fs::equivalent(logical, ".", ignored))
    spellings.push_back(logical);
  for (std::size_t at = 0; (at = text.find('/', at)) != std::string::npos; ++at) {
    for (const fs::path& spelling : spellings) {
      const std::size_t end = at + spelling.native().size();
      // A one-letter option may precede it, as in `-I/path`.
      const bool starts = at == 0 || !continuesPath(text[at - 1]) || (at == 2 && text[0] == '-') ||
                          text.substr(0, at) == "-isystem" || text.substr(0, at) == "-iquote";
      if (!starts || text.compare(at, end - at, spelling) != 0 ||
          (end < text.size() && continuesPath(text[end])))
        continue;
      const std::string standIn = inside(fs::canonical(spelling));
      text.replace(at, end - at, standIn);
      at += standIn.size() - 1;
      break;
    }
  }
  return text;
}

std::string Scratch::redirectArgument(const std::string& argument) {
  const std::size_t start = argument.find('=') < argument.find('/') ? argument.find('=') + 1 : 0;
  const fs::path named = argument.substr(start);
  std::error_code fault;
  const fs::path path = fs::weakly_canonical(fs::absolute(named, fault), fault);
  if (fault || named.empty() || isWithin(named, "/dev") || isWithin(named, "/proc"))
    return redirect(argument);
  if (isInProject(path))
    return named.is_relative() ? redirect(argument)
                               : argument.substr(0, start) + inside(path).string();
  const bool isNew = !fs::exists(path, fault) && fs::is_directory(path.parent_path(), fault) &&
                     path.parent_path() != "/" && argument.find(' ') == std::string::npos;
  if (!isNew && !fs::is_regular_file(path, fault)) return redirect(argument);
  const fs::path standIn = outside_ / path.relative_path();
  fs::create_directories(standIn.parent_path());
  restore(standIn);
  return argument.substr(0, start) + standIn.string();
}

std::string Scratch::shown(std::string message) const {
  boost::replace_all(message, inside(roots_.front()).string() + "/", "");
  for (const fs::path& prefix : {tree_, outside_}) boost::replace_all(message, prefix.string(), "");
  return message;
}

Child Scratch::child(Command command, const fs::path& from) const {
  Child child{std::move(command), inside(from)};
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (const char* equals = std::strchr(*entry, '=');
        equals != nullptr && redirect(equals + 1) != equals + 1)
      child.environment[std::string(*entry, equals - *entry)] = redirect(equals + 1);
  child.environment["TMPDIR"] = folder() / "tmp";
  child.environment["CCACHE_DISABLE"] = "1";
  if (!confined_) return child;
  child.writable = {folder()};
  // `tmpfile` knows no other place.
  for (const fs::path shared : {"/dev", "/tmp"})
    if (fs::exists(shared) && std::ranges::none_of(roots_, [&](const fs::path& root) {
          return isWithin(root, fs::canonical(shared));
        }))
      child.writable.push_back(shared);
  return child;
}

void Scratch::withTexts(const Texts& texts, const std::function<void()>& work) const {
  for (const auto& [name, text] : texts) {
    fs::remove(inside(fs::canonical(name)));
    replaceFile(inside(fs::canonical(name)), text);
  }
  work();
  for (const auto& [name, text] : texts) restore(inside(fs::canonical(name)));
}

Scratch::Stamps Scratch::stamps() const {
  Stamps all;
  for (const fs::path& top : {tree_, outside_})
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(top))
      all[entry.path()] = stampOf(entry);
  return all;
}

patch::Outputs Scratch::filesWrittenBy(const std::function<void()>& work) const {
  const Stamps before = stamps();
  work();
  const Stamps after = stamps();
  Stamps changed;
  std::ranges::set_symmetric_difference(before, after, std::inserter(changed, changed.end()));
  patch::Outputs written;
  for (const auto& [path, time] : changed)
    written["the file " + shown(path)] = fs::is_regular_file(path) ? readFile(path).value_or("")
                                         : after.contains(path)    ? "(made)"
                                                                   : "(removed)";
  // What is new goes first: once a link is back, a path through it would lead to the user's files.
  for (const auto& [path, time] : changed)
    if (!before.contains(path)) fs::remove_all(path);
  for (const auto& [path, time] : changed)
    if (before.contains(path)) restore(path);
  return written;
}

} // namespace dp::cli
