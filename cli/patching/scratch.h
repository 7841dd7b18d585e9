// A stand-in for the project, in a temporary folder. What lies around the project is linked, so
// that relative paths out of it still lead somewhere.
#pragma once

#include "cli/patching/child.h"
#include "patch/expected_output.h"

#include <functional>

namespace dp::cli {

/// By their names in the findings.
using Texts = std::map<std::string, std::string>;

class Scratch {
public:
  enum class Files : bool {
    Linked, ///< Enough to compile.
    Copied,
  };

  Scratch(Files files, bool confined);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  /// For what is no part of the project.
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path; }

  /// The stand-in for an absolute path, if that is in the project; else the path.
  [[nodiscard]] std::filesystem::path inside(const std::filesystem::path& path) const;
  /// With every path of the project in it replaced.
  [[nodiscard]] std::string redirect(std::string text) const;
  /// Also gives a file outside the project a stand-in, if the argument names one.
  std::string redirectArgument(const std::string& argument);
  /// Takes the stand-in's prefix off every path in a message.
  [[nodiscard]] std::string shown(std::string message) const;

  /// Set up to run in the stand-in of an absolute folder.
  [[nodiscard]] Child child(Command command, const std::filesystem::path& folder) const;

  /// The files hold these texts while `work` runs.
  void withTexts(const Texts& texts, const std::function<void()>& work) const;

  /// Gives the files that `work` wrote or removed, and undoes that.
  patch::Outputs filesWrittenBy(const std::function<void()>& work) const;

private:
  struct Temporary {
    Temporary();
    ~Temporary();
    std::filesystem::path path;
  };
  using Stamps = std::map<std::filesystem::path, std::filesystem::file_time_type>;

  [[nodiscard]] bool isInProject(const std::filesystem::path& path) const;
  [[nodiscard]] std::filesystem::path originalOf(const std::filesystem::path& standIn) const;
  [[nodiscard]] Stamps stamps() const;
  void addTree(const std::filesystem::path& root) const;
  void linkSurroundings(const std::filesystem::path& root) const;
  void restore(const std::filesystem::path& standIn) const;

  Temporary folder_;
  Files files_;
  bool confined_;
  std::filesystem::path tree_;    ///< Stands for `/`.
  std::filesystem::path outside_; ///< Likewise, for the files that arguments name.
  std::vector<std::filesystem::path> roots_;
};

} // namespace dp::cli
