// What every test file needs: status matchers, scratch folders and the optional real data.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <stdexcept>
#include <string>

#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::test {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
const absl::Status& StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// The error's message, or "OK": EXPECT_THAT(ErrorOf(Parse("x")), HasSubstr("line 1")).
template <typename Result>
std::string ErrorOf(const Result& result) {
  return StatusOf(result).ok() ? "OK" : std::string(StatusOf(result).message());
}

// Ends the test with the error's message unless there is none.
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}
template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

// A folder that lasts as long as this object.
class Scratch {
 public:
  const std::filesystem::path& path() const { return folder_.path(); }
  std::filesystem::path operator/(const std::string& name) const { return path() / name; }

  // Writes a file, and any folders above it.
  std::filesystem::path Write(const std::string& name, absl::string_view bytes) const {
    Must(system::MakeFolder((path() / name).parent_path()));
    Must(system::WriteFile(path() / name, bytes));
    return path() / name;
  }

 private:
  system::TempFolder folder_ = Must(system::TempFolder::Create());
};

inline std::string Contents(const std::filesystem::path& path) {
  return Must(system::ReadFile(path, 256 * system::kMiB));
}

// Real result files and recordings from other projects, which are kept outside this repository.
inline std::filesystem::path RealData() {
  return std::filesystem::path(PERFLAB_SOURCE_DIR).parent_path() / "shared" / "data";
}

}  // namespace perflab::test

#define SKIP_WITHOUT_REAL_DATA()                             \
  if (!std::filesystem::exists(::perflab::test::RealData())) \
  GTEST_SKIP() << "no real data in " << ::perflab::test::RealData()
