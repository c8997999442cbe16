#include "manifest/transfers.hpp"

#include <set>
#include <utility>

#include "base/errors.hpp"
#include "plan/shape.hpp"

namespace gpuprim {
namespace {

Slice end_of(const Node& node, Scope& scope, const Names& keys = {"buffer", "offset"}) {
  if (node.kind == Node::Kind::object) node.allow_keys(keys);
  return scope.slice_of(node, "buffer");
}

/// Up to the end of the buffer's last item.
std::uint64_t item_bytes_from(Slice slice, const Scope& scope) {
  const std::uint64_t bytes = scope.bytes_from(slice);
  return bytes - std::min<std::uint64_t>(bytes, scope.buffer_of(slice).padding);
}

Transfer transfer_of(const Node& step, Scope& scope) {
  Transfer transfer;
  if (const Node* source = step.find("copy")) {
    transfer = {.from = end_of(*source, scope, {"buffer", "offset", "words"}),
                .to = end_of(step.at("to"), scope)};
    transfer.bytes =
        std::min(item_bytes_from(*transfer.from, scope), item_bytes_from(transfer.to, scope));
    transfer.name = fmt::format("copy {} to {}", scope.buffer_of(*transfer.from).name,
                                scope.buffer_of(transfer.to).name);
  } else {
    const Node* word = step.find("with");
    transfer = {.word = word == nullptr ? 0 : scope.word_of(*word),
                .to = end_of(step.at("fill"), scope)};
    transfer.bytes = item_bytes_from(transfer.to, scope);
    transfer.name =
        fmt::format("fill {} with {}", scope.buffer_of(transfer.to).name, transfer.word);
  }
  if (const Node* size = step.find("bytes")) {
    const std::uint64_t bytes = scope.value_of(*size, Scope::size_max);
    if (bytes > transfer.bytes || (bytes % 4 != 0 && bytes != transfer.bytes)) {
      size->fail(fmt::format("{} bytes must be a multiple of 4, and at most the {} that are there",
                             bytes, transfer.bytes));
    }
    transfer.bytes = bytes;
  }
  if (transfer.from && transfer.from->buffer == transfer.to.buffer) {
    const auto [low, high] = std::minmax(transfer.from->offset, transfer.to.offset);
    if (high - low < transfer.bytes) step.fail("a copy's source and target must not overlap");
  }
  return transfer;
}

/// An offset would let copies pick, shift or reorder items.
Transfer untimed_transfer_of(const Node& step, Scope& scope) {
  for (const char* key : {"fill", "copy", "to"}) {
    if (const Node* end = step.find(key); end != nullptr && end->kind != Node::Kind::scalar)
      end->fail("an untimed step takes a buffer's name, with no offset");
  }
  return transfer_of(step, scope);
}

bool is_own(const Buffer& buffer) {
  return buffer.role == BufferRole::scratch || buffer.role == BufferRole::persistent;
}

/// Whether `before` fills the buffer and moves no input at all, so that the fill is not padding.
bool is_only_filled(const Plan& plan, Slice buffer) {
  const auto moves_input = [&](const Transfer& step) {
    return step.from && plan.buffers[step.from->buffer].role == BufferRole::input;
  };
  return std::ranges::find(plan.before, buffer, &Transfer::to) != plan.before.end() &&
         std::ranges::none_of(plan.before, moves_input);
}

void require_timed_start(const Node& step, const Transfer& transfer, const Scope& scope) {
  if (!transfer.from || scope.buffer_of(transfer.to).role != BufferRole::output ||
      !is_only_filled(scope.builder().plan(), *transfer.from))
    return;
  step.fail(
      fmt::format("the answer starts from the untimed fill of {}, which is part of the primitive's "
                  "work; move that fill to 'passes'",
                  scope.buffer_of(*transfer.from).name));
}

void dispatch_transfer(const Transfer& transfer, PlanBuilder& builder) {
  constexpr std::uint64_t bytes_per_group = std::uint64_t{plain_workgroup} * 64;
  constexpr std::uint64_t most_groups = 65535;
  const Slice source = transfer.from.value_or(transfer.to);
  const bool is_aligned = (source.offset | transfer.to.offset) % 16 == 0;
  Constants constants{{"COPIES", transfer.from.has_value()}, {"ALIGNED", is_aligned}};
  if (transfer.bytes % 4 != 0) constants["LAST_BYTES"] = transfer.bytes % 4;
  builder.dispatch_fixed(transfer.name, plain_kernel("harness/move.comp", constants),
                         std::min(ceil_div(transfer.bytes, bytes_per_group), most_groups),
                         {{"source", source},
                          {"target", transfer.to},
                          {"word", transfer.word},
                          {"words", static_cast<std::uint32_t>(transfer.bytes / 4)}});
}

/// Whether `before` copies all of the items, or all of their values, into the buffer.
bool gets_items(const Plan& plan, Slice buffer) {
  return std::ranges::any_of(plan.before, [&](const Transfer& copy) {
    if (!copy.from || copy.to != buffer) return false;
    const Buffer& source = plan.buffers[copy.from->buffer];
    return source.name.starts_with("input") && source.role == BufferRole::input &&
           copy.bytes == source.bytes - source.padding;
  });
}

/// A fill pads a buffer that gets the items. The other half of a ping-pong pair, which is as large,
/// may get the same padding.
bool is_padding(const Plan& plan, const Transfer& fill) {
  return std::ranges::any_of(plan.before, [&](const Transfer& other) {
    return !other.from && other.word == fill.word && gets_items(plan, other.to) &&
           other.bytes == fill.bytes &&
           plan.buffers[other.to.buffer].bytes == plan.buffers[fill.to.buffer].bytes;
  });
}

/// The buffers that `before` sets up as a caller would have to for every run: by a fill that pads
/// nothing, or by a copy of anything but an input.
std::set<std::size_t> buffers_set_up(const Plan& plan) {
  std::set<std::size_t> set_up;
  for (const Transfer& step : plan.before) {
    const bool is_work = step.from
                             ? set_up.contains(step.from->buffer) ||
                                   plan.buffers[step.from->buffer].role == BufferRole::persistent
                             : !is_padding(plan, step);
    if (is_work && !gets_items(plan, step.to)) set_up.insert(step.to.buffer);
  }
  return set_up;
}

}  // namespace

bool is_transfer(const Node& step) {
  return step.find("fill") != nullptr || step.find("copy") != nullptr;
}

void check_transfer(const Node& step) {
  if (!is_transfer(step)) step.fail("an untimed step is a 'fill' or a 'copy', and nothing else");
  if (step.find("copy") == nullptr) {
    step.allow_keys({"fill", "with", "bytes", "name", "when"});
    return;
  }
  step.allow_keys({"copy", "to", "bytes", "name", "when"});
  step.at("to");
}

void add_timed_transfer(const Node& step, Scope& scope) {
  Transfer transfer = transfer_of(step, scope);
  require_timed_start(step, transfer, scope);
  if (const Node* name = step.find("name")) transfer.name = name->text();
  dispatch_transfer(transfer, scope.builder());
}

void add_timed_clear(Slice slice, Scope& scope) {
  if (scope.buffer_of(slice).padding == 0) {
    scope.builder().clear(slice, scope.bytes_from(slice));
  } else {
    dispatch_transfer({.to = slice, .bytes = item_bytes_from(slice, scope)}, scope.builder());
  }
}

void add_steps_before(const Node& root, Scope& scope) {
  for (const Node* step : items_at(root, "before")) {
    if (!scope.is_wanted(*step)) continue;
    const Transfer transfer = untimed_transfer_of(*step, scope);
    if (const Buffer& target = scope.buffer_of(transfer.to); !is_own(target)) {
      step->fail(fmt::format(
          "'before' may write only the manifest's own buffers, since preparing {} is part of the "
          "primitive's work; move this step to 'passes', or use 'in_place'",
          target.name));
    }
    scope.builder().plan().before.push_back(transfer);
  }
}

void add_steps_after(const Node& root, Scope& scope) {
  Plan& plan = scope.builder().plan();
  for (const Node* step : items_at(root, "after")) {
    if (!scope.is_wanted(*step)) continue;
    const Transfer transfer = untimed_transfer_of(*step, scope);
    if (!transfer.from || !is_own(scope.buffer_of(*transfer.from)) ||
        scope.buffer_of(transfer.to).role != BufferRole::output) {
      step->fail(
          "'after' may only copy one of the manifest's own buffers to an output, since any other "
          "step could do the primitive's work; move this one to 'passes'");
    }
    require_timed_start(*step, transfer, scope);
    plan.after.push_back(transfer);
  }
}

void time_set_up(PlanBuilder& builder) {
  Plan& plan = builder.plan();
  const std::set<std::size_t> set_up = buffers_set_up(plan);
  if (set_up.empty()) return;
  std::vector<Step> passes = std::exchange(plan.steps, {});
  bool is_read_untimed = false;
  for (const Transfer& step : plan.before) {
    if (set_up.contains(step.to.buffer)) {
      dispatch_transfer(step, builder);
    } else if (step.from && set_up.contains(step.from->buffer)) {
      is_read_untimed = true;
    }
  }
  // If a step that stays untimed needs them, they run there as well.
  if (!is_read_untimed)
    std::erase_if(plan.before,
                  [&](const Transfer& step) { return set_up.contains(step.to.buffer); });
  if (!passes.empty()) passes.front().overlaps_previous = false;
  std::ranges::move(passes, std::back_inserter(plan.steps));
}

}  // namespace gpuprim
