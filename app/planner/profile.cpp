#include "planner/profile.hpp"

#include <filesystem>
#include <limits>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "data/document.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t word_max = std::numeric_limits<std::uint32_t>::max();

void read_use(const Node& use, const Primitive& primitive, Choice& choice) {
  const Node& named = use.at("algorithm");
  const std::string& name = named.text();
  const Algorithm& algorithm = *at_place(named.place(), [&] { return &primitive.algorithm(name); });
  choice.algorithm = algorithm.name;

  std::vector<Parameter> parameters = algorithm.parameters;
  parameters.push_back({"subgroup", subgroup_sizes.front(), subgroup_sizes.back()});
  Names keys{"algorithm"};
  for (const Parameter& parameter : parameters) keys.push_back(parameter.name);
  use.allow_keys(keys);
  choice.use.clear();
  for (const Node& node : use.members()) {
    const auto parameter =
        std::ranges::find(parameters, choose_name("key", node.key, keys), &Parameter::name);
    if (parameter == parameters.end()) continue;
    std::vector<std::uint32_t> values;
    for (const Node* item : node.items()) {
      values.push_back(item->number(parameter->least, parameter->most));
      if (parameter->name == "subgroup" && !has(subgroup_sizes, values.back())) {
        item->fail("a subgroup size is 1, 4, 8, 16, 32, 64 or 128");
      }
    }
    if (values.empty() || values.size() > 8) node.fail("a list here holds 1 to 8 values");
    choice.use.emplace_back(parameter->name, values);
  }
}

Choice read_choice(const Node& node) {
  node.allow_keys({"primitive", "kernel", "when", "max_n", "use", "note"});
  Choice choice;
  if (const Node* kernel = node.find("kernel")) choice.kernel = kernel->text();
  for (const Node* item : node.at("primitive").items()) {
    const std::string& name = item->text();
    const Primitive& primitive = *at_place(item->place(), [&] { return &find_primitive(name); });
    choice.primitives.push_back(primitive.name);
    if (choice.kernel.empty()) read_use(node.at("use"), primitive, choice);
  }
  for (const Node& parameter :
       choice.kernel.empty() ? std::vector<Node>() : node.at("use").members()) {
    choice.use.push_back(
        {parameter.key, {static_cast<std::uint32_t>(parameter.number(0, word_max))}});
  }
  if (const Node* when = node.find("when")) {
    when->allow_keys(choice_conditions());
    for (const Node& axis : when->members()) {
      for (const std::string& value : axis.texts()) {
        choice.when[normal_name(axis.key)].push_back(normal_name(value));
      }
    }
  }
  if (const Node* max_n = node.find("max_n")) choice.max_n = max_n->number(0, word_max);
  return choice;
}

Profile profile_from(const Node& root) {
  const Node& format = root.at("format");
  if (format.number(1, word_max) > profile_format) {
    format.fail(fmt::format("profile format {} is newer than this gpuprim, which reads format {}",
                            format.text(), profile_format));
  }
  root.allow_keys({"format", "tool", "device", "choices"});
  Profile profile;
  if (const Node* device = root.find("device")) {
    profile.device = {device->at("name").text(),
                      static_cast<std::uint32_t>(device->at("vendor_id").number(0, word_max)),
                      static_cast<std::uint32_t>(device->at("device_id").number(0, word_max))};
  }
  for (const Node* choice : root.at("choices").items()) {
    profile.choices.push_back(read_choice(*choice));
  }
  return profile;
}

Profile built_in_profile(const std::string& name) {
  const std::string path = fmt::format("configs/profiles/{}.json", name);
  Profile profile =
      profile_from(parse_document(std::string(embedded_file(path).value_or("")), path));
  for (Choice& choice : profile.choices) choice.is_built_in = true;
  return profile;
}

/// An algorithm that no choice names gets each parameter's first candidate.
void add_missing_choices(std::vector<Choice>& choices) {
  for (const Primitive& primitive : all_primitives()) {
    for (const Algorithm& algorithm : primitive.algorithms) {
      const bool is_named = std::ranges::any_of(choices, [&](const Choice& choice) {
        return has(choice.primitives, primitive.name) && choice.algorithm == algorithm.name;
      });
      if (is_named) continue;
      Choice& choice = choices.emplace_back(
          Choice{.primitives = {primitive.name}, .algorithm = algorithm.name, .is_built_in = true});
      for (const Parameter& parameter : algorithm.parameters)
        choice.use.push_back({parameter.name, {parameter.fallback()}});
    }
  }
}

}  // namespace

Names choice_conditions() {
  Names names;
  for (const Axis& axis : all_axes()) {
    if (axis.in_profiles != Axis::InProfiles::never) names.push_back(axis.name);
  }
  return names;
}

bool Choice::applies_to(const Case& subject) const {
  return has(primitives, subject.primitive) && kernel == kernel_name(subject) &&
         subject.n() <= max_n.value_or(word_max) &&
         std::ranges::all_of(when, [&](const auto& axis) {
           return subject.has(axis.first) && has(axis.second, subject.values.at(axis.first));
         });
}

std::string kernel_name(const Case& subject) {
  return subject.paths.contains("kernel")
             ? std::filesystem::path(subject.paths.at("kernel")).filename()
             : "";
}

Profile read_profile(const std::string& path) { return profile_from(read_document(path)); }

std::vector<Choice> choices_for(const Device& device, const std::string& user_profile) {
  std::vector<Choice> choices;
  if (!user_profile.empty()) {
    Profile profile = read_profile(user_profile);
    if (profile.device && !profile.device->is(device)) {
      throw InputError("{} is a profile for {}, not for {}; run `gpuprim tune` on this device",
                       user_profile, profile.device->name, device.name);
    }
    choices = std::move(profile.choices);
  }
  Profile generic = built_in_profile("generic");
  add_missing_choices(generic.choices);
  for (const Profile& profile : {built_in_profile("h100"), generic}) {
    if (!profile.device || profile.device->is(device)) {
      choices.insert(choices.end(), profile.choices.begin(), profile.choices.end());
    }
  }
  return choices;
}

}  // namespace gpuprim
