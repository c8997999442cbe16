// Which buffers a pass reads and writes. The first pass that moves keys reads the input, the last
// writes the output, and those between alternate with a spare buffer. Needs digits.glsl.

struct Route {
  Address source;
  Address target;
};

// `moving` has a bit for each pass that runs.
Route route_of(uint moving, Address input_buffer, Address output_buffer, Address spare) {
  bool is_first = (moving & ((1u << args.pass) - 1)) == 0;
  bool writes_output = bitCount(moving >> args.pass) % 2 == 1;
  return Route(is_first ? input_buffer : (writes_output ? spare : output_buffer),
               writes_output ? output_buffer : spare);
}

Route key_route(uint moving) {
  return route_of(moving, args.keys_in, args.keys_out, args.keys_spare);
}

const uint EVERY_PASS = ~0u >> (32 - PASSES);
const uint TILE = WORKGROUP * ITEMS;

uint tile_count() { return ceil_div(item_count(), TILE); }
