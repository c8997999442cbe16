#include "primitives/baseline.hpp"

#include <atomic>
#include <cmath>

#include "base/errors.hpp"
#include "base/parallel.hpp"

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

void require_plain_order(const Array& items) {
  if (!is_float(items.type())) return;
  std::atomic<bool> found = false;
  with_type(items.type(), [&]<class T>(T /*zero*/) {
    const auto numbers = items.items<const T>();
    for_each_block(numbers.size(), [&](Block block) {
      for (const T item : numbers.subspan(block.begin, block.end - block.begin)) {
        if (std::isnan(item) || (item == 0 && std::signbit(item))) found = true;
      }
    });
  });
  if (found) throw Unsupported("the input has -0 or NaN, which CUB does not order by totalOrder");
}

}  // namespace gpuprim
