// How a PlanBuilder runs any kernel on each of many rows. kernels/lib/dispatch.glsl is the other
// side.
#include "base/errors.hpp"
#include "plan/builder.hpp"

namespace gpuprim {

void PlanBuilder::begin_rows(std::uint64_t length,
                             const std::map<std::string, std::uint64_t>& strides) {
  if (length >= capacity_) return;  // One row is the whole input.
  rows_ = {length};
  for (const auto& [name, bytes] : strides) {
    if (ports_.contains(name)) rows_->strides[port(name).buffer] = bytes;
  }
}

RowList PlanBuilder::add_row_list(Slice grid, std::uint32_t shortest, std::uint32_t tile) {
  // Each row may end in a tile that is partly empty.
  const std::uint64_t most_tiles = capacity_ / tile + capacity_ / shortest;
  if (most_tiles > device_->limits.max_groups[0]) {
    throw Unsupported("the long segments may need {} workgroups, over the device's limit of {}",
                      most_tiles, device_->limits.max_groups[0]);
  }
  return {add_buffer("row list", BufferRole::scratch, quad_bytes * most_tiles), grid, shortest,
          tile};
}

void PlanBuilder::begin_listed_rows(const RowList& list,
                                    const std::map<std::string, std::uint64_t>& item_bytes) {
  rows_ = {.length = capacity_, .list = list, .first_step = plan_.steps.size()};
  for (const auto& [name, bytes] : item_bytes) {
    if (ports_.contains(name)) rows_->item_bytes[port(name).buffer] = bytes;
  }
}

Slice PlanBuilder::add_buffer(const std::string& name, BufferRole role, std::uint64_t bytes) {
  if (!rows_) return new_buffer(name, role, bytes);
  const std::uint64_t stride = ceil_div(bytes, quad_bytes) * quad_bytes;
  const Slice buffer = new_buffer(
      name, role, stride * (rows_->list ? capacity_ / rows_->list->shortest : row_count()));
  rows_->strides[buffer.buffer] = stride;
  return buffer;
}

Slice PlanBuilder::add_item_buffer(const std::string& name, std::uint32_t item_bytes) {
  if (!rows_ || !rows_->list) return add_buffer(name, BufferRole::scratch, capacity() * item_bytes);
  const Slice buffer = new_buffer(name, BufferRole::scratch, capacity_ * item_bytes);
  rows_->item_bytes[buffer.buffer] = item_bytes;
  return buffer;
}

void PlanBuilder::dispatch_on_rows(const std::string& name, Kernel kernel, std::uint64_t row_groups,
                                   std::uint32_t divisor, NamedArguments arguments) {
  const Rows& rows = rows_.value();
  arguments.emplace_back("row_groups", static_cast<std::uint32_t>(row_groups));
  if (rows.list) {
    arguments.emplace_back("row_list", rows.list->entries);
    kernel.macros.insert({{"LISTED_ROWS", "1"},
                          {"SHORTEST_ROW", std::to_string(rows.list->shortest)},
                          {"UNALIGNED", "1"}});
    // The list has only the items before the count.
    add_step(name, std::move(kernel), rows.list->grid, std::move(arguments), std::nullopt,
             capacity_);
    plan_.steps.back().is_grid_visible = last_step() > rows.first_step;
    return;
  }
  arguments.insert(arguments.end(), {{"row_items", static_cast<std::uint32_t>(rows.length)},
                                     {"rows", static_cast<std::uint32_t>(row_count())}});
  kernel.macros["ROW_DIVISOR"] = std::to_string(divisor);
  add_step(name, std::move(kernel), fold_grid(row_groups * row_count(), device_->limits),
           std::move(arguments), count_port(), capacity_);
}

/// With these, the kernel moves each address on to its workgroup's row.
void PlanBuilder::add_row_macros(Kernel& kernel, NamedArguments arguments) const {
  const Rows& rows = rows_.value();
  put_in_push_order(arguments);
  Names values;
  for (const auto& [member, argument] : arguments) {
    std::string& value = values.emplace_back("pushed." + member);
    const auto* slice = std::get_if<Slice>(&argument);
    if (slice == nullptr) continue;
    if (const auto item = rows.item_bytes.find(slice->buffer); item != rows.item_bytes.end()) {
      value = fmt::format("advance({}, row_start * {}u)", value, item->second);
    } else if (const auto stride = rows.strides.find(slice->buffer); stride != rows.strides.end()) {
      value = fmt::format("advance({}, row_index * {}u)", value, stride->second);
      if (stride->second % quad_bytes != 0) kernel.macros["UNALIGNED"] = "1";
    }
  }
  kernel.macros["ROW_ARGUMENTS"] = join(values);
}

}  // namespace gpuprim
