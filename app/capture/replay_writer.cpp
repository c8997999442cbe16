#include <filesystem>

#include "base/errors.hpp"
#include "capture/replay.hpp"
#include "measure/json.hpp"
#include "os/files.hpp"

namespace gpuprim::capture {
namespace {

/// More go into a file of their own.
constexpr std::size_t most_listed_words = 256;

/// One line for each key, and for each entry of a list of steps.
std::string laid_out(const Json& root) {
  Names lines;
  for (const auto& [key, value] : root.items()) {
    Names steps;
    for (const Json& step : value) steps.push_back(json_text(step));
    const bool has_steps = value.is_array() && !value.empty() && value.front().is_object();
    lines.push_back(
        fmt::format("  \"{}\": {}", key,
                    has_steps ? "[\n    " + join(steps, ",\n    ") + "\n  ]" : json_text(value)));
  }
  return "{\n" + join(lines, ",\n") + "\n}\n";
}

}  // namespace

class Replay::Writer {
 public:
  Writer(const Replay& replay, const Terms& terms)
      : replay_(&replay), trace_(replay.trace_), match_(&replay.match_), terms_(&terms) {
    root_["primitive"] = match_->subject.primitive ? match_->subject.primitive->name : "FILL IN";
    if (match_->subject.primitive) add_contract();
    if (trace_->is_robust) root_["robust"] = true;
    for (const Region& region : replay.regions_) {
      if (!region.is_port) root_["buffers"][region.name] = region.span.bytes();
    }
    for (const Region& region : replay.regions_) {
      if (region.is_persistent) root_["persistent"].push_back(region.name);
    }
    add_inputs();
    add_starts();
    for (const std::size_t step : match_->steps) add_step(step);
    add_outputs();
  }

  const Json& root() const { return root_; }
  const Names& remarks() const { return remarks_; }

 private:
  void add_contract() {
    Case subject = match_->subject;
    subject.values["type"] = name_of(terms_->type);
    Params supports = meaning_of(subject);
    supports["n"] = subject.values.at("n");
    for (const Axis* axis : subject.primitive->axes) {
      if (axis->unset_value != nullptr) supports.emplace(axis->name, axis->unset_value(subject));
    }
    if (replay_->subgroup_ != 0) {
      supports["subgroup"] = std::to_string(replay_->subgroup_);
      remarks_.push_back(fmt::format(
          "It is held to subgroups of {}, since the program may choose its shaders by that size. "
          "If it does not, take \"subgroup\" out of the manifest, and check tries the others.",
          replay_->subgroup_));
    }
    if (match_->capacity != 0) {
      remarks_.push_back(
          fmt::format("Assumed: only the first {} of the {} items in its binding count, since its "
                      "answer ends there (\"n\").",
                      subject.n(), match_->capacity));
    }
    root_["supports"] = params_json(supports);
    if (terms_->takes_count) root_["constraints"].push_back("count <= n");
    if (match_->outputs.size() < subject.primitive->outputs(subject).size()) {
      for (const auto& [name, view] : match_->outputs) root_["outputs"].push_back(name);
    }
    const Contract& contract = terms_->contract;
    if (contract.ties != Ties::first) root_["ties"] = "any";
    if (contract.ties == Ties::any_order) root_["stable"] = false;
    if (contract.floats != FloatRules::total)
      root_["floats"] = float_rules_names.at(static_cast<std::size_t>(contract.floats));
    if (!contract.domain.empty()) root_["domain"] = contract.domain;
  }

  Json place_of(Span span, const char* key = "buffer") const {
    const Region& region = *replay_->region_at(span);
    Json json{{key, region.name}};
    write_if_any(json, "offset", span.begin - region.span.begin);
    return json;
  }

