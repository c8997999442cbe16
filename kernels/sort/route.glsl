// Which buffers a pass reads and writes. The first pass that moves keys reads the input, the last
// writes the output, and those between alternate with a spare buffer. Needs digits.glsl.

struct Route {
  Address source;
  Address target;
};

// `moving` has a bit for each pass that runs.
Route route_of(uint moving, uint pass, Address input_buffer, Address output_buffer, Address spare) {
  bool is_first = (moving & ((1u << pass) - 1)) == 0;
  bool writes_output = bitCount(moving >> pass) % 2 == 1;
  return Route(is_first ? input_buffer : (writes_output ? spare : output_buffer),
               writes_output ? output_buffer : spare);
}

Route key_route(uint moving, uint pass) {
  return route_of(moving, pass, args.keys_in, args.keys_out, args.keys_spare);
}

#if CARGO_WORDS
Route value_route(uint moving, uint pass) {
  return route_of(moving, pass, args.values_in, args.values_out, args.values_spare);
}
#endif

const uint EVERY_PASS = ~0u >> (32 - PASSES);
// The bit of finish.comp, which counts as one more pass.
const uint FINISH = EVERY_PASS + 1;
const uint TILE = WORKGROUP * ITEMS;

uint tile_count() { return ceil_div(item_count(), TILE); }
// With no items at all, the first workgroup still writes the offsets.
bool is_spare_group() { return tile_index() >= max(tile_count(), 1); }
