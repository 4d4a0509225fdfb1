#pragma once

#include <span>
#include <string>

#include "tools/cli/command.h"

namespace dualmic::tool {

using Commands = std::span<const Command* const>;

std::string version_text();
// What `dualmic --help` prints.
std::string overview(Commands commands);
// What `dualmic COMMAND --help` prints, or --help-properties.
std::string help_text(const Command& command, bool properties);
// The man page, in roff, from the same words as the help.
std::string man_page(Commands commands);

}  // namespace dualmic::tool
