// What the sorts that compare keys share: the merge sort, the rank sort and the interpolation sort.
#include "primitives/sort/plans.hpp"

namespace gpuprim {

Constants comparison_constants(const Sort& sort) {
  Constants constants = element_constants(sort.key_type);
  constants.insert({{"DESCENDING", sort.descending},
                    {"SORT_VALUE_WORDS", sort.value_type ? bytes_of(*sort.value_type) / 4 : 0},
                    {"INDEX_VALUES", sort.gives_indices},
                    {"PARTIAL_KEYS", !sort.is_on_whole_keys}});
  return constants;
}

NamedArguments key_mask_arguments(const Sort& sort) {
  const std::uint32_t width = sort.bits.width();
  const std::uint64_t mask =
      width == 0 ? 0 : ~0ULL >> (64 - width) << (sort.bits.low + pad_bits(sort.key_type));
  return {{"key_mask_low", static_cast<std::uint32_t>(mask)},
          {"key_mask_high", static_cast<std::uint32_t>(mask >> 32)}};
}

NamedArguments merge_arguments(PlanBuilder& builder, const Sort& sort, bool has_passes) {
  const Slice unused = builder.port("output");
  const auto spare = [&](const std::string& name, std::optional<ElementType> type) {
    if (!has_passes || !type) return unused;
    return builder.add_item_buffer(name, bytes_of(*type));
  };
  const bool has_values = sort.value_type && !sort.gives_indices;
  NamedArguments arguments{
      {"keys_in", builder.port("input")},
      {"keys_out", sort.gives_indices ? spare("keys", sort.key_type) : builder.port("output")},
      {"keys_alternate", spare("spare keys", sort.key_type)},
      {"values_in", has_values ? builder.port("input_values") : unused},
      {"values_out", builder.port(has_values ? "values" : "output")},
      {"values_alternate", spare("spare values", sort.value_type)},
      {"kept", sort.kept}};
  std::ranges::copy(key_mask_arguments(sort), std::back_inserter(arguments));
  return arguments;
}

}  // namespace gpuprim
