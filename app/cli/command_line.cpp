#include "base/version.hpp"
#include "cli/command_builder.hpp"
#include "cli/commands.hpp"
#include "export/audience.hpp"

namespace gpuprim {
namespace {

void choose_submissions(Options& options, const std::string& text) {
  constexpr std::uint64_t most = 1ULL << 50;
  const std::size_t dots = text.find("..");
  capture::Limits& limits = options.limits;
  limits.first_submission = evaluate(text.substr(0, dots), 1, most);
  limits.last_submission = dots == std::string::npos
                               ? limits.first_submission
                               : evaluate(text.substr(dots + 2), limits.first_submission, most);
}

void declare_commands(CLI::App& app, Options& options) {
  Command(app, options, "devices", devices_command,
          "List the Vulkan devices, their limits and what they can run",
          {"devices", "devices --format json"})
      .device()
      .output();
  Command(
      app, options, "bench", bench_command, "Time and verify the cases that the flags describe",
      {"bench scan --n 1e8", "bench scan,reduce --n 2^16..2^24:x16 --type u32,f32 -o results.json",
       "bench scan --n 1e8 --backend vulkan,cub",
       "bench compact+radix-sort+reduce --n 1e7 --count 1e6"})
      .primitives()
      .benchmark();
  Command(
      app, options, "run", run_command, "The same from an experiment file; flags override it",
      {"run configs/quick.json -o results.json", "run configs/ci.json --filter 'scan/*' --dry-run"})
      .operands("EXPERIMENT", "a JSON experiment file", 1, 1)
      .benchmark();
  Command(app, options, "check", check_command,
          "Look for wrong answers, over edge cases; the axes narrow the search",
          {"check", "check scan --type f32 --full", "check radix-sort --n 2^20 --samples 1000"})
      .primitives()
      .axes()
      .selection()
      .running()
      .fault_finding()
      .flag("--full", options.full, "go wide: every subgroup size, more combinations, larger sizes")
      .value("--jobs", "N", "worker processes [one for each core, up to 4]",
             [](Options& all, const std::string& text) { all.jobs = evaluate(text, 1, 64); })
      .record()
      .text("--save", "DIR", options.folder, "write a program there that repeats each failure");
  Command(app, options, "capture", capture_command,
          "Run a Vulkan program, and write a manifest for each primitive that it computes",
          {"capture -o frame -- ./my-renderer --frames 3",
           "capture -o late --submits 500..510 -- python3 train.py"})
      .text("-o,--output", "DIR", options.folder, "the folder to write")
      .value("--primitive", "LIST", "look only for these",
             [](Options& all, const std::string& text) {
               for (const std::string& name : split(text, ','))
                 add_distinct(all.sought, find_primitive(name).name);
             })
      .value("--submits", "FIRST..LAST",
             "record these of the submissions that have a dispatch [1..1000]", choose_submissions)
      .value("--max-bytes", "BYTES", "stop recording at this size [4Gi]",
             [](Options& all, const std::string& text) {
               all.limits.bytes = evaluate(text, 1, 1ULL << 50);
             })
      .device()
      .timeout();
  Command(app, options, "init", init_command,
          "Write a first manifest from what your shaders declare",
          {"init reduce sum.comp -o sum.json", "init scan tiles.wgsl add.wgsl --define BLOCK=256"})
      .operands("PRIMITIVE_AND_SHADERS",
                "what they compute, and then the shaders in the order in which they run", 2,
                most_cases)
      .value("--define,-D", "NAME=VALUE", "a macro that the shaders need",
             [](Options& all, const std::string& text) {
               const auto [name, value] = Command::split_assignment(text);
               all.macros[name] = value;
             })
      .append("--include,-I", "DIR", options.include_dirs, "a folder to search for #include")
      .compiler()
      .append("-o,--output", "FILE", options.output_paths,
              "write it there, and not to standard output");
  Command(app, options, "subgroups", subgroups_command,
          "Find the subgroup sizes that really work, and the fastest",
          {"subgroups", "subgroups radix-sort --n 1e7 -o subgroups.json"})
      .primitives()
      .axes()
      .selection()
      .timing()
      .record();
  Command(app, options, "tune", tune_command,
          "Find the fastest correct parameters; -o FILE.json is a profile, -o FILE.h a header",
          {"tune scan --n 1e8 -o profile.json",
           "tune radix-sort --n 1e4,1e7 --workgroup 128,256 --budget 120 -o tuned.h"})
      .primitives()
      .axes()
      .timing()
      .value("--budget", "SECONDS", "for the whole search [60]",
             [](Options& all, const std::string& text) { all.budget_s = parse_real(text, 0, 1e6); })
      .flag("--dry-run", options.dry_run, "list what would be tuned")
      .record();
  Command(app, options, "export", export_command,
          "Write one case as a C header that runs without gpuprim",
          {"export radix-sort --n 4e6 --type f32 --values u32 --count --name depth_sort -o sort",
           "export compact+scan --n 1e6 --for nvidia,amd,portable -o chain"})
      .primitives()
      .text("-o,--output", "DIR", options.folder, "the folder to write")
      .text("--name", "NAME", options.export_name,
            "of the header, and the start of each name in it [the primitive's]")
      .value("--for", "LIST",
             "the kernels to include: " + join(audience_names()) +
                 " [device on a GPU, and else all the others]",
             [](Options& all, const std::string& text) {
               for (const std::string& name : split(text, ','))
                 add_distinct(all.audience, choose_name("kind of device", name, audience_names()));
             })
      .axes()
      .running();
  Command(app, options, "compare", compare_command, "Regression gate on stored results",
          {"compare base.json new.json", "compare base.json new.json --threshold 5% -o gate.md"})
      .operands("RESULTS", "the base's results file, then the new one", 2, 2)
      .gate()
      .expect_fail()
      .strict()
      .output();
  Command(app, options, "ab", ab_command, "Regression gate on two live set-ups, interleaved",
          {"ab configs/ci.json --a-env VK_DRIVER_FILES=old.json --b-env VK_DRIVER_FILES=new.json",
           "ab configs/quick.json --filter 'scan/*' --b-set items=4"})
      .operands("EXPERIMENT", "a JSON experiment file", 1, 1)
      .side("a", options.sides[0])
      .side("b", options.sides[1])
      .gate()
      .axes()
      .selection()
      .timing()
      .repeat("fresh processes for each side [10]")
      .record();
  Command(app, options, "history", history_command,
          "Find steps and slow drifts in the results of many runs",
          {"history nightly/*.json -o history.html",
           "history nightly/*.json --filter 'radix-sort/*' --threshold 5%"})
      .operands("RESULTS", "results files", 1, most_cases)
      .margins()
      .filters()
      .expect_fail()
      .strict()
      .output();
  Command(app, options, "report", report_command, "Merge and convert results",
          {"report results.json -o results.html", "report shards/*.json --gate -o merged.json"})
      .operands("RESULTS", "results files", 1, most_cases)
      .flag("--gate", options.is_gate,
            "exit as the merged runs would have, and with 1 if a shard is missing")
      .strict()
      .output();
  const Command schema(app, options, "schema", schema_command,
                       "Print the JSON Schema of experiment files",
                       {"schema > experiment.schema.json"});
}

/// The names of commands and flags ignore letter case, and `_` equals `-`.
Names with_normal_names(const CLI::App& app, Names arguments) {
  for (std::string& argument : arguments) {
    if (!argument.starts_with("--")) continue;
    const std::size_t end = std::min(argument.find('='), argument.size());
    argument.replace(0, end, normal_name(argument.substr(0, end)));
  }
  if (arguments.empty() || normal_name(arguments[0]) == "help") {
    arguments.emplace_back("--help");
    if (arguments.size() > 1) arguments.erase(arguments.begin());
  }
  if (!arguments[0].starts_with('-')) {
    Names commands;
    for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
    arguments[0] = choose_name("command", arguments[0], commands);
  }
  return arguments;
}

/// An export serves any count, so its `--count` needs no value.
void complete_bare_count(Names& arguments) {
  if (arguments.front() != "export") return;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (*word == "--count" && (word + 1 == arguments.end() || word[1].starts_with('-')))
      *word += "=2^32-1";
  }
}

/// The words after `--` are another program's, and are passed on as they are.
Names take_program(Names& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes == arguments.end() || normal_name(arguments.front()) != "capture") return {};
  Names program(dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
  return program;
}

void refuse_extras(const CLI::App& command) {
  const Names extras = command.remaining();
  if (extras.empty()) return;
  if (command.get_name() == "capture" && !extras.front().starts_with('-'))
    throw InputError("put -- before the program, as in: capture -o DIR -- {}", extras.front());
  Names flags;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  for (const std::string& extra : extras) {
    if (extra.starts_with('-')) choose_name("flag", extra.substr(0, extra.find('=')), flags);
  }
  throw InputError("unexpected argument {}; a list is separated by commas, with no spaces",
                   in_quotes(extras.front()));
}

}  // namespace

std::optional<Options> parse_options(const Names& arguments) {
  Options options;
  options.command_line = "gpuprim";
  for (const std::string& argument : arguments) options.command_line += " " + shell_word(argument);
  CLI::App app("Benchmarks and validates GPU primitives on Vulkan.", "gpuprim");
  app.set_version_flag("--version", "gpuprim " + tool_version());
  declare_commands(app, options);
  app.require_subcommand(1);
  app.footer("Start with `gpuprim bench scan --n 1e8`; `gpuprim COMMAND --help` has more.");
  Names own = arguments;
  options.operands = take_program(own);
  Names reversed = with_normal_names(app, own);
  complete_bare_count(reversed);
  std::ranges::reverse(reversed);  // as CLI11 takes them
  try {
    app.parse(reversed);
  } catch (const CLI::Success& request) {
    app.exit(request);
    if (arguments.empty()) throw InputError("no command was given");
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; see --help", error.what());
  }
  refuse_extras(*app.get_subcommands().front());
  return options;
}

}  // namespace gpuprim
