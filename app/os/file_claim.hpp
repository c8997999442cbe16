#pragma once

#include <string>

namespace gpuprim {

/// The sole right to write a file, among the processes that ask for it. It ends with this object or
/// with its process, however that ends. The file itself is not touched, and need not exist.
class FileClaim {
 public:
  /// Throws InputError if another process has it.
  explicit FileClaim(const std::string& path);
  FileClaim(const FileClaim&) = delete;
  FileClaim& operator=(const FileClaim&) = delete;
  ~FileClaim();

 private:
  /// A hidden file beside the claimed one, which is replaced whole and so cannot hold a lock.
  std::string lock_path_;
  int descriptor_ = -1;
};

}  // namespace gpuprim
