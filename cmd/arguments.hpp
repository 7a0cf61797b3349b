#pragma once

#include <span>

#include "cmd/command.hpp"

namespace tokmill::cmd {

/// Sets the options of the command that the arguments name, and the console's own, and returns that
/// command. Returns null after printing help or the version. Throws a UsageError.
const Command* parse_arguments(std::span<const Command> commands, Console& console, int argc,
                               char** argv);

}  // namespace tokmill::cmd
