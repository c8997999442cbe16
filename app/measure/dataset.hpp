#pragma once

#include <map>
#include <memory>
#include <string>

#include "backends/backend.hpp"
#include "planner/workload.hpp"

namespace gpuprim {

/// A case's inputs and right answers, on the host and on each backend that asks for them.
class Dataset {
 public:
  /// Reads or generates the input.
  explicit Dataset(const Case& subject, Turn turn = Turn::first);
  Dataset(const Case& subject, const Array& items) : subject_(subject), workload_(subject, items) {}
  /// The same items as the input of another case, which shares their copies on the devices.
  Dataset(const Case& subject, const Dataset& source);

  const Case& subject() const { return subject_; }
  const Workload& workload() const { return workload_; }
  const Array& input(const std::string& port) const { return workload_.inputs().at(port); }
  /// Whether its floats give the same sums in any order.
  bool sums_exactly() const;
  const Reference& reference(Leeway leeway);
  /// One of this dataset's arrays on the device, where no kernel under test is told of it.
  Region resident(Backend& backend, const Array& array);

 private:
  struct Resident {
    Array array;
    std::unique_ptr<Memory> memory;
  };
  using Residents = std::multimap<std::pair<const Backend*, const void*>, Resident>;

  Case subject_;
  Workload workload_;
  std::map<Leeway, Reference> references_;
  std::shared_ptr<Residents> residents_ = std::make_shared<Residents>();
};

}  // namespace gpuprim
