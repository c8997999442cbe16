#include "cli/options.hpp"

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "data/errors.hpp"
#include "data/expression.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "data/version.hpp"
#include "experiment/axes.hpp"
#include "primitives/catalogue.hpp"
#include "report/formats.hpp"

namespace gpuprim {
namespace {

double parse_real(const std::string& text, double least, double most) {
  const auto value = from_bits<double>(parse_item(ElementType::f64, text));
  if (!(value >= least && value <= most)) {
    throw InputError("{} is outside {} to {}", in_quotes(text), least, most);
  }
  return value;
}

void extend(Sweeps& sweeps, const std::string& name, const std::string& place,
            const Names& values) {
  Sweep& sweep = sweeps[name];
  sweep.place = place;
  sweep.values.insert(sweep.values.end(), values.begin(), values.end());
}

/// Declares one command, and the sets of flags that commands share.
class Command {
 public:
  Command(CLI::App& app, Options& options, const std::string& name, ExitCode (*run)(const Options&),
          const std::string& summary, const Names& examples)
      : app_(app.add_subcommand(name, summary)), options_(&options) {
    app_->footer("Examples:\n  gpuprim " + join(examples, "\n  gpuprim "));
    app_->callback([&options, run] { options.command = run; });
    app_->allow_extras();
  }

  /// A flag that may repeat. `take` gets each value, and its errors name the flag.
  template <class Take>
  Command& value(const std::string& flag, const std::string& placeholder, const std::string& help,
                 Take take) {
    const auto take_all = [flag, take, options = options_](const CLI::results_t& texts) {
      for (const std::string& text : texts) {
        at_place(split(flag, ',').front(), [&] { take(*options, text); });
      }
      return true;
    };
    app_->add_option(flag, take_all, help)->type_name(placeholder)->take_all()->group(group_);
    return *this;
  }

  Command& flag(const std::string& name, bool& target, const std::string& help) {
    app_->add_flag(name, target, help)->group(group_);
    return *this;
  }

  Command& operands(const std::string& name, const std::string& help, int least, int most) {
    app_->add_option(name, options_->operands, help)
        ->type_name("")
        ->required(least > 0)
        ->expected(std::max(least, 1), most)
        ->allow_extra_args(most != 1);
    return *this;
  }

  Command& primitives(bool required) {
    return operands("PRIMITIVES", "a comma-separated list of " + join(primitive_names()),
                    required ? 1 : 0, 1);
  }

  Command& axes() {
    group_ = "Axes (each takes a list; the cases are the product of the lists)";
    for (const Axis& axis : all_axes()) {
      std::string help = axis.help;
      if (!axis.choices.empty()) help += ": " + join(axis.choices);
      if (!axis.default_value.empty()) help += " [" + axis.default_value + "]";
      value("--" + axis.name, "LIST", help, [&axis](Options& options, const std::string& text) {
        extend(options.sweeps, axis.name, "--" + axis.name, parse_axis_list(axis, text));
      });
    }
    return value("--param", "NAME=LIST", "any other tuning parameter",
                 [](Options& options, const std::string& text) {
                   const auto [name, list] = split_assignment(text);
                   const Axis* axis = find_axis(parameter_name(name));
                   extend(
                       options.sweeps, parameter_name(name), "--param " + name,
                       axis != nullptr ? parse_axis_list(*axis, list) : parse_parameter_list(list));
                 });
  }

  Command& selection() {
    group_ = "Choosing cases";
    append("--filter", "GLOB", options_->selection.filters, "run only the cases whose id matches");
    append("--exclude", "GLOB", options_->selection.excludes,
           "leave out the cases whose id matches");
    value("--shard", "K/N", "run the Kth of N parts, counting from 1",
          [](Options& options, const std::string& text) {
            options.selection.shard = parse_shard(text);
          });
    flag("--dry-run", options_->dry_run, "list the cases and run none");
    return append("--expect-fail", "GLOB", options_->expect_fail,
                  "these cases run and are reported, but do not set the exit code");
  }

  Command& device() {
    group_ = "Device";
    Setup& setup = options_->launch.setup;
    text("--device", "WHICH", setup.device, "an index, a UUID or a unique part of a name");
    value("--queue", "KIND", "compute, graphics, or auto: compute where there is one",
          [](Options& options, const std::string& text) {
            options.launch.setup.queue =
                choose_name("queue", text, {"auto", "compute", "graphics"});
          });
    return flag("--require-gpu", setup.require_gpu, "exit 3 on a software device");
  }

  Command& running() {
    device();
    group_ = "Running";
    Setup& setup = options_->launch.setup;
    value("--samples", "N", "take exactly N samples",
          [](Options& options, const std::string& text) {
            options.method.samples = evaluate(text, 1, 10'000'000);
          });
    value("--timeout", "SECONDS", "give a case up after this long with no progress [120]",
          [](Options& options, const std::string& text) {
            options.launch.timeout_s = parse_real(text, 0.1, 1e6);
          });
    text("--profile", "FILE", setup.profile, "take auto from this tuning profile");
    text("--kernel-dir", "DIR", setup.kernel_dir,
         "files here replace the built-in kernels of that name");
    flag("--validate", setup.validate, "run under the Khronos validation layer");
    return flag("--strict", options_->strict, "exit 1 on a warning");
  }

