#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace gpuprim {

/// A value in a JSON file that a person wrote. It knows its place, for error messages.
/// Every accessor throws an InputError that names that place.
struct Node {
  enum class Kind : std::uint8_t { scalar, list, object };

  Kind kind = Kind::scalar;
  /// This node's key, if its parent is an object.
  std::string key;
  /// A scalar as written, so `7` and `"7"` are the same and no digits are lost.
  std::string scalar;
  std::vector<Node> children;
  std::shared_ptr<const std::string> file;
  std::size_t line = 0;

  /// Such as "nightly.json:12".
  std::string place() const;
  [[noreturn]] void fail(const std::string& problem) const;

  const std::string& text() const;
  bool flag() const;
  std::uint64_t number(std::uint64_t least, std::uint64_t most) const;
  /// A list's items. Any other value counts as a list of itself.
  std::vector<const Node*> items() const;
  Names texts() const;

  const std::vector<Node>& members() const;
  /// Refuses every other key.
  void allow_keys(const Names& keys) const;
  const Node* find(std::string_view name) const;
  const Node& at(std::string_view name) const;
};

/// The text as a JSON string, with its quotes.
std::string json_string(const std::string& text);

/// With U+FFFD in place of bytes that are not UTF-8, and of U+FFFE and U+FFFF, which XML forbids.
std::string valid_text(const std::string& text);

/// JSON with comments. Repeated keys, and nesting past 64 levels, are refused.
Node parse_document(const std::string& text, const std::string& file_name);
/// Also refuses files over 16 MiB.
Node read_document(const std::string& path);

}  // namespace gpuprim
