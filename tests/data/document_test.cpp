#include "data/document.hpp"

#include "fixtures.hpp"

namespace gpuprim::test {

TEST_CASE("a document keeps digits and places") {
  const Node root = parse_document(
      "\xEF\xBB\xBF{ // c\r\n\"Max_N\": 18446744073709551615,\r\n\"b\": [1e8,\r\n\"x\"]}",
      "f.json");
  CHECK(root.at("max-n").text() == "18446744073709551615");
  CHECK(root.at("max-n").place() == "f.json:2");
  CHECK(root.at("b").texts() == Names{"1e8", "x"});
  CHECK(root.at("b").items()[1]->place() == "f.json:4");
}

TEST_CASE("a bad document is refused with its place") {
  const auto refused = [](const std::string& text, const std::string& part) {
    check_refused([&] { parse_document(text, "f").allow_keys({"workgroup", "items"}); }, part);
  };
  refused("{\"items\": 1,\n\"ITEMS\": 2}", "f:2: the key 'ITEMS' is repeated");
  refused("{\n\n\"workgrop\": 1}", "f:3: unknown key 'workgrop' (nearest: workgroup)");
  refused("{\n\"items\": 1,}", "f:2: not valid JSON");
  refused("", "not valid JSON");
  refused("[]", "must be an object");
  refused(std::string(65, '['), "more than 64 levels");
}

}  // namespace gpuprim::test
