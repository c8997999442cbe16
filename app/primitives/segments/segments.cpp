#include "primitives/segments/segments.hpp"

#include <algorithm>
#include <limits>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "data/input_file.hpp"
#include "data/segment_lengths.hpp"

namespace gpuprim {
namespace {

constexpr std::uint64_t word_max = std::numeric_limits<std::uint32_t>::max();

Names parse_row(const std::string& text) {
  return normal_name(text) == "auto" ? Names{"auto"} : parse_numbers(text, 1, word_max);
}

std::string pattern_name(const std::string& value) {
  return normal_name(value.substr(0, value.find(':')));
}

bool names_pattern(const std::string& value) {
  return has(segment_pattern_names, pattern_name(value));
}

SegmentPattern pattern_of(const std::string& value) {
  return enum_named<SegmentPattern>("segments", pattern_name(value), segment_pattern_names);
}

Names parse_segments(const std::string& text) {
  if (!names_pattern(text)) return {text};
  const std::string name = pattern_name(text);
  const std::size_t colon = text.find(':');
  if (!has_scale(pattern_of(text))) {
    if (colon != std::string::npos) throw InputError("{} takes no number", name);
    return {name};
  }
  if (colon == std::string::npos) throw InputError("{0} needs a length, as in {0}:16", name);
  Names values = parse_numbers(text.substr(colon + 1), 1, word_max / 2);
  for (std::string& value : values) value = fmt::format("{}:{}", name, value);
  return values;
}

SegmentRecipe recipe_of(const Case& subject) {
  const Names parts = split(subject.values.at("segments"), ':');
  return {.pattern = pattern_of(parts[0]),
          .scale = parts.size() > 1 ? std::stoull(parts[1]) : 1,
          .items = subject.n(),
          .seed = subject.has("seed") ? subject.number("seed") : 1};
}

void adopt_offsets(Case& subject, const Array& numbers) {
  const auto offsets = numbers.items<const std::uint32_t>();
  if (offsets.size() < 2)
    throw InputError("offsets run from 0 to n, so there are at least two, and it has {}",
                     offsets.size());
  if (offsets[0] != 0) throw InputError("the offset at index 0 is {}, but must be 0", offsets[0]);
  if (const auto fall = std::ranges::is_sorted_until(offsets); fall != offsets.end()) {
    throw InputError("the offset at index {} is {}, which is less than the {} before it",
                     fall - offsets.begin(), *fall, *(fall - 1));
  }
  subject.values.emplace("n", std::to_string(offsets.back()));
  if (offsets.back() != subject.n()) {
    throw InputError("the last offset, at index {}, is {}, but must be n, which is {}",
                     offsets.size() - 1, offsets.back(), subject.n());
  }
}

/// `tune` and `subgroups` also run a case at other sizes, to which the file's offsets are cut or
/// stretched.
Array offsets_from_file(const Case& subject) {
  const std::string& path = subject.paths.at("segments");
  const Array array = read_table_file(path, subject.table.copy).items;
  if (content_hash(array) != subject.table.hash) throw CaseError("{} changed during the run", path);
  const auto offsets = array.items<std::uint32_t>();
  const std::uint32_t end = subject.n();
  for (std::uint32_t& offset : offsets) offset = std::min(offset, end);
  offsets.back() = end;
  return array;
}

/// Moves the first segment's length to the end. A shader that suits the lengths still does.
Array rotated(const Array& offsets) {
  const Array moved(ElementType::u32, offsets.size());
  const std::size_t last = offsets.size() - 1;
  for (std::size_t i = 0; i < last; ++i) moved.set_bits(i, offsets.bits(i + 1) - offsets.bits(1));
  moved.set_bits(last, offsets.bits(last));
  return moved;
}

Variables row_variables(const Case& subject) {
  const Segments segments = subject;
  const std::uint64_t whole = std::max<std::uint64_t>(subject.n(), 1);
  return {{"row", segments.row == 0 ? whole : segments.row}, {"rows", segments.count}};
}

Names rows_at_edges(std::uint64_t tile, std::uint64_t size) {
  Names rows;
  for (const std::uint64_t row :
       {std::uint64_t{1}, tile - 1, tile, tile + 1, 2 * tile + 4, size + 1})
    add_distinct(rows, std::to_string(std::max<std::uint64_t>(row, 1)));
  return rows;
}

/// The merge sort's windows are seven eighths of a tile.
Names segments_at_edges(std::uint64_t tile, std::uint64_t /*size*/) {
  return {"giant",
          "skewed",
          "ragged:1",
          fmt::format("ragged:{}", tile),
          fmt::format("edges:{}", tile),
          fmt::format("edges:{}", std::max<std::uint64_t>(tile / 8, 1))};
}

}  // namespace

Segments::Segments(const Case& subject) : has_offsets(subject.has_axis("segments")) {
  if (subject.has_axis("row")) {
    row = subject.number("row");
    count = count_for(subject.n());
  } else if (has_offsets) {
    count = subject.paths.contains("segments") ? subject.table.size - 1
                                               : segment_count(recipe_of(subject));
  }
}

const Axis& row_axis() {
  static const Axis axis{
      .name = "row",
      .kind = Axis::Kind::number,
      .help = "work on each row of this many items by itself; auto is a .npy file's last dimension",
      .parse = parse_row,
      .in_profiles = Axis::InProfiles::unless_default,
      .reach = Axis::Reach::layout,
      .can_be_shadowed = true,
      .takes_last_dimension = true,
      .edge_values = {"7", "64", "1500", "4100"},
      .manifest_edge_values = {"1", "32", "100", "128", "256", "768", "1000", "1024", "4096"},
      .values_at_edges = rows_at_edges,
      .variables = row_variables,
      .variable_names = {"row", "rows"}};
  return axis;
}

const Axis& segments_axis() {
  static const Axis axis{
      .name = "segments",
      .kind = Axis::Kind::path,
      .help =
          "work on each segment by itself: ragged:MEAN, skewed, giant, edges:PERIOD, or a file "
          "of offsets from 0 to n",
      .parse = parse_segments,
      .in_profiles = Axis::InProfiles::unless_default,
      .reach = Axis::Reach::layout,
      .can_be_shadowed = true,
      .names_table = [](const std::string& value) { return !names_pattern(value); },
      .adopt_table = adopt_offsets,
      .edge_values = {"ragged:16", "skewed", "giant"},
      .values_at_edges = segments_at_edges,
      .variables =
          [](const Case& subject) {
            const std::uint64_t count = Segments(subject).count;
            return Variables{{"segments", count},
                             {"mean_length", subject.n() / std::max<std::uint64_t>(count, 1)}};
          },
      .variable_names = {"segments", "mean_length"},
      .port = "offsets"};
  return axis;
}

void settle_segments(Case& subject) {
  if (!subject.has_axis("row")) return;
  if (subject.has_axis("segments")) {
    throw InputError(
        "row and segments exclude each other, but a {} has row {} and segments {}; give one of "
        "them",
        subject.primitive->name, subject.values.at("row"), subject.values.at("segments"));
  }
  at_place("row", [&] { return parse_row(subject.values.at("row")); });
}

std::vector<ExtraInput> segment_inputs(const Case& subject) {
  const Segments segments = subject;
  if (!segments.has_offsets) return {};
  const bool is_seeded = subject.has("seed") && !subject.paths.contains("segments");
  return {{.port = {.name = "offsets",
                    .type = ElementType::u32,
                    .capacity = segments.count + 1,
                    .is_payload = false,
                    .is_saved = true},
           .make =
               [subject](const Port& /*port*/, const Array& /*items*/) {
                 return subject.paths.contains("segments") ? offsets_from_file(subject)
                                                           : generate_offsets(recipe_of(subject));
               },
           .rearranged = is_seeded ? nullptr : rotated}};
}

SegmentList::SegmentList(const Segments& segments, const Arrays& inputs)
    : SegmentList(segments, inputs.at("input").size(),
                  segments.has_offsets ? inputs.at("offsets") : Array()) {}

SegmentList::SegmentList(const Segments& segments, std::size_t items, Array offsets)
    : items_(items),
      size_(segments.count_for(items_)),
      row_(segments.row == 0 ? items_ : segments.row),
      offsets_(std::move(offsets)) {}

std::size_t SegmentList::start(std::size_t index) const {
  return std::min(offsets_.size() == 0 ? index * row_ : offsets_.bits(index), items_);
}

std::size_t SegmentList::starts_before(std::size_t item) const {
  if (offsets_.size() == 0) return row_ == 0 ? 0 : ceil_div(item, row_);
  const auto starts = offsets_.items<const std::uint32_t>().first(size_);
  return std::ranges::lower_bound(starts, item) - starts.begin();
}

Segment SegmentList::around(std::size_t item) const { return (*this)[starts_before(item + 1) - 1]; }

void SegmentList::for_each(const std::function<void(Segment)>& work) const {
  // Each block takes the segments that start in it, and empty ones may start after the last item.
  for_each_block(items_ + 1, [&](Block block) {
    for (std::size_t index = starts_before(block.begin); index < size_ && start(index) < block.end;
         ++index)
      work((*this)[index]);
  });
}

SegmentList segments_of_second_input(const Case& second, std::size_t items) {
  Array offsets;
  for (const ExtraInput& input : segment_inputs(second)) {
    offsets = input.make(input.port, {});
    if (input.rearranged != nullptr) offsets = input.rearranged(offsets);
  }
  return {second, items, offsets};
}

}  // namespace gpuprim