  Command& timing() {
    running();
    return value("--max-time", "SECONDS", "of sampling for each case [2]",
                 [](Options& options, const std::string& text) {
                   options.method.max_time_s = parse_real(text, 0, 1e6);
                 });
  }

  Command& repeat(const std::string& help) {
    return value("--repeat", "K", help, [](Options& options, const std::string& text) {
      options.repeat = evaluate(text, 1, 1000);
    });
  }

  Command& benchmark() {
    axes().selection().timing().repeat("measure in K fresh processes [1]").output();
    return text("--save", "DIR", options_->method.save_dir,
                "write one case's input and outputs there as .npy files");
  }

  Command& output() {
    group_ = "Output";
    append("-o,--output", "FILE", options_->output_paths, "write the format that the ending names");
    return value("--format", "NAME", "for standard output: " + join(format_names()),
                 [](Options& options, const std::string& text) {
                   options.format = format_named(text).name;
                 });
  }

  Command& text(const std::string& name, const std::string& placeholder, std::string& target,
                const std::string& help) {
    return value(name, placeholder, help, [&target](Options&, const std::string& given) {
      if (given.empty()) throw InputError("the value is empty");
      target = given;
    });
  }

  Command& append(const std::string& name, const std::string& placeholder, Names& target,
                  const std::string& help) {
    return value(name, placeholder, help,
                 [&target](Options&, const std::string& given) { target.push_back(given); });
  }

  static std::pair<std::string, std::string> split_assignment(const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError("{} is not NAME=VALUE", in_quotes(text));
    }
    return {text.substr(0, equals), text.substr(equals + 1)};
  }

 private:
  CLI::App* app_;
  Options* options_;
  std::string group_ = "Options";
};

void declare_commands(CLI::App& app, Options& options) {
  Command(app, options, "devices", devices_command,
          "List the Vulkan devices, their limits and what they can run",
          {"devices", "devices --format json"})
      .device()
      .output();
  Command(
      app, options, "bench", bench_command, "Time and verify the cases that the flags describe",
      {"bench scan --n 1e8", "bench scan,reduce --n 2^16..2^24:x16 --type u32,f32 -o results.json",
       "bench scan --n 1e8 --backend vulkan,cub"})
      .primitives(true)
      .benchmark();
  Command(
      app, options, "run", run_command, "The same from an experiment file; flags override it",
      {"run configs/quick.json -o results.json", "run configs/ci.json --filter 'scan/*' --dry-run"})
      .operands("EXPERIMENT", "a JSON experiment file", 1, 1)
      .benchmark();
  Command(app, options, "check", check_command,
          "Look for wrong answers, over edge cases; the axes narrow the search",
          {"check", "check scan --type f32 --full", "check radix-sort --n 2^20 --samples 1000"})
      .primitives(false)
      .axes()
      .selection()
      .running()
      .flag("--full", options.full, "go wide: every subgroup size, more combinations, larger sizes")
      .value("--jobs", "N", "worker processes [one for each core, up to 4]",
             [](Options& all, const std::string& text) { all.jobs = evaluate(text, 1, 64); })
      .output();
  Command(app, options, "subgroups", subgroups_command,
          "Find the subgroup sizes that really work, and the fastest",
          {"subgroups", "subgroups radix-sort --n 1e7 -o subgroups.json"})
      .primitives(false)
      .axes()
      .selection()
      .timing()
      .output();
  Command(app, options, "tune", tune_command,
          "Find the fastest correct parameters; -o FILE.json is a profile, -o FILE.h a header",
          {"tune scan --n 1e8 -o profile.json",
           "tune radix-sort --n 1e4,1e7 --workgroup 128,256 --budget 120 -o tuned.h"})
      .primitives(true)
      .axes()
      .timing()
      .value("--budget", "SECONDS", "for the whole search [60]",
             [](Options& all, const std::string& text) { all.budget_s = parse_real(text, 0, 1e6); })
      .flag("--dry-run", options.dry_run, "list what would be tuned")
      .output();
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

void refuse_extras(const CLI::App& command) {
  const Names extras = command.remaining();
  if (extras.empty()) return;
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
  CLI::App app("Benchmarks and validates GPU primitives on Vulkan.", "gpuprim");
  app.set_version_flag("--version", "gpuprim " + tool_version());
  declare_commands(app, options);
  app.require_subcommand(1);
  app.footer("Start with `gpuprim bench scan --n 1e8`; `gpuprim COMMAND --help` has more.");
  Names reversed = with_normal_names(app, arguments);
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
