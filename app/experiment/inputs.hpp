#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "data/array.hpp"
#include "primitives/case.hpp"

namespace gpuprim {

/// Fits cases to their input files, and reads each file once.
class InputFiles {
 public:
  /// Takes `type` and `n` from the file, unless they are among the `stated` axes.
  void adopt(Case& subject, const std::set<std::string>& stated);
  /// For the case with its defaults: drops the generator's axes, and checks the items.
  void finish(Case& subject);

 private:
  struct File {
    Array items;
    std::string hash;
  };

  const File& read(const Case& subject);

  std::map<std::pair<std::string, std::optional<ElementType>>, File> files_;
  std::set<std::string> checked_;
};

}  // namespace gpuprim
