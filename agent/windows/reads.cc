// Windows may take an hour to note a read, or never do so.
#include "agent/platform.h"

namespace perflab::agent {

bool ForgetRead(const std::filesystem::path& /*file*/) { return false; }

bool WasRead(const std::filesystem::path& /*file*/) { return true; }

}  // namespace perflab::agent
