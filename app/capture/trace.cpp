#include "capture/trace.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <filesystem>
#include <ranges>
#include <set>
#include <utility>

#include "base/errors.hpp"
#include "measure/json.hpp"
#include "shaders/instructions.hpp"
#include "shaders/module_facts.hpp"

namespace gpuprim::capture {
namespace {

Span span_from(const Json& json) {
  const std::uint64_t begin = json.at(0);
  return {begin, begin + (json.at(1).get<std::uint64_t>() - begin) / 4 * 4};
}

std::optional<Snapshot> snapshot_from(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return Snapshot{json.at(0), json.at(1)};
}

/// Dawn asks for maximal reconvergence in every shader, and Debian 12's SPIRV-Tools refuses that.
/// It matters only to subgroup operations. Returns whether there was any to remove.
bool remove_reconvergence(Spirv& code) {
  constexpr std::uint32_t maximally_reconverges = 6023;
  Spirv kept(code.begin(), code.begin() + 5);
  for_each_instruction(code, [&](spv::Op op, std::span<const std::uint32_t> words) {
    if ((op == spv::OpExtension && text_of(words) == "SPV_KHR_maximal_reconvergence") ||
        (op == spv::OpExecutionMode && words.size() == 2 && words[1] == maximally_reconverges))
      return;
    kept.insert(kept.end(), words.data() - 1, words.data() + words.size());
  });
  return std::exchange(code, kept).size() != kept.size();
}

bool is_too_new(const Spirv& code) {
  try {
    require_valid(code, {});
    return false;
  } catch (const std::runtime_error&) {
    return true;
  }
}

void study(Pipeline& pipeline) {
  pipeline.lacks_reconvergence = is_too_new(pipeline.code) && remove_reconvergence(pipeline.code);
  for_each_instruction(pipeline.code, [&](spv::Op op, std::span<const std::uint32_t> words) {
    pipeline.has_narrow_numbers |=
        op == spv::OpExtInst && words.size() > 3 && words[3] == GLSLstd450UnpackHalf2x16;
    if (op != spv::OpCapability || words.empty()) return;
    pipeline.has_narrow_numbers |= words[0] == spv::CapabilityStorageBuffer16BitAccess ||
                                   words[0] == spv::CapabilityUniformAndStorageBuffer16BitAccess ||
                                   words[0] == spv::CapabilityStorageBuffer8BitAccess ||
                                   words[0] == spv::CapabilityUniformAndStorageBuffer8BitAccess;
    pipeline.uses_subgroups |= (words[0] >= spv::CapabilityGroupNonUniform &&
                                words[0] <= spv::CapabilityGroupNonUniformQuad) ||
                               words[0] == spv::CapabilitySubgroupBallotKHR;
    pipeline.takes_addresses |= words[0] == spv::CapabilityPhysicalStorageBufferAddresses;
    pipeline.has_wide_numbers |=
        words[0] == spv::CapabilityInt64 || words[0] == spv::CapabilityFloat64;
  });
  try {
    pipeline.interface = reflect(pipeline.code, {.path = "the shader", .user = pipeline.shader});
  } catch (const CaseError& error) {
    pipeline.problem = fmt::format("is beyond a manifest ({})", error.what());
    return;
  }
  std::erase_if(pipeline.shader.constants, [&](const auto& constant) {
    return !pipeline.interface->constants.contains(constant.first);
  });
  if (pipeline.interface->push_bytes() > push_constant_bytes)
    pipeline.problem = fmt::format("has over {} bytes of push constants", push_constant_bytes);
}

bool holds_address(const Use& use) {
  return use.declared != nullptr &&
         std::ranges::count(use.declared->members, "address", &ShaderInterface::Member::scalar) > 0;
}

/// Keeps only what the shader really uses.
void fit_to_shader(Operation& dispatch, const ShaderInterface& shader) {
  dispatch.words.resize(ceil_div(shader.push_bytes(), 4));
  std::erase_if(dispatch.uses, [&](const Use& use) {
    return use.kind == UseKind::address
               ? use.place.binding + 2 > dispatch.words.size()
               : use.kind == UseKind::descriptor && !shader.descriptors.contains(use.place);
  });
  for (Use& use : dispatch.uses) {
    if (use.kind == UseKind::address) std::fill_n(&dispatch.words[use.place.binding], 2, 0);
    if (use.kind != UseKind::descriptor) continue;
    use.declared = &shader.descriptors.at(use.place);
    use.writes = use.declared->is_written;
  }
  const auto count = [&](UseKind kind) -> std::size_t {
    return std::ranges::count(dispatch.uses, kind, &Use::kind);
  };
  if (count(UseKind::descriptor) < shader.descriptors.size()) {
    dispatch.problem =
        "has a descriptor that is null, sparse, an inline uniform block or in a descriptor buffer";
  } else if (std::ranges::any_of(dispatch.uses, holds_address) ||
             (dispatch.pipeline->takes_addresses && dispatch.uses.size() <= 1 &&
              count(UseKind::address) == 0)) {
    dispatch.problem = "takes device addresses from a buffer, and not from its push constants";
  }
}

}  // namespace

class Trace::Parser {
 public:
  explicit Parser(Trace& trace) : trace_(&trace) {}

