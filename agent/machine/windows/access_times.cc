// Windows may take an hour to note a read, or never do so.
#include "agent/machine/platform.h"

namespace perflab::agent {

bool ClearAccessTime(const std::filesystem::path& /*file*/) { return false; }

bool WasRead(const std::filesystem::path& /*file*/) { return true; }

}  // namespace perflab::agent
