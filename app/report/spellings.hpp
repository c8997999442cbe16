#pragma once

#include <map>
#include <string>

#include "report/report.hpp"

namespace gpuprim {

/// An id holds a manifest's or an input's path as it was typed. This gives a case one id in
/// several reports, however each typed the path.
class Spellings {
 public:
  /// Gives each of the report's results the id that it had in an earlier report, if it was in one.
  void unify(Report& report);

 private:
  struct Spelling {
    std::string id;
    /// The axes that name files, as typed.
    Params paths;
  };

  /// By each form of the id: as typed, and with canonical paths.
  std::map<std::string, Spelling> known_;
};

}  // namespace gpuprim
