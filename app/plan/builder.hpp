#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "plan/device.hpp"
#include "plan/plan.hpp"

namespace gpuprim {

/// A uvec4, which is the widest load, and the room for one indirect grid.
inline constexpr std::uint32_t quad_bytes = 16;

/// How much a dispatch covers, in terms of a count that the host may not know.
struct Extent {
  static constexpr std::uint32_t unbounded = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t items_per_group = 1;
  /// The kernel's item_count() is ceil(count / divisor).
  std::uint32_t divisor = 1;
  /// A bounded kernel strides over the rest.
  std::uint32_t max_groups = unbounded;
};

/// At most `groups` workgroups stride over the tiles, or more if each would else get over 256:
/// lavapipe 22.3 silently ends long loops.
Extent strided_extent(std::uint64_t capacity, std::uint32_t tile, std::uint32_t groups);

/// Rows of different lengths, which a kernel lists with kernels/lib/row_list.glsl.
struct RowList {
  Slice entries;
  Slice grid;
  /// No listed row has fewer items.
  std::uint32_t shortest = 0;
  /// The items of each workgroup in the grid.
  std::uint32_t tile = 0;
};

/// The grid of an indirect dispatch.
struct WrittenGrid {
  Slice place;
  /// The last step that may write it, by its place in the Plan.
  std::size_t writer = 0;
};

/// Each becomes a member of the kernel's `args`.
using NamedArguments = std::vector<std::pair<std::string, Argument>>;
/// Addresses come first, so that none needs padding.
void put_in_push_order(NamedArguments& arguments);

/// A grid of at least one and at least `groups` workgroups, within the device's limit on a row.
Grid fold_grid(std::uint64_t groups, const DeviceLimits& limits);

/// Declares the push constants to the kernel and passes them, so the two cannot disagree.
Step make_step(std::string name, Kernel kernel, std::variant<Grid, Slice> groups,
               NamedArguments arguments);

/// Collects a Plan, and makes its dispatches direct or indirect. Throws Unsupported for what the
/// device cannot hold.
class PlanBuilder {
 public:
  using Ports = std::map<std::string, Slice>;

  explicit PlanBuilder(const Device& device) : device_(&device) {}

  const Device& device() const { return *device_; }
  Plan& plan() { return plan_; }
  std::size_t last_step() const { return plan_.steps.size() - 1; }

  /// Starts the steps of one primitive. Any `label` starts their names and those of its buffers. A
  /// port named "count" makes them indirect.
  void begin_stage(std::string label, std::uint64_t capacity, Ports ports);
  /// Buffers added from here on have no label.
  void end_stage() { label_.clear(); }
  const Ports& ports() const { return ports_; }
  Slice port(const std::string& name) const { return ports_.at(name); }
  /// Sends what the next steps would write to a port to another buffer.
  void redirect(const std::string& name, Slice slice) { ports_[name] = slice; }
  /// Between `begin_rows` and `end_rows`, it is that of one row.
  std::uint64_t capacity() const { return rows_ ? rows_->length : capacity_; }
  bool is_indirect() const { return ports_.contains("count"); }

  /// Until `end_rows`, each dispatch runs on every row of `length` items as if that were the whole
  /// input, and each new buffer has a part for every row. `strides` has the bytes from one row to
  /// the next, by port.
  void begin_rows(std::uint64_t length, const std::map<std::string, std::uint64_t>& strides);
  /// The same for the rows that an earlier step has listed. `item_bytes` has the size of an item,
  /// by port.
  void begin_listed_rows(const RowList& list,
                         const std::map<std::string, std::uint64_t>& item_bytes);
  void end_rows() { rows_.reset(); }
  bool has_rows() const { return rows_.has_value(); }
  /// Listed rows count as one, since one of them may be the whole input.
  std::uint64_t row_count() const {
    return ceil_div(std::max<std::uint64_t>(capacity_, 1), std::max<std::uint64_t>(capacity(), 1));
  }
  /// The items for which to size a buffer that `add_buffer` adds. A listed row has one such buffer
  /// for each time that the shortest would fit in it.
  std::uint64_t room() const {
    return rows_ && rows_->list ? 2 * rows_->list->shortest : capacity();
  }

  /// Moves the steps from `second` on beside those from `first` on, which spares them barriers of
  /// their own. On an H200, a dispatch that follows an idle one with no barrier between them takes
  /// a fifth longer, unless the idle one's grid is empty. So steps with such grids should lead,
  /// which they do from their step `leads_from` on.
  void overlap(std::size_t first, std::size_t second, std::optional<std::size_t> leads_from);

