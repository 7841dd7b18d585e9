// Each subcommand declares its options on `app`, and leaves its exit status in `status`.
#pragma once

namespace CLI {
class App;
}

namespace dp::cli {

void addBuildCommand(CLI::App& app, int& status);
void addRunCommand(CLI::App& app, int& status);
void addReportCommand(CLI::App& app, int& status);
void addPatchCommand(CLI::App& app, int& status);
void addVerifyCommand(CLI::App& app, int& status);
void addSimulateCommand(CLI::App& app, int& status);
void addRunsCommand(CLI::App& app, int& status);
void addMergeCommand(CLI::App& app, int& status);

} // namespace dp::cli
