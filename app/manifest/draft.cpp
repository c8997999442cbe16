#include "manifest/draft.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "base/errors.hpp"
#include "data/document.hpp"
#include "manifest/draft_pass.hpp"
#include "primitives/primitive.hpp"
#include "shaders/wgsl.hpp"

namespace gpuprim {
namespace {

/// Decides which of the case's buffers, or which scratch, each of the shaders' blocks stands for.
/// Blocks of the same name are taken to be the same buffer.
class BufferGuesser {
 public:
  explicit BufferGuesser(const Case& subject) {
    const Primitive& primitive = *subject.primitive;
    inputs_ = {"input"};
    if (primitive.extra_inputs) {
      for (const ExtraInput& input : primitive.extra_inputs(subject))
        inputs_.push_back(input.port.name);
    }
    for (const Port& port : primitive.outputs(subject)) outputs_.push_back(port.name);
    own_names_ = inputs_;
    own_names_.insert(own_names_.end(), outputs_.begin(), outputs_.end());
    own_names_.emplace_back("count");
  }

  /// What no pass writes is an input, and what the last pass writes is an output.
  void guess(const std::vector<DraftPass>& passes) {
    std::set<std::string> written;
    for (const DraftPass& pass : passes) {
      for (const auto& [place, block] : pass.shader.descriptors) {
        if (block.is_written) written.insert(block_name(pass.shader, place));
      }
    }
    for (const auto& [place, block] : passes.back().shader.descriptors) {
      if (block.is_written) assign(block_name(passes.back().shader, place), block, outputs_);
    }
    for (const DraftPass& pass : passes) {
      for (const auto& [place, block] : pass.shader.descriptors) {
        const std::string name = block_name(pass.shader, place);
        Names none;
        if (!block.is_uniform) assign(name, block, written.contains(name) ? none : inputs_);
      }
    }
  }

  const Params& buffers() const { return buffers_; }
  const Names& own_names() const { return own_names_; }
  const Names& scratch() const { return scratch_; }
  const Names& accumulated() const { return accumulated_; }
  bool binds_input() const { return !has(inputs_, "input"); }
  /// Of the input's items, as far as a shader shows it.
  const std::string& item_type() const { return item_type_; }
  const std::string& output_type() const { return output_type_; }

 private:
  void assign(const std::string& name, const ShaderInterface::Descriptor& block, Names& unused) {
    if (!buffers_.contains(name) && unused.empty()) {
      scratch_.push_back(buffers_[name] = has(own_names_, name) ? "own_" + name : name);
    } else if (!buffers_.contains(name)) {
      buffers_[name] = unused.front();
      unused.erase(unused.begin());
    }
    const std::string& buffer = buffers_.at(name);
    if (block.is_accumulated && !has(accumulated_, buffer)) accumulated_.push_back(buffer);
    const bool shows_type = buffer == "input" || (buffer == "output" && item_type_.empty());
    if (shows_type && !block.members.empty()) item_type_ = block.members.back().scalar;
    if (buffer == "output" && !block.members.empty()) output_type_ = block.members.back().scalar;
  }

