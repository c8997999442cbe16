#include "primitives/primitive.hpp"

namespace gpuprim {
namespace {

void plan_copy(PlanBuilder& builder, const Case& subject, const Shape& shape,
               TileOnly /*settings*/) {
  builder.dispatch("copy", shape.kernel("copy/copy.comp", element_constants(subject.type())),
                   {shape.tile()},
                   {{"source", builder.port("input")}, {"target", builder.port("output")}});
}

std::vector<Port> outputs(const Case& subject) { return {{"output", subject.type(), subject.n()}}; }

Reference reference(const Case& /*subject*/, const Arrays& inputs, const Leeway& /*leeway*/) {
  return {{"output", Expected::exactly(inputs.at("input"))}};
}

}  // namespace

Primitive copy_primitive() {
  return {.name = "copy",
          .summary = "output is a copy of the input.",
          .axes = {&type_axis()},
          .outputs = outputs,
          .reference = reference,
          .is_identity = true,
          .algorithms = {
              with_settings<TileOnly>({"tiles", tile_parameters({2, 4, 8, 16})}, plan_copy)}};
}

}  // namespace gpuprim
