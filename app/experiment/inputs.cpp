#include "experiment/inputs.hpp"

#include <fmt/ranges.h>

#include <limits>

#include "base/errors.hpp"
#include "experiment/axes.hpp"
#include "os/files.hpp"
#include "planner/workload.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

/// Resolves each `auto` that stands for the last dimension of `shape`.
void adopt_shape(Case& subject, const std::vector<std::uint64_t>& shape) {
  for (const Axis& axis : all_axes()) {
    if (!axis.takes_last_dimension || !subject.is(axis.name, "auto")) continue;
    if (shape.empty()) {
      throw InputError(
          "{} auto is the last dimension of the input, which must be a NumPy or safetensors array",
          axis.name);
    }
    subject.values[axis.name] = std::to_string(std::max<std::uint64_t>(shape.back(), 1));
  }
  if (!is_flat(shape) && layout_of(subject).empty()) {
    subject.input_notes.push_back(fmt::format(
        "{}: its shape ({}) was flattened, row by row{}", subject.paths.at("input"),
        fmt::join(shape, ", "), shape.size() == 2 ? "; add :INDEX to take one column" : ""));
  }
}

}  // namespace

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
  if (has(types, name_of(file.stored_type))) {
    file.items = converted(file.items, file.stored_type);
  } else if (!types.empty() && !has(types, name_of(file.items.type()))) {
    const auto wanted = enum_named<ElementType>("type", types.front(), element_type_names);
    if (can_convert(file.items.type(), wanted))
      file.items = at_place(path, [&] { return converted(file.items, wanted); });
  }
  for (std::string& note : file.notes) note = fmt::format("{}: {}", path, note);
  return files_[key] = {file, content_hash(file.items)};
}

const std::string& InputFiles::copy_of(const std::string& path) {
  const std::string on_disk = file_of_input(path);
  if (!copies_->contains(on_disk)) copies_->emplace(on_disk, lasting_copy(on_disk));
  return copies_->at(on_disk);
}

void InputFiles::adopt(Case& subject, const std::set<std::string>& stated, const Domain& domain) {
  if (subject.has("input")) {
    adopt_input(subject, stated, domain);
  } else {
    adopt_shape(subject, {});
  }
  for (const Axis& axis : all_axes()) {
    if (axis.adopt_table == nullptr || !subject.paths.contains(axis.name)) continue;
    // An experiment's default for n gives way to the table, as it does to an input.
    if (!stated.contains("n") && !subject.has("input")) subject.values.erase("n");
    at_place(axis.name, [&] { adopt_table(subject, axis); });
  }
}

void InputFiles::adopt_table(Case& subject, const Axis& axis) {
  const std::string& path = subject.paths.at(axis.name);
  if (!tables_.contains(path)) {
    const InputFile read = read_table_file(path, copy_of(path));
    tables_[path] = {read, content_hash(read.items)};
  }
  const File& file = tables_.at(path);
  subject.table = {copy_of(path), file.hash, file.items.size()};
  for (const std::string& note : file.notes)
    subject.input_notes.push_back(fmt::format("{}: {}", path, note));
  at_place(path, [&] { axis.adopt_table(subject, file.items); });
}

void InputFiles::adopt_input(Case& subject, const std::set<std::string>& stated,
                             const Domain& domain) {
  const std::string& path = subject.paths.at("input");
  subject.input_copy = copy_of(path);

  const Primitive& primitive = *subject.primitive;
  // A manifest may unlock the type by the values that it supports.
  Case supported = subject;
  for (const auto& [axis, values] : domain.supports) supported.values.emplace(axis, values.front());
  const bool fixed_type = !primitive.has_axis("type", supported);
  if (fixed_type) {
    const std::string asked = supported.chosen("type").value_or("");
    subject.values["type"] =
        primitive.also_takes("type", asked) ? asked : primitive.defaults.at("type");
  }
  const bool is_required = fixed_type || stated.contains("type");
  Names types;
  if (domain.supports.contains("type")) types = domain.supports.at("type");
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
  adopt_shape(subject, file.shape);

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
  if (!checked_.insert(group_key(subject.primitive->name, subject.values)).second) return;
  const auto is_choosy = [](const Primitive* stage) { return stage->check_input != nullptr; };
  if (std::ranges::none_of(subject.primitive->parts(), is_choosy)) return;
  at_place(subject.paths.at("input"), [&] {
    Workload(subject, read(subject, {subject.values.at("type")}).items).check_inputs();
  });
}

}  // namespace gpuprim
