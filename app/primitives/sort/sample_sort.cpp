// The sample sort. Onesweep is planned beside it, and the GPU decides which of them does the work.
#include <bit>

#include "base/errors.hpp"
#include "primitives/sort/plans.hpp"
#include "primitives/sort/sample_layout.hpp"

namespace gpuprim {
namespace {

using sample_layout::Division;

/// The words of the buffer `control`. The first four each start a grid.
enum ControlWord : std::uint8_t {
  control_input_tiles = 0,
  control_group_tiles = 4,
  control_batches = 8,
  control_most_batches = 12,
  control_declined = 16,
  control_defeated = 17,
  control_onesweep_count = 18,
  control_words = 20,
};

/// Where a pass's items are. If it has only keys or only values, both name that buffer.
struct ItemBuffers {
  Slice keys;
  Slice values;
  bool has_keys = true;
  /// False for an argsort's input, whose values are its indices.
  bool has_values = true;
};

/// One dispatch, with the macros and arguments that only it has.
struct SampleStep {
  std::string name;
  /// Under kernels/sort/sample_sort, without ".comp".
  std::string kernel;
  Shape shape;
  std::variant<std::uint64_t, WrittenGrid> groups;
  Constants constants;
  NamedArguments arguments;

  SampleStep& with(const NamedArguments& more) {
    arguments.insert(arguments.end(), more.begin(), more.end());
    return *this;
  }
  SampleStep& from(const ItemBuffers& source) {
    constants["INDEX_VALUES"] = source.has_values ? 0 : 1;
    return with({{"keys_in", source.keys}, {"values_in", source.values}});
  }
  SampleStep& to(const ItemBuffers& target) {
    constants["WRITES_KEYS"] = target.has_keys ? 1 : 0;
    return with({{"keys_out", target.keys}, {"values_out", target.values}});
  }
};

std::uint64_t sorted_capacity(const PlanBuilder& builder, SampleSort settings) {
  if (settings.count_limit == 0 || builder.capacity() <= settings.count_limit)
    return builder.capacity();
  if (!builder.is_indirect())
    throw Unsupported("sample-sort would leave all of n to onesweep, since it is over count_limit");
  return settings.count_limit;
}

class SampleSortSteps {
 public:
  SampleSortSteps(PlanBuilder& builder, const Sort& sort, const Shape& shape, SampleSort settings);

  /// With fewer bytes that differ between the keys, onesweep is faster.
  std::uint32_t least_digits() const { return has_parts() ? 4 : 3; }
  bool has_stand_in() const { return has_stand_in_; }
  void add_steps() const;

 private:
  bool has_parts() const { return bins_.parts > 1; }
  /// That costs 2 microseconds, which a stand-in with many workgroups or many passes repays. From
  /// `least_items` on, `group` and `finish` take their largest tile on Hopper, and such workgroups
  /// delay a stand-in even when they are idle.
  bool is_stand_in_indirect() const {
    constexpr std::uint64_t least_items = 2'050'000;
    return has_stand_in_ && (bytes_of(sort_.key_type) == 8 || builder_->capacity() >= least_items);
  }
  /// A stand-in with direct grids is slower, and so needs keys that spare it one more pass.
  std::uint32_t least_kept_digits() const {
    return least_digits() - (is_stand_in_indirect() ? 0 : 1);
  }
  /// Biased keys need a search for their bins. Where they are many, four passes of onesweep on
  /// 32-bit keys are faster than that, and so is one more pass on 64-bit keys.
  std::uint32_t least_kept_biased_digits() const {
    if (!is_stand_in_indirect() || capacity_ != builder_->capacity()) return least_kept_digits();
    return bytes_of(sort_.key_type) == 4 ? 5 : least_digits() + 1;
  }
  Slice scratch(const std::string& name, std::uint64_t bytes) const {
    return builder_->add_buffer(name, BufferRole::scratch, bytes);
  }
  Slice control(ControlWord word) const { return control_ + std::uint64_t{4} * word; }
  /// One of the grids that the first step writes.
  WrittenGrid first_grid(ControlWord word) const { return {control(word), first_step_}; }
  Shape packing_shape() const { return narrow_shape(128); }
  /// Of one workgroup of `batch` each.
  std::uint64_t stretches() const {
    return bins_.parts * ceil_div(bins_.bins, packing_shape().workgroup - 1);
  }
  /// Two batches in a row hold more than a tile, except where a stretch or a tail cuts them apart.
  std::uint64_t short_batches() const { return stretches() + 2; }
  Shape narrow_shape(std::uint32_t workgroup) const;
  Shape wide_shape() const;