  std::string file_with(const std::string& name, std::span<const std::byte> bytes) const {
    const std::string path = replay_->folder_ + "/" + name;
    if (!std::filesystem::exists(path))
      replace_file(path, {{reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
    return name;
  }

  Json words_of(Snapshot snapshot, Span span) const {
    if (span.bytes() <= 4 * most_listed_words) return {{"words", trace_->words(snapshot, span)}};
    const std::string name = fmt::format("words-{}-{}-{}.bin", snapshot.content,
                                         span.begin - snapshot.origin, span.bytes());
    return {{"words", {{"file", file_with(name, trace_->read(snapshot, span).bytes())}}}};
  }

  void add_timed(Json step, std::optional<std::uint64_t> epoch = {}) {
    if (epoch && epoch == epoch_) step["barrier"] = false;
    epoch_ = epoch;
    root_["passes"].push_back(std::move(step));
  }

  /// Gives the memory these bytes.
  void add_setting(Span span, Snapshot snapshot, std::optional<std::uint32_t> word) {
    add_timed(word ? Json{{"fill", place_of(span)}, {"with", *word}, {"bytes", span.bytes()}}
                   : Json{{"copy", words_of(snapshot, span)},
                          {"to", place_of(span)},
                          {"bytes", span.bytes()}});
  }

  void remark_on_offset(const std::string& port) {
    remarks_.push_back(fmt::format(
        "Its time includes a copy of '{}', which does not lie at the start of its binding.", port));
  }

  void add_inputs() {
    for (const Region& region : replay_->regions_) {
      if (region.padding)
        root_["before"].push_back({{"fill", region.name}, {"with", *region.padding}});
    }
    for (const auto& [name, view] : match_->inputs) {
      const Region& region = *replay_->region_at(view.span);
      if (region.is_port) continue;
      if (region.span.begin == view.span.begin) {
        root_["before"].push_back({{"copy", name}, {"to", region.name}});
      } else {
        add_timed({{"copy", name}, {"to", place_of(view.span)}});
        remark_on_offset(name);
      }
    }
  }

  void add_outputs() {
    for (const auto& [name, view] : match_->outputs) {
      const Region& region = *replay_->region_at(view.span);
      if (region.is_port) continue;
      if (region.span.begin == view.span.begin) {
        root_["after"].push_back({{"copy", region.name}, {"to", name}});
      } else {
        add_timed({{"copy", place_of(view.span)}, {"to", name}});
        remark_on_offset(name);
      }
    }
  }

  void add_starts() {
    std::size_t doubt = 0;
    std::uint64_t bytes = 0;
    for (const Start& start : replay_->starts_) {
      if (!start.is_needed && !terms_->restored.contains(doubt++)) continue;
      add_setting(start.span, start.snapshot, start.word);
      bytes += start.span.bytes();
    }
    if (bytes == 0) return;
    remarks_.push_back(fmt::format(
        "Its time includes setting {} of memory, which the program had prepared beforehand.",
        byte_size_text(bytes)));
  }

  void add_step(std::size_t step) {
    const Operation& operation = trace_->operations[step];
    if (operation.is_dispatch()) {
      add_timed(pass_of(operation), operation.epoch);
      return;
    }
    // One fill may cover several of the manifest's buffers, and constants too.
    for (const Region& region : replay_->regions_) {
      const Span part{std::max(region.span.begin, operation.target.begin),
                      std::min(region.span.end, operation.target.end)};
      if (part.begin < part.end) add_transfer(step, part);
    }
  }

  void add_transfer(std::size_t step, Span part) {
    const Operation& operation = trace_->operations[step];
    const std::uint64_t skipped = part.begin - operation.target.begin;
    const Span source =
        Span{operation.source.begin + skipped, operation.source.end}.first(part.bytes());
    if (operation.kind == OperationKind::fill) {
      add_setting(part, {}, operation.words.at(0));
    } else if (const Region* from =
                   operation.kind == OperationKind::copy ? replay_->region_at(source) : nullptr;
               from != nullptr && from->span.holds(source)) {
      add_timed({{"copy", place_of(source)}, {"to", place_of(part)}, {"bytes", part.bytes()}});
    } else {
      add_setting(part, next_sight_of(part, step), std::nullopt);
    }
  }

  /// What the host sends is known from the next dispatch that sees it.
  Snapshot next_sight_of(Span span, std::size_t step) const {
    for (const std::size_t later : match_->steps) {
      for (const Use& use : trace_->operations[later].uses) {
        if (later > step && trace_->covers(use.before, span)) return *use.before;
      }
    }
    throw Unsupported("a copy brings in data that no dispatch sees whole");
  }

  Json memory_of(const Use& use, const char* key) const {
    if (!replay_->is_constant(use)) return place_of(use.span, key);
    if (terms_->takes_count && use.span.begin == replay_->count_->begin) return {{key, "count"}};
    if (!use.before) throw Unsupported("a buffer that it reads was not recorded");
    constexpr std::uint64_t most_uniform_bytes = 16384;
    const bool is_uniform = use.declared != nullptr && use.declared->is_uniform;
    return words_of(*use.before, is_uniform ? use.span.first(most_uniform_bytes) : use.span);
  }

  Json binding_of(const Use& use) const {
    Json binding{{"set", use.place.set}, {"binding", use.place.binding}};
    binding.update(memory_of(use, "buffer"));
    if (!replay_->is_constant(use) && use.span.end != replay_->region_at(use.span)->span.end)
      binding["size"] = use.span.bytes();
    return binding;
  }

  Json pass_of(const Operation& dispatch) {
    const Pipeline& pipeline = *dispatch.pipeline;
    const std::size_t number =
        modules_.try_emplace(pipeline.module, modules_.size() + 1).first->second;
    Json pass{{"shader", file_with(fmt::format("shader-{}.spv", number),
                                   std::as_bytes(std::span(pipeline.code)))}};
    if (pipeline.shader.entry != "main") pass["name"] = pass["entry"] = pipeline.shader.entry;
    for (const auto& [id, value] : pipeline.shader.constants)
      pass["constants"][std::to_string(id)] = value;
    if (pipeline.pinned_subgroup != replay_->subgroup_ && pipeline.uses_subgroups)
      write_if_any(pass, "subgroup", pipeline.pinned_subgroup);
    if (pipeline.lacks_reconvergence && pipeline.uses_subgroups) {
      add_distinct(
          remarks_,
          "It runs without maximal reconvergence, which this build of gpuprim cannot enable.");
    }
    pass["groups"] = dispatch.groups;
    std::map<std::size_t, Json> addresses;
    for (const Use& use : dispatch.uses) {
      if (use.kind == UseKind::descriptor) pass["bindings"].push_back(binding_of(use));
      if (use.kind == UseKind::address) addresses[use.place.binding] = memory_of(use, "address");
      if (use.kind != UseKind::grid) continue;
      pass.erase("groups");
      pass["indirect"] = memory_of(use, "buffer");
      if (std::exchange(grid_epoch_, dispatch.grid_epoch) == dispatch.grid_epoch)
        pass["indirect"]["ready"] = true;
    }
    for (std::size_t word = 0; word < dispatch.words.size(); ++word)
      pass["push"].push_back(addresses.contains(word) ? addresses.at(word++)
                                                      : Json(dispatch.words[word]));
    return pass;
  }

  const Replay* replay_;
  const Trace* trace_;
  const Match* match_;
  const Terms* terms_;
  Json root_;
  Names remarks_;
  /// That of the last pass, if it is a dispatch.
  std::optional<std::uint64_t> epoch_;
  /// That of the last indirect dispatch.
  std::optional<std::uint64_t> grid_epoch_;
  std::map<std::size_t, std::size_t> modules_;
};

std::string Replay::manifest(const Terms& terms) const {
  return laid_out(Writer(*this, terms).root());
}

Names Replay::remarks(const Terms& terms) const { return Writer(*this, terms).remarks(); }

}  // namespace gpuprim::capture
