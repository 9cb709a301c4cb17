// A file that is given to a read.
#pragma once

#include <cstdint>

#include "common/archive/archive.h"

namespace perflab::formats {

struct Input {
  archive::File file;
  // False for a file found in a folder or archive, which is passed over with a warning if it is
  // of no known format. A file that the user named must hold results.
  bool named_by_user = true;

  enum class Role : uint8_t {
    kCandidate,  // It may hold results.
    kCompanion,  // Loaded only because a file beside it may need it.
    kNotLoaded,  // A large file whose start shows no results. Its bytes were not loaded.
  };
  Role role = Role::kCandidate;
};

}  // namespace perflab::formats
