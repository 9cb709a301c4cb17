// What a path says of the .NET run that wrote a result, since the result's own "runtime version"
// is only that of the program which launched the benchmarks.
//
// dotnet/performance's benchmarks_monthly.py packs each run as NAME.tar.gz around one folder NAME,
// which is [ARCH-]YYYY-MM-DD-HH-MM[-DEVICE]-VERSION. Its team gathers those, and archives that were
// packed by hand, as ROOT/VERSION/UPLOADER/ARCHIVE.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace perflab::formats {

// All but the paths are in lower case.
struct DotNetOrigin {
  std::string version;  // As in "net7.0-preview3" or "nativeaot6.0". Empty if the path has none.
  std::string device;   // As a monthly run's name states it.
  std::string monthly_run;  // The path from that name on. Empty if the path has no such name.
  std::string upload;  // The path as far as the innermost archive, else that name. May be empty.

  // What is left of the folders' and archives' names without versions and dates: those as far as
  // the uploader, if there is one, and the rest.
  std::vector<std::string> owner;
  std::vector<std::string> tags;
};

// The last part of `path` is a file's name, which is not looked at.
DotNetOrigin DotNetOriginOf(absl::string_view path);

// The usual spelling, if `text` is a version and no more: "net6.0" for "net60". Else empty.
std::string DotNetVersionNamed(absl::string_view text);

}  // namespace perflab::formats
