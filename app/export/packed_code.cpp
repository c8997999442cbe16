// Unrolled loops, and kernels that differ in a macro, repeat the same instructions with other ids.
// So each word first becomes a token that does not depend on how the ids are numbered, and LZ77
// then finds the repeats among the tokens of all modules. A general compressor would need a library
// in the caller's program, and on the words themselves it leaves about twice as much.
#include "export/packed_code.hpp"

#include <cstdint>
#include <unordered_map>
#include <utility>

namespace gpuprim {
namespace {

using Tokens = std::vector<std::uint64_t>;

/// A token's two low bits.
enum TokenKind : std::uint8_t {
  /// The rest is the word.
  token_word,
  /// The rest is how far back the same word last stood.
  token_repeat,
  /// The rest is how far this id lies above or below the last that was new.
  token_id_above,
  token_id_below,
};

Tokens tokens_of(const std::vector<Spirv>& modules) {
  // Below this are the common literals, and the ids of the first types.
  constexpr std::uint32_t least_id = 64;
  // From here on are the words that start instructions.
  constexpr std::uint32_t most_id = 0xFFFF;
  Tokens tokens;
  std::uint32_t last_id = 0;
  const auto add = [&](TokenKind kind, std::uint64_t rest) { tokens.push_back(rest << 2 | kind); };
  for (const Spirv& code : modules) {
    std::unordered_map<std::uint32_t, std::size_t> seen_at;
    for (std::size_t at = 0; at < code.size(); ++at) {
      const std::uint32_t word = code[at];
      if (word < least_id || word > most_id) {
        add(token_word, word);
      } else if (seen_at.contains(word)) {
        add(token_repeat, at - seen_at[word]);
      } else {
        add(word >= last_id ? token_id_above : token_id_below,
            std::max(word, last_id) - std::min(word, last_id));
        last_id = word;
      }
      seen_at[word] = at;
    }
  }
  return tokens;
}

/// The characters from `#` on are 60 that end a number, and then 32 after which it goes on.
void add_number(std::string& text, std::uint64_t number) {
  constexpr std::uint64_t ending = 60;
  constexpr std::uint64_t continuing = 32;
  for (; number >= ending; number = (number - ending) / continuing)
    text += static_cast<char>('#' + ending + (number - ending) % continuing);
  text += static_cast<char>('#' + number);
}

struct Repeat {
  std::size_t length = 0;
  std::size_t distance = 0;
};

class RepeatFinder {
 public:
  explicit RepeatFinder(const Tokens& tokens) : tokens_(&tokens), earlier_(tokens.size(), none) {
    std::unordered_map<std::uint64_t, std::size_t> latest;
    for (std::size_t at = 0; at + least_length <= tokens.size(); ++at) {
      std::uint64_t hash = 0;
      for (std::size_t i = 0; i < least_length; ++i) hash = hash * 1'000'003 + tokens[at + i];
      earlier_[at] = std::exchange(latest.try_emplace(hash, none).first->second, at);
    }
  }

  /// The longest that starts here, or one of length 0. The last one's distance is the cheapest.
  Repeat at(std::size_t start, std::size_t last_distance) const {
    constexpr int most_tries = 200;
    Repeat best{last_distance == 0 ? 0 : length_of(start, last_distance), last_distance};
    std::size_t to_beat = std::max(best.length + 2, least_length - 1);
    std::size_t other = earlier_[start];
    for (int tries = 0; other != none && tries < most_tries; ++tries, other = earlier_[other]) {
      const std::size_t length = length_of(start, start - other);
      if (length > to_beat) best = {to_beat = length, start - other};
    }
    return best.length > 1 ? best : Repeat();
  }

 private:
  static constexpr std::size_t least_length = 3;
  static constexpr std::size_t none = SIZE_MAX;

  std::size_t length_of(std::size_t start, std::size_t distance) const {
    std::size_t end = start;
    while (end < tokens_->size() && (*tokens_)[end] == (*tokens_)[end - distance]) ++end;
    return end - start;
  }

  const Tokens* tokens_;
  /// For each place, the one before it at which the same few tokens start.
  std::vector<std::size_t> earlier_;
};

}  // namespace

// The text is a series of: how many tokens are spelt out, those tokens, the length of a repeat, and
// its distance or 0 for the last one's.
std::string packed_code(const std::vector<Spirv>& modules) {
  const Tokens tokens = tokens_of(modules);
  const RepeatFinder finder(tokens);
  std::string text;
  std::size_t last_distance = 0;
  for (std::size_t start = 0; start < tokens.size();) {
    std::size_t end = start;
    Repeat repeat;
    while (end < tokens.size() && (repeat = finder.at(end, last_distance)).length == 0) ++end;
    add_number(text, end - start);
    for (; start < end; ++start) add_number(text, tokens[start]);
    add_number(text, repeat.length);
    add_number(text, repeat.distance == last_distance ? 0 : repeat.distance);
    last_distance = repeat.distance;
    start += repeat.length;
  }
  return text;
}

}  // namespace gpuprim
