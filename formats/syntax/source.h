// The text of one input file, and what was found wrong with it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace perflab::formats {

// A byte offset into Source::text(). Only a message turns it into a line number.
using Location = size_t;

// Keeps the first error, so that a reader can state what it expects and check once at the end.
// Not for sharing between threads.
class Source {
 public:
  // This many bytes after text() may be read, as simdjson does.
  static constexpr size_t kPadding = 64;

  // Decodes `bytes` as UTF-8, or as their byte order mark says. They must outlive this object, and
  // only their capacity changes. If they are invalid, text() stops there and status() says so.
  Source(std::string path, std::string& bytes);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  // Puts other text with the same lines in place of the file's, before anything has viewed that.
  void Replace(std::string text);

  const std::string& path() const { return path_; }
  absl::string_view text() const { return text_; }
  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }
  std::vector<std::string> warnings() const;

  // The location of a view into text().
  Location LocationOf(absl::string_view part) const {
    return static_cast<Location>(part.data() - text_.data());
  }

  // An error that starts with "path:line: ", and is not kept.
  absl::Status ErrorAt(Location location, absl::string_view cause) const;

  void Fail(const absl::Status& status) { status_.Update(status); }

  template <typename... Parts>
  void Fail(Location location, const Parts&... cause) {
    if (ok()) status_ = ErrorAt(location, absl::StrCat(cause...));
  }

  template <typename... Parts>
  void Warn(Location location, const Parts&... cause) {
    AddWarning(location, absl::StrCat(cause...));
  }

 private:
  void AddWarning(Location location, absl::string_view cause);

  std::string path_;
  std::string decoded_;  // Unused if the bytes are plain ASCII.
  absl::string_view text_;
  absl::Status status_;
  std::vector<std::string> warnings_;
  size_t warning_count_ = 0;
};

// Removes the first line from `rest` and returns it without its LF, CRLF or CR.
absl::string_view TakeLine(absl::string_view& rest);

}  // namespace perflab::formats
