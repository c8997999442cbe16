#include "primitives/baseline.hpp"

#include <atomic>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "data/order.hpp"

namespace gpuprim {

Baseline in_place(Baseline baseline) {
  baseline.name += "-in-place";
  baseline.ping_pong = {{"input", "output"}};
  baseline.call = [apart = baseline.call](LibraryCall& call) {
    call.find = [find = call.find](std::string_view name) {
      return find(name == "output" ? "input" : std::string(name).c_str());
    };
    call.ended_in_input = true;
    return apart(call);
  };
  return baseline;
}

void require_wide_items(ElementType type) {
  if (is_narrow(type))
    throw Unsupported("for {} items, CUB is built for sums and sorts only", name_of(type));
}

void require_plain_order(const Array& items) {
  const ElementType type = items.type();
  if (!is_float(type)) return;
  std::atomic<bool> found = false;
  for_each_block(items.size(), [&](Block block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      if (is_nan(type, items.bits(i)) || items.bits(i) == sign_bit(type)) found = true;
    }
  });
  if (found) throw Unsupported("the input has -0 or NaN, which CUB does not order by totalOrder");
}

}  // namespace gpuprim
