#include <filesystem>

#include "base/errors.hpp"
#include "campaign/log.hpp"
#include "campaign/output.hpp"
#include "capture/survey.hpp"
#include "cli/commands.hpp"
#include "measure/json.hpp"
#include "os/files.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim {
namespace {

using capture::Chain;

/// The folder of the raw traces, which go once they have been read.
class Workspace {
 public:
  explicit Workspace(const std::string& folder) : path(folder + "/recording") {
    std::error_code missing;
    if (std::filesystem::exists(folder, missing) &&
        !(std::filesystem::is_directory(folder) && std::filesystem::is_empty(folder)))
      throw InputError("-o: {} is not an empty folder, and capture replaces no file", folder);
    at_place("-o", [&] { make_directories(path); });
    path = canonical_path(path);
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path;
};

std::string with_commas(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

/// Such as "a scan of 1,000 u32 items (mode exclusive, op sum), in 3 dispatches".
std::string description_of(const Chain& chain) {
  std::string dispatches = counted(chain.dispatches, "dispatch", "dispatches");
  if (!chain.subject.primitive) return dispatches;
  Names settings;
  for (const auto& [axis, value] : capture::meaning_of(chain.subject)) {
    if (axis != "type" && value != "none") settings.push_back(fmt::format("{} {}", axis, value));
  }
  if (chain.subject.has("count")) settings.emplace_back("count in a buffer");
  const std::string& name = chain.subject.primitive->name;
  return fmt::format("{} {} of {} {} items{}, in {}",
                     has(std::string("aeiou"), name[0]) ? "an" : "a", name,
                     with_commas(chain.subject.n()), name_of(chain.subject.type()),
                     settings.empty() ? "" : " (" + join(settings) + ")", dispatches);
}

/// Moves each chain into its place in the folder, and says what it is.
class Harvest {
 public:
  explicit Harvest(std::string folder) : folder_(std::move(folder)) {}

  void add(const Chain& chain) {
    const std::string what = description_of(chain);
    if (chain.kind == Chain::Kind::recognised) {
      const std::string name = keep(chain, "");
      print(fmt::format("{}: found {}\n", name, what));
      const auto [known, is_new] = remarked_.try_emplace(chain.remarks, name);
      if (!chain.remarks.empty())
        print("  " +
              (is_new ? join(chain.remarks, "\n  ") : "See the notes on " + known->second + ".") +
              "\n");
      add_experiment(chain.subject, name);
    } else if (chain.kind == Chain::Kind::suspected) {
      print(fmt::format("{}: a suspected fault in what is nearly {}: {}\n",
                        keep(chain, "suspected/"), what, chain.reason));
    } else {
      const std::string name = keep(chain, "unrecognised/");
      ++unrecognised_;
      if (!chain.reason.empty()) print(fmt::format("{}: {}; {}\n", name, what, chain.reason));
    }
  }

  /// Whether it has any that is recognised.
  bool finish() const {
    if (unrecognised_ != 0) {
      print(fmt::format("{} not recognised{}.\n",
                        counted(unrecognised_, "chain was", "chains were"),
                        std::filesystem::exists(path_of("unrecognised"))
                            ? "; drafts are in " + path_of("unrecognised")
                            : ""));
    }
    if (experiments_.empty()) return false;
    const Json experiment{{"name", "capture"}, {"experiments", experiments_}};
    replace_file(path_of("experiment.json"), {json_text(experiment, 2), "\n"});
    print(fmt::format(
        "\nTo time what was found beside the built-in kernels, and to try it on other data:\n"
        "  gpuprim run {}\n  gpuprim check --kernel {}\n",
        shell_word(path_of("experiment.json")),
        shell_word(path_of(experiments_.front().at("kernel").at(0)))));
    return true;
  }

 private:
  std::string path_of(const std::string& name) const {
    return std::filesystem::path(folder_) / name;
  }

  std::string keep(const Chain& chain, const std::string& shelf) {
    const std::string stem =
        shelf + (chain.subject.primitive ? chain.subject.primitive->name : "chain");
    std::string name = fmt::format("{}-{}", stem, ++numbers_[stem]);
    if (chain.folder.empty()) return name;
    make_directories(path_of(shelf));
    std::filesystem::rename(chain.folder, path_of(name));
    return name;
  }

  void add_experiment(const Case& subject, const std::string& name) {
    Json experiment{{"primitive", subject.primitive->name},
                    {"kernel", {name + "/manifest.json", "builtin"}},
                    {"input", name + "/input.npy"}};
    experiment.update(params_json(capture::meaning_of(subject)));
    if (subject.has("count")) experiment["count"] = subject.n();
    experiments_.push_back(std::move(experiment));
  }

  std::string folder_;
  std::map<std::string, std::size_t> numbers_;
  /// The first chain that had these remarks.
  std::map<Names, std::string> remarked_;
  std::size_t unrecognised_ = 0;
  std::vector<Json> experiments_;
};

Names primitives_to_find(const Options& options) {
  if (options.sought.empty()) return primitive_names();
  for (const std::string& name : options.sought) {
    if (capture::candidates_among({name}).empty())
      throw InputError("--primitive: {} cannot be told from other work by its data", name);
  }
  return options.sought;
}

}  // namespace

ExitCode capture_command(const Options& options) {
  if (options.folder.empty()) throw InputError("capture needs -o DIR, the folder to write");
  if (options.operands.empty())
    throw InputError("capture needs the program to run, as in: capture -o DIR -- COMMAND");
  const Names primitives = primitives_to_find(options);
  // A mistake here must not come to light only after a long run.
  if (!options.launch.setup.device.empty()) const Runner runner(options.launch);
  const Workspace workspace(options.folder);
  const ProgramEnd end = capture::record(options.operands, workspace.path, options.limits);

  capture::Survey survey(primitives, workspace.path, options.launch);
  const Names traces = capture::traces_in(workspace.path);
  for (const std::string& path : traces) {
    const capture::Trace trace(path);
    for (const std::string& note : trace.notes) log_warning(note);
    survey.add(trace);
  }
  Harvest harvest(options.folder);
  for (const Chain& chain : survey.chains()) harvest.add(chain);
  const bool has_found = harvest.finish();
  if (survey.chains().empty() && !interrupted()) {
    print(traces.empty() ? "The program opened no Vulkan device through the system's loader.\n"
                         : "No dispatch of the program was recorded.\n");
  }
  if (end.was_interrupted || interrupted()) return ExitCode::interrupted;
  if (!end.failure.empty()) throw InputError("{} {}", options.operands.front(), end.failure);
  return has_found ? ExitCode::fine : ExitCode::no_device;
}

}  // namespace gpuprim
