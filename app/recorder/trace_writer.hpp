#pragma once

#include <cstdio>
#include <set>

#include "operation.hpp"

namespace gpuprim::recorder {

/// Writes one device's work into the folder that `gpuprim capture` names in the environment, as two
/// files: lines of JSON, and the bytes that they refer to. capture/trace.cpp reads them. A line is
/// written after its bytes, so the files are whole up to wherever the program dies.
class TraceWriter {
 public:
  TraceWriter(const std::string& device_name, bool is_robust);

  std::uint64_t most_bytes() const { return most_bytes_; }
  /// Whether it will take no more work.
  bool is_closed() const { return is_closed_; }
  /// Submissions that have a dispatch count from 1. The others go with the next that has one.
  bool takes(std::uint64_t submission, bool computes);

  void write(std::uint64_t submission, const std::vector<Operation>& operations);
  /// For the user, once.
  void note(const std::string& text);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  using File = std::unique_ptr<std::FILE, Close>;

  /// The number of the content that has these bytes. Each chunk of them is stored once.
  std::uint64_t store(std::span<const std::byte> bytes);
  void describe(const Pipeline& pipeline);
  void write_line(const std::string& line);
  void give_up(const std::string& reason);

  std::string folder_;
  std::uint64_t first_submission_ = 1;
  std::uint64_t last_submission_ = 0;
  std::uint64_t most_bytes_ = 0;
  File lines_;
  File data_;
  std::uint64_t data_bytes_ = 0;
  /// Of all processes' traces.
  std::uint64_t folder_bytes_ = 0;
  bool is_closed_ = false;
  bool is_full_ = false;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> chunks_;
  std::map<std::vector<std::uint64_t>, std::uint64_t> contents_;
  std::set<std::uint64_t> pipelines_;
  std::set<std::string> notes_;
};

}  // namespace gpuprim::recorder
