#pragma once

// CUB's sorts. They take `input` and any `input_values` to `output` and `values`.

#include <type_traits>

#include "plan/library_call.hpp"
#include "primitives/sort/sort.hpp"

namespace gpuprim {

/// Narrow keys are never given u64 values, so for them this names a sort that is built anyway.
template <class Key>
using WideValue = std::conditional_t<sizeof(Key) < 4, std::uint32_t, std::uint64_t>;

/// With `double_buffer`, CUB may overwrite the inputs. Each key width has a file of its own, so
/// that they compile in parallel. 16-bit keys are u16 or floats, in ascending order, with no values
/// or u32 ones.
int cub_radix_sort_16(LibraryCall& call, const Sort& sort, bool double_buffer);
int cub_radix_sort_32(LibraryCall& call, const Sort& sort, bool double_buffer);
int cub_radix_sort_64(LibraryCall& call, const Sort& sort, bool double_buffer);

/// It sorts the inputs in place, which is the form that CUB promises to be stable.
int cub_merge_sort(LibraryCall& call, const Sort& sort);

// The rest are for ascending sorts of u32 or f32 keys, with no values or u32 ones.

/// These two read `segment offsets`.
int cub_segmented_sort(LibraryCall& call, const Sort& sort);
int cub_segmented_radix_sort(LibraryCall& call, const Sort& sort, bool double_buffer);

/// Fills `packed keys` with each item's segment above the lowest `sort.bits.high` bits of its key,
/// so that a plain sort of those sorts every segment.
int cub_pack_keys(LibraryCall& call, const Sort& sort, ElementType packed);
/// Fills `output` with the keys in `sorted packed keys`.
int cub_unpack_keys(LibraryCall& call, const Sort& sort, ElementType packed);

}  // namespace gpuprim
