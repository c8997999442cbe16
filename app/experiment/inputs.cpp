#include "experiment/inputs.hpp"

#include <limits>

#include "base/errors.hpp"
#include "data/input_file.hpp"
#include "experiment/axes.hpp"
#include "planner/chain.hpp"
#include "planner/workload.hpp"

namespace gpuprim {

const InputFiles::File& InputFiles::read(const Case& subject) {
  const std::string& path = subject.paths.at("input");
  const bool needs_type = subject.has("type") && !states_its_type(path);
  const std::pair key(path, needs_type ? std::optional(subject.type()) : std::nullopt);
  if (!files_.contains(key)) {
    const Array items = read_input_file(path, key.second);
    if (items.size() > std::numeric_limits<std::uint32_t>::max()) {
      throw InputError("{} has {} items, over the limit of 2^32 - 1", path, items.size());
    }
    files_[key] = {items, content_hash(items)};
  }
  return files_.at(key);
}

void InputFiles::adopt(Case& subject, const std::set<std::string>& stated) {
  const std::string& path = subject.paths.at("input");
  const Primitive primitive = primitive_or_chain(subject.primitive);
  const bool fixed_type = !primitive.has_axis("type");
  if (fixed_type) subject.values["type"] = primitive.defaults.at("type");
  const File& file = read(subject);
  const std::string type(name_of(file.items.type()));
  if ((fixed_type || stated.contains("type")) && !subject.is("type", type)) {
    throw InputError("{} holds {}, but the type of this {} is {}", path, type, primitive.name,
                     subject.values.at("type"));
  }
  subject.values["type"] = type;
  subject.input_hash = file.hash;

  const std::size_t length = file.items.size();
  if (!stated.contains("n")) subject.values["n"] = std::to_string(length);
  if (subject.n() > length) subject.values.emplace("count", std::to_string(length));
  if (subject.valid_count() > length) {
    throw InputError("count {} is more than the {} items of {}", subject.values.at("count"), length,
                     path);
  }
}

void InputFiles::finish(Case& subject) {
  subject.values.erase("distribution");
  subject.values.erase("seed");
  if (!checked_.insert(group_key(subject.primitive, subject.values)).second) return;
  const auto is_choosy = [](const Primitive* stage) { return stage->check_input != nullptr; };
  if (std::ranges::none_of(stage_primitives(subject.primitive), is_choosy)) return;
  at_place(subject.paths.at("input"),
           [&] { Workload(subject, read(subject).items).check_inputs(); });
}

}  // namespace gpuprim
