#include "primitives/common/lookback.hpp"

#include "base/errors.hpp"

namespace gpuprim {
namespace {

// The layout of args.states in kernels/lib/lookback.glsl. States are padded to 32 bytes, which is
// 12% faster on the H100 than packing them.
constexpr std::uint32_t header_bytes = 256;
constexpr std::uint32_t state_bytes = 32;

}  // namespace

void Waiting::bind(const Binder& bind) {
  bind(ticket, {"ticket", 0, 1, {0, 1}});
  bind(patience, {"patience", 0, 4096});
  bind(stall, fault_hook("stall", 1024));
}

void LookBack::bind(const Binder& bind) {
  Waiting::bind(bind);
  bind(gather, {"gather", 0, 1, {0, 1}});
}

void SinglePassLookBack::bind(const Binder& bind) {
  LookBack::bind(bind);
  bind(groups, grid_bound("groups", 0, {}));
}

std::vector<Params> lookback_stresses() {
  return {{{"gather", "0"}, {"stall", "2"}, {"patience", "2"}},
          {{"gather", "1"}, {"stall", "13"}, {"patience", "2"}}};
}

std::vector<Params> single_pass_rare_paths() {
  std::vector<Params> paths{
      // Persistent workgroups, with tiles to spare and with a tile that seems never to run.
      {{"count", "5000"}, {"groups", "3"}},
      {{"count", "12000"}, {"groups", "3"}, {"stall", "5"}, {"patience", "2"}},
      // The largest count that is small, and the next.
      {{"count", "3000"}, {"groups", "3"}, {"small_limit", "3000"}},
      {{"count", "3001"}, {"groups", "3"}, {"small_limit", "3000"}}};
  for (Params& path : paths) {
    path.insert({{"algorithm", "lookback"},
                 {"n", "12000"},
                 {"workgroup", "64"},
                 {"items", "4"},
                 {"distribution", "uniform"}});
  }
  return paths;
}

Constants waiting_constants(const PlanBuilder& builder, const Shape& shape, std::uint32_t patience,
                            std::uint32_t stall) {
  if (shape.emulated) {
    throw Unsupported("look-back needs a native subgroup, and the device emulates size {}",
                      shape.subgroup);
  }
  return {{"PATIENCE", patience},
          {"STALL", stall},
          {"HAS_ATOMICS64", builder.device().limits.atomics64},
          {"STATES_HEADER_BYTES", header_bytes},
          {"STATE_BYTES", state_bytes}};
}

Constants ticket_constants(const PlanBuilder& builder, const Shape& shape,
                           const Waiting& settings) {
  Constants constants = waiting_constants(builder, shape, settings.patience, settings.stall);
  // Software drivers give each thread a distant range of workgroups, and lavapipe 22.3 silently
  // ends the loop that would recompute the tiles between them.
  if (settings.ticket == 0 && builder.device().is_cpu_driver()) {
    throw Unsupported("ticket=0 needs workgroups that start in order, which a CPU device's do not");
  }
  constants["TICKET"] = settings.ticket;
  return constants;
}

Constants lookback_constants(const PlanBuilder& builder, const Shape& shape, LookBack& settings) {
  Constants constants = ticket_constants(builder, shape, settings);
  // A gather's work grows with the square of the tiles, so it is for small cases only.
  constexpr std::uint64_t most_items = std::uint64_t{1} << gather_count_bits;
  constexpr std::uint64_t most_tiles = std::uint64_t{1} << (32 - gather_count_bits);
  if (builder.capacity() > std::min(most_tiles * shape.tile(), most_items)) settings.gather = 0;
  constants["GATHER"] = settings.gather;
  return constants;
}

Slice add_fixed_states(PlanBuilder& builder, std::uint64_t count) {
  return builder.add_buffer("states", BufferRole::persistent, header_bytes + state_bytes * count);
}

Slice add_tile_states(PlanBuilder& builder, const Shape& shape) {
  const std::uint64_t tiles = ceil_div(builder.capacity(), shape.tile());
  // Parity tells this run's states from the last one's only if every run writes them all.
  if (builder.has_fixed_grid({shape.tile()})) return add_fixed_states(builder, tiles);
  const std::uint64_t bytes = header_bytes + state_bytes * tiles;
  const Slice states = builder.add_buffer("states", BufferRole::scratch, bytes);
  builder.clear(states, header_bytes, state_bytes, shape.tile());
  return states;
}

void dispatch_look_back(PlanBuilder& builder, const std::string& name, const std::string& path,
                        const Shape& shape, SinglePassLookBack& settings, Constants constants,
                        NamedArguments arguments) {
  const std::uint64_t tiles = ceil_div(builder.capacity(), shape.tile());
  if (!builder.is_indirect() || builder.has_rows() || tiles <= settings.groups) settings.groups = 0;
  if (settings.groups != 0) settings.ticket = 1;
  // One workgroup may come to take them all.
  constexpr std::uint64_t most_tiles_on_cpu = 128;
  if (settings.groups != 0 && builder.device().is_cpu_driver() && tiles > most_tiles_on_cpu)
    throw Unsupported(
        "groups takes at most {} tiles on a CPU device, which may cut long loops short",
        most_tiles_on_cpu);
  constants.merge(lookback_constants(builder, shape, settings));
  if (settings.groups == 0) {
    arguments.emplace_back("states", add_tile_states(builder, shape));
    builder.dispatch(name, shape.kernel(path, constants), {shape.tile()}, arguments);
    return;
  }
  constants["PERSISTENT"] = 1;
  arguments.emplace_back("states", add_fixed_states(builder, tiles));
  builder.dispatch_fixed(name, shape.kernel(path, constants), settings.groups, arguments);
}

}  // namespace gpuprim
