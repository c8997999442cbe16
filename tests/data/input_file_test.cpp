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

InputFile read_column(const std::string& text, const std::string& part) {
  return read_input_file(TemporaryFile(text).path() + ":" + part, i32);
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

TEST_CASE("a column of text is read as people save it") {
  for (const char* text :
       {"day,z\n1,5\n2,-2\n3,7\nTotal,10\n", "\uFEFFday;z;\r\n1,5;5;\r\n2,5;-2;\r\n;;\r\n3,5;7;",
        "day\tz\nMay 1, 2001\t5\nMay 2, 2001\t-2\n\t7", "  x   z\n# a, b\n 1  5 \n2 -2\n3 7",
        "Run 4, in metres\n\nday,z\na,5\nb,-2\nc,\nd,7", "Run 4,\nday,z\n1,5\n2,-2\n3,7",
        "\"day\",\"z\"\n\"a,\"\"b\"\"\n\",\"5\"\n5\" disc, -2\nc,7"}) {
    for (const char* part : {"z", "Z", "1"})
      CHECK(vector_of<std::int32_t>(read_column(text, part).items) == std::vector{5, -2, 7});
  }
  CHECK(read_column("a,5\nb,6\n", "1").items.size() == 2);
  CHECK(read_column(",0,1\n0,5,6\n", "1").items.bits(0) == 6);
  CHECK(read_column("1,\n2,6\n", "1").notes == Names{"the column has 1 empty cell, left out"});
}

TEST_CASE("an ambiguous column is refused with the choices") {
  check_refused([] { read_text("day,z\n1,5\n", i32); }, "0 to 1, or FILE:NAME with one of day, z");
  check_refused([] { read_column("day,z\n1,5\n", "y"); }, "one of day, z");
  check_refused([] { read_column("1,5\n", "2"); }, "FILE:INDEX with 0 to 1");
  check_refused([] { read_column("z,z\n1,5\n", "z"); }, "'z' twice");
  check_refused([] { read_column("a,z\n1,5\n2,1,000\n3,7\n", "z"); }, "line 3: it has 3 cells");
  check_refused([] { read_column("a b c\n1 2 3\n4 6\n7 8 9\n", "b"); }, "line 3: it has 2 cells");
  check_refused([] { read_column("a;z\n1;5,5\n", "z"); }, "line 2: '5,5' has a comma");
  check_refused([] { read_column("1,NA\n2,5\n", "1"); }, "line 1: 'NA' is not a number");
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
