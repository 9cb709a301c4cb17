// Runs the git program on one repository.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace perflab::git {

// Long enough for the first fetch of a very large repository.
constexpr absl::Duration kLongestCommand = absl::Hours(1);

// Cheap to copy, and safe to share between threads. It never prompts.
class Git {
 public:
  explicit Git(std::filesystem::path directory, std::map<std::string, std::string> environment = {})
      : directory_(std::move(directory)), environment_(std::move(environment)) {}

  const std::filesystem::path& directory() const { return directory_; }

  // The same repository, with more in git's environment.
  Git WithEnvironment(std::map<std::string, std::string> environment) const {
    environment.insert(environment_.begin(), environment_.end());
    Git other = *this;
    other.environment_ = std::move(environment);
    return other;
  }

  // The same repository, for commands that wait on a remote. See system::Capture.
  Git WithTimeout(absl::Duration timeout, std::function<bool()> give_up) const {
    Git other = *this;
    other.timeout_ = timeout;
    other.give_up_ = std::move(give_up);
    return other;
  }

  // What git printed, without trailing white space. An error carries git's own message.
  absl::StatusOr<std::string> Run(std::vector<std::string> arguments) const;
  absl::StatusOr<std::string> RunOnText(std::vector<std::string> arguments,
                                        absl::string_view input) const;
  absl::StatusOr<std::string> RunOnFile(std::vector<std::string> arguments,
                                        const std::filesystem::path& input) const;

  // The full hash of the commit that `name` stands for, if there is one.
  std::optional<std::string> FindCommit(absl::string_view name) const;

  bool HasTag(absl::string_view name) const;

  // Those of `hashes` that are objects of this type here, in the same order.
  absl::StatusOr<std::vector<std::string>> ExistingObjects(
      const std::vector<std::string>& hashes, const std::string& type = "commit") const;

 private:
  std::filesystem::path directory_;
  std::map<std::string, std::string> environment_;
  absl::Duration timeout_ = kLongestCommand;
  std::function<bool()> give_up_;
};

bool IsFullHash(absl::string_view text);

// "sha1" or "sha256".
std::string ObjectFormatOf(absl::string_view full_hash);

std::vector<std::string> Lines(absl::string_view output);

}  // namespace perflab::git
