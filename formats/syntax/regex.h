// RE2 with Abseil's views, which older versions of it do not take.
#pragma once

#include <re2/re2.h>

#include <array>

#include "absl/strings/string_view.h"

namespace perflab::formats {

// The groups are views into `text`, and empty where they took no part.
template <typename... Groups>
bool MatchAt(RE2::Anchor anchor, absl::string_view text, const RE2& pattern, Groups&... groups) {
  constexpr int kCount = sizeof...(groups) + 1;
  std::array<re2::StringPiece, kCount> found;
  const re2::StringPiece whole(text.data(), text.size());
  // Finding the groups costs many times what failing to match does.
  if (!pattern.Match(whole, 0, text.size(), anchor, nullptr, 0)) return false;
  if (kCount > 1) pattern.Match(whole, 0, text.size(), anchor, found.data(), kCount);
  [[maybe_unused]] const re2::StringPiece* next = found.data();
  ((++next, groups = absl::string_view(next->data(), next->size())), ...);
  return true;
}

// All of `text`.
template <typename... Groups>
bool Match(absl::string_view text, const RE2& pattern, Groups&... groups) {
  return MatchAt(RE2::ANCHOR_BOTH, text, pattern, groups...);
}

// Any part of it.
template <typename... Groups>
bool Search(absl::string_view text, const RE2& pattern, Groups&... groups) {
  return MatchAt(RE2::UNANCHORED, text, pattern, groups...);
}

}  // namespace perflab::formats
