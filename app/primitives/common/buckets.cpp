#include "primitives/common/buckets.hpp"

namespace gpuprim {

const Axis& buckets_axis() {
  static const Axis axis{.name = "buckets",
                         .kind = Axis::Kind::number,
                         .default_value = "256",
                         .help = "of bucket-sort and histogram, from 1 to 65536",
                         .parse = numbers<1, 65536>,
                         .in_profiles = Axis::InProfiles::unless_default,
                         .edge_values = {"1", "256", "257", "65536"},
                         // As many bins as the least shared memory that Vulkan promises can hold.
                         .manifest_edge_values = {"4096"},
                         .limits_items = true,
                         .variables =
                             [](const Case& subject) {
                               return subject.has("buckets")
                                          ? Variables{{"buckets", subject.number("buckets")}}
                                          : Variables();
                             },
                         .variable_names = {"buckets"}};
  return axis;
}

}  // namespace gpuprim
