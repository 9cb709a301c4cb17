// Open files. posix/ and windows/ implement this; where a call fails, errno says why.
#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <span>
#include <system_error>
#include <utility>

#include "common/status/status.h"

namespace perflab::system {

enum class Access : uint8_t { kEveryone, kOwnerOnly, kOwnerRuns };

enum class OpenMode : uint8_t {
  kRead,
  kNew,        // To write a file that must not exist yet.
  kOverwrite,  // As by the shell's >.
  kLog,        // Emptied, to append to and read back.
  kLock,       // Created if need be, whoever owns it.
};

// Owns a file descriptor of the C library. Negative means none. A child inherits it only through
// SpawnOptions.
class Descriptor {
 public:
  // `access` applies to a file that this creates.
  static Descriptor Open(const std::filesystem::path& path, OpenMode mode,
                         Access access = Access::kEveryone);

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
  void Close();

  bool WriteAll(absl::string_view bytes) const;
  bool Sync() const;

  // Both give the count of bytes: 0 at the end, and negative on failure.
  int64_t Read(std::span<char> into) const;
  int64_t ReadAt(uint64_t offset, std::span<char> into) const;

  // 0 for a pipe.
  uint64_t Size() const;

  // False if another holder is in the way.
  bool TryLock(bool shared) const;
  void Unlock() const;

 private:
  int number_ = -1;
};

inline std::string ErrnoText(int error = errno) { return std::generic_category().message(error); }

}  // namespace perflab::system
