#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "data/input_file.hpp"
#include "primitives/primitive.hpp"

namespace gpuprim {

/// Fits cases to their input files, and reads each file once.
class InputFiles {
 public:
  /// `copies` has, for each file that was opened before, the result of `lasting_copy`.
  explicit InputFiles(Params& copies) : copies_(&copies) {}

  /// Reads the case's input and table, if it has them, and takes `type` and `n` from them unless
  /// those are among the `stated` axes.
  void adopt(Case& subject, const std::set<std::string>& stated, const Domain& domain);
  /// For the case with its defaults: drops the generator's axes, and checks the items.
  void finish(Case& subject);

 private:
  struct File : InputFile {
    std::string hash;
  };

  void adopt_input(Case& subject, const std::set<std::string>& stated, const Domain& domain);
  void adopt_table(Case& subject, const Axis& axis);
  /// The result of `lasting_copy` for the file that `path` names.
  const std::string& copy_of(const std::string& path);
  /// If the file holds integers and `types` is not empty, the items get one of those types.
  const File& read(const Case& subject, const Names& types);

  Params* copies_;
  std::map<std::tuple<std::string, std::optional<ElementType>, Names>, File> files_;
  std::map<std::string, File> tables_;
  std::set<std::string> checked_;
};

}  // namespace gpuprim
