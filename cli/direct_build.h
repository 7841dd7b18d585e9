// Builds a project that has no link commands of its own: each source with a `main` gives a program.
// CPPFLAGS, CFLAGS, CXXFLAGS, LDFLAGS and LDLIBS apply as in Make's built-in rules.
#pragma once

namespace dp::cli {

inline constexpr const char* kCompilationDatabase = "compile_commands.json";

/// Takes every C and C++ source below the current folder.
void buildLooseSources();

/// Takes the sources that the database lists, each with its own flags.
void buildFromCompilationDatabase();

} // namespace dp::cli
