#include "planner/profile.hpp"

#include <filesystem>
#include <limits>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "data/document.hpp"
#include "os/files.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t word_max = std::numeric_limits<std::uint32_t>::max();

std::filesystem::path canonical_folder(const std::filesystem::path& folder) {
  return std::filesystem::weakly_canonical(std::filesystem::current_path() / folder);
}

void read_use(const Node& use, const Primitive& primitive, Choice& choice) {
  const Node& named = use.at("algorithm");
  const std::string& name = named.text();
  const Algorithm& algorithm = *at_place(named.place(), [&] { return &primitive.algorithm(name); });
  choice.algorithm = algorithm.name;

  std::vector<Parameter> parameters = algorithm.parameters;
  parameters.push_back({"subgroup", subgroup_sizes.front(), subgroup_sizes.back()});
  Names keys{"algorithm"};
  for (const Parameter& parameter : parameters) keys.push_back(parameter.name);
  keys.insert(keys.end(), primitive.retired_parameters.begin(), primitive.retired_parameters.end());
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

void read_conditions(const Node& when, Choice& choice) {
  when.allow_keys(choice_conditions());
  for (const Node& node : when.members()) {
    const Axis& axis = *find_axis(normal_name(node.key));
    const auto has_axis = [&](const std::string& name) {
      const Primitive& primitive = find_primitive(name);
      return primitive.has_axis(axis.name) || primitive.defaults.contains(axis.name);
    };
    if (axis.scope == Axis::Scope::meaning && std::ranges::none_of(choice.primitives, has_axis))
      node.fail(fmt::format("not an axis of {}", join(choice.primitives, " or ")));
    if (node.items().empty()) node.fail("the list is empty");
    Names& values = choice.when[axis.name];
    for (const std::string& text : node.texts()) {
      const Names more = at_place(node.place(), [&] { return axis.values_of(text); });
      values.insert(values.end(), more.begin(), more.end());
    }
  }
}

std::map<std::string, std::uint64_t> read_limits(const Node* limits) {
  std::map<std::string, std::uint64_t> read;
  if (limits == nullptr) return read;
  Names known;
  for (const Axis& axis : all_axes())
    known.insert(known.end(), axis.variable_names.begin(), axis.variable_names.end());
  limits->allow_keys(known);
  for (const Node& node : limits->members())
    read[parameter_name(node.key)] = node.number(0, word_max);
  return read;
}

bool is_within_limits(const Choice& choice, const Case& subject) {
  if (choice.at_least.empty() && choice.at_most.empty()) return true;
  const Variables variables = variables_of(subject);
  const auto all_hold = [&](const auto& limits, auto compare) {
    return std::ranges::all_of(limits, [&](const auto& limit) {
      return variables.contains(limit.first) && compare(variables.at(limit.first), limit.second);
    });
  };
  return all_hold(choice.at_least, std::greater_equal{}) &&
         all_hold(choice.at_most, std::less_equal{});
}

bool meets(const Case& subject, const Axis& axis, const Names& values, bool is_built_in) {
  if (!subject.has(axis.name)) {
    const auto value = axis.unset_value != nullptr ? axis.unset_value : axis.implied_value;
    return value != nullptr && has(values, value(subject));
  }
  if (is_built_in && axis.tuned_as != nullptr && has(values, axis.tuned_as(subject))) return true;
  return has(values, subject.values.at(axis.name));
}

/// Turns what a choice says for each multiprocessor into numbers for this device.
void read_scaled_limits(const Node& node, const Device& device, Choice& choice) {
  const std::uint64_t multiprocessors = device.multiprocessors_or_guess();
  if (const Node* most = node.find("max_n_per_multiprocessor")) {
    choice.max_n =
        std::min(choice.max_n.value_or(word_max), most->number(0, word_max) * multiprocessors);
  }
  if (const Node* resident = node.find("resident"))
    choice.tiles_at_once = resident->number(1, 1024) * multiprocessors;
  if (const Node* least = node.find("least_items")) choice.least_items = least->number(1, 128);
}

void read_manifest_choice(const Node& node, Choice& choice) {
  const std::filesystem::path manifest = node.at("kernel").text();
  choice.kernel = manifest.filename();
  if (const Node* folder = node.find("kernel_folder");
      folder != nullptr || manifest.has_parent_path()) {
    const std::filesystem::path start = beside(*node.file, folder != nullptr ? folder->text() : "");
    choice.kernel_path = canonical_folder(start / manifest.parent_path()) / choice.kernel;
  }
  if (const Node* resident = node.find("resident"))
    resident->fail("'resident' is for the built-in kernels only");
  for (const Node& parameter : node.at("use").members()) {
    choice.use.push_back({parameter_name(parameter.key),
                          {static_cast<std::uint32_t>(parameter.number(0, word_max))}});
  }
}

Choice read_choice(const Node& node, const Device& device) {
  node.allow_keys({"primitive", "kernel", "kernel_folder", "queue", "when", "at_least", "at_most",
                   "count", "min_n", "max_n", "max_n_per_multiprocessor", "resident", "least_items",
                   "use", "note"});
  Choice choice;
  if (node.find("kernel") != nullptr || node.find("kernel_folder") != nullptr)
    read_manifest_choice(node, choice);
  for (const Node* item : node.at("primitive").items()) {
    const std::string& name = item->text();
    const Primitive& primitive = *at_place(item->place(), [&] { return &find_primitive(name); });
    choice.primitives.push_back(primitive.name);
    if (choice.kernel.empty()) read_use(node.at("use"), primitive, choice);
  }
  if (const Node* when = node.find("when")) read_conditions(*when, choice);
  if (const Node* min_n = node.find("min_n")) choice.min_n = min_n->number(0, word_max);
  if (const Node* max_n = node.find("max_n")) choice.max_n = max_n->number(0, word_max);
  if (const Node* count = node.find("count")) choice.has_count = count->flag();
  choice.at_least = read_limits(node.find("at_least"));
  choice.at_most = read_limits(node.find("at_most"));
  read_scaled_limits(node, device, choice);
  return choice;
}

bool is_for_queue(const Node& choice, const std::string& queue) {
  const Node* named = choice.find("queue");
  return named == nullptr || queue == at_place(named->place(), [&] {
                               return choose_name("queue", named->text(), {"compute", "graphics"});
                             });
}

std::vector<Choice> choices_in(const Node& root, const Device& device) {
  const Node& format = root.at("format");
  if (format.number(1, word_max) > profile_format) {
    format.fail(fmt::format("profile format {} is newer than this gpuprim, which reads format {}",
                            format.text(), profile_format));
  }
  root.allow_keys({"format", "tool", "device", "choices"});
  std::vector<Choice> choices;
  for (const Node* node : root.at("choices").items()) {
    Choice choice = read_choice(*node, device);
    if (is_for_queue(*node, device.queue)) choices.push_back(std::move(choice));
  }
  return choices;
}

std::vector<Choice> users_choices(const std::string& path, const Device& device) {
  const Node root = read_document(path);
  std::vector<Choice> choices = choices_in(root, device);
  const Node* model = root.find("device");
  // A simulated family stands for every model of its vendor.
  const bool is_family = device.is_simulated && device.device_id == 0;
  if (model != nullptr &&
      (model->at("vendor_id").number(0, word_max) != device.vendor_id ||
       (model->at("device_id").number(0, word_max) != device.device_id && !is_family))) {
    throw InputError("{} is a profile for {}, not for {}; run `gpuprim tune` on this device", path,
                     model->at("name").text(), device.name);
  }
  return choices;
}

/// None if there is no such profile.
std::vector<Choice> built_in_choices(const std::string& name, const Device& device) {
  const std::string path = fmt::format("configs/profiles/{}.json", name);
  const auto text = embedded_file(path);
  if (!text) return {};
  std::vector<Choice> choices = choices_in(parse_document(std::string(*text), path), device);
  for (Choice& choice : choices) choice.is_built_in = true;
  return choices;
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
  if (!has(primitives, subject.primitive->name)) return false;
  if (has_count && *has_count != subject.has("count")) return false;
  if (kernel.empty() == subject.paths.contains("kernel")) return false;
  const std::filesystem::path manifest = gpuprim::kernel_path(subject);
  if (kernel != manifest.filename() || (!kernel_path.empty() && manifest != kernel_path))
    return false;
  return subject.n() >= min_n && subject.n() <= max_n.value_or(word_max) &&
         is_within_limits(*this, subject) && std::ranges::all_of(when, [&](const auto& axis) {
           return meets(subject, *find_axis(axis.first), axis.second, is_built_in);
         });
}

std::string kernel_path(const Case& subject) {
  if (!subject.paths.contains("kernel")) return "";
  const std::filesystem::path path = subject.paths.at("kernel");
  return canonical_folder(path.parent_path()) / path.filename();
}

void check_profile(const std::string& path, const std::vector<const Case*>& cases) {
  for (const Choice& choice : choices_in(read_document(path), {})) {
    for (const Case* subject : cases) {
      const std::filesystem::path manifest = kernel_path(*subject);
      if (choice.kernel.empty() || manifest.filename() != choice.kernel) continue;
      if (!choice.kernel_path.empty() && !std::filesystem::exists(choice.kernel_path)) {
        throw InputError(
            "{} was tuned for {}, which is not there; if either file has moved, correct the "
            "profile's kernel_folder",
            path, choice.kernel_path);
      }
      if (!has(choice.primitives, subject->primitive->name) ||
          (!choice.kernel_path.empty() && manifest != choice.kernel_path))
        continue;
      Names known{"subgroup"};
      for (const Parameter& parameter : algorithm_of(*subject, {}).parameters)
        known.push_back(parameter.name);
      for (const auto& setting : choice.use)
        at_place(path, [&] {
          return choose_name("parameter of " + choice.kernel, setting.first, known);
        });
    }
  }
}

std::vector<Choice> choices_for(const Device& device, const std::string& user_profile) {
  std::vector<Choice> choices;
  const auto add = [&](const std::vector<Choice>& more) {
    choices.insert(choices.end(), more.begin(), more.end());
  };
  if (!user_profile.empty()) add(users_choices(user_profile, device));
  add(built_in_choices(device.architecture, device));
  add(built_in_choices(device.type, device));
  std::vector<Choice> generic = built_in_choices("generic", device);
  add_missing_choices(generic);
  add(generic);
  return choices;
}

}  // namespace gpuprim