  void add_line(const Json& line) {
    if (line.contains("device")) {
      trace_->device = line.at("device");
      trace_->is_robust = line.at("robust");
    } else if (line.contains("note")) {
      trace_->notes.push_back(line.at("note"));
    } else if (line.contains("content")) {
      const std::vector<std::uint64_t> numbers = line.at("content");
      trace_->contents_.push_back({numbers.at(0), {numbers.begin() + 1, numbers.end()}});
    } else if (line.contains("pipeline")) {
      add_pipeline(line);
    } else {
      for (const Json& operation : line.at("operations"))
        add_operation(operation, line.at("submission"));
    }
  }

  void finish() {
    for (Operation& operation : trace_->operations) {
      for (Use& use : operation.uses) add_changes(use);
      // What goes through an address is known only by its effect.
      for (Use& use : operation.uses) {
        if (use.kind == UseKind::address)
          use.writes = !use.is_unchanged() || operation.changes_nothing();
      }
      if (!operation.is_dispatch()) continue;
      operation.signature = number_of(operation, true);
      operation.shape = number_of(operation, false);
    }
  }

 private:
  void add_pipeline(const Json& line) {
    const std::size_t module = line.at("code");
    const auto pipeline = std::make_shared<Pipeline>(
        Pipeline{.module = module,
                 .code = trace_->words({module, 0}, {0, trace_->contents_.at(module).bytes}),
                 .shader = {.entry = line.at("entry"), .constants = line.at("constants")},
                 .pinned_subgroup = line.at("lanes"),
                 .problem = line.at("problem")});
    // A program may make the same pipeline again and again.
    const auto [known, is_new] =
        distinct_.try_emplace({module, pipeline->shader, pipeline->pinned_subgroup}, pipeline);
    if (is_new) study(*pipeline);
    pipelines_[line.at("pipeline")] = known->second;
  }

  void add_operation(const Json& json, std::uint64_t submission) {
    Operation operation{.kind = json.at("kind"),
                        .submission = submission,
                        .pipeline = pipelines_[json.at("pipeline")],
                        .groups = json.at("groups"),
                        .words = json.at("words"),
                        .source = span_from(json.at("source")),
                        .target = span_from(json.at("target"))};
    std::vector<Operation>& all = trace_->operations;
    // A semaphore or a fence may lie between two submissions.
    const bool is_barrier = operation.kind == OperationKind::barrier;
    const bool starts_submission = !all.empty() && all.back().submission != submission;
    if (is_barrier || starts_submission) ++epoch_;
    if (starts_submission || (is_barrier && operation.words.at(0) != 0)) grid_epoch_ = epoch_;
    if (is_barrier) return;
    operation.epoch = epoch_;
    operation.grid_epoch = grid_epoch_;
    std::set<Span>& used = used_[json.at("owner")];
    operation.is_first_clear =
        operation.kind == OperationKind::fill && operation.words.at(0) == 0 &&
        std::ranges::none_of(used, [&](Span each) { return each.overlaps(operation.target); });
    used.insert(operation.target);
    for (const Json& each : json.at("uses")) {
      const Span span = span_from(each.at("span"));
      used_[each.at("owner")].insert(span);
      operation.uses.push_back({.kind = each.at("kind"),
                                .place = {each.at("place").at(0), each.at("place").at(1)},
                                .reach = span,
                                .span = span,
                                .buffer = each.at("buffer"),
                                .before = snapshot_from(each.at("before")),
                                .after = snapshot_from(each.at("after")),
                                .writes = each.at("writable")});
    }
    if (const auto& pipeline = operation.pipeline) {
      if (pipeline->interface) fit_to_shader(operation, *pipeline->interface);
      if (!pipeline->problem.empty()) operation.problem = pipeline->problem;
    }
    if (!json.at("problem").get<std::string>().empty()) operation.problem = json.at("problem");
    for (const Use& use : operation.uses) {
      if (use.kind == UseKind::address) addresses_.insert(use.span.begin);
    }
    all.push_back(std::move(operation));
  }

