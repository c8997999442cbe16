#include "primitives/segments/baselines.hpp"

#include "base/errors.hpp"
#include "primitives/segments/cub.hpp"

namespace gpuprim {
namespace {

Buffer words(const std::string& name, std::uint64_t count) {
  return {.name = name, .bytes = 4 * count};
}

Baseline prepared(Baseline baseline, const Segments& segments, SegmentForm form,
                  std::uint64_t items) {
  prepare_segments(baseline, segments);
  if (form == SegmentForm::by_key) baseline.own_inputs.push_back(words("segment keys", items));
  return baseline;
}

std::string name_of(SegmentForm form) {
  const Names names{"cub", "cub-by-key", "cub-by-computed-key", "cub-fixed-size"};
  return names.at(static_cast<std::size_t>(form));
}

std::vector<SegmentForm> forms_by_key(const Segments& segments) {
  if (segments.has_offsets) return {SegmentForm::by_key};
  return {SegmentForm::by_key, SegmentForm::by_computed_key};
}

/// Each type and operator would add to the time of a build.
void require_built(const Arithmetic& arithmetic) {
  if (arithmetic.op != Operator::sum || bytes_of(arithmetic.type) != 4 ||
      arithmetic.result_type != arithmetic.type)
    throw Unsupported("for rows and segments, CUB is built for sums of 32-bit items only");
}

}  // namespace

void prepare_segments(Baseline& baseline, const Segments& segments) {
  baseline.before.insert(baseline.before.begin(), GPUPRIM_CUB_CALL(cub_prepare_segments, segments));
  baseline.own_inputs.push_back(words("segment offsets", segments.count + 1));
}

std::vector<Baseline> segmented_scan_baselines(const Scan& scan, const Segments& segments,
                                               std::uint64_t items) {
  require_built(scan);
  const bool floats = is_float(scan.type);
  const bool inclusive = scan.inclusive;
  std::vector<SegmentForm> forms = forms_by_key(segments);
  forms.push_back(SegmentForm::by_offsets);
  std::vector<Baseline> all;
  for (const SegmentForm form : forms) {
    const Baseline way =
        prepared({.call = GPUPRIM_CUB_CALL(cub_segmented_scan, segments, form, floats, inclusive),
                  .name = name_of(form),
                  .items_per_addition = 128},
                 segments, form, items);
    all.insert(all.end(), {way, in_place(way)});
  }
  return all;
}

std::vector<Baseline> segmented_reduce_baselines(const Arithmetic& arithmetic,
                                                 const Segments& segments, std::uint64_t items) {
  require_built(arithmetic);
  const bool floats = is_float(arithmetic.type);
  const auto baseline = [&](SegmentForm form) {
    // By offsets, one workgroup adds up a whole segment.
    return prepared({.call = GPUPRIM_CUB_CALL(cub_segmented_reduce, segments, form, floats),
                     .name = name_of(form),
                     .items_per_addition = 128},
                    segments, form, items);
  };
  std::vector<Baseline> all{baseline(SegmentForm::by_offsets)};
  if (segments.row != 0 && items != 0 && items % segments.row == 0)
    all.push_back(baseline(SegmentForm::fixed_size));
  for (const SegmentForm form : forms_by_key(segments)) {
    Baseline& by_key = all.emplace_back(baseline(form));
    by_key.after = GPUPRIM_CUB_CALL(cub_spread_totals, segments);
    by_key.own_buffers.insert(by_key.own_buffers.end(),
                              {words("run keys", segments.count),
                               words("run totals", segments.count), words("run count", 1)});
  }
  return all;
}

}  // namespace gpuprim
