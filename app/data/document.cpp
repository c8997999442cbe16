#include "data/document.hpp"

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "base/errors.hpp"
#include "base/expression.hpp"
#include "os/files.hpp"

namespace gpuprim {
namespace {

constexpr std::size_t most_levels = 64;
constexpr std::size_t most_values = 1'000'000;
constexpr std::uint64_t most_bytes = 16 << 20;

class Builder : public nlohmann::json_sax<nlohmann::json> {
 public:
  Builder(const std::string& text, const std::string& file_name)
      : text_(text), stream_(text), file_(std::make_shared<const std::string>(file_name)) {}

  Node build() {
    open_.emplace_back();
    nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json,
                              /*strict=*/true, /*ignore_comments=*/true);
    return std::move(open_.front().node.children.front());
  }

  bool null() override { here().fail("null is not a value here; leave the key out instead"); }
  bool boolean(bool value) override { return add(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return add(text); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Node::Kind::object); }
  bool start_array(std::size_t /*size*/) override { return open(Node::Kind::list); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    if (!open_.back().keys.insert(normal_name(name)).second) {
      here().fail(fmt::format("the key {} is repeated", in_quotes(name)));
    }
    key_ = name;
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // The library's text starts with its error number and the place, and may end with a long quote.
    const std::string message = error.what();
    const std::size_t start = std::min(message.find("syntax error"), message.find("number over"));
    const std::string cause = message.substr(start == std::string::npos ? 0 : start, 160);
    here().fail("not valid JSON: " + cause.substr(0, cause.find("; last read")));
  }

 private:
  struct Open {
    Node node;
    std::set<std::string> keys;
  };

  /// A node at the last token read. A number ends one character before the reader's position.
  Node here() {
    const std::streamoff read = stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    for (; counted_ + 1 < read; ++counted_) line_ += text_[counted_] == '\n' ? 1 : 0;
    Node node{.key = std::exchange(key_, {}), .file = file_, .line = line_};
    if (++values_ > most_values) node.fail(fmt::format("more than {} values", most_values));
    return node;
  }

  bool add(std::string text) {
    open_.back().node.children.emplace_back(here()).scalar = std::move(text);
    return true;
  }

  bool open(Node::Kind kind) {
    Node& node = open_.emplace_back(Open{.node = here()}).node;
    node.kind = kind;
    if (open_.size() > most_levels + 1) {
      node.fail(fmt::format("nested more than {} levels deep", most_levels));
    }
    return true;
  }

  bool close() {
    Node node = std::move(open_.back().node);
    open_.pop_back();
    open_.back().node.children.push_back(std::move(node));
    return true;
  }

  std::string_view text_;
  std::istringstream stream_;
  std::shared_ptr<const std::string> file_;
  std::vector<Open> open_;
  std::string key_;
  std::streamoff counted_ = 0;
  std::size_t line_ = 1;
  std::size_t values_ = 0;
};

std::string subject(const Node& node) { return node.key.empty() ? "this" : in_quotes(node.key); }

}  // namespace

std::string Node::place() const { return fmt::format("{}:{}", *file, line); }

void Node::fail(const std::string& problem) const { throw InputError("{}: {}", place(), problem); }

const std::string& Node::text() const {
  if (kind != Kind::scalar) fail(subject(*this) + " must be a single string or number");
  return scalar;
}

bool Node::flag() const {
  const std::string& written = text();
  return at_place(place(), [&] { return choose_name("value", written, {"true", "false"}); }) ==
         "true";
}

std::uint64_t Node::number(std::uint64_t least, std::uint64_t most) const {
  const std::string& written = text();
  return at_place(place(), [&] { return evaluate(written, least, most); });
}

std::vector<const Node*> Node::items() const {
  if (kind != Kind::list) return {this};
  std::vector<const Node*> all;
  all.reserve(children.size());
  for (const Node& child : children) all.push_back(&child);
  return all;
}

Names Node::texts() const {
  Names all;
  for (const Node* item : items()) all.push_back(item->text());
  return all;
}

const std::vector<Node>& Node::members() const {
  if (kind != Kind::object) fail(subject(*this) + " must be an object: {\"key\": value, ...}");
  return children;
}

void Node::allow_keys(const Names& keys) const {
  for (const Node& member : members()) {
    at_place(member.place(), [&] { return choose_name("key", member.key, keys); });
  }
}

const Node* Node::find(std::string_view name) const {
  const std::string wanted = normal_name(name);
  for (const Node& member : members()) {
    if (normal_name(member.key) == wanted) return &member;
  }
  return nullptr;
}

const Node& Node::at(std::string_view name) const {
  const Node* member = find(name);
  if (member == nullptr) fail(fmt::format("the key '{}' is missing", name));
  return *member;
}

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string valid_text(const std::string& text) {
  const std::string utf8 = nlohmann::json::parse(json_string(text));
  return replaced(replaced(utf8, "\xEF\xBF\xBE", "\uFFFD"), "\xEF\xBF\xBF", "\uFFFD");
}

Node parse_document(const std::string& text, const std::string& file_name) {
  at_place(file_name, [&] { require_utf8(text); });
  return Builder(text, file_name).build();
}

Node read_document(const std::string& path) {
  return parse_document(read_file(path, most_bytes), path);
}

}  // namespace gpuprim
