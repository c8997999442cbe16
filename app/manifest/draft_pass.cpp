#include "manifest/draft_pass.hpp"

#include <filesystem>
#include <regex>

#include "base/errors.hpp"
#include "data/document.hpp"
#include "os/files.hpp"
#include "shaders/module_facts.hpp"

namespace gpuprim {
namespace {

/// An item of a JSON list or object, on a line of its own.
struct Line {
  std::string item;
  std::string comment;
};

std::string lines_text(const std::vector<Line>& lines, std::string_view indent) {
  std::string text;
  for (const Line& line : lines) {
    text += fmt::format("\n{}  {}{}{}", indent, line.item, &line == &lines.back() ? "" : ",",
                        line.comment.empty() ? "" : "  // " + line.comment);
  }
  return fmt::format("{}\n{}", text, indent);
}

/// Whether `source` has `macro` as a whole word, and does not give it a value itself.
bool needs_macro(const std::string& source, const std::string& macro) {
  const std::string spaced = " " + join(words_in(source), " ") + " ";
  const auto has_words = [&](const std::string& words) {
    return spaced.find(" " + words + " ") != std::string::npos;
  };
  return has_words(macro) && !has_words("define " + macro) && !has_words("const " + macro) &&
         !has_words("uint " + macro) && !has_words("int " + macro);
}

bool is_item_count(const std::string& name) {
  const Names words = split(parameter_name(name), '_');
  const Names counts{"n",        "count", "size", "len",  "length",
                     "elements", "items", "keys", "cols", "ncols"};
  return has(counts, words.back()) && std::ranges::none_of(words, [](const std::string& word) {
           return has(Names{"per", "group", "workgroup", "block", "tile", "subgroup", "bin"}, word);
         });
}

/// A word for each four bytes, the padding between members included.
std::vector<Line> word_lines(const std::vector<ShaderInterface::Member>& members) {
  std::vector<Line> lines;
  std::size_t end = 0;
  for (const ShaderInterface::Member& member : members) {
    for (; end < member.offset; end += 4) lines.push_back({"0", "padding"});
    if (member.scalar == "address") {
      lines.push_back(
          {R"({"address": "input"})", "FILL IN: the buffer that " + member.name + " points to"});
      end += member.bytes;
    } else if (member.bytes == 4 && member.scalar != "f32" && is_item_count(member.name)) {
      lines.push_back({R"("n")", "CHECK: " + member.name});
      end += member.bytes;
    }
    for (; end < member.offset + member.bytes; end += 4)
      lines.push_back(
          {member.scalar == "f32" ? R"({"float": 0})" : "0", "FILL IN: " + member.name});
  }
  return lines;
}

std::vector<Line> binding_lines(const ShaderInterface& shader, const Params& buffers) {
  std::vector<Line> lines;
  DescriptorPlace next;
  for (const auto& [place, block] : shader.descriptors) {
    std::string keys;
    if (place.set != next.set) {
      keys += fmt::format(R"(, "set": {})", place.set);
      next.binding = 0;
    }
    if (place.binding != next.binding) keys += fmt::format(R"(, "binding": {})", place.binding);
    next = {place.set, place.binding + 1};
    const std::string name = block_name(shader, place);
    if (block.is_uniform) {
      const std::string words = lines_text(word_lines(block.members), "        ");
      lines.push_back({fmt::format(R"({{"words": [{}]{}}})", words, keys), name});
      continue;
    }
    const std::string buffer = json_string(buffers.at(name));
    lines.push_back(
        {keys.empty() ? buffer : fmt::format(R"({{"buffer": {}{}}})", buffer, keys),
         fmt::format("CHECK: {}, which is {}", name, block.is_written ? "written" : "only read")});
  }
  return lines;
}

/// Setting each constant in turn shows which one sizes the workgroup.
void find_workgroup(DraftPass& pass, const Spirv& code, const Kernel& kernel) {
  constexpr std::uint32_t probe = 173;
  const auto sides = facts_of(code, kernel).workgroup;
  pass.threads = std::uint64_t{sides[0]} * sides[1] * sides[2];
  for (const auto& constant : pass.shader.constants) {
    Kernel probed = kernel;
    probed.user->constants[constant.first] = probe;
    if (facts_of(code, probed).workgroup[0] != probe) continue;
    pass.workgroup_constant = constant.first;
    pass.parameters.emplace("workgroup", "128");
  }
}

/// The compilers of HLSL and Slang make a module of one entry point, which they must be told.
Names entry_points_in(const std::string& source) {
  const std::regex pattern(
      R"(\[\s*numthreads\s*\([^\]]{1,200}\](?:\s*\[[^\]]{1,200}\])*\s*void\s+(\w+))",
      std::regex::icase);
  Names entries;
  for (std::sregex_iterator found(source.begin(), source.end(), pattern), end; found != end;
       ++found)
    add_distinct(entries, found->str(1));
  return entries.empty() ? Names{"main"} : entries;
}

}  // namespace

std::vector<DraftPass> passes_in_shader(const std::string& path, const DraftRequest& request) {
  Kernel kernel{.path = path,
                .macros = request.macros,
                .user = UserShader{.include_dirs = request.include_dirs}};
  const std::string source = read_file(path);
  Params parameters;
  for (const auto& [name, value] : Params{{"workgroup", "128"}, {"items", "4"}}) {
    if (needs_macro(source, upper_case(name)) &&
        kernel.macros.emplace(upper_case(name), value).second)
      parameters[name] = value;
  }
  kernel.macros.emplace("SUBGROUP", "32");
  std::vector<DraftPass> passes;
  try {
    for (const std::string& wanted : entry_points_in(path.ends_with(".spv") ? "" : source)) {
      kernel.user->entry = wanted;
      const Spirv code = compile_kernel(kernel, request.settings);
      for (const std::string& entry : compute_entry_points(code, kernel)) {
        kernel.user->entry = entry;
        DraftPass pass{.path = path,
                       .entry = entry,
                       .shader = reflect(code, kernel),
                       .parameters = parameters};
        find_workgroup(pass, code, kernel);
        const bool does_nothing =
            pass.shader.descriptors.empty() && pass.shader.push_constants.empty();
        if (!does_nothing && std::ranges::find(passes, entry, &DraftPass::entry) == passes.end())
          passes.push_back(std::move(pass));
      }
    }
  } catch (const CaseError& error) {
    throw InputError("{}", error.what());
  }
  std::ranges::stable_sort(
      passes, {}, [&](const DraftPass& pass) { return source.find(" " + pass.entry + "("); });
  if (passes.empty()) throw InputError("{} has no compute entry point that uses a buffer", path);
  return passes;
}

std::string block_name(const ShaderInterface& shader, DescriptorPlace place) {
  const auto only_member = [](const ShaderInterface::Descriptor& block) {
    return block.members.size() == 1 ? block.members.front().name : "";
  };
  // A block's own name is often just a letter. Its one member's says more, unless others have it
  // too.
  const ShaderInterface::Descriptor& block = shader.descriptors.at(place);
  std::string name = only_member(block);
  const auto is_namesake = [&](const auto& other) { return only_member(other.second) == name; };
  if (std::ranges::count_if(shader.descriptors, is_namesake) > 1) name.clear();
  if (name.empty()) name = block.name;
  if (name.empty() || name.starts_with('_'))
    return fmt::format("buffer_{}_{}", place.set, place.binding);
  return parameter_name(name);
}

std::string pass_text(const DraftPass& pass, const Params& buffers, const std::string& folder) {
  constexpr std::string_view indent = "      ";
  std::vector<Line> lines{
      {R"("shader": )" + json_string(std::filesystem::proximate(pass.path, folder))}};
  if (pass.entry != "main")
    lines.push_back({R"("entry": )" + json_string(pass.entry),
                     "CHECK: do the entry points run in this order?"});
  const std::string threads =
      pass.parameters.contains("workgroup") ? "workgroup" : std::to_string(pass.threads);
  const std::string tile =
      pass.parameters.contains("items") ? "(" + threads + " * items)" : threads;
  lines.push_back({fmt::format(R"json("groups": "ceil(n / {})")json", tile),
                   "CHECK: how many items does a workgroup take?"});
  if (!pass.shader.descriptors.empty())
    lines.push_back({fmt::format(R"("bindings": [{}])",
                                 lines_text(binding_lines(pass.shader, buffers), indent))});
  if (!pass.shader.push_constants.empty())
    lines.push_back({fmt::format(R"("push": [{}])",
                                 lines_text(word_lines(pass.shader.push_constants), indent))});
  Names others;
  for (const auto& [id, name] : pass.shader.constants) {
    if (id != pass.workgroup_constant) others.push_back(trimmed(fmt::format("{} {}", id, name)));
  }
  if (!pass.shader.constants.empty()) {
    lines.push_back({pass.workgroup_constant ? fmt::format(R"("constants": {{"{}": "workgroup"}})",
                                                           *pass.workgroup_constant)
                                             : R"("constants": {})",
                     others.empty() ? "" : "CHECK: these keep their defaults: " + join(others)});
  }
  return fmt::format("    {{{}}}", lines_text(lines, "    "));
}

}  // namespace gpuprim
