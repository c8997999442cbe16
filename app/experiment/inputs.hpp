#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "data/input_file.hpp"
#include "primitives/case.hpp"

namespace gpuprim {

/// Fits cases to their input files, and reads each file once.
class InputFiles {
 public:
  /// `copies` has, for each file that was opened before, the result of `lasting_copy`.
  explicit InputFiles(Params& copies) : copies_(&copies) {}

  /// Takes `type` and `n` from the file, unless they are among the `stated` axes.
  void adopt(Case& subject, const std::set<std::string>& stated);
  /// For the case with its defaults: drops the generator's axes, and checks the items.
  void finish(Case& subject);

 private:
  struct File : InputFile {
    std::string hash;
  };

  /// If the file holds integers and `types` is not empty, the items get one of those types.
  const File& read(const Case& subject, const Names& types);

  Params* copies_;
  std::map<std::tuple<std::string, std::optional<ElementType>, Names>, File> files_;
  std::set<std::string> checked_;
};

}  // namespace gpuprim
