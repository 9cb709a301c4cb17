#include "agent/worker/log_filter.h"

#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "common/text/escape.h"

namespace perflab::agent {

// Line by line, since a log is read in lines and a key file has several.
void LogFilter::AddSecret(const std::string& secret) {
  constexpr size_t kShortestMasked = 4;
  for (absl::string_view line : absl::StrSplit(secret, '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (line.size() >= kShortestMasked) secrets_.emplace(line);
  }
}

// Pieces of a secret are masked too, since a log that was cut short may hold only part of one.
std::string LogFilter::Masked(std::string text) const {
  constexpr size_t kMaskedPieceLength = 8;
  for (const std::string& secret : secrets_) {
    const size_t length = std::min(kMaskedPieceLength, secret.size());
    std::unordered_set<std::string_view> pieces;
    for (size_t at = 0; at + length <= secret.size(); ++at)
      pieces.insert(std::string_view(secret).substr(at, length));
    std::string masked;
    size_t hidden_until = 0;
    for (size_t at = 0; at < text.size(); ++at) {
      if (pieces.contains(std::string_view(text).substr(at, length))) {
        if (at >= hidden_until) masked += "***";
        hidden_until = at + length;
      }
      if (at >= hidden_until) masked += text[at];
    }
    text = text::ValidUtf8(masked);
  }
  return text;
}

std::string LogFilter::Filter(std::string log) {
  if (budget_ == 0) return "";
  budget_ -= std::min(budget_, log.size());
  std::string masked = Masked(std::move(log));
  if (budget_ == 0) masked += "[this job's log is full; the rest is left out]\n";
  return masked;
}

}  // namespace perflab::agent
