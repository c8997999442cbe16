#include "plan/builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "plan/shape.hpp"

namespace gpuprim {
namespace {

/// kernels/planning/grids.glsl writes it after each grid.
constexpr std::uint32_t item_count_offset = 12;
constexpr std::uint32_t clear_groups = 1024;
/// For each multiprocessor, so many spare workgroups of a direct grid cost less than an indirect
/// one would. A stage's first step gains most, because no other step can hide the planning kernel.
constexpr std::uint32_t spare_groups = 4;
constexpr std::uint32_t spare_groups_in_first_step = 128;

std::uint32_t word(std::uint64_t value) { return static_cast<std::uint32_t>(value); }

}  // namespace

void put_in_push_order(NamedArguments& arguments) {
  std::ranges::stable_sort(arguments, {}, [](const auto& named) { return named.second.index(); });
}

Extent strided_extent(std::uint64_t capacity, std::uint32_t tile, std::uint32_t groups) {
  const std::uint64_t tiles = std::max<std::uint64_t>(ceil_div(capacity, tile), 1);
  return {.items_per_group = tile,
          .max_groups = word(std::clamp<std::uint64_t>(groups, ceil_div(tiles, 256), tiles))};
}

Grid fold_grid(std::uint64_t groups, const DeviceLimits& limits) {
  groups = std::max<std::uint64_t>(groups, 1);
  const std::uint64_t rows = ceil_div(groups, limits.max_groups[0]);
  if (rows > limits.max_groups[1]) {
    throw Unsupported("{} workgroups are over the device's limit of {} x {}", groups,
                      limits.max_groups[0], limits.max_groups[1]);
  }
  return {word(ceil_div(groups, rows)), word(rows), 1};
}

Step make_step(std::string name, Kernel kernel, std::variant<Grid, Slice> groups,
               NamedArguments arguments) {
  Step step{.name = std::move(name), .kernel = std::move(kernel), .groups = groups};
  put_in_push_order(arguments);
  for (const auto& [member, argument] : arguments) {
    step.kernel.macros["ARGUMENTS"] +=
        fmt::format("{} {};", std::holds_alternative<Slice>(argument) ? "Address" : "uint", member);
    step.arguments.push_back(argument);
  }
  return step;
}

void PlanBuilder::begin_stage(std::string label, std::uint64_t capacity, Ports ports) {
  label_ = std::move(label);
  capacity_ = capacity;
  ports_ = std::move(ports);
  first_step_ = plan_.steps.size();
  planning_.reset();
}

Slice PlanBuilder::new_buffer(const std::string& name, BufferRole role, std::uint64_t bytes) {
  bytes = in_whole_words(bytes);
  if (bytes > device_->limits.max_buffer_bytes) {
    throw Unsupported("'{}' needs {} bytes, over the device's limit of {} bytes for one buffer",
                      name, bytes, device_->limits.max_buffer_bytes);
  }
  if (const auto earlier = plan_.find(labelled(name));
      earlier && (!stand_ins_.empty() || (rows_ && rows_->list))) {
    plan_.buffers[*earlier].bytes = std::max(plan_.buffers[*earlier].bytes, bytes);
    return {*earlier};
  }
  plan_.buffers.push_back({.name = labelled(name), .role = role, .bytes = bytes});
  return {plan_.buffers.size() - 1};
}

void PlanBuilder::require_shared_memory(std::uint64_t bytes) const {
  if (bytes > device_->limits.shared_bytes) {
    throw Unsupported("the shape needs {} bytes of shared memory, over the device's limit of {}",
                      bytes, device_->limits.shared_bytes);
  }
}

bool PlanBuilder::has_fixed_grid(Extent extent) const {
  if (!is_indirect() || small_count_ || rows_) return true;
  std::uint64_t spare = empties_idle_grids() ? 0 : spare_groups;
  if (plan_.steps.size() == first_step_) spare = spare_groups_in_first_step;
  const bool is_small = ceil_div(ceil_div(capacity(), extent.divisor), extent.items_per_group) <=
                        spare * device_->multiprocessors_or_guess();
  return is_small || extent.max_groups != Extent::unbounded;
}

void PlanBuilder::dispatch(const std::string& name, Kernel kernel, Extent extent,
                           NamedArguments arguments) {
  const std::uint64_t items = ceil_div(capacity(), extent.divisor);
  const std::uint64_t groups =
      std::min<std::uint64_t>(ceil_div(items, extent.items_per_group), extent.max_groups);
  if (rows_) {
    dispatch_on_rows(name, std::move(kernel), groups, extent.divisor, std::move(arguments));
    return;
  }
  const Grid grid = fold_grid(groups, device_->limits);
  if (has_fixed_grid(extent)) {
    if (is_indirect() && extent.divisor != 1)
      kernel.macros["COUNT_DIVISOR"] = fmt::format("{}u", extent.divisor);
    add_step(name, std::move(kernel), grid, std::move(arguments), count_port(), items);
    return;
  }
  const WrittenGrid planned =
      planned_grid("plan_grid", {extent.items_per_group, extent.divisor, extent.max_groups});
  add_step(name, std::move(kernel), planned.place, std::move(arguments),
           planned.place + item_count_offset, items);
  plan_.steps.back().is_grid_visible = is_visible(planned);
}

void PlanBuilder::dispatch_fixed(const std::string& name, Kernel kernel, std::uint32_t groups,
                                 NamedArguments arguments) {
  if (rows_) {
    dispatch_on_rows(name, std::move(kernel), groups, 1, std::move(arguments));
    return;
  }
  const Grid grid = fold_grid(groups, device_->limits);
  if (empties_idle_grids() && plan_.steps.size() > stand_ins_.back().first_step &&
      !kernel.macros.contains("HANDLES_IDLING")) {
    dispatch_indirect(name, std::move(kernel), planned_grid("plan_fixed_grid", {groups}),
                      std::move(arguments));
    return;
  }
  add_step(name, std::move(kernel), grid, std::move(arguments), count_port(), capacity_);
}

void PlanBuilder::dispatch_indirect(const std::string& name, Kernel kernel, WrittenGrid grid,
                                    NamedArguments arguments) {
  add_step(name, std::move(kernel), grid.place, std::move(arguments), count_port(), capacity_);
  plan_.steps.back().is_grid_visible = is_visible(grid);
}

/// Whether a barrier since the grid's writer, and before the last step's, made grids visible.
bool PlanBuilder::is_visible(WrittenGrid grid) const {
  for (std::size_t index = grid.writer + 1; index < last_step(); ++index) {
    if (!plan_.steps[index].overlaps_previous && plan_.reads_grids_from(index)) return true;
  }
  return false;
}

void PlanBuilder::clear(Slice target, std::uint32_t fixed_bytes, std::uint32_t tile_bytes,
                        std::uint32_t tile) {
  const std::uint64_t quads = (fixed_bytes + tile_bytes * ceil_div(capacity_, tile)) / quad_bytes;
  const std::uint64_t groups =
      std::min<std::uint64_t>(ceil_div(quads, plain_workgroup), clear_groups);
  Kernel kernel = plain_kernel("planning/clear.comp");
  kernel.macros["TILE"] = std::to_string(tile);
  dispatch_fixed(
      "clear", kernel, word(groups),
      {{"target", target}, {"fixed_words", fixed_bytes / 4}, {"tile_words", tile_bytes / 4}});
}

/// A dispatch of its own would cost the planning 0.6 µs on the H100 even beside another, so the
/// step before does it too, if its item_count() is the stage's count and it always runs.
void PlanBuilder::start_planning() {
  const auto can_plan = [&](const Step& step) {
    return std::holds_alternative<Grid>(step.groups) &&
           has(step.arguments, Argument(port("count"))) &&
           !step.kernel.macros.contains("ROW_ARGUMENTS") &&
           !step.kernel.macros.contains("COUNT_DIVISOR") &&
           step.push_bytes() + 12 <= push_constant_bytes;
  };
  const std::size_t first = stand_ins_.empty() ? first_step_ : stand_ins_.back().first_step;
  if (plan_.steps.size() == first || !can_plan(plan_.steps.back())) {
    add_step("plan", plain_kernel("planning/grids.comp"), Grid{1, 1, 1}, {}, count_port(),
             capacity_);
    // It needs only the count, which was ready when the stage began.
    plan_.steps.back().overlaps_previous = last_step() > first_step_;
  }
  planning_ = {last_step(), add_buffer("planned grids", BufferRole::scratch, 0)};
  Step& step = plan_.steps.back();
  step.kernel.macros["MAX_ROW"] = std::to_string(device_->limits.max_groups[0]);
  step.kernel.macros["ARGUMENTS"] += "Address planned_grids;";
  step.arguments.emplace_back(planning_->grids);
}

/// Has the planning step call that function of kernels/planning/grids.glsl.
WrittenGrid PlanBuilder::planned_grid(const std::string& function,
                                      const std::vector<std::uint32_t>& numbers) {
  if (!planning_) start_planning();
  std::uint64_t& bytes = plan_.buffers[planning_->grids.buffer].bytes;
  plan_.steps[planning_->step].kernel.macros["PLAN_GRIDS"] +=
      fmt::format("{}({}, {}u);", function, bytes / quad_bytes, fmt::join(numbers, "u, "));
  return {planning_->grids + std::exchange(bytes, bytes + quad_bytes), planning_->step};
}

void PlanBuilder::add_step(const std::string& name, Kernel kernel, std::variant<Grid, Slice> groups,
                           NamedArguments arguments, std::optional<Slice> count,
                           std::uint64_t capacity) {
  arguments.emplace_back("capacity", word(capacity));
  if (count) {
    arguments.emplace_back("count", *count);
    add_count_macros(kernel, *count);
  }
  if (rows_) add_row_macros(kernel, arguments);
  if (device_->limits.int64) kernel.macros["HAS_INT64"] = "1";
  if (device_->limits.subgroup_uniform_control_flow) kernel.macros["HAS_RECONVERGENCE"] = "1";
  if (kernel.macros.contains("ITEM_BITS")) {
    if (device_->limits.storage8) kernel.macros["HAS_STORAGE8"] = "1";
    if (device_->limits.storage16) kernel.macros["HAS_STORAGE16"] = "1";
  }
  if (device_->is_cpu_driver()) kernel.macros["CPU_DEVICE"] = "1";
  plan_.steps.push_back(make_step(labelled(name), std::move(kernel), groups, std::move(arguments)));
  plan_.steps.back().stage = label_;
}

std::string PlanBuilder::labelled(const std::string& name) const {
  const std::string own = small_count_ ? "small " + name : name;
  return label_.empty() ? own : label_ + "." + own;
}

std::optional<Slice> PlanBuilder::count_port() const {
  return is_indirect() ? std::optional(port("count")) : std::nullopt;
}

}  // namespace gpuprim