  void add_changes(Use& use) const {
    const auto next = addresses_.upper_bound(use.span.begin);
    if (use.kind == UseKind::address && next != addresses_.end())
      use.span.end = std::min(use.span.end, *next);
    if (!use.writes) {
      use.changed = Span();
    } else if (use.before && use.after) {
      use.changed = trace_->difference(*use.before, *use.after, use.span);
    }
  }

  std::size_t number_of(const Operation& dispatch, bool with_words) {
    std::vector<std::uint64_t> numbers(dispatch.groups.begin(), dispatch.groups.end());
    numbers.push_back(with_words ? 1 : 0);
    if (with_words) numbers.insert(numbers.end(), dispatch.words.begin(), dispatch.words.end());
    for (const Use& use : dispatch.uses) numbers.push_back(use.span.bytes());
    return signatures_.try_emplace({dispatch.pipeline.get(), numbers}, signatures_.size() + 1)
        .first->second;
  }

  Trace* trace_;
  std::uint64_t epoch_ = 0;
  std::uint64_t grid_epoch_ = 0;
  std::map<std::uint64_t, std::shared_ptr<const Pipeline>> pipelines_;
  std::map<std::tuple<std::size_t, UserShader, std::uint32_t>, std::shared_ptr<const Pipeline>>
      distinct_;
  /// By buffer.
  std::map<std::uint64_t, std::set<Span>> used_;
  std::set<std::uint64_t> addresses_;
  std::map<std::pair<const Pipeline*, std::vector<std::uint64_t>>, std::size_t> signatures_;
};

Trace::Trace(const std::string& path)
    : data_path_(std::filesystem::path(path).replace_extension(".bin")) {
  data_.rdbuf()->pubsetbuf(nullptr, 0);
  data_.open(data_path_, std::ios::binary);
  Parser parser(*this);
  std::ifstream lines(path);
  for (std::string line; std::getline(lines, line) && !lines.eof();)
    parser.add_line(Json::parse(line));
  parser.finish();
}

bool Trace::covers(const std::optional<Snapshot>& snapshot, Span span) const {
  return snapshot &&
         Span{snapshot->origin, snapshot->origin + contents_.at(snapshot->content).bytes}.holds(
             span);
}

Array Trace::read(Snapshot snapshot, Span span, ElementType type) const {
  Array items(type, span.bytes() / bytes_of(type));
  std::uint64_t at = span.begin - snapshot.origin;
  for (std::span rest = items.bytes(); !rest.empty();) {
    const std::size_t size = std::min(rest.size(), chunk_bytes - at % chunk_bytes);
    data_.seekg(contents_.at(snapshot.content).chunks.at(at / chunk_bytes) + at % chunk_bytes);
    if (!data_.read(reinterpret_cast<char*>(rest.data()), size))
      throw InputError("cannot read {}", data_path_);
    rest = rest.subspan(size);
    at += size;
  }
  return items;
}

Words Trace::words(Snapshot snapshot, Span span) const {
  const Array array = read(snapshot, span);
  const auto items = array.items<const std::uint32_t>();
  return {items.begin(), items.end()};
}

Span Trace::difference(Snapshot one, Snapshot other, Span span) const {
  std::vector<Span> parts;
  for (std::uint64_t at = span.begin; at < span.end && one != other;) {
    const std::uint64_t chunk = (at - one.origin) / chunk_bytes;
    const Span part{at, std::min(span.end, one.origin + (chunk + 1) * chunk_bytes)};
    if (one.origin != other.origin ||
        contents_.at(one.content).chunks.at(chunk) != contents_.at(other.content).chunks.at(chunk))
      parts.push_back(part);
    at = part.end;
  }
  Span found;
  for (const Span part : parts) {
    const Words old = words(one, part);
    const auto equal = std::ranges::mismatch(old, words(other, part)).in1 - old.begin();
    found = {part.begin + 4 * equal, part.end};
    if (found.bytes() != 0) break;
  }
  if (found.bytes() == 0) return {};
  for (const Span part : std::views::reverse(parts)) {
    const Words old = words(one, part);
    const auto equal =
        std::mismatch(old.rbegin(), old.rend(), words(other, part).rbegin()).first - old.rbegin();
    found.end = part.end - 4 * equal;
    if (found.end != part.begin) break;
  }
  return found;
}

Names traces_in(const std::string& folder) {
  Names paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".jsonl") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace gpuprim::capture
