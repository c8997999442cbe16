#include "recording.hpp"

#include <algorithm>
#include <cstring>

#include "device.hpp"

namespace gpuprim::recorder {
namespace {

/// Past so many bytes of snapshots, the turns of a loop get only the small ones.
constexpr std::uint64_t most_bytes_in_loops = 1 << 28;
constexpr std::uint64_t most_small_bytes = 1 << 16;

std::optional<Use> use_of(UseKind kind, const Descriptor& descriptor, std::uint64_t shift = 0) {
  const auto buffer = descriptor.buffer.lock();
  if (!buffer) return std::nullopt;
  const Span span = buffer->part(descriptor.offset + shift, descriptor.bytes);
  if (span.bytes() == 0) return std::nullopt;
  return Use{.kind = kind,
             .span = span,
             .watched = kind == UseKind::address ? buffer->part(0, VK_WHOLE_SIZE) : span,
             .may_write = kind == UseKind::address,
             .buffer = buffer->handle,
             .buffer_start = *buffer->start,
             .buffer_id = buffer->id};
}

bool is_outdated(const Use& use) {
  if (!use.set) return false;
  const Descriptor& now = use.set->buffers.at(use.place.binding);
  return now.buffer.lock() != use.descriptor.buffer.lock() || now.offset != use.descriptor.offset ||
         now.bytes != use.descriptor.bytes;
}

}  // namespace

Recording::~Recording() { NEXT(*device_, vkDestroyEvent)(device_->handle, finished_, nullptr); }

void Recording::bind_sets(std::uint32_t first, std::span<const VkDescriptorSet> sets,
                          std::span<const std::uint32_t> dynamic_offsets) {
  std::size_t next_offset = 0;
  for (VkDescriptorSet handle : sets) {
    const auto known = device_->objects.sets.find(handle);
    BoundSet& bound = sets_[first++] = {};
    if (known == device_->objects.sets.end()) continue;
    bound.set = known->second;
    for (const auto& [number, binding] : bound.set->layout.bindings) {
      if (!is_dynamic(binding.type) || next_offset >= dynamic_offsets.size()) continue;
      bound.dynamic_offsets[number] = dynamic_offsets[next_offset];
      next_offset += binding.count;
    }
  }
}

DescriptorSet& Recording::pushed_set(VkPipelineLayout layout, std::uint32_t number) {
  BoundSet& bound = sets_[number];
  if (!bound.is_pushed) bound = {.set = std::make_shared<DescriptorSet>(), .is_pushed = true};
  const std::vector<SetLayout>& layouts = device_->objects.pipeline_layouts[layout].sets;
  if (number < layouts.size()) bound.set->layout = layouts[number];
  return *bound.set;
}

void Recording::push_constants(std::uint32_t offset, std::uint32_t bytes, const void* values) {
  push_words_.resize(std::max<std::size_t>(push_words_.size(), (offset + bytes + 3) / 4));
  std::memcpy(push_words_.data() + offset / 4, values, bytes);
}

void Recording::dispatch(std::array<std::uint32_t, 3> groups, bool has_base) {
  add_dispatch({.groups = groups, .problem = has_base ? "has a base workgroup" : ""});
}

void Recording::dispatch_indirect(VkBuffer buffer, std::uint64_t offset) {
  const auto grid = use_of(
      UseKind::grid, {device_->objects.bound(buffer), offset, sizeof(VkDispatchIndirectCommand)});
  add_dispatch(grid ? Operation{.uses = {*grid}}
                    : Operation{.problem = "takes its grid from a sparse buffer"});
}

void Recording::add_descriptors(Operation& operation) const {
  for (const auto& [place, may_write] : pipeline_->module->descriptors) {
    const auto bound = sets_.find(place.set);
    if (bound == sets_.end() || !bound->second.set) continue;
    const auto& [set, dynamic_offsets, is_pushed] = bound->second;
    const auto descriptor = set->buffers.find(place.binding);
    if (descriptor == set->buffers.end() || !set->layout.bindings.contains(place.binding)) continue;
    auto use =
        use_of(UseKind::descriptor, descriptor->second,
               dynamic_offsets.contains(place.binding) ? dynamic_offsets.at(place.binding) : 0);
    if (!use) continue;
    const VkDescriptorType type = set->layout.bindings.at(place.binding).type;
    use->place = place;
    use->may_write = may_write && (type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
                                   type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC);
    use->set = is_pushed ? nullptr : set;
    use->descriptor = descriptor->second;
    operation.uses.push_back(*use);
  }
}

void Recording::add_addresses(Operation& operation) const {
  for (std::uint32_t word = 0; word + 1 < operation.words.size(); word += 2) {
    const auto target = device_->objects.at_address(operation.words[word] |
                                                    std::uint64_t{operation.words[word + 1]} << 32);
    auto use = target ? use_of(UseKind::address, *target) : std::nullopt;
    if (!use) continue;
    use->place.binding = word;
    operation.uses.push_back(*use);
  }
}

void Recording::add_dispatch(Operation operation) {
  has_dispatch_ = true;
  operation.pipeline = pipeline_;
  if (!pipeline_) {
    lose_track();
    operation.problem = "runs a shader object, or a pipeline that was made without its SPIR-V";
    operations_.push_back(std::move(operation));
    return;
  }
  operation.words = push_words_;
  operation.words.resize(pipeline_->push_bytes / 4);
  add_descriptors(operation);
  if (pipeline_->module->takes_addresses) add_addresses(operation);

  bool is_thorough = staging_.bytes() < most_bytes_in_loops;
  for (const Use& use : operation.uses) {
    if (use.watched.bytes() > most_small_bytes)
      is_thorough |= seen_.emplace(pipeline_->module.get(), use.watched).second;
  }
  settle(is_thorough);
  for (Use& use : operation.uses) {
    const bool is_owed = std::ranges::any_of(owed_, [&](Written each) {
      return operations_[each.operation].uses[each.use].watched.overlaps(use.watched);
    });
    if (!is_owed || use.watched.bytes() <= most_small_bytes)
      use.before = snapshot_of(use, operation);
  }
  staging_.finish();
  operations_.push_back(std::move(operation));
}

void Recording::finish_dispatch() {
  const Operation& operation = operations_.back();
  for (const Use& use : operation.uses) {
    if (!use.may_write) continue;
    std::erase_if(current_, [&](const Snapshot& each) { return each.span.overlaps(use.watched); });
    std::erase_if(owed_, [&](Written each) {
      return operations_[each.operation].uses[each.use].watched.overlaps(use.watched);
    });
  }
  for (std::size_t use = 0; use < operation.uses.size(); ++use) {
    if (operation.uses[use].may_write) owed_.push_back({operations_.size() - 1, use});
  }
  // It may have written through an address that it found in memory.
  if (pipeline_ && pipeline_->module->takes_addresses &&
      std::ranges::count(operation.uses, UseKind::address, &Use::kind) == 0)
    current_.clear();
}

Snapshot Recording::snapshot_of(const Use& use, Operation& operation) {
  for (const Snapshot& each : current_) {
    if (each.span.holds(use.watched)) return each;
  }
  const Snapshot taken = staging_.take(use);
  if (taken.bytes == nullptr) {
    operation.problem = "has buffers that there was no room to copy; --max-bytes gives more";
    return taken;
  }
  return current_.emplace_back(taken);
}

void Recording::settle(bool is_thorough) {
  std::erase_if(owed_, [&](Written each) {
    Operation& operation = operations_[each.operation];
    Use& use = operation.uses[each.use];
    if (!is_thorough && use.watched.bytes() > most_small_bytes) return false;
    use.after = snapshot_of(use, operation);
    return true;
  });
}

void Recording::add_transfer(Operation operation) {
  const auto is_hit = [&](Written each) {
    return operations_[each.operation].uses[each.use].watched.overlaps(operation.target);
  };
  settle(std::ranges::any_of(owed_, is_hit));
  staging_.finish();
  std::erase_if(current_,
                [&](const Snapshot& each) { return each.span.overlaps(operation.target); });
  operations_.push_back(std::move(operation));
  has_transfer_ = true;
}

void Recording::fill(VkBuffer buffer, std::uint64_t offset, std::uint64_t bytes,
                     std::uint32_t word) {
  const auto target = device_->objects.bound(buffer);
  if (!target) return;
  Span span = target->part(offset, bytes);
  span.end -= span.bytes() % 4;
  add_transfer({.kind = OperationKind::fill, .words = {word}, .target = span, .owner = target->id});
}

void Recording::update(VkBuffer buffer, std::uint64_t offset, std::uint64_t bytes,
                       const void* data) {
  const auto target = device_->objects.bound(buffer);
  if (!target) return;
  std::vector<std::uint32_t> words(bytes / 4);
  std::memcpy(words.data(), data, 4 * words.size());
  add_transfer({.kind = OperationKind::update,
                .words = words,
                .target = target->part(offset, bytes),
                .owner = target->id});
}

void Recording::copy(VkBuffer from, VkBuffer to, const VkBufferCopy& region) {
  const auto source = device_->objects.bound(from);
  const auto target = device_->objects.bound(to);
  if (!target) return;
  add_transfer({.kind = OperationKind::copy,
                .source = source ? source->part(region.srcOffset, region.size) : Span(),
                .target = target->part(region.dstOffset, region.size),
                .owner = target->id});
}

void Recording::barrier(std::uint64_t stages) {
  constexpr std::uint64_t grid_stages =
      VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT | VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT |
      VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT | VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  if (operations_.empty() || operations_.back().kind != OperationKind::barrier)
    operations_.push_back({.kind = OperationKind::barrier, .words = {0}});
  if ((stages & grid_stages) != 0) operations_.back().words = {1};
}

void Recording::lose_track() {
  settle(true);
  staging_.finish();
  current_.clear();
}

void Recording::execute(const std::shared_ptr<Recording>& secondary) {
  // Inside a render pass, where no copy may go, nothing is owed.
  lose_track();
  if (!secondary) return;
  const bool is_again = std::ranges::find(secondaries_, secondary) != secondaries_.end();
  secondaries_.push_back(secondary);
  operations_.insert(operations_.end(), secondary->operations_.begin(),
                     secondary->operations_.end());
  has_dispatch_ |= secondary->has_dispatch_;
  has_transfer_ |= secondary->has_transfer_;
  if (is_again && secondary->has_dispatch_)
    device_->trace.note(
        "a secondary command buffer ran twice in one primary, and only the data of "
        "its last run is kept");
}

void Recording::end() {
  lose_track();
  if (!is_primary_ || !has_dispatch_) return;
  const VkEventCreateInfo info{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
  if (NEXT(*device_, vkCreateEvent)(device_->handle, &info, nullptr, &finished_) != VK_SUCCESS) {
    device_->trace.note("the device had no memory for an event, so a command buffer is left out");
    has_transfer_ = false;
    return;
  }
  NEXT(*device_, vkCmdSetEvent)(commands_, finished_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

void Recording::prepare_to_run() {
  if (finished_ != VK_NULL_HANDLE) NEXT(*device_, vkResetEvent)(device_->handle, finished_);
  for (Operation& operation : operations_) {
    if (std::ranges::any_of(operation.uses, is_outdated))
      operation.problem = "has a descriptor that was updated after it was bound";
  }
}

bool Recording::has_run() const {
  return finished_ == VK_NULL_HANDLE ||
         NEXT(*device_, vkGetEventStatus)(device_->handle, finished_) == VK_EVENT_SET;
}

}  // namespace gpuprim::recorder
