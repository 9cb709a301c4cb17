#include "formats/readers/reader.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace perflab::formats {

#define PERFLAB_READER(function) Reader function();
#include "formats/readers/reader_list.inc"
#undef PERFLAB_READER

namespace {

std::set<std::string> QuotedJsonKeys() {
  std::set<std::string> keys;
  for (const Reader& reader : AllReaders()) {
    for (const absl::string_view key : reader.json_keys) keys.insert(absl::StrCat("\"", key, "\""));
  }
  return keys;
}

}  // namespace

bool Reader::Accepts(const Document& document) const {
  const bool may_be_json = main_format.empty() && !is_console;
  return (may_be_json || document.json().missing()) && recognises(document);
}

std::span<const Reader> AllReaders() {
  static const auto& readers = *new std::vector<Reader>{
#define PERFLAB_READER(function) function(),
#include "formats/readers/reader_list.inc"
#undef PERFLAB_READER
  };
  return readers;
}

const Reader* FindReader(absl::string_view format) {
  const auto found = std::ranges::find(AllReaders(), format, &Reader::format);
  return found == AllReaders().end() ? nullptr : &*found;
}

const Reader* RecogniseReader(const Document& document) {
  for (const Reader& reader : AllReaders()) {
    if (reader.Accepts(document)) return &reader;
  }
  return nullptr;
}

bool ResemblesJsonResults(absl::string_view text) {
  static const auto& keys = *new std::set<std::string>(QuotedJsonKeys());
  const auto is_in_text = [&](const std::string& key) { return absl::StrContains(text, key); };
  return StartsLikeJson(text) && std::ranges::any_of(keys, is_in_text);
}

}  // namespace perflab::formats
