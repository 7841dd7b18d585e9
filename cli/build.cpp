#include "cli/commands.h"
namespace dp::cli {
void addBuildCommand(CLI::App&, int&) {}
} // namespace dp::cli