  /// Until `end_stand_in`, the steps are a stand-in: they do the stage's work in another way, on as
  /// many items as the word at `count` says. They are idle if that is under `least_count`. It must
  /// be final before the step `beside` starts, because the stand-in's steps go beside those from
  /// there on. If the stand-in `is_indirect`, its grids are empty when it is idle. It may have a
  /// stand-in of its own.
  void begin_stand_in(Slice count, std::size_t beside, bool is_indirect,
                      std::uint32_t least_count = 1);
  void end_stand_in();
  bool empties_idle_grids() const { return !stand_ins_.empty() && stand_ins_.back().is_indirect; }

  /// Until `end_small_count`, the steps are for a capacity of `most`, and are idle if the count is
  /// larger. A stand-in for the larger counts then begins.
  void begin_small_count(std::uint32_t most);
  void end_small_count();
  bool is_for_small_count() const { return small_count_.has_value(); }

  /// In a stand-in or on listed rows, a buffer that the stage already has under this name is used
  /// again.
  Slice add_buffer(const std::string& name, BufferRole role, std::uint64_t bytes);
  /// Scratch with a place for each item.
  Slice add_item_buffer(const std::string& name, std::uint32_t item_bytes);
  /// The buffers of a RowList. A step must clear `grid` and another then list the rows.
  RowList add_row_list(Slice grid, std::uint32_t shortest, std::uint32_t tile);
  void require_shared_memory(std::uint64_t bytes) const;

  /// Whether such a dispatch has the workgroups for the whole capacity, whatever the count.
  bool has_fixed_grid(Extent extent) const;
  void dispatch(const std::string& name, Kernel kernel, Extent extent, NamedArguments arguments);
  /// With as many workgroups whatever the count. In a stand-in that is idle, only a kernel with the
  /// macro HANDLES_IDLING is sure to run.
  void dispatch_fixed(const std::string& name, Kernel kernel, std::uint32_t groups,
                      NamedArguments arguments);
  void dispatch_indirect(const std::string& name, Kernel kernel, WrittenGrid grid,
                         NamedArguments arguments);
  /// Zeroes `fixed_bytes`, then `tile_bytes` for each tile of the count. `target` is 16-byte
  /// aligned.
  void clear(Slice target, std::uint32_t fixed_bytes, std::uint32_t tile_bytes = 0,
             std::uint32_t tile = 1);

 private:
  struct Planning {
    std::size_t step;
    Slice grids;
  };

  struct Rows {
    std::uint64_t length;
    /// By a buffer's place in the Plan.
    std::map<std::size_t, std::uint64_t> strides;
    std::optional<RowList> list;
    /// Of the buffers in which a listed row starts where its items do.
    std::map<std::size_t, std::uint64_t> item_bytes;
    std::size_t first_step = 0;
  };

  struct SmallCount {
    /// Of the stage.
    std::uint64_t capacity;
  };

  struct StandIn {
    std::size_t beside;
    std::size_t first_step;
    /// Of the stage.
    Ports ports;
    bool is_indirect;
    std::uint32_t least_count;
  };

  Slice new_buffer(const std::string& name, BufferRole role, std::uint64_t bytes);
  void add_row_macros(Kernel& kernel, NamedArguments arguments) const;
  void add_count_macros(Kernel& kernel, Slice count) const;
  void dispatch_on_rows(const std::string& name, Kernel kernel, std::uint64_t row_groups,
                        std::uint32_t divisor, NamedArguments arguments);
  void start_planning();
  WrittenGrid planned_grid(const std::string& function, const std::vector<std::uint32_t>& numbers);
  bool is_visible(WrittenGrid grid) const;
  void add_step(const std::string& name, Kernel kernel, std::variant<Grid, Slice> groups,
                NamedArguments arguments, std::optional<Slice> count, std::uint64_t capacity);
  std::optional<Slice> count_port() const;
  std::string labelled(const std::string& name) const;

  const Device* device_;
  Plan plan_;
  std::string label_;
  std::uint64_t capacity_ = 0;
  Ports ports_;
  std::size_t first_step_ = 0;
  std::optional<Planning> planning_;
  std::optional<Rows> rows_;
  /// The innermost is the last.
  std::vector<StandIn> stand_ins_;
  std::optional<SmallCount> small_count_;
};

}  // namespace gpuprim
