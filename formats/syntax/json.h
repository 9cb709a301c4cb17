// JSON as harnesses write it, bare NaN and Infinity included, with a location for every value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "formats/syntax/source.h"

namespace perflab::formats {

class Json;

bool StartsLikeJson(absl::string_view text);

// One parsed value with all that it holds. The source must outlive it, and it must outlive its
// views.
class JsonTree {
 public:
  // Parses `part` of the source's text: all of it or whole lines, holding one object or array.
  JsonTree(Source& source, absl::string_view part);
  JsonTree(const JsonTree&) = delete;
  JsonTree& operator=(const JsonTree&) = delete;

  // A syntax error. It is not passed to the source, which may be of another format.
  const absl::Status& status() const { return status_; }

  // Missing after a syntax error.
  Json root() const;

 private:
  friend class Json;
  class Builder;

  enum class Kind : uint8_t { kNull, kTrue, kFalse, kNumber, kString, kArray, kObject };

  // Nodes lie in the file's order, each followed by its descendants. Text stays in the source
  // unless it had escapes; then `key` or `size` is an index into `unescaped_`.
  struct Node {
    uint32_t location;
    uint32_t size;  // Of a scalar's text; for a container, the count of its descendants.
    uint32_t key;
    uint16_t key_size;
    Kind kind;
    bool key_escaped : 1;
    bool escaped : 1;

    const Node* Next() const { return this + 1 + (kind >= Kind::kArray ? size : 0); }
  };

  Source& source_;
  std::vector<Node> nodes_;
  std::vector<std::string> unescaped_;
  absl::Status status_;
};

// A view of a value, or of one that is missing. An accessor that meets the wrong type fails the
// source, naming the line and key, and returns something harmless.
class Json {
 public:
  class Iterator {
   public:
    Iterator(const JsonTree* tree, const JsonTree::Node* node) : tree_(tree), node_(node) {}
    Json operator*() const { return {tree_, node_}; }
    void operator++() { node_ = node_->Next(); }
    bool operator==(const Iterator&) const = default;

   private:
    const JsonTree* tree_;
    const JsonTree::Node* node_;
  };

  struct Range {
    Iterator first;
    Iterator last;

    Iterator begin() const { return first; }
    Iterator end() const { return last; }
    bool empty() const { return first == last; }
    std::vector<Json> ToVector() const;
  };

  bool missing() const { return node_ == nullptr; }
  bool has_value() const { return !missing() && !Is(Kind::kNull); }
  bool is_true() const { return Is(Kind::kTrue); }
  bool is_number() const { return Is(Kind::kNumber); }
  bool is_string() const { return Is(Kind::kString); }
  bool is_array() const { return Is(Kind::kArray); }
  bool is_object() const { return Is(Kind::kObject); }

  // For a missing value, the location of what should have held it.
  Location location() const { return location_; }
  absl::string_view key() const { return missing() ? wanted_key_ : KeyOf(*node_); }

  // Missing unless this is an object with that key. Takes time in proportion to the object's
  // members, and fails if the key appears twice. `key` must outlive the result.
  Json operator[](absl::string_view key) const;
  bool Has(absl::string_view key) const { return !(*this)[key].missing(); }

  // Missing unless this is an array that has an item.
  Json First() const;

  // Empty for null or a missing value.
  Range Items() const { return Children(Kind::kArray, "a list"); }
  Range Members() const { return Children(Kind::kObject, "an object"); }

  // May be NaN or infinite. A number in quotes counts, as JMH writes "NaN".
  double Number() const;
  // Empty for null or a missing value.
  std::optional<double> OptionalNumber() const;

  absl::string_view String() const;
  // Any scalar as it was written. Empty for anything else.
  absl::string_view Text() const;

  // Fails the source with `"key" is missing`, or `"key" should be <expected>`.
  void Reject(absl::string_view expected) const;

 private:
  friend class JsonTree;
  using Kind = JsonTree::Kind;

  Json(const JsonTree* tree, const JsonTree::Node* node)
      : tree_(tree), node_(node), location_(node->location) {}
  Json(const JsonTree* tree, Location location, absl::string_view wanted_key)
      : tree_(tree), location_(location), wanted_key_(wanted_key) {}

  bool Is(Kind kind) const { return node_ != nullptr && node_->kind == kind; }
  Range Children(Kind kind, absl::string_view expected) const;
  absl::string_view KeyOf(const JsonTree::Node& node) const {
    if (node.key_escaped) return tree_->unescaped_[node.key];
    return {tree_->source_.text().data() + node.key, node.key_size};
  }

  const JsonTree* tree_;
  const JsonTree::Node* node_ = nullptr;
  Location location_;
  absl::string_view wanted_key_;
};

}  // namespace perflab::formats