  /// The ports that are still unbound.
  Names inputs_;
  Names outputs_;
  Names own_names_;
  Params buffers_;
  Names scratch_;
  Names accumulated_;
  std::string item_type_;
  std::string output_type_;
};

std::string json_list(Names names) {
  for (std::string& name : names) name = json_string(name);
  return "[" + join(names) + "]";
}

std::string supports_text(const Case& subject, const std::string& item_type,
                          const std::string& output_type) {
  Case typed = subject;
  if (has(type_axis().choices, item_type)) typed.values["type"] = item_type;
  Names entries;
  for (const Axis* axis : subject.primitive->axes) {
    std::string value = subject.has(axis->name) ? subject.values.at(axis->name) : "";
    if (axis == &type_axis() && has(axis->choices, item_type)) value = item_type;
    if (axis->unset_value != nullptr) value = axis->unset_value(typed);
    // Sums of narrow items are wide unless the manifest says otherwise.
    if (axis->implied_value != nullptr && is_narrow(typed.type()) && output_type == item_type &&
        !axis->implied_value(typed).empty())
      value = output_type;
    const bool is_varied = !axis->choices.empty() || !axis->edge_values.empty();
    if (is_varied && !value.empty())
      entries.push_back(fmt::format("{}: {}", json_string(axis->name), json_string(value)));
  }
  return fmt::format(
      "  // CHECK: list the values that the shaders handle. `check` tries all of an axis that is "
      "left out.\n"
      "  \"supports\": {{{}}},\n",
      join(entries));
}

std::string macros_text(const DraftRequest& request, const std::vector<DraftPass>& passes) {
  std::set<std::string> parameters;
  for (const DraftPass& pass : passes) {
    for (const auto& [name, value] : pass.parameters)
      parameters.insert(fmt::format("{}: [{}]", json_string(name), value));
  }
  Names defines;
  for (const auto& [name, value] : request.macros) {
    const std::string digits = value.substr(0, value.size() - 1);
    std::string text = R"({"text": )" + json_string(value) + "}";
    if (value.ends_with('u') && is_whole_number(digits)) text = R"({"u32": )" + digits + "}";
    defines.push_back(
        fmt::format("{}: {}", json_string(name), is_whole_number(value) ? value : text));
  }
  Names folders;
  for (const std::string& folder : request.include_dirs)
    folders.push_back(std::filesystem::proximate(folder, request.folder));
  std::string text;
  if (!parameters.empty()) {
    text +=
        "  // Each reaches the shaders as a macro in upper case. `check` and `tune` try all its "
        "values.\n";
    text += fmt::format("  \"params\": {{{}}},\n", join(names_from(parameters)));
  }
  if (!defines.empty()) text += fmt::format("  \"defines\": {{{}}},\n", join(defines));
  if (!folders.empty()) text += fmt::format("  \"include\": {},\n", json_list(folders));
  return text;
}

std::string buffers_text(const BufferGuesser& guesser) {
  std::string text;
  if (!guesser.binds_input() && guesser.buffers().size() > guesser.scratch().size())
    text +=
        "  // CHECK: no buffer is only read, so the output starts as a copy of the input.\n  "
        "\"in_place\": true,\n";
  Names sizes;
  for (const std::string& name : guesser.scratch())
    sizes.push_back(json_string(name) + R"(: "n * item_bytes")");
  if (!sizes.empty())
    text += fmt::format(
        "  // FILL IN: the size of each scratch buffer, in bytes.\n  \"buffers\": {{{}}},\n",
        join(sizes));
  if (!guesser.accumulated().empty()) {
    text += fmt::format(
        "  // CHECK: atomics change these, so they are zeroed first.\n  \"clear\": {},\n",
        json_list(guesser.accumulated()));
  }
  return text;
}

std::vector<DraftPass> passes_in_all(const DraftRequest& request) {
  std::vector<DraftPass> passes;
  for (const std::string& path : request.shaders)
    std::ranges::move(passes_in_shader(path, request), std::back_inserter(passes));
  return passes;
}

/// WGSL takes a bare number for an i32 once it is assigned, so there the macros may have to be u32.
std::vector<DraftPass> passes_with_typed_macros(DraftRequest& request) {
  try {
    return passes_in_all(request);
  } catch (const InputError& untyped) {
    if (std::ranges::none_of(request.shaders, is_wgsl)) throw;
    for (auto& [name, value] : request.macros) value += is_whole_number(value) ? "u" : "";
    try {
      return passes_in_all(request);
    } catch (const InputError&) {
      throw untyped;  // NOLINT(misc-throw-by-value-catch-by-reference): it is about what was given
    }
  }
}

}  // namespace

std::string draft_manifest(DraftRequest request) {
  const std::vector<DraftPass> passes = passes_with_typed_macros(request);
  BufferGuesser guesser(request.subject);
  guesser.guess(passes);
  Names texts;
  for (const DraftPass& pass : passes)
    texts.push_back(pass_text(pass, guesser.buffers(), request.folder));
  return fmt::format(
      "// A first manifest, from what the shaders declare. Only their author knows what is marked "
      "FILL IN,\n"
      "// and what is marked CHECK is a guess. gpuprim provides these buffers: {}.\n"
      "{{\n  \"primitive\": {},\n{}{}{}  \"passes\": [\n{}\n  ]\n}}\n",
      join(guesser.own_names()), json_string(request.subject.primitive->name),
      supports_text(request.subject, guesser.item_type(), guesser.output_type()),
      macros_text(request, passes), buffers_text(guesser), join(texts, ",\n"));
}

}  // namespace gpuprim
