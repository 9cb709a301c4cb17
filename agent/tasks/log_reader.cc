#include "agent/tasks/log_reader.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

constexpr uint64_t kMostReadAtOnce = uint64_t{256} << 10U;
constexpr uint64_t kMostRestBytes = uint64_t{16} << 10U;
constexpr uint64_t kTailBytes = 2000;
constexpr size_t kTailLines = 20;
constexpr uint64_t kLongTailBytes = uint64_t{256} << 10U;

}  // namespace

std::string LogReader::ReadAt(uint64_t offset, uint64_t length) const {
  std::string bytes(length, '\0');
  bytes.resize(static_cast<size_t>(std::max<int64_t>(file_.ReadAt(offset, bytes), 0)));
  return bytes;
}

std::string LogReader::ReadLast(uint64_t most_bytes) const {
  const uint64_t end = size();
  const uint64_t length = std::min(end, most_bytes);
  return ReadAt(end - length, length);
}

std::string LogReader::NextLines() {
  const uint64_t end = std::min({size(), budget_, offset_ + kMostReadAtOnce});
  if (end <= offset_) return "";
  std::string bytes = ReadAt(offset_, end - offset_);
  const size_t last_break = bytes.rfind('\n');
  if (last_break != std::string::npos) {
    bytes.resize(last_break + 1);
  } else if (bytes.size() < kMostReadAtOnce) {
    return "";  // The line may yet end. A longer one is passed on in pieces.
  }
  offset_ += bytes.size();
  return text::ValidUtf8(bytes);
}

std::string LogReader::Rest() {
  const uint64_t end = size();
  if (end <= offset_) return "";
  const uint64_t start = end - std::min(end - offset_, kMostRestBytes);
  std::string rest = text::ValidUtf8(ReadAt(start, end - start));
  if (start > offset_) rest = absl::StrCat("[", start - offset_, " bytes left out]\n", rest);
  if (!rest.empty() && rest.back() != '\n') rest += '\n';
  offset_ = end;
  return rest;
}

std::string LogReader::LongTail() const { return text::ValidUtf8(ReadLast(kLongTailBytes)); }

std::string LogReader::Tail() const {
  const std::string bytes = ReadLast(kTailBytes);
  const std::vector<absl::string_view> lines =
      absl::StrSplit(absl::StripTrailingAsciiWhitespace(bytes), '\n');
  const auto kept = static_cast<ptrdiff_t>(std::min(lines.size(), kTailLines));
  return text::ValidUtf8(absl::StrJoin(lines.end() - kept, lines.end(), "\n"));
}

}  // namespace perflab::agent
