#pragma once

// For command_line.cpp alone: CLI11 is too heavy to compile twice.

#include <CLI/CLI.hpp>
#include <cmath>

#include "base/errors.hpp"
#include "base/expression.hpp"
#include "campaign/options.hpp"
#include "data/document.hpp"
#include "data/number_text.hpp"
#include "data/order.hpp"
#include "experiment/axes.hpp"
#include "primitives/catalogue.hpp"
#include "report/formats.hpp"
#include "shaders/other_compilers.hpp"

namespace gpuprim {

inline double parse_real(const std::string& text, double least, double most) {
  const auto value = from_bits<double>(parse_item(ElementType::f64, text));
  if (std::isnan(value) || value < least || value > most) {
    throw InputError("{} is outside {} to {}", in_quotes(text), least, most);
  }
  return value;
}

inline void extend(Sweeps& sweeps, const std::string& name, const std::string& place,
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
    app_->callback([&options, name, run] {
      options.command = run;
      options.command_name = name;
    });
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

  Command& primitives() {
    return operands(
        "PRIMITIVES",
        "a comma-separated list of " + join(primitive_names()) + "; + joins them into a chain", 0,
        1);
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
    return value(
        "--param", "NAME=LIST", "any other tuning parameter",
        [](Options& options, const std::string& text) { assign(options.sweeps, "--param", text); });
  }

  Command& filters() {
    group_ = "Choosing cases";
    append("--filter", "GLOB", options_->selection.filters, "take only the cases whose id matches");
    return append("--exclude", "GLOB", options_->selection.excludes,
                  "leave out the cases whose id matches");
  }

  Command& selection() {
    filters();
    value("--shard", "K/N", "run the Kth of N parts, counting from 1",
          [](Options& options, const std::string& text) {
            options.selection.shard = parse_shard(text);
          });
    flag("--dry-run", options_->dry_run, "list the cases and run none");
    expect_fail();
    return value("--flaky", "GLOB|@FILE", "these cases are run again before a failure counts",
                 [](Options& options, const std::string& text) { options.flaky.add(text); });
  }

  Command& expect_fail() {
    return value("--expect-fail", "[KIND:]GLOB|@FILE",
                 "these cases are reported, but do not set the exit code; with a kind (" +
                     join(names_from(Excuses::kind_names)) + "), only if they fail in that way",
                 [](Options& options, const std::string& text) { options.expect_fail.add(text); });
  }

  Command& strict() {
    return flag("--strict", options_->strict, "exit 1 on a warning or an unexpected pass");
  }

  /// The output of a command that measures.
  Command& record() {
    output();
    value("--label", "NAME=VALUE", "record this with the results, such as the driver's commit",
          [](Options& options, const std::string& text) {
            const auto [name, content] = split_assignment(text);
            options.labels[valid_text(name)] = valid_text(content);
          });
    return flag("--resume", options_->resume,
                "go on with the unfinished run that was writing the same -o file");
  }

  Command& device() {
    group_ = "Device";
    Setup& setup = options_->launch.setup;
    text("--device", "WHICH", setup.device,
         "an index, a UUID, a unique part of a name, or sim[:FAMILY] for the simulator");
    value("--queue", "KIND", "compute, graphics, or auto: compute where there is one",
          [](Options& options, const std::string& text) {
            options.launch.setup.queue =
                choose_name("queue", text, {"auto", "compute", "graphics"});
          });
    return flag("--require-gpu", setup.require_gpu, "exit 3 on a software device");
  }

  Command& timeout() {
    return value("--timeout", "SECONDS", "give a case up after this long with no progress [120]",
                 [](Options& options, const std::string& text) {
                   options.launch.timeout_s = parse_real(text, 0.1, 1e6);
                 });
  }

  Command& running() {
    device();
    group_ = "Running";
    Setup& setup = options_->launch.setup;
    value("--samples", "N", "take exactly N samples",
          [](Options& options, const std::string& text) {
            options.method.samples = evaluate(text, 1, 10'000'000);
          });
    timeout();
    text("--profile", "FILE", setup.profile, "take auto from this tuning profile");
    text("--kernel-dir", "DIR", setup.kernel_dir,
         "files here replace the built-in kernels of that name");
    compiler();
    flag("--validate", setup.validate, "run under the Khronos validation layer");
    flag("--portable", options_->method.portable,
         "use only what every Vulkan 1.2 device has, and so no subgroup operations");
    flag("--require-repeatable", options_->method.require_repeatable,
         "a float sum whose bits differ between runs is wrong");
    return strict();
  }

  Command& compiler() {
    return value(
        "--compiler", ".ENDING=COMMAND",
        "compile such shaders with this command, such as '.wgsl=tint {source} -o {output}'",
        [](Options& options, const std::string& text) {
          const auto [ending, command] = parse_compiler(text);
          options.launch.setup.compilers[ending] = command;
        });
  }

  /// For the commands whose cases each stand alone.
  Command& fault_finding() {
    flag("--sanitize", options_->launch.setup.sanitize,
         "find races and other hidden faults in the simulator, with the device's limits; gives no "
         "times");
    return flag("--fail-fast", options_->fail_fast, "stop at the first failure");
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
    axes().selection().timing().fault_finding().repeat("measure in K fresh processes [1]").record();
    return text("--save", "DIR", options_->method.save_dir,
                "write one case's input and outputs there as .npy files");
  }

  Command& margins() {
    group_ = "Gate";
    value("--threshold", "PERCENT", "a case is slower only past this [3%]",
          [](Options& options, const std::string& text) {
            const bool has_sign = text.ends_with('%');
            const double percent =
                parse_real(trimmed(text.substr(0, text.size() - (has_sign ? 1 : 0))), 0, 1e6);
            if (!has_sign && percent > 0 && percent < 1)
              throw InputError("{} could be a fraction or a percentage; write it like 3%",
                               in_quotes(text));
            options.gate.margins.threshold = percent / 100;
          });
    value("--floor", "MICROSECONDS", "and only by more than this [0.25]",
          [](Options& options, const std::string& text) {
            options.gate.margins.floor_us = parse_real(text, 0, 1e12);
          });
    return flag("--fail-inconclusive", options_->fail_inconclusive,
                "exit 4 on an inconclusive case too");
  }

  Command& gate() {
    return margins().flag("--cross-device", options_->gate.cross_device, "pair different GPUs");
  }

  Command& side(const std::string& name, SideOptions& side) {
    group_ = "Sides (a is the base)";
    value("--" + name + "-env", "NAME=VALUE", "an environment variable",
          [&side](Options&, const std::string& text) {
            const auto [variable, content] = split_assignment(text);
            side.environment[variable] = content;
          });
    text("--" + name + "-exe", "PATH", side.executable, "another gpuprim");
    return value("--" + name + "-set", "AXIS=VALUE", "an axis or a tuning parameter",
                 [&side, name](Options&, const std::string& text) {
                   assign(side.sweeps, "--" + name + "-set", text);
                 });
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
  static void assign(Sweeps& sweeps, const std::string& flag, const std::string& text) {
    const auto [written, list] = split_assignment(text);
    const std::string name = parameter_name(written);
    const Axis* axis = find_axis(name);
    const bool is_axis = axis != nullptr && !(axis->can_be_shadowed && flag == "--param");
    extend(sweeps, name, flag + " " + written,
           is_axis ? parse_axis_list(*axis, list) : parse_parameter_list(list));
  }

  CLI::App* app_;
  Options* options_;
  std::string group_ = "Options";
};

}  // namespace gpuprim
