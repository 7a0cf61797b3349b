# Run on every build, with SOURCE, VERSION and OUTPUT set. Leaves OUTPUT as it is unless the commit
# has changed.
set(commit "$Format:%H$")  # git archive fills this in.
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git -C ${SOURCE} describe --always --abbrev=12 --dirty --exclude=*
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
elseif(EXISTS ${SOURCE}/COMMIT)
  file(STRINGS ${SOURCE}/COMMIT commit)
else()
  string(SUBSTRING "${commit}" 0 12 commit)
endif()
if(NOT commit MATCHES "^[0-9a-f]+(-dirty)?$")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include "cmd/version.hpp"

const char* tokmill::cmd::version() { return "tokmill @VERSION@ (commit @commit@)"; }
]])
