#include "primitives/catalogue.hpp"

namespace gpuprim {
namespace {

void plan_copy(PlanBuilder& builder, const Case& subject, const Shape& shape,
               const Tuning& /*tuning*/) {
  builder.dispatch("copy", shape.kernel("copy/copy.comp", element_constants(subject.type())),
                   {shape.tile()},
                   {{"source", builder.port("input")}, {"target", builder.port("output")}});
}

Reference reference(const Case& /*subject*/, const Array& input, std::uint64_t /*sum_depth*/) {
  return {{"output", Expected::exactly(input)}};
}

}  // namespace

Primitive copy_primitive() {
  return {.name = "copy",
          .axes = {"type"},
          .algorithms = {{"tiles", tile_parameters({2, 4, 8, 16}), plan_copy}},
          .outputs = one_output_per_item,
          .reference = reference};
}

}  // namespace gpuprim
