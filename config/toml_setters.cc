#include "config/toml_setters.h"

#include <algorithm>
#include <vector>

#include "common/protocol/time.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"

namespace perflab::config {
namespace {

struct TableEntry {
  const toml::key* key;
  const toml::node* value;
};

// In the file's order, which toml++ does not keep.
std::vector<TableEntry> Entries(const toml::table& table) {
  std::vector<TableEntry> entries;
  for (const auto& [key, node] : table) entries.push_back({&key, &node});
  std::ranges::sort(entries, std::less<>(), [](const TableEntry& entry) {
    return std::pair(entry.key->source().begin.line, entry.key->source().begin.column);
  });
  return entries;
}

}  // namespace

std::string FileAndLine(const toml::source_region& source) {
  return absl::StrCat(*source.path, ":", source.begin.line);
}

absl::Status Expected(const toml::node& node, absl::string_view what) {
  return BadInput(FileAndLine(node.source()), ": expected ", what);
}

absl::Status ReadTable(const toml::node& node, absl::string_view where, const Setters& setters) {
  if (!node.is_table()) return Expected(node, absl::StrCat("a table ", where));
  for (const auto& [key, value] : Entries(*node.as_table())) {
    const std::string name(key->str());
    const auto setter = setters.find(name);
    if (setter == setters.end()) {
      std::vector<std::string> known;
      known.reserve(setters.size());
      for (const auto& entry : setters) known.push_back(entry.first);
      return BadInput(FileAndLine(key->source()), ": unknown key ", text::Quoted(name), " ", where,
                      "; ", text::Suggest(name, known));
    }
    RETURN_IF_ERROR(setter->second(*value));
  }
  return absl::OkStatus();
}

Setter EachEntry(std::function<absl::Status(const std::string&, const toml::node&)> read,
                 absl::string_view expected) {
  return [read = std::move(read), expected](const toml::node& node) {
    if (!node.is_table()) return Expected(node, expected);
    for (const auto& [key, value] : Entries(*node.as_table())) {
      RETURN_IF_ERROR(read(std::string(key->str()), *value));
    }
    return absl::OkStatus();
  };
}

Setter Text(std::string* into) {
  return [into](const toml::node& node) {
    if (!node.is_string()) return Expected(node, "text in quotes");
    *into = node.as_string()->get();
    return absl::OkStatus();
  };
}

Setter Names(google::protobuf::RepeatedPtrField<std::string>* into) {
  return [into](const toml::node& node) {
    if (!node.is_array()) return Expected(node, R"(a list such as ["one", "two"])");
    for (const toml::node& name : *node.as_array()) RETURN_IF_ERROR(Text(into->Add())(name));
    return absl::OkStatus();
  };
}

Setter Time(google::protobuf::Duration* into) {
  return [into](const toml::node& node) {
    const absl::Duration duration = node.is_string()
                                        ? protocol::ParseDurationOrZero(node.as_string()->get())
                                        : absl::Seconds(node.value_or(0.0));
    if (duration <= absl::ZeroDuration() || duration == absl::InfiniteDuration()) {
      return Expected(node, R"(a time such as "90s", "10m" or "2h", or seconds without quotes)");
    }
    *into = protocol::ToProto(duration);
    return absl::OkStatus();
  };
}

Setter Switch(std::function<void(bool)> set) {
  return [set = std::move(set)](const toml::node& node) {
    if (!node.is_boolean()) return Expected(node, "true or false");
    set(node.as_boolean()->get());
    return absl::OkStatus();
  };
}

}  // namespace perflab::config
