#pragma once

#include <vector>

#include "campaign/options.hpp"
#include "export/audience.hpp"
#include "report/report.hpp"

namespace gpuprim {

/// Plans, compiles and verifies one variant of an export, in a worker of its own.
class VariantRun {
 public:
  VariantRun(const Case& subject, const Recipient& recipient, const Options& options);

  /// Stops at the first trial that does not pass.
  void run();

  /// The result that did not pass, if there is one.
  const Result* obstacle() const {
    return results_.empty() || results_.back().status == Status::pass ? nullptr : &results_.back();
  }
  bool is_skipped() const { return obstacle() != nullptr && !is_failure(obstacle()->status); }
  const Variant& variant() const { return variant_; }
  Variant take_variant() { return std::move(variant_); }
  /// With the variant's label as the key of its device.
  void add_to(Report& report) const;

 private:
  void compile(const Target& target);
  void stop(Status status, const std::string& message);

  const Case* subject_;
  const Options* options_;
  Variant variant_;
  Launch launch_;
  Method method_;
  Tool tool_;
  std::vector<Result> results_;
};

}  // namespace gpuprim
