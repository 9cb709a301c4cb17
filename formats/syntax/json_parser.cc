// Fills a JsonTree from simdjson's On-Demand walk, which unlike its DOM lets NaN and Infinity pass.
#include <simdjson.h>

#include <limits>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "formats/syntax/json.h"
#include "formats/syntax/numbers.h"
#include "formats/syntax/syntax_limits.h"

namespace perflab::formats {
namespace {

namespace ondemand = simdjson::ondemand;

static_assert(Source::kPadding >= simdjson::SIMDJSON_PADDING);

bool IsJsonSpace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

// simdjson gives no location for a fault in a string. This is the text from the first such fault.
absl::string_view FromBrokenString(absl::string_view json) {
  bool in_string = false;
  size_t at = 0;
  for (; at < json.size(); ++at) {
    if (in_string && static_cast<unsigned char>(json[at]) < ' ') break;
    if (json[at] == '"') in_string = !in_string;
    if (json[at] == '\\') ++at;
  }
  return absl::ClippedSubstr(json, at);
}

}  // namespace

class JsonTree::Builder {
 public:
  Builder(JsonTree& tree, absl::string_view part)
      : tree_(tree), part_(part), has_escapes_(absl::StrContains(part, '\\')) {}

  absl::Status Build() {
    ondemand::parser parser;
    ondemand::document document;
    const char* start = part_.data();
    if (Failed(
            parser.iterate(start, part_.size(), part_.size() + Source::kPadding).get(document))) {
      return Describe(FromBrokenString(part_).data());
    }
    // Untouched pages cost nothing, while growing would copy every node.
    tree_.nodes_.reserve(part_.size() / 16 + 1);
    const bool complete =
        AddContainer(document, absl::StripLeadingAsciiWhitespace(part_).data(), {}, 0);
    const char* stop = start + part_.size();
    const bool has_more = document.current_location().get(stop) == simdjson::SUCCESS;
    if (!complete) return Describe(has_more ? stop : start + part_.size());
    if (!has_more) return absl::OkStatus();
    return tree_.source_.ErrorAt(Offset(stop),
                                 "text follows the end of the JSON; keep one result in a file");
  }

 private:
  bool Failed(simdjson::error_code error) {
    error_ = error;
    return error != simdjson::SUCCESS;
  }

  uint32_t Offset(const char* at) const {
    return static_cast<uint32_t>(at - tree_.source_.text().data());
  }

  absl::Status Describe(const char* at) const {
    const Source& source = tree_.source_;
    const absl::string_view trimmed = absl::StripTrailingAsciiWhitespace(part_);
    const char* end = trimmed.data() + trimmed.size();
    if (error_ == simdjson::DEPTH_ERROR) {
      return source.ErrorAt(Offset(at), absl::StrCat("the JSON is nested deeper than the limit of ",
                                                     kMaxNesting, " levels"));
    }
    const bool in_string = error_ == simdjson::UNESCAPED_CHARS ||
                           error_ == simdjson::UNCLOSED_STRING || error_ == simdjson::STRING_ERROR;
    const bool ran_out = at >= (in_string ? part_.data() + part_.size() : end);
    if (ran_out || error_ == simdjson::INCOMPLETE_ARRAY_OR_OBJECT) {
      return source.ErrorAt(Offset(end),
                            "the JSON does not end with its closing bracket: the file is cut off, "
                            "or other text follows; run the benchmarks or copy the file again");
    }
    return source.ErrorAt(Offset(at), in_string ? "invalid JSON: a string has no closing quote, or "
                                                  "has a control character or bad escape"
                                                : "invalid JSON: a comma, quote, bracket or value "
                                                  "is missing or out of place");
  }

