#pragma once

#include <cstdint>
#include <string>

#include "common/system/descriptor.h"

namespace perflab::agent {

// Follows a file that a command is writing. All text is valid UTF-8.
class LogReader {
 public:
  // `file` must outlive the reader. Of a long log, only the first `budget` bytes and the end are
  // read.
  LogReader(const system::Descriptor& file, uint64_t budget) : file_(file), budget_(budget) {}

  // Whole lines that have not been read yet; empty if there are none.
  std::string NextLines();

  // Once the command has ended: all that NextLines has not returned.
  std::string Rest();

  // The last few lines.
  std::string Tail() const;

  // The last 256 KiB.
  std::string LongTail() const;

  uint64_t size() const { return file_.Size(); }

 private:
  std::string ReadAt(uint64_t offset, uint64_t length) const;
  std::string ReadLast(uint64_t most_bytes) const;

  const system::Descriptor& file_;
  uint64_t budget_;
  uint64_t offset_ = 0;
};

}  // namespace perflab::agent
