#include "os/file_claim.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/errors.hpp"
#include "os/files.hpp"

namespace gpuprim {

FileClaim::FileClaim(const std::string& path) {
  constexpr std::size_t longest_name = 240;
  const std::filesystem::path target = canonical_path(path);
  lock_path_ = target.parent_path() /
               fmt::format(".{}.lock", target.filename().string().substr(0, longest_name));
  // Where no file can be made, writing the claimed one fails too, and says why.
  while ((descriptor_ = open(lock_path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) >= 0) {
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(descriptor_);
      throw InputError("another run of gpuprim is writing {}; wait for it, or choose another file",
                       path);
    }
    // The last holder may have removed the file between our opening and locking it.
    struct stat held{};
    struct stat named{};
    if (fstat(descriptor_, &held) != 0 ||
        (stat(lock_path_.c_str(), &named) == 0 && held.st_ino == named.st_ino))
      return;
    close(descriptor_);
  }
}

FileClaim::~FileClaim() {
  if (descriptor_ < 0) return;
  unlink(lock_path_.c_str());
  close(descriptor_);
}

}  // namespace gpuprim