  // `Holder` is the document or a value in it.
  template <typename Holder>
  bool AddContainer(Holder& holder, const char* start, Node node, int depth) {
    if (depth == kMaxNesting) return !Failed(simdjson::DEPTH_ERROR);
    node.location = Offset(start);
    node.kind = *start == '{' ? Kind::kObject : Kind::kArray;
    const size_t index = tree_.nodes_.size();
    tree_.nodes_.push_back(node);
    if (node.kind == Kind::kObject) {
      ondemand::object object;
      if (Failed(holder.get_object().get(object))) return false;
      for (auto member : object) {
        if (Failed(member.error()) || !AddMember(member.value_unsafe(), depth + 1)) return false;
      }
    } else {
      ondemand::array array;
      if (Failed(holder.get_array().get(array))) return false;
      for (auto item : array) {
        if (Failed(item.error()) || !AddValue(item.value_unsafe(), {}, depth + 1)) return false;
      }
    }
    tree_.nodes_[index].size = static_cast<uint32_t>(tree_.nodes_.size() - index - 1);
    return true;
  }

  bool AddMember(ondemand::field& field, int depth) {
    // Only a colon and spaces lie between the key's closing quote and the value.
    const char* start = field.key().raw();
    const char* end = field.value().raw_json_token().data() - 1;
    while (*end != '"') --end;
    const absl::string_view key(start, static_cast<size_t>(end - start));
    Node node{.key = Offset(start), .key_size = static_cast<uint16_t>(key.size())};
    if (HasEscape(key) || key.size() > std::numeric_limits<uint16_t>::max()) {
      node.key_escaped = true;
      node.key = static_cast<uint32_t>(tree_.unescaped_.size());
      if (!KeepUnescaped(field.unescaped_key())) return false;
    }
    return AddValue(field.value(), node, depth);
  }

  bool AddValue(ondemand::value& value, Node node, int depth) {
    const std::string_view raw = value.raw_json_token();
    if (raw.empty()) return !Failed(simdjson::INCOMPLETE_ARRAY_OR_OBJECT);
    absl::string_view token(raw.data(), raw.size());
    if (raw[0] == '{' || raw[0] == '[') return AddContainer(value, token.data(), node, depth);
    while (!token.empty() && IsJsonSpace(token.back())) token.remove_suffix(1);
    node.location = Offset(token.data());
    node.size = static_cast<uint32_t>(token.size());
    if (raw[0] == '"') {
      node.kind = Kind::kString;
      node.escaped = HasEscape(token);
      node.size = node.escaped ? static_cast<uint32_t>(tree_.unescaped_.size()) : node.size - 2;
      if (node.escaped && !KeepUnescaped(value.get_string())) return false;
      if (!node.escaped && Failed(value.get_raw_json_string().error())) return false;
    } else if (absl::ascii_isdigit(static_cast<unsigned char>(raw[0])) || ParseNumber(token)) {
      node.kind = Kind::kNumber;  // Converted, and so checked in full, only if a reader wants it.
    } else if (token == "true" || token == "false") {
      node.kind = token == "true" ? Kind::kTrue : Kind::kFalse;
    } else if (token != "null") {
      return !Failed(simdjson::TAPE_ERROR);
    }
    tree_.nodes_.push_back(node);
    return true;
  }

  bool HasEscape(absl::string_view raw) const {
    return has_escapes_ && absl::StrContains(raw, '\\');
  }

  bool KeepUnescaped(simdjson::simdjson_result<std::string_view> unescaped) {
    if (Failed(unescaped.error())) return false;
    tree_.unescaped_.emplace_back(unescaped.value_unsafe());
    return true;
  }

  JsonTree& tree_;
  absl::string_view part_;
  bool has_escapes_;
  simdjson::error_code error_ = simdjson::SUCCESS;
};

JsonTree::JsonTree(Source& source, absl::string_view part) : source_(source) {
  status_ = StartsLikeJson(part)
                ? Builder(*this, part).Build()
                : source.ErrorAt(source.LocationOf(part), "not JSON, which starts with { or [");
}

bool StartsLikeJson(absl::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first != absl::string_view::npos && (text[first] == '{' || text[first] == '[');
}

}  // namespace perflab::formats
