#include "os/files.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "os/memory.hpp"

namespace gpuprim {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void fail(std::string_view action, const std::string& path, int code = errno) {
  throw InputError("cannot {} {}: {}", action, path, std::generic_category().message(code));
}

/// A temporary file beside its target, which is removed unless it replaces the target.
class Draft {
 public:
  explicit Draft(const std::string& path) : path_(path) {
    std::error_code error;
    target_ = fs::weakly_canonical(path, error);  // through links, so that they survive
    if (error) fail("write", path, error.value());
    if (fs::exists(target_, error)) {
      if (!fs::is_regular_file(target_, error)) {
        throw InputError("cannot write {}: it is not a regular file", path);
      }
      if (access(target_.c_str(), W_OK) != 0) fail("write", path);
    }
    draft_ = target_.parent_path() / fmt::format(".gpuprim-{}.tmp", getpid());
    file_.reset(std::fopen(draft_.c_str(), "wb"));
    if (!file_) fail("write", path);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(draft_.c_str()); }

  void write(std::string_view part) {
    if (std::fwrite(part.data(), 1, part.size(), file_.get()) != part.size()) fail("write", path_);
  }

  void commit() {
    if (std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0 ||
        std::rename(draft_.c_str(), target_.c_str()) != 0) {
      fail("write", path_);
    }
  }

 private:
  std::string path_;
  fs::path target_;
  fs::path draft_;
  File file_;
};

}  // namespace

std::string read_file(const std::string& path, std::uint64_t most_bytes) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) fail("read", path);
  std::string content;
  const auto reserve = [&](std::uint64_t bytes) {
    try {
      require_host_memory(bytes);
      content.reserve(bytes);
    } catch (const std::exception&) {
      throw Unsupported("out of host memory: needed {} to read {}", byte_size_text(bytes), path);
    }
  };
  std::error_code unknown_size;
  if (const auto size = fs::file_size(path, unknown_size); !unknown_size && size <= most_bytes)
    reserve(size);
  std::array<char, 1 << 16> chunk{};
  while (std::feof(file.get()) == 0) {
    const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), file.get());
    // A pipe has no size, and may have no end.
    if (content.size() + size > content.capacity()) reserve(2 * (content.size() + size));
    content.append(chunk.data(), size);
    if (std::ferror(file.get()) != 0) fail("read", path);
    if (content.size() > most_bytes) {
      throw InputError("{} is larger than the limit of {} MiB", path, most_bytes >> 20);
    }
  }
  return content;
}

std::string lasting_copy(const std::string& path) {
  std::error_code missing;
  if (!fs::is_other(path, missing) && !path.starts_with("/dev/std") &&
      !path.starts_with("/dev/fd/") && !path.starts_with("/proc/self/"))
    return "";
  const std::string bytes = read_file(path);
  const int descriptor = memfd_create("input", MFD_CLOEXEC);  // It stays open on purpose.
  const std::string copy = fmt::format("/proc/{}/fd/{}", getpid(), descriptor);
  const File file(std::fopen(copy.c_str(), "wb"));
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0)
    fail("keep a copy of", path);
  return copy;
}

void replace_file(const std::string& path, std::initializer_list<std::string_view> parts) {
  Draft draft(path);
  for (const std::string_view part : parts) draft.write(part);
  draft.commit();
}

void append_to_file(const std::string& path, std::string_view text) {
  const File file(std::fopen(path.c_str(), "ab"));
  if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fflush(file.get()) != 0 || fdatasync(fileno(file.get())) != 0)
    fail("write", path);
}

void require_writable(const std::string& path) { const Draft trial(path); }

void make_directories(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("create", path, error.value());
}

std::string beside(const std::string& file, const std::string& path) {
  return fs::path(file).parent_path() / path;
}

std::string canonical_path(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::current_path() / path, error);
  return error ? path : resolved.string();
}

bool has_content(const std::string& path) {
  std::error_code missing;
  return fs::file_size(path, missing) != 0 && !missing;
}

bool is_same_file(const std::string& one, const std::string& other) {
  std::error_code missing;
  return fs::equivalent(one, other, missing);
}

TemporaryFolder::TemporaryFolder() : path_(fs::temp_directory_path() / "gpuprim-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) fail("create", path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace gpuprim
