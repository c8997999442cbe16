// What the sorts that compare keys share: the merge sort and the rank sort.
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

}  // namespace gpuprim
