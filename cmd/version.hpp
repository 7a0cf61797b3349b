#pragma once

namespace tokmill::cmd {

/// Such as "tokmill 1.2.3 (commit 0123456789ab)". The build writes its definition.
const char* version();

}  // namespace tokmill::cmd
