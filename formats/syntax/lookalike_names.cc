#include "formats/syntax/lookalike_names.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <cstdint>
#include <utility>

#include "formats/syntax/numbers.h"

namespace perflab::formats {

std::optional<absl::string_view> LookalikeNames::Add(absl::string_view name) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(error);
  if (folding == nullptr) return std::nullopt;
  const absl::string_view trimmed = TrimSpaces(name);
  std::string folded;
  icu::StringByteSink<std::string> sink(&folded);
  folding->normalizeUTF8(0, {trimmed.data(), static_cast<int32_t>(trimmed.size())}, sink, nullptr,
                         error);
  const absl::string_view first =
      first_by_folded_name_.try_emplace(std::move(folded), name).first->second;
  return first == name ? std::nullopt : std::optional(first);
}

}  // namespace perflab::formats
