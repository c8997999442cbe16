#include "data/input_file.hpp"

#include "data/generate.hpp"
#include "data/npy.hpp"
#include "fixtures.hpp"

namespace gpuprim::test {

using enum ElementType;

namespace {

Array read_text(const std::string& text, ElementType type) {
  return read_input_file(TemporaryFile(text).path(), type).items;
}

Array read_npy(const std::string& file) { return read_text(file, u32); }

}  // namespace

TEST_CASE("text input is read as people save it") {
  for (const char* text :
       {"5\n-2\n7\n", "z\r5\r-2\r7", "\uFEFF5\r\n-2\r\n7", "depth\n\n  5 \n# c\n-2\n+7\n\n",
        "5.0\n-2e0\n\"7\"\n", "Élévation\n5\n-2\n7", "深度\n5\n-2\n7",
        "Run 4, in metres\nz\n5\n-2\n7", "z\n5\n\"\"\n-2\n7\n\"\"", "z,\n5,\n\"-2\",\n7,,\n,"}) {
    CHECK(vector_of<std::int32_t>(read_text(text, i32)) == std::vector{5, -2, 7});
  }
  CHECK(read_text("nan\n-inf\n", f32).size() == 2);
  CHECK(read_text("18446744073709551615", u64).bits(0) == ~0ULL);
}

TEST_CASE("ambiguous text is refused with its line") {
  const auto refused = [](const std::string& text, ElementType type, const std::string& part) {
    check_refused([&] { read_text(text, type); }, part);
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
  refused("a\nb\nc\n2\n", i32, "line 3");
  refused("depth\nabout 5\n2\n", i32, "line 2");
  refused("−5\n2\n", i32, "line 1");
  refused("∞\n2\n", f32, "line 1");
  refused(std::string("1\0\n\0", 4), i32, "it is UTF-16 text");
  refused(std::string("1\0\0\0", 4), i32, "not UTF-8 text");
}

TEST_CASE("a line that is taken as a header is noted") {
  for (const std::string word : {"ERROR", "deadbeef"}) {
    const InputFile file = read_input_file(TemporaryFile(word + "\n1\n").path(), u32);
    CHECK(file.notes == Names{"line 1, '" + word + "', was taken as a header"});
  }
}

TEST_CASE("whole numbers change their type only if they all fit") {
  const auto wide = [](std::int64_t item) { return array_of<std::int64_t>(i64, {0, item}); };
  CHECK(converted(wide(4'294'967'295), u32).bits(1) == 4'294'967'295);
  CHECK(converted(wide(-2'147'483'648), i32).bits(1) == 0x8000'0000);
  CHECK(converted(array_of<std::int32_t>(i32, {-1}), i64).bits(0) == ~0ULL);
  check_refused([&] { converted(wide(4'294'967'296), u32); }, "index 1 is 4294967296");
  check_refused([&] { converted(wide(-1), u64); }, "index 1 is -1");
  check_refused([&] { converted(wide(-2'147'483'649), i32); }, "which i32 cannot hold");
  check_refused([&] { converted(array_of<std::uint64_t>(u64, {1ULL << 63}), i64); }, "index 0");
}

TEST_CASE("what --save writes reads back") {
  for (const ElementType type : {u32, i32, f32, u64, i64, f64}) {
    const Array array = generate({type, 33});
    const std::string file =
        npy_header(array) + std::string(array.items<char>().data(), array.size_bytes());
    CHECK(read_npy(file).type() == type);
    CHECK(content_hash(read_npy(file)) == content_hash(array));
    check_refused([&] { read_npy(file.substr(0, file.size() - 1)); }, "but the file has");
  }
}

}  // namespace gpuprim::test
