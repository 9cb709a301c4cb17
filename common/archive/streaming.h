// Reads an archive on disk one member at a time, so that it may be larger than memory.
#pragma once

#include <cstdint>
#include <filesystem>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "common/archive/archive.h"

namespace perflab::archive {

// Gives `take` each regular file whose own path is `wanted`, in the archive's order and named as
// Unpack names it. A member over `limit` bytes is an error.
absl::Status ForEachFile(const std::filesystem::path& archive, uint64_t limit,
                         absl::FunctionRef<bool(absl::string_view path)> wanted,
                         absl::FunctionRef<absl::Status(File)> take);

}  // namespace perflab::archive
