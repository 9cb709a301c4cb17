#include "controller/mirror/repository_copy.h"

#include <array>

#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::controller {
namespace {

// All but the objects. A mirror that perflab 0.1.0 made may keep its refs in reftable.
constexpr std::array kRefsAndSettings = {"config", "info",        "HEAD",    "shallow",
                                         "refs",   "packed-refs", "reftable"};

bool IsInTransit(const std::filesystem::path& file) {
  return file.filename().string().starts_with("tmp_") || file.extension() == ".lock" ||
         file.extension() == ".keep";
}

// Leaves out what has gone meanwhile, and what is there at its full size already.
absl::Status CopyMissing(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  if (std::filesystem::is_directory(from, error)) {
    RETURN_IF_ERROR(system::MakeFolder(to));
    for (const std::filesystem::path& entry : std::filesystem::directory_iterator(from, error)) {
      if (!IsInTransit(entry)) RETURN_IF_ERROR(CopyMissing(entry, to / entry.filename()));
    }
  } else if (std::filesystem::file_size(from, error) != std::filesystem::file_size(to, error)) {
    std::filesystem::remove(to, error);
    std::filesystem::copy_file(from, to, error);
  }
  if (!error || error == std::errc::no_such_file_or_directory) return absl::OkStatus();
  return Failure("cannot copy ", from.string(), " to ", to.string(), ": ", error.message());
}

}  // namespace

absl::Status CopyRepository(const std::filesystem::path& from, const std::filesystem::path& to) {
  // The refs are read before the objects and put in place after them, so none names a missing one.
  const std::filesystem::path staged = to / "staged";
  RETURN_IF_ERROR(system::RemoveTree(staged));
  RETURN_IF_ERROR(system::MakeFolder(staged));
  for (const char* name : kRefsAndSettings)
    RETURN_IF_ERROR(CopyMissing(from / name, staged / name));
  // An object's name tells its content, so one that is there need not be copied again.
  RETURN_IF_ERROR(CopyMissing(from / "objects", to / "objects"));
  for (const char* name : kRefsAndSettings) {
    RETURN_IF_ERROR(system::RemoveTree(to / name));
    std::error_code error;
    if (std::filesystem::exists(staged / name))
      std::filesystem::rename(staged / name, to / name, error);
    if (error) return Failure("cannot write ", (to / name).string(), ": ", error.message());
  }
  return system::RemoveTree(staged);
}

}  // namespace perflab::controller
