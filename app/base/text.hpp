#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpuprim {

using Names = std::vector<std::string>;
/// Axes and parameters by name, each value in its canonical spelling.
using Params = std::map<std::string, std::string>;

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Whether it starts as UTF-16 does: with that byte-order mark, or with two letters of two bytes.
bool is_utf16(std::string_view file);
/// Throws InputError for UTF-16 or binary data.
void require_utf8(std::string_view file);

std::string trimmed(std::string_view text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
/// The trimmed parts between separators, empty ones included.
Names split(std::string_view text, char separator);
/// The runs of letters, digits and underscores, with an empty one between two other characters.
Names words_in(std::string text);
std::string join(const Names& parts, std::string_view separator = ", ");
std::string replaced(std::string text, std::string_view from, std::string_view to);

/// Whether `text` is one or more digits.
bool is_whole_number(std::string_view text);

/// The spelling that names are compared in: lower case, with `_` as `-`.
std::string normal_name(std::string_view name);
/// The spelling of a tuning parameter's name in results: lower case, with `-` as `_`.
std::string parameter_name(std::string_view written);
/// The choice that `name` spells. Otherwise an InputError offers the nearest and lists them all.
std::string choose_name(std::string_view what, std::string_view name, const Names& choices);
/// Users' text as an error message shows it: quoted, on one line and cut to a readable length.
std::string in_quotes(std::string_view text);
/// The text as one word of a shell command, in quotes if it needs them.
std::string shell_word(const std::string& text);
/// Such as "1 case" or "3 cases". The plural adds an `s` unless it is given.
std::string counted(std::size_t count, std::string_view singular, std::string_view plural = {});
/// Such as "1.5 GB".
std::string byte_size_text(std::uint64_t bytes);

template <class Range, class Item>
bool has(const Range& range, const Item& item) {
  return std::find(range.begin(), range.end(), item) != range.end();
}

inline void add_distinct(Names& names, const std::string& name) {
  if (!name.empty() && !has(names, name)) names.push_back(name);
}

template <class Range>
Names names_from(const Range& range) {
  return Names(range.begin(), range.end());
}

/// The enumerator whose entry in `names` is `name`.
template <class Enum, class Range>
Enum enum_named(std::string_view what, std::string_view name, const Range& names) {
  const std::string choice = choose_name(what, name, names_from(names));
  return static_cast<Enum>(std::find(names.begin(), names.end(), choice) - names.begin());
}

}  // namespace gpuprim
