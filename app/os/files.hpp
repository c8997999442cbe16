#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>

// Every function here reports a failure as an InputError that names the path.
namespace gpuprim {

std::string read_file(const std::string& path,
                      std::uint64_t most_bytes = std::numeric_limits<std::uint64_t>::max());

/// A pipe can be read only once, and /dev/stdin means another file in each process. For such a path
/// this reads it, and returns a path at which any process finds the bytes until this one ends. For
/// any other it returns an empty one.
std::string lasting_copy(const std::string& path);

/// Readers see the old file or the whole new one, never a part.
void replace_file(const std::string& path, std::initializer_list<std::string_view> parts);

/// Adds to the end of a file, and returns when the text is on the disk.
void append_to_file(const std::string& path, std::string_view text);

/// Finds out now whether replace_file would work, and leaves any file there as it is.
void require_writable(const std::string& path);

void make_directories(const std::string& path);

/// Where `path` is, when it is written inside `file`.
std::string beside(const std::string& file, const std::string& path);

/// Absolute, and through any links. The file need not exist.
std::string canonical_path(const std::string& path);

/// Whether there is a file with anything in it.
bool has_content(const std::string& path);

bool is_same_file(const std::string& one, const std::string& other);

/// A new folder that is removed, with all in it, with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string file(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace gpuprim
