#include "data/input_file.hpp"

#include "data/generate.hpp"
#include "data/npy.hpp"
#include "fixtures.hpp"

namespace gpuprim::test {

using enum ElementType;

TEST_CASE("text input is read as people save it") {
  for (const char* text : {"5\n-2\n7\n", "z\r5\r-2\r7", "\uFEFF5\r\n-2\r\n7",
                           "depth\n\n  5 \n# c\n-2\n+7\n\n", "5.0\n-2e0\n\"7\"\n"}) {
    CHECK(vector_of<std::int32_t>(parse_number_lines(text, i32)) == std::vector{5, -2, 7});
  }
  CHECK(parse_number_lines("nan\n-inf\n", f32).size() == 2);
  CHECK(parse_number_lines("18446744073709551615", u64).bits(0) == ~0ULL);
}

TEST_CASE("ambiguous text is refused with its line") {
  const auto refused = [](const std::string& text, ElementType type, const std::string& part) {
    check_refused([&] { parse_number_lines(text, type); }, part);
  };
  refused("1\n2,5\n", f32, "line 2: '2,5' has a comma");
  refused("1\r\n#DIV/0!\r\n", f32, "line 2: '#DIV/0!' is not a number");
  refused("NA\n1\n", f32, "line 1: 'NA' is not a number");
  refused("", u32, "holds no numbers");
  refused("1 2\n", u32, "line 1: '1 2' has several columns");
  refused("1\n\n4294967296\n", u32, "line 3: '4294967296' is outside the range of u32");
  refused("-1\n", u64, "outside the range of u64");
  refused("1e39\n", f32, "outside the range of f32");
  refused("1.5\n", i32, "not a whole number");
  refused("12.000\n", i32, "thousands separator");
  refused("1O\n2\n", i32, "line 1: '1O' is not a number");
  refused("a\nb\n2\n", i32, "line 2");
  refused(std::string("1\0\n\0", 4), i32, "not UTF-8 text");
}

TEST_CASE("what --save writes reads back") {
  for (const ElementType type : {u32, i32, f32, u64, i64, f64}) {
    const Array array = generate({type, 33});
    const std::string file =
        npy_header(array) + std::string(array.items<char>().data(), array.size_bytes());
    CHECK(parse_npy(file).type() == type);
    CHECK(content_hash(parse_npy(file)) == content_hash(array));
    check_refused([&] { parse_npy(file.substr(0, file.size() - 1)); }, "but the file has");
  }
}

}  // namespace gpuprim::test
