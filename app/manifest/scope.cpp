#include "manifest/scope.hpp"

#include <bit>

#include "base/errors.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "os/files.hpp"
#include "shaders/wgsl.hpp"

namespace gpuprim {

std::vector<const Node*> items_at(const Node& node, std::string_view key) {
  const Node* found = node.find(key);
  return found == nullptr ? std::vector<const Node*>() : found->items();
}

std::span<const Node> members_at(const Node& node, std::string_view key) {
  const Node* found = node.find(key);
  return found == nullptr ? std::span<const Node>() : found->members();
}

bool flag_at(const Node& node, std::string_view key, bool fallback) {
  const Node* found = node.find(key);
  return found == nullptr ? fallback : found->flag();
}

Scope::Scope(PlanBuilder& builder) : builder_(&builder) {
  for (const Buffer& buffer : builder.plan().buffers)
    buffers[buffer.name] = builder.port(buffer.name);
}

void Scope::define(std::string_view name, std::uint64_t value) {
  variables[parameter_name(name)] = static_cast<double>(value);
}

std::uint64_t Scope::value_of(const Node& node, std::uint64_t most) const {
  const std::string& text = node.text();
  return at_place(node.place(), [&] { return evaluate(text, 0, most, variables); });
}

float Scope::float_of(const Node& node) const {
  node.allow_keys({"float"});
  const std::string& text = node.at("float").text();
  return at_place(node.place(), [&] {
    return is_number(text) ? from_bits<float>(parse_item(ElementType::f32, text))
                           : static_cast<float>(evaluate_real(text, variables));
  });
}

std::uint32_t Scope::word_of(const Node& node) const {
  return node.kind == Node::Kind::object ? std::bit_cast<std::uint32_t>(float_of(node))
                                         : value_of(node);
}

std::string Scope::macro_of(const Node& node, const std::string& shader) const {
  if (node.kind != Node::Kind::object) return std::to_string(value_of(node));
  node.allow_keys({"text", "float", "u32", "i32"});
  if (const Node* number = node.find("u32")) return fmt::format("{}u", value_of(*number));
  if (const Node* number = node.find("i32")) {
    const std::string text = at_place(node.place(), [&] {
      const std::string value = fmt::format("{}", evaluate_real(number->text(), variables));
      return item_text(ElementType::i32, parse_item(ElementType::i32, value));
    });
    return is_wgsl(shader) ? "i32(" + text + ")" : text;
  }
  if (node.find("float") != nullptr) return fmt::format("{:#}", float_of(node));
  return node.at("text").text();
}

bool Scope::is_wanted(const Node& node) const {
  return node.find("when") == nullptr || value_of(node.at("when")) != 0;
}

Slice Scope::add_constant(const std::string& name, std::vector<std::uint32_t> words) const {
  const Slice slice =
      builder_->add_buffer(name, BufferRole::constant, ceil_div(words.size(), 4) * 16);
  builder_->plan().buffers.back().words = std::move(words);
  return slice;
}

Slice Scope::add_words(const Node& node) const {
  std::vector<std::uint32_t> words;
  if (const Node& list = node.at("words");
      list.kind == Node::Kind::object && list.find("file") != nullptr) {
    list.allow_keys({"file"});
    const std::string path = beside(*node.file, list.at("file").text());
    const std::string bytes = at_place(list.place(), [&] { return read_file(path); });
    if (bytes.size() % 4 != 0) list.fail(path + " does not hold a whole number of words");
    words.resize(bytes.size() / 4);
    std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
  } else {
    for (const Node* word : list.items()) words.push_back(word_of(*word));
  }
  return add_constant("words at " + node.place(), std::move(words));
}

void Scope::add_buffer(const Node& node, BufferRole role) {
  const std::string name = parameter_name(node.key);
  if (buffers.contains(name))
    node.fail(in_quotes(node.key) + " is one of the primitive's own buffers, or is given twice");
  buffers[name] = builder_->add_buffer(name, role, in_whole_words(value_of(node, size_max)));
}

Slice& Scope::buffer_named(const Node& node) {
  Names names;
  for (const auto& buffer : buffers) names.push_back(buffer.first);
  const std::string& name = node.text();
  return buffers.at(at_place(node.place(), [&] { return choose_name("buffer", name, names); }));
}

Slice Scope::slice_of(const Node& node, std::string_view key) {
  if (node.kind != Node::Kind::object) return buffer_named(node);
  if (node.find("words") != nullptr) return add_words(node);
  const Slice start = buffer_named(node.at(key));
  const Node* offset = node.find("offset");
  if (offset == nullptr) return start;
  const std::uint64_t bytes = value_of(*offset);
  if (bytes > bytes_from(start) || bytes % 4 != 0) {
    offset->fail(fmt::format("offset {} must be a multiple of 4 within the buffer's {} bytes",
                             bytes, bytes_from(start)));
  }
  return start + bytes;
}

}  // namespace gpuprim
