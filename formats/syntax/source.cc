#include "formats/syntax/source.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "formats/syntax/syntax_limits.h"

namespace perflab::formats {
namespace {

// Nearly every result file is ASCII, which needs neither decoding nor a copy.
bool IsAscii(absl::string_view bytes) {
  constexpr uint64_t kHighBits = 0x8080808080808080U;
  uint64_t seen = 0;
  for (; bytes.size() >= sizeof(seen); bytes.remove_prefix(sizeof(seen))) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof(word));
    seen |= word;
  }
  return (seen & kHighBits) == 0 && std::ranges::all_of(bytes, absl::ascii_isascii);
}

struct Decoded {
  std::string text;
  const char* encoding;
  bool valid;
};

Decoded Decode(absl::string_view bytes) {
  UErrorCode error = U_ZERO_ERROR;
  int32_t mark_size = 0;
  const char* marked = ucnv_detectUnicodeSignature(bytes.data(), static_cast<int32_t>(bytes.size()),
                                                   &mark_size, &error);
  Decoded result{.encoding = marked == nullptr ? "UTF-8" : marked};
  const icu::LocalUConverterPointer from(ucnv_open(result.encoding, &error));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &error));
  ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &error);

  const char* next = bytes.data() + mark_size;
  std::array<UChar, 4096> pivot;
  UChar* pivot_from = pivot.data();
  UChar* pivot_to = pivot.data();
  std::array<char, 16384> chunk;
  result.text.reserve(bytes.size() + Source::kPadding);
  do {
    if (error == U_BUFFER_OVERFLOW_ERROR) error = U_ZERO_ERROR;
    char* filled = chunk.data();
    ucnv_convertEx(to.getAlias(), from.getAlias(), &filled, chunk.data() + chunk.size(), &next,
                   bytes.data() + bytes.size(), pivot.data(), &pivot_from, &pivot_to,
                   pivot.data() + pivot.size(), /*reset=*/0, /*flush=*/1, &error);
    result.text.append(chunk.data(), filled);
  } while (error == U_BUFFER_OVERFLOW_ERROR);
  result.valid = U_SUCCESS(error) != 0;
  // At a fault, the last good characters may still be in the pivot. They give the error its line.
  icu::UnicodeString(pivot_from, static_cast<int32_t>(pivot_to - pivot_from))
      .toUTF8String(result.text);
  return result;
}

absl::string_view Padded(std::string& text) {
  text.reserve(text.size() + Source::kPadding);
  return text;
}

}  // namespace

Source::Source(std::string path, std::string& bytes) : path_(std::move(path)) {
  if (IsAscii(bytes)) {
    text_ = Padded(bytes);
    return;
  }
  Decoded decoded = Decode(bytes);
  decoded_ = std::move(decoded.text);
  text_ = Padded(decoded_);
  if (!decoded.valid) {
    Fail(text_.size(), "the text is not valid ", decoded.encoding, "; save the file as UTF-8");
  }
}

void Source::Replace(std::string text) {
  decoded_ = std::move(text);
  text_ = Padded(decoded_);
}

std::vector<std::string> Source::warnings() const {
  std::vector<std::string> all = warnings_;
  if (warning_count_ > all.size()) {
    all.push_back(absl::StrCat(text::Printable(path_), ": ", warning_count_ - all.size(),
                               " more warnings are not shown"));
  }
  return all;
}

absl::Status Source::ErrorAt(Location location, absl::string_view cause) const {
  size_t line = 1;
  for (absl::string_view before = text_.substr(0, location); !before.empty();) {
    const size_t size = before.size();
    if (TakeLine(before).size() < size) ++line;
  }
  return BadInput(text::Printable(path_), ":", line, ": ", cause);
}

void Source::AddWarning(Location location, absl::string_view cause) {
  if (++warning_count_ <= kMaxWarningsPerFile) {
    warnings_.emplace_back(ErrorAt(location, cause).message());
  }
}

absl::string_view TakeLine(absl::string_view& rest) {
  const auto end = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
  const absl::string_view line = rest.substr(0, static_cast<size_t>(end - rest.begin()));
  rest.remove_prefix(line.size());
  absl::ConsumePrefix(&rest, "\r");
  absl::ConsumePrefix(&rest, "\n");
  return line;
}

}  // namespace perflab::formats
