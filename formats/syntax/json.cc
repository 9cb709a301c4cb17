#include "formats/syntax/json.h"

#include "absl/strings/str_cat.h"
#include "common/text/escape.h"
#include "formats/syntax/numbers.h"

namespace perflab::formats {

Json JsonTree::root() const { return status_.ok() ? Json(this, nodes_.data()) : Json(this, 0, ""); }

std::vector<Json> Json::Range::ToVector() const {
  std::vector<Json> values;
  for (const Json value : *this) values.push_back(value);
  return values;
}

Json Json::operator[](absl::string_view key) const {
  const JsonTree::Node* found = nullptr;
  if (is_object()) {
    for (const auto *member = node_ + 1, *end = node_->Next(); member != end;
         member = member->Next()) {
      // Most keys differ in length, which is known without a visit to the text.
      if ((member->key_size != key.size() && !member->key_escaped) || KeyOf(*member) != key)
        continue;
      if (found != nullptr) {
        tree_->source_.Fail(member->location, "the key ", text::Quoted(key),
                            " appears twice in one object; remove one");
      }
      found = member;
    }
  }
  return found == nullptr ? Json(tree_, location_, key) : Json(tree_, found);
}

Json Json::First() const {
  return is_array() && node_->size > 0 ? Json(tree_, node_ + 1) : Json(tree_, location_, key());
}

Json::Range Json::Children(Kind kind, absl::string_view expected) const {
  if (Is(kind)) return {{tree_, node_ + 1}, {tree_, node_->Next()}};
  if (has_value()) Reject(expected);
  return {{tree_, nullptr}, {tree_, nullptr}};
}

double Json::Number() const {
  const std::optional<double> number = ParseNumber(Text());
  if (!number) Reject("a number");
  return number.value_or(0);
}

std::optional<double> Json::OptionalNumber() const {
  return has_value() ? std::optional(Number()) : std::nullopt;
}

absl::string_view Json::String() const {
  if (!is_string()) Reject("text");
  return Text();
}

absl::string_view Json::Text() const {
  if (!has_value() || is_array() || is_object()) return "";
  if (node_->escaped) return tree_->unescaped_[node_->size];
  return {tree_->source_.text().data() + location_ + (is_string() ? 1 : 0), node_->size};
}

void Json::Reject(absl::string_view expected) const {
  const std::string subject = key().empty() ? "a value" : text::Quoted(key());
  if (missing()) {
    tree_->source_.Fail(location_, subject, " is missing");
    return;
  }
  std::string found = text::Quoted(Text());
  if (!has_value()) found = "null";
  if (is_array()) found = "a list";
  if (is_object()) found = "an object";
  tree_->source_.Fail(location_, subject, " should be ", expected, ", but is ", found);
}

}  // namespace perflab::formats
