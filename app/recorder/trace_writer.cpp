#include "trace_writer.hpp"

#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <chrono>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

namespace gpuprim::recorder {
namespace {

using Json = nlohmann::json;

using capture::chunk_bytes;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::uint64_t number_setting(const char* name) {
  return std::strtoull(setting(name).c_str(), nullptr, 10);
}

std::string line_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json span_json(Span span) { return {span.begin, span.end}; }

std::uint64_t bytes_in(const std::string& folder) {
  std::uint64_t bytes = 0;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(folder, gone)) {
    const std::uint64_t size = entry.file_size(gone);
    if (!gone) bytes += size;
  }
  return bytes;
}

}  // namespace

TraceWriter::TraceWriter(const std::string& device_name, bool is_robust)
    : folder_(setting(capture::folder_variable)),
      first_submission_(number_setting(capture::first_variable)),
      last_submission_(number_setting(capture::last_variable)),
      most_bytes_(number_setting(capture::bytes_variable)) {
  const std::string stem =
      folder_ + "/" + std::to_string(std::chrono::system_clock::now().time_since_epoch().count()) +
      "-" + std::to_string(getpid());
  if (!folder_.empty()) {
    data_.reset(std::fopen((stem + ".bin").c_str(), "wxe"));
    lines_.reset(std::fopen((stem + ".jsonl").c_str(), "wxe"));
  }
  is_closed_ = is_full_ = !data_ || !lines_;
  write_line(line_of({{"device", device_name}, {"robust", is_robust}}));
}

bool TraceWriter::takes(std::uint64_t submission, bool computes) {
  if (submission > last_submission_ && computes) {
    note("the recording ends after submission " + std::to_string(last_submission_) +
         ", and the program went on; --submits chooses others");
    is_closed_ = true;
  }
  return !is_closed_ && submission >= first_submission_ && submission <= last_submission_;
}

void TraceWriter::write_line(const std::string& line) {
  if (!lines_) return;
  std::fputs((line + '\n').c_str(), lines_.get());
  std::fflush(lines_.get());
}

void TraceWriter::note(const std::string& text) {
  if (notes_.insert(text).second) write_line(line_of({{"note", text}}));
}

void TraceWriter::give_up(const std::string& reason) {
  if (!is_full_) note(reason);
  is_closed_ = is_full_ = true;
}

std::uint64_t TraceWriter::store(std::span<const std::byte> bytes) {
  std::vector<std::uint64_t> places{bytes.size()};
  for (std::size_t at = 0; at < bytes.size() && !is_full_; at += chunk_bytes) {
    const auto chunk = bytes.subspan(at, std::min(chunk_bytes, bytes.size() - at));
    const XXH128_hash_t hash = XXH3_128bits(chunk.data(), chunk.size());
    const auto [known, is_new] = chunks_.try_emplace({hash.low64, hash.high64}, data_bytes_);
    places.push_back(known->second);
    if (!is_new) continue;
    data_bytes_ += chunk.size();
    folder_bytes_ += chunk.size();
    if (folder_bytes_ > most_bytes_) {
      give_up("the recording ends at its limit of " + std::to_string(most_bytes_) +
              " bytes; --max-bytes gives more, and --submits chooses what to record");
    } else if (std::fwrite(chunk.data(), 1, chunk.size(), data_.get()) != chunk.size() ||
               std::fflush(data_.get()) != 0) {
      give_up("the recording ends, since it cannot be written: " + std::string(strerror(errno)));
    }
  }
  const auto [known, is_new] = contents_.try_emplace(places, contents_.size());
  if (is_new && !is_full_) write_line(line_of({{"content", places}}));
  return known->second;
}

void TraceWriter::describe(const Pipeline& pipeline) {
  if (!pipelines_.insert(pipeline.id).second) return;
  const std::uint64_t code = store(std::as_bytes(std::span(pipeline.module->code)));
  if (is_full_) return;
  write_line(line_of({{"pipeline", pipeline.id},
                      {"code", code},
                      {"entry", pipeline.entry},
                      {"constants", pipeline.constants},
                      {"lanes", pipeline.subgroup},
                      {"problem", pipeline.problem}}));
}

void TraceWriter::write(std::uint64_t submission, const std::vector<Operation>& operations) {
  if (is_full_) return;
  folder_bytes_ = bytes_in(folder_);
  std::map<const std::byte*, std::uint64_t> stored;
  const auto snapshot_json = [&](const Snapshot& snapshot) {
    if (snapshot.bytes == nullptr) return Json();
    const auto [known, is_new] = stored.try_emplace(snapshot.bytes);
    if (is_new) known->second = store({snapshot.bytes, snapshot.span.bytes()});
    return Json{known->second, snapshot.span.begin};
  };
  Json list = Json::array();
  for (const Operation& operation : operations) {
    if (operation.pipeline) describe(*operation.pipeline);
    Json uses = Json::array();
    for (const Use& use : operation.uses) {
      uses.push_back({{"kind", use.kind},
                      {"place", {use.place.set, use.place.binding}},
                      {"span", span_json(use.span)},
                      {"buffer", use.buffer_start},
                      {"owner", use.buffer_id},
                      {"writable", use.may_write},
                      {"before", snapshot_json(use.before)},
                      {"after", snapshot_json(use.after)}});
    }
    list.push_back({{"kind", operation.kind},
                    {"pipeline", operation.pipeline ? operation.pipeline->id : 0},
                    {"groups", operation.groups},
                    {"words", operation.words},
                    {"uses", uses},
                    {"source", span_json(operation.source)},
                    {"target", span_json(operation.target)},
                    {"owner", operation.owner},
                    {"problem", operation.problem}});
  }
  const std::string line = line_of({{"submission", submission}, {"operations", list}});
  if (folder_bytes_ + line.size() > most_bytes_)
    give_up("the recording ends at its limit of " + std::to_string(most_bytes_) + " bytes");
  if (!is_full_) write_line(line);
}

}  // namespace gpuprim::recorder
