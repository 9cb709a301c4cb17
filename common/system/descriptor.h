#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "common/status/status.h"

namespace perflab::system {

// Owns a POSIX file descriptor. Negative means none.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { Close(); }

  int get() const { return number_; }
  bool valid() const { return number_ >= 0; }
  void Close() {
    if (valid()) close(std::exchange(number_, -1));
  }

  // Writes all of `bytes`. On false, errno says why not.
  bool WriteAll(absl::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = write(number_, bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
    }
    return true;
  }

 private:
  int number_ = -1;
};

inline std::string ErrnoText(int error = errno) { return std::generic_category().message(error); }

}  // namespace perflab::system
