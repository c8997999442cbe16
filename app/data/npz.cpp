#include "data/npz.hpp"

#include <zip.h>

#include <memory>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "data/npy.hpp"
#include "data/parts.hpp"
#include "os/memory.hpp"

namespace gpuprim {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using Member = std::unique_ptr<zip_file_t, decltype(&zip_fclose)>;

constexpr std::string_view ending = ".npy";

Archive open_archive(std::string_view bytes) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  if (source == nullptr) throw std::bad_alloc();
  Archive archive(zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
  if (archive) return archive;
  zip_source_free(source);
  throw InputError("not a whole .npz file: it is no ZIP archive, or it is cut short");
}

Names array_names(zip_t* archive) {
  Names names;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    const char* stored = zip_get_name(archive, index, 0);
    const std::string name = stored == nullptr ? "" : stored;
    if (name.ends_with(ending)) names.push_back(name.substr(0, name.size() - ending.size()));
  }
  return names;
}

std::string read_member(zip_t* archive, const std::string& name) {
  zip_stat_t status;
  const Member member(zip_fopen(archive, name.c_str(), 0), zip_fclose);
  if (!member || zip_stat(archive, name.c_str(), 0, &status) != 0)
    throw InputError("cannot unpack {}: {}", name, zip_strerror(archive));
  require_host_memory(status.size);
  // Reading to past the end makes the library compare the checksum.
  std::string bytes(status.size + 1, '\0');
  const zip_int64_t size = zip_fread(member.get(), bytes.data(), bytes.size());
  if (size < 0 || zip_fread(member.get(), &bytes.back(), 1) != 0)
    throw InputError("cannot unpack {}: {}", name, zip_file_strerror(member.get()));
  bytes.resize(size);
  return bytes;
}

}  // namespace

Array parse_npz(std::string_view archive, std::vector<std::uint64_t>& shape,
                const std::string& part) {
  const Archive opened = open_archive(archive);
  const Names names = array_names(opened.get());
  if (names.empty()) throw InputError("the archive holds no NumPy array");
  const Picked array = pick_array(names, part);
  return parse_npy(read_member(opened.get(), names[array.index] + std::string(ending)), shape,
                   array.rest);
}

}  // namespace gpuprim
