#include "primitives/reference.hpp"

#include "data/errors.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "primitives/arithmetic.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

/// The valid items that reach the stage at `index`. Only a last stage's can be inexact.
Array input_of_stage(const std::vector<Stage>& stages, std::size_t index, const Array& input) {
  Array items = input.prefix(stages.front().subject.valid_count());
  for (const Stage& stage : std::span(stages).first(index)) {
    items = stage.primitive->reference(stage.subject, items, 0).at("output").low;
  }
  return items;
}

/// The upper of two middle items, below which lie the same items as below their mean.
std::uint64_t median_bits(const Array& input) {
  if (input.size() == 0) return 0;
  const Array copy(input.type(), input.size());
  std::ranges::copy(input.bytes(), copy.bytes().begin());
  return with_type(input.type(), [&]<class T>(T /*zero*/) {
    const auto items = copy.items<T>();
    std::ranges::nth_element(items, items.begin() + items.size() / 2, TotalLess{});
    return to_bits(items[items.size() / 2]);
  });
}

}  // namespace

Reference reference_of(const Case& subject, const Array& input, std::uint64_t sum_depth) {
  Reference all;
  Array items = input.prefix(subject.valid_count());
  for (const Stage& stage : stages_of(subject)) {
    const Reference own = stage.primitive->reference(stage.subject, items, sum_depth);
    for (const auto& [port, expected] : own) all[stage.output_name(port)] = expected;
    items = own.at("output").low;
  }
  return all;
}

Case with_median_resolved(Case subject, const Array& input) {
  if (!subject.is("below", "median")) return subject;
  const std::vector<Stage> stages = stages_of(subject);
  const auto first =
      std::ranges::find_if(stages, [](const Stage& stage) { return stage.subject.has("below"); });
  const Array items = input_of_stage(stages, first - stages.begin(), input);
  subject.values["below"] = threshold_text(subject.type(), median_bits(items));
  return subject;
}

void check_stage_inputs(const Case& subject, const Array& input) {
  const auto is_choosy = [](const Primitive* stage) { return stage->check_input != nullptr; };
  const std::vector<const Primitive*> primitives = stage_primitives(subject.primitive);
  const auto first = std::ranges::find_if(primitives, is_choosy);
  if (first == primitives.end()) return;
  // Any later one takes some of the same items.
  const std::size_t index = first - primitives.begin();
  const std::vector<Stage> stages = stages_of(with_median_resolved(subject, input));
  const auto check = [&] {
    (*first)->check_input(stages[index].subject, input_of_stage(stages, index, input));
  };
  if (index == 0) return check();
  at_place("among the items that reach " + stages[index].label, check);
}

}  // namespace gpuprim
