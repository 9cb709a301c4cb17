// The API's enums as they are written in output.
#pragma once

#include <map>
#include <string>

#include "absl/strings/ascii.h"
#include "formats/core/result.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::model {

// The last word of a value's name, in lower case: "failed" for STATUS_FAILED. Empty if unspecified.
template <typename Enum>
std::string EnumText(Enum value) {
  static const std::map<int, std::string> words = [] {
    std::map<int, std::string> all;
    const auto* described = google::protobuf::GetEnumDescriptor<Enum>();
    for (int at = 0; at < described->value_count(); ++at) {
      const std::string name(described->value(at)->name());
      const std::string word = absl::AsciiStrToLower(name.substr(name.rfind('_') + 1));
      if (word != "unspecified") all[described->value(at)->number()] = word;
    }
    return all;
  }();
  const auto found = words.find(value);
  return found == words.end() ? "" : found->second;
}

inline std::string EnumText(v1::Direction direction) {
  if (direction == v1::DIRECTION_LOWER_IS_BETTER) return "lower";
  return direction == v1::DIRECTION_HIGHER_IS_BETTER ? "higher" : "unknown";
}

inline bool IsSize(const v1::Subject& subject) { return subject.unit() == formats::kBytes; }

// A verdict for people, in lower case: a size is "larger" or "smaller" where anything else is
// "slower" or "faster". CSV and JSON have EnumText(verdict) whatever the subject.
inline std::string VerdictTextFor(const v1::Subject& subject, v1::Verdict verdict) {
  if (!IsSize(subject) || (verdict != v1::VERDICT_SLOWER && verdict != v1::VERDICT_FASTER))
    return EnumText(verdict);
  const bool more_is_better = subject.direction() == v1::DIRECTION_HIGHER_IS_BETTER;
  return (verdict == v1::VERDICT_FASTER) == more_is_better ? "larger" : "smaller";
}

inline std::string Capitalised(std::string word) {
  if (!word.empty()) word.front() = absl::ascii_toupper(word.front());
  return word;
}

inline const std::string& OsTextOf(const v1::Facts& facts) {
  return facts.os_version().empty() ? facts.os() : facts.os_version();
}

// "drained (new fan)", "reserved for ci".
inline std::string StandingText(const v1::Standing& standing) {
  std::string text = EnumText(standing.mode());
  if (standing.mode() == v1::Standing::MODE_RESERVED) text += " for " + standing.reserved_for();
  return standing.reason().empty() ? text : text + " (" + standing.reason() + ")";
}

}  // namespace perflab::model
