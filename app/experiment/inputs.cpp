#include "experiment/inputs.hpp"

#include <limits>

#include "base/errors.hpp"
#include "experiment/axes.hpp"
#include "manifest/manifest.hpp"
#include "os/files.hpp"
#include "planner/workload.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {

const InputFiles::File& InputFiles::read(const Case& subject, const Names& types) {
  const std::string& path = subject.paths.at("input");
  const std::optional<ElementType> named =
      subject.has("type") ? std::optional(subject.type()) : std::nullopt;
  const std::tuple key(path, named, types);
  if (files_.contains(key)) return files_.at(key);
  InputFile file = read_input_file(path, named, subject.input_copy);
  if (file.items.size() > std::numeric_limits<std::uint32_t>::max()) {
    throw InputError("{} has {} items, over the limit of 2^32 - 1", path, file.items.size());
  }
  if (!types.empty() && !has(types, name_of(file.items.type())) && !is_float(file.items.type())) {
    const auto wanted = enum_named<ElementType>("type", types.front(), element_type_names);
    if (!is_float(wanted))
      file.items = at_place(path, [&] { return converted(file.items, wanted); });
  }
  for (std::string& note : file.notes) note = fmt::format("{}: {}", path, note);
  return files_[key] = {file, content_hash(file.items)};
}

void InputFiles::adopt(Case& subject, const std::set<std::string>& stated) {
  const std::string& path = subject.paths.at("input");
  const std::string on_disk = file_of_input(path);
  if (!copies_->contains(on_disk)) copies_->emplace(on_disk, lasting_copy(on_disk));
  subject.input_copy = copies_->at(on_disk);

  const Primitive primitive = primitive_or_chain(subject.primitive);
  const bool fixed_type = !primitive.has_axis("type");
  if (fixed_type) subject.values["type"] = primitive.defaults.at("type");
  const bool is_required = fixed_type || stated.contains("type");
  Names types;
  if (uses_manifest(subject)) types = manifest_of(subject).supports["type"];
  if (is_required) types = {subject.values.at("type")};
  const File& file = read(subject, types);
  const std::string type(name_of(file.items.type()));
  if (is_required && !subject.is("type", type)) {
    throw InputError("{} holds {}, but the type of this {} is {}", path, type, primitive.name,
                     subject.values.at("type"));
  }
  subject.values["type"] = type;
  subject.input_hash = file.hash;
  subject.input_notes = file.notes;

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
  at_place(subject.paths.at("input"), [&] {
    Workload(subject, read(subject, {subject.values.at("type")}).items).check_inputs();
  });
}

}  // namespace gpuprim
