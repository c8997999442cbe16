#include "primitives/scan/scan.hpp"

#include <numeric>

#include "base/errors.hpp"
#include "primitives/common/arithmetic.hpp"
#include "primitives/common/hierarchical_scan.hpp"
#include "primitives/common/lookback.hpp"
#include "primitives/segments/baselines.hpp"
#include "primitives/segments/carries.hpp"
#include "primitives/segments/segments.hpp"

namespace gpuprim {
namespace {

Constants scan_constants(const PlanBuilder& builder, const Scan& scan, const Shape& shape) {
  builder.require_shared_memory(shape.library_shared_bytes());
  Constants constants = operator_constants(scan, builder.device().limits);
  constants["INCLUSIVE"] = scan.inclusive ? 1 : 0;
  return constants;
}

NamedArguments source_and_target(const PlanBuilder& builder) {
  return {{"source", builder.port("input")}, {"target", builder.port("output")}};
}

/// Scans each stretch of `length` items by itself. Unless the case fixes the items, it lowers them
/// so that little of the stretch's last tile is empty.
void begin_stretches(PlanBuilder& builder, const Case& subject, Shape& shape,
                     std::uint64_t length) {
  const std::uint64_t result_bytes = bytes_of(Scan(subject).result_type);
  const std::uint64_t in_vector = 16 / result_bytes;
  const std::uint64_t step =
      length % in_vector == 0 && shape.items % in_vector == 0 ? in_vector : 1;
  if (!subject.chosen("items")) shape.items = shape.items_to_cover(length, step);
  builder.begin_rows(
      length, {{"input", length * bytes_of(subject.type())}, {"output", length * result_bytes}});
}

std::uint64_t row_within(const PlanBuilder& builder, const Case& subject) {
  return std::clamp<std::uint64_t>(builder.capacity(), 1, Segments(subject).row);
}

/// Whether to use kernels/scan/row_batches.glsl. Fewer items do not fill a batch, and more
/// leave no registers for one.
bool batches_rows(const PlanBuilder& builder, const Shape& shape, const Constants& constants) {
  // Four totals, and at most one spare slot.
  constexpr std::uint64_t thread_bytes = 5ULL * 8;
  return constants.at("ELEMENT_WORDS") == 2 && shape.items >= 6 && shape.items <= 32 &&
         shape.subgroup >= 4 &&
         shape.workgroup * thread_bytes + shape.library_shared_bytes() <=
             builder.device().limits.shared_bytes;
}

void plan_lookback(PlanBuilder& builder, const Case& subject, Shape& shape,
                   SinglePassLookBack& settings) {
  // Each row has workgroups of its own.
  constexpr std::uint32_t shortest_row = 1024;
  const std::uint32_t row = Segments(subject).row;
  if (row != 0 && row < shortest_row)
    throw Unsupported("lookback needs rows of at least {} items", shortest_row);
  if (row != 0) begin_stretches(builder, subject, shape, row_within(builder, subject));
  Constants constants = scan_constants(builder, subject, shape);
  constants["SHORT_TILES"] = builder.has_rows();
  constants["BATCHES_ROWS"] = batches_rows(builder, shape, constants);
  dispatch_look_back(builder, "scan", "scan/lookback.comp", shape, settings, constants,
                     source_and_target(builder));
  // A total may pass through every later tile, and the fall-back sums a tile in one subgroup.
  builder.plan().leeway.sum_depth = 2 * tile_sum_depth(shape) + shape.tile() / shape.subgroup +
                                    ceil_div(builder.capacity(), shape.tile());
  builder.end_rows();
}

void plan_hierarchical(PlanBuilder& builder, const Scan& scan, const Shape& shape,
                       TileOnly /*settings*/) {
  builder.require_shared_memory(shape.library_shared_bytes());
  const std::size_t levels =
      add_hierarchical_scan(builder, shape,
                            {.source = builder.port("input"),
                             .target = builder.port("output"),
                             .constants = operator_constants(scan, builder.device().limits),
                             .inclusive = scan.inclusive});
  builder.plan().leeway.sum_depth = levels * (tile_sum_depth(shape) + 1);
}

SegmentedPass segmented_pass(const PlanBuilder& builder, const Case& subject,
                             const Shape& /*shape*/) {
  return {"scan", {{"INCLUSIVE", Scan(subject).inclusive}}, {{"target", builder.port("output")}}};
}

/// Each tile has whole rows, and so needs nothing from the others.
void plan_whole_rows(PlanBuilder& builder, const Case& subject, Shape& shape,
                     TileOnly /*settings*/) {
  const std::uint64_t row = row_within(builder, subject);
  if (row > shape.tile())
    throw Unsupported("rows needs a row that fits in its tile of {} items", shape.tile());
  // The tiles start at whole vectors if a few rows fewer allow that.
  const std::uint64_t in_vector = 16 / bytes_of(subject.type());
  const std::uint64_t aligned = std::lcm(row, in_vector);
  const std::uint64_t unit = aligned <= shape.tile() ? aligned : row;
  const std::uint64_t window = shape.tile() / unit * unit;
  begin_stretches(builder, subject, shape, window);
  if (window == row) {
    Constants constants = scan_constants(builder, subject, shape);
    constants.insert({{"SHORT_TILES", 1}, {"IS_ONLY_TILE", 1}});
    builder.dispatch("scan", shape.kernel("scan/tiles.comp", constants), {shape.tile()},
                     source_and_target(builder));
    builder.plan().leeway.sum_depth = tile_sum_depth(shape);
  } else {
    SegmentedPass pass = segmented_pass(builder, subject, shape);
    pass.constants["SHORT_TILES"] = 1;
    plan_segmented(builder, subject, shape, nullptr, pass);
  }
  builder.end_rows();
}

std::vector<Algorithm> algorithms() {
  const std::vector<std::uint32_t> items{2, 4, 8, 12, 16, 20, 24, 32, 40, 48};
  std::vector<Algorithm> all{
      with_small_limit(with_settings<SinglePassLookBack>({.name = "lookback",
                                                          .parameters = tile_parameters(items),
                                                          .stresses = lookback_stresses(),
                                                          .layouts = {"", "row"}},
                                                         plan_lookback)),
      with_settings<TileOnly>({"hierarchical", tile_parameters(items)}, plan_hierarchical)};
  std::ranges::move(segmented_algorithms(segmented_pass), std::back_inserter(all));
  all.push_back(with_settings<TileOnly>(
      {.name = "rows", .parameters = tile_parameters({4, 8, 16, 32}), .layouts = {"row"}},
      plan_whole_rows));
  return all;
}

std::vector<Port> outputs(const Case& subject) {
  const Scan scan = subject;
  const bool fits_in_place = bytes_of(scan.result_type) == bytes_of(scan.type);
  return {{"output", scan.result_type, subject.n(), fits_in_place ? "input" : ""}};
}

Reference reference(const Case& subject, const Arrays& inputs, const Leeway& leeway) {
  const Scan scan = subject;
  const Segments segments = subject;
  const Array input = items_to_compare(scan, inputs.at("input"), leeway);
  const TotalsWriter output(scan, input.size(), input.size(), leeway);
  with_operator(scan, input, [&](auto items, auto initial, auto combine) {
    const auto scan_from = [&](auto total, std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        const auto next = combine(total, items[i]);
        output.set(i, scan.inclusive ? next : total);
        total = next;
      }
    };
    if (segments.is_plain()) {
      const auto totals = totals_before_blocks(items, initial, combine);
      for_each_block(items.size(),
                     [&](Block block) { scan_from(totals[block.index], block.begin, block.end); });
    } else {
      SegmentList(segments, inputs).for_each([&](Segment each) {
        scan_from(initial, each.begin, each.end);
      });
    }
  });
  return {{"output", allowed_totals(scan, output.expected(), leeway)}};
}

std::vector<Baseline> baselines(const Case& subject, const Arrays& inputs) {
  const Scan scan = subject;
  if (!Segments(subject).is_plain())
    return segmented_scan_baselines(scan, subject, inputs.at("input").size());
  require_cub_agrees(scan, inputs.at("input"));
  const Baseline way{GPUPRIM_CUB_CALL(cub_scan, scan)};
  if (is_narrow(scan.type)) return {way};
  return {way, in_place(way)};
}

const Axis& mode_axis() {
  static const Axis axis{.name = "mode",
                         .default_value = "exclusive",
                         .help = "whether a scan's result includes the item itself",
                         .choices = {"exclusive", "inclusive"},
                         .in_profiles = Axis::InProfiles::unless_default,
                         .variables = [](const Case& subject) {
                           return Variables{{"inclusive", subject.is("mode", "inclusive")}};
                         }};
  return axis;
}

}  // namespace

Scan::Scan(const Case& subject) : Arithmetic(subject), inclusive(subject.is("mode", "inclusive")) {}

Primitive scan_primitive() {
  return {
      .name = "scan",
      .summary =
          std::string("output[i] is the `op` of the items before i, and of item i too if `mode` is "
                      "inclusive. It starts from the operator's identity, and integer sums wrap.")
              .append(segments_summary),
      .axes = {&type_axis(), &result_type_axis(), &op_axis(), &mode_axis(), &row_axis(),
               &segments_axis()},
      .choices = {{"op", {"sum", "min", "max"}}},
      .settle = settle_arithmetic,
      .adapt_recipe = adapt_to_operator,
      .extra_inputs = segment_inputs,
      .outputs = outputs,
      .yield = Yield::totals,
      .reference = reference,
      .has_numpy_rules = true,
      .rounds = sums_floats,
      .algorithms = algorithms(),
      .baselines = baselines,
      .scrutiny = {.rare_paths = single_pass_rare_paths(), .is_surveyed = true}};
}

}  // namespace gpuprim
