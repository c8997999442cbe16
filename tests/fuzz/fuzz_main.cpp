// libFuzzer's entry points. GPUPRIM_READER names the reader, and its samples go to GPUPRIM_CORPUS.
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>

#include "base/text.hpp"
#include "fuzz/readers.hpp"
#include "os/files.hpp"

namespace {

using namespace gpuprim;

test::Reader chosen_reader() {
  const char* name = std::getenv("GPUPRIM_READER");
  const std::vector<test::Reader> readers = test::all_readers();
  Names names;
  names.reserve(readers.size());
  for (const test::Reader& reader : readers) names.push_back(reader.name);
  return readers.at(enum_named<std::size_t>("GPUPRIM_READER", name == nullptr ? "" : name, names));
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* corpus = std::getenv("GPUPRIM_CORPUS");
  const std::vector<std::string> samples = chosen_reader().samples;
  for (std::size_t index = 0; corpus != nullptr && index < samples.size(); ++index) {
    replace_file(fmt::format("{}/sample-{}", corpus, index), {samples[index]});
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const test::Reader reader = chosen_reader();
  reader.accepts(std::string(bytes, bytes + size));
  return 0;
}
