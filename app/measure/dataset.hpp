#pragma once

#include <map>
#include <memory>
#include <string>

#include "backends/backend.hpp"
#include "primitives/primitive.hpp"

namespace gpuprim {

/// A case's inputs and right answers, on the host and on each backend that asks for them.
class Dataset {
 public:
  /// Reads or generates the input.
  explicit Dataset(Case subject);
  /// The same items, to be copied by `copy`.
  Dataset for_copy(Case copy) const;

  /// With `below` as a number.
  const Case& subject() const { return subject_; }
  /// By port. An array may be shorter than its port.
  const Array& input(const std::string& port) const { return inputs_.at(port); }
  const Reference& reference(std::uint64_t sum_depth);
  /// One of this dataset's arrays on the device, where no kernel under test is told of it.
  Region resident(Backend& backend, const Array& array);

 private:
  struct Resident {
    Array array;
    std::unique_ptr<Memory> memory;
  };
  using Residents = std::multimap<std::pair<const Backend*, const void*>, Resident>;

  Case subject_;
  std::map<std::string, Array> inputs_;
  std::map<std::uint64_t, Reference> references_;
  std::shared_ptr<Residents> residents_ = std::make_shared<Residents>();
};

}  // namespace gpuprim