  void add_item_buffers();
  void add_tables();
  /// The kernels that sort are slow to compile. They take no division, and so serve every `n`.
  void add(const SampleStep& step, const std::optional<Division>& division = {}) const;
  void add_division(const std::string& prefix, const Division& division,
                    const ItemBuffers& source) const;
  /// Returns the grid of `group`.
  WrittenGrid add_partition() const;
  void add_group_and_finish(WrittenGrid tiles) const;
  void add_way_out() const;

  PlanBuilder* builder_;
  Sort sort_;
  Shape shape_;
  /// The most items that it sorts itself.
  std::uint64_t capacity_;
  Division bins_;
  bool has_stand_in_;
  std::size_t first_step_;
  /// Of the spare buffers, in which each part starts a tile.
  std::uint64_t most_tiles_;
  /// Whether only the way that an item moved in its tile can order it among those with its key.
  bool keeps_moves_;
  Constants constants_;
  ItemBuffers input_;
  ItemBuffers spare_;
  ItemBuffers output_;
  Slice moves_;
  Slice control_;
  Slice samples_;
  Slice bin_starts_;
  Slice batches_;
  Slice parts_;
  Slice tiles_;
  /// Those of kernels/sort/sample_sort/bins.glsl.
  NamedArguments bin_arguments_;
};

SampleSortSteps::SampleSortSteps(PlanBuilder& builder, const Sort& sort, const Shape& shape,
                                 SampleSort settings)
    : builder_(&builder),
      sort_(sort),
      shape_(shape),
      capacity_(sorted_capacity(builder, settings)),
      bins_(sample_layout::into_bins(capacity_, shape)),
      has_stand_in_(settings.has_stand_in == 1 || has_parts() || capacity_ < builder.capacity()),
      first_step_(builder.plan().steps.size()),
      most_tiles_(std::max<std::uint64_t>(ceil_div(capacity_, shape.tile()), 1) + bins_.parts - 1),
      keeps_moves_(sort.gives_indices ? !has_parts() : sort.value_type || !sort.is_on_whole_keys),
      constants_(comparison_constants(sort)) {
  constants_.insert(
      {{"SORT_TILE", shape.tile()},
       {"KEEPS_MOVES", keeps_moves_},
       {"DECLINES", has_stand_in_ && settings.misjudge == 0 && settings.missample == 0},
       {"MISSAMPLE", settings.missample},
       {"CONTROL_INPUT_TILES", control_input_tiles},
       {"CONTROL_GROUP_TILES", control_group_tiles},
       {"CONTROL_BATCHES", control_batches},
       {"CONTROL_MOST_BATCHES", control_most_batches},
       {"CONTROL_DECLINED", control_declined},
       {"CONTROL_DEFEATED", control_defeated},
       {"CONTROL_ONESWEEP_COUNT", control_onesweep_count}});
  add_item_buffers();
  add_tables();
}

/// For the kernels with little work, which many small workgroups start soonest.
Shape SampleSortSteps::narrow_shape(std::uint32_t workgroup) const {
  return fit_shape(builder_->device(), std::min(workgroup, shape_.workgroup), 1, shape_.subgroup);
}

/// For the kernels in which one workgroup goes through a whole sample or a whole row.
Shape SampleSortSteps::wide_shape() const {
  const bool doubles = shape_.workgroup == 512 && builder_->device().limits.max_workgroup >= 1024;
  return fit_shape(builder_->device(), doubles ? 1024 : shape_.workgroup, 2, shape_.subgroup);
}

/// The spare buffers have onesweep's names, and so are its too.
void SampleSortSteps::add_item_buffers() {
  const Slice input = builder_->port("input");
  const Slice output = builder_->port("output");
  const bool has_own_values = sort_.value_type && !sort_.gives_indices;
  input_ = {.keys = input,
            .values = has_own_values ? builder_->port("input_values") : input,
            .has_values = has_own_values};
  output_ = {.keys = output,
             .values = has_own_values ? builder_->port("values") : output,
             .has_keys = !sort_.gives_indices};

  const std::uint64_t items = most_tiles_ * shape_.tile();
  const std::uint64_t key_bytes = items * bytes_of(sort_.key_type);
  spare_.keys = scratch("spare keys", key_bytes + (keeps_moves_ ? 2 * items : 0));
  spare_.values =
      sort_.value_type ? scratch("spare values", items * bytes_of(*sort_.value_type)) : spare_.keys;
  moves_ = spare_.keys + (keeps_moves_ ? key_bytes : 0);
}

void SampleSortSteps::add_tables() {
  const Division parts = has_parts() ? sample_layout::into_parts(bins_.parts, shape_) : bins_;
  // The division into parts is over before that into bins starts, so they share these.
  const auto table = [&](const std::string& name, auto entries, std::uint64_t entry_bytes) {
    return scratch(name,
                   entry_bytes * std::max((parts.*entries)(), bins_.parts * (bins_.*entries)()));
  };
  const std::uint32_t key_bytes = bytes_of(sort_.key_type);
  control_ = scratch("control", std::uint64_t{4} * control_words);
  samples_ = table("samples", &Division::samples, key_bytes);
  bin_arguments_ = {{"maps", table("maps", &Division::map_words, 4)},
                    {"splitters", table("splitters", &Division::nodes, key_bytes)},
                    {"splitter_indices", table("splitter indices", &Division::nodes, 4)}};
  bin_starts_ = table("bin starts", &Division::row, 4);
  batches_ = table("batches", &Division::row, 16);
  if (!has_parts()) return;
  if (std::uint64_t{bins_.parts} * bins_.bins > builder_->device().limits.max_groups[0])
    throw Unsupported("the batches would not fit in one row of a grid");
  parts_ = scratch("parts", std::uint64_t{8} * bins_.parts);
  tiles_ = scratch("tiles", 16 * most_tiles_);
}

void SampleSortSteps::add(const SampleStep& step, const std::optional<Division>& division) const {
  Constants constants = step.constants;
  if (division) constants.merge(division->macros());
  constants.insert(constants_.begin(), constants_.end());
  if (constants.contains("STAGE_WORDS"))
    builder_->require_shared_memory(4 * constants.at("STAGE_WORDS") +
                                    step.shape.library_shared_bytes());
  const Kernel kernel =
      step.shape.kernel(fmt::format("sort/sample_sort/{}.comp", step.kernel), constants);
  NamedArguments arguments = key_mask_arguments(sort_);
  arguments.emplace_back("control", control_);
  if (has_parts()) arguments.emplace_back("parts", parts_);
  arguments.insert(arguments.end(), step.arguments.begin(), step.arguments.end());
  if (const auto* grid = std::get_if<WrittenGrid>(&step.groups)) {
    builder_->dispatch_indirect(step.name, kernel, *grid, arguments);
  } else {
    builder_->dispatch_fixed(step.name, kernel, std::get<std::uint64_t>(step.groups), arguments);
  }
}

void SampleSortSteps::add_division(const std::string& prefix, const Division& division,
                                   const ItemBuffers& source) const {
  const Shape gather = narrow_shape(256);
  Constants choice{{"CHOOSES", division.parts == 1},
                   {"MAKES_PARTS", has_parts()},
                   {"LEAST_DIGITS", least_kept_digits()},
                   {"LEAST_BIASED_DIGITS", least_kept_biased_digits()},
                   {"SHORT_BATCHES", short_batches()}};
  if (division.parts == 1) choice["HANDLES_IDLING"] = 1;
  add(SampleStep{prefix + "sample",
                 "sample",
                 gather,
                 division.parts * ceil_div(division.samples(), gather.workgroup),
                 choice,
                 {{"samples", samples_},
                  {"bin_starts", bin_starts_},
                  {"batches", batches_},
                  {"count_limit", static_cast<std::uint32_t>(capacity_)}}}
          .with(bin_arguments_)
          .from(source),
      division);

  constexpr std::uint32_t most_gaps = 256;
  const Shape shape = wide_shape();
  const std::uint32_t gaps =
      std::min(gaps_for(builder_->device(), std::uint64_t{division.parts} * division.samples(),
                        shape.workgroup),
               most_gaps);
  Constants constants = sample_layout::stage_to_fit(shape, division);
  builder_->require_shared_memory(4 * constants.at("STAGE_WORDS") +
                                  ranking_bytes(sort_.key_type, shape, gaps));
  constants["TREE_LEVELS"] = std::countr_zero(gaps);
  const auto add_divide = [&](const std::string& name, bool fits, bool ranks) {
    constants["FITS"] = fits ? 1 : 0;
    constants["RANKS"] = ranks ? 1 : 0;
    const std::uint64_t groups =
        division.parts * (ranks ? ceil_div(division.samples(), gaps - 1) : 1);
    add(SampleStep{prefix + name, "divide", shape, groups, constants, {{"samples", samples_}}}.with(
            bin_arguments_),
        division);
  };
  // Several parts have too many ranking workgroups for each to fit the map again.
  if (division.parts > 1) add_divide("fit", true, false);
  add_divide("divide", division.parts == 1, true);
}

WrittenGrid SampleSortSteps::add_partition() const {
  const Division parts = sample_layout::into_parts(bins_.parts, shape_);
  const NamedArguments counts{{"counts", scratch("part counts", 4 * most_tiles_ * parts.bins)},
                              {"row_length", static_cast<std::uint32_t>(most_tiles_)}};
  add_division("part ", parts, input_);
  add(SampleStep{"part count", "parts/count", shape_, first_grid(control_input_tiles),
                 sample_layout::stage_to_count(shape_, parts), counts}
          .with(bin_arguments_)
          .from(input_),
      parts);
  add(SampleStep{"part scan", "parts/scan", wide_shape(), std::uint64_t{parts.bins}, {}, counts}
          .with({{"tiles", tiles_}}),
      parts);
  const WrittenGrid tiles{control(control_group_tiles), builder_->last_step()};
  add(SampleStep{"part scatter", "parts/scatter", shape_, first_grid(control_input_tiles),
                 sample_layout::stage_to_scatter(shape_, parts), counts}
          .with(bin_arguments_)
          .from(input_)
          .to(spare_),
      parts);
  return tiles;
}

/// A barrier that makes grids visible costs an H100 2 microseconds more. So with one part, these
/// are indirect only if the stand-in needs that barrier anyway.
void SampleSortSteps::add_group_and_finish(WrittenGrid tiles) const {
  const bool is_indirect = has_parts() || is_stand_in_indirect();
  const NamedArguments grouped{
      {"tile_starts", scratch("tile starts", 2 * most_tiles_ * bins_.row())}, {"moves", moves_}};
  SampleStep group{
      "group", "group", shape_, most_tiles_, sample_layout::stage_to_group(shape_, bins_), grouped};
  if (is_indirect) group.groups = tiles;
  if (has_parts()) group.with({{"tiles", tiles_}});
  add(group.with({{"bin_starts", bin_starts_}})
          .with(bin_arguments_)
          .from(has_parts() ? spare_ : input_)
          .to(spare_),
      bins_);

  add({"batch",
       "batch",
       packing_shape(),
       stretches(),
       {{"MOST_RUNS", shape_.workgroup}},
       {{"bin_starts", bin_starts_}, {"batches", batches_}}},
      bins_);

  const std::uint64_t most_batches =
      std::min<std::uint64_t>(bins_.bins, 2 * most_tiles_ + short_batches());
  SampleStep finish{"finish", "finish", shape_, most_batches, sample_layout::stage_to_sort(shape_),
                    grouped};
  if (has_parts()) {
    finish.groups = WrittenGrid{control(control_batches), builder_->last_step()};
  } else if (is_indirect) {
    finish.groups = first_grid(control_most_batches);
  }
  add(finish.with({{"batches", batches_}, {"row_length", bins_.row()}}).from(spare_).to(output_));
}

void SampleSortSteps::add_way_out() const {
  // These nearly always have nothing to do, so each workgroup takes several tiles.
  constexpr std::uint64_t most_tiles_each = 8;
  const std::uint64_t groups =
      std::clamp<std::uint64_t>(builder_->device().multiprocessors_or_guess(),
                                ceil_div(most_tiles_, most_tiles_each), most_tiles_);
  const Constants stage = sample_layout::stage_to_sort(shape_);
  add(SampleStep{"sort tiles", "way_out/sort_tiles", shape_, groups, stage}.from(input_).to(
      spare_));
  // It works only if `finish` does not.
  builder_->plan().steps.back().overlaps_previous = true;
  add(SampleStep{"merge", "way_out/merge", shape_, groups, stage}.from(spare_).to(output_));
}

void SampleSortSteps::add_steps() const {
  const WrittenGrid tiles = has_parts() ? add_partition() : first_grid(control_group_tiles);
  add_division("", bins_, has_parts() ? spare_ : input_);
  add_group_and_finish(tiles);
  if (!has_parts()) add_way_out();
  if (!has_stand_in_) return;
  // With one part, the first step decides whether onesweep runs. With several, `batch` does.
  builder_->begin_stand_in(control(control_onesweep_count),
                           has_parts() ? builder_->last_step() : first_step_ + 1,
                           is_stand_in_indirect());
}

}  // namespace

void plan_sample_sort(PlanBuilder& builder, const Case& subject, Shape& shape,
                      SampleSort& settings) {
  if (is_narrow(subject.type()))
    throw Unsupported(
        "sample-sort is for keys of 32 or 64 bits; narrower ones take at most two passes");
  const bool is_by_auto = !subject.chosen("algorithm");
  if (is_by_auto && (subject.chosen("workgroup") || subject.chosen("items")))
    throw Unsupported("auto leaves sample-sort out where the tile is fixed");
  // The kernels keep ranks and counts in 16 bits, and two of those in a word.
  if (shape.workgroup < 8 || shape.workgroup > 1024 || shape.workgroup % 2 != 0)
    throw Unsupported("sample-sort needs an even workgroup from 8 to 1024");
  if (shape.tile() > 0x7FFF) throw Unsupported("sample-sort's tile must hold under 32768 items");
  if (builder.is_for_small_count()) settings.count_limit = settings.has_stand_in = 0;
  const std::uint32_t multiprocessors = builder.device().multiprocessors;
  if (!subject.chosen("items") && multiprocessors != 0)
    shape.items = sample_layout::items_for_fewest_waves(sorted_capacity(builder, settings), shape,
                                                        multiprocessors);
  const Sort sort = subject;
  const SampleSortSteps steps(builder, sort, shape, settings);
  // Told the bits, onesweep has no passes to skip.
  if (is_by_auto && ceil_div(sort.bits.width(), 8) < steps.least_digits())
    throw Unsupported("onesweep is faster on so few bits");
  if (builder.is_for_small_count() && steps.has_stand_in())
    throw Unsupported("sample-sort takes a small_limit of at most {} tiles", shape.workgroup);
  settings.has_stand_in = steps.has_stand_in() ? 1 : 0;
  steps.add_steps();
}

}  // namespace gpuprim
