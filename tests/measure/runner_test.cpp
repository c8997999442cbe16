#include "measure/runner.hpp"

#include "fixtures.hpp"

namespace gpuprim::test {
namespace {

// Lines of a shell script that stands in for the worker, so that it is lost at an exact point.
constexpr const char* crash = "kill -KILL $$\n";
constexpr const char* hang = "read -r nothing\n";

std::string say(const Reply& reply) { return fmt::format("printf '%s\\n' '{}'\n", encode(reply)); }

std::string done() { return say({.kind = Reply::Kind::done, .devices = {modest_gpu()}}); }

std::string compile_ahead() { return say({.kind = Reply::Kind::working}); }

std::string start_case() { return say({.kind = Reply::Kind::working, .index = 0}); }

std::string finish_case(Status status) {
  Result result{.id = "copy", .primitive = "copy", .status = status};
  if (status == Status::pass) result.timing = Timing{.median_us = 1, .samples_us = {{1}}};
  return start_case() + say({Reply::Kind::result, 0, result});
}

/// The result of one case. `retry` is the worker's part when it may not compile ahead.
Result measured_by(const std::string& first_try, const std::string& retry = "",
                   double timeout_s = 120) {
  const TemporaryFile script(
      fmt::format("#!/bin/sh\nread -r opening\n{}read -r request\n"
                  "case $request in\n*'\"compile_ahead\":true'*) {};;\n*) {};;\nesac\n",
                  done(), first_try, retry));
  std::filesystem::permissions(script.path(), std::filesystem::perms::owner_all);
  std::vector<Status> heard;
  const std::vector<Result> results =
      Runner({.timeout_s = timeout_s, .executable = script.path()})
          .measure({case_of("copy", {})}, {},
                   [&](const Case&, const Result& result) { heard.push_back(result.status); });
  REQUIRE(results.size() == 1);
  REQUIRE(!heard.empty());
  CHECK(heard.back() == results.front().status);
  return results.front();
}

TEST_CASE("a worker that ends its case leaves the result as it is") {
  const Result result = measured_by(compile_ahead() + finish_case(Status::pass) + done());
  CHECK(result.status == Status::pass);
  CHECK(result.timing);
  CHECK(result.warnings.empty());
}

TEST_CASE("a worker that is lost before it starts a case costs that case") {
  const Result result = measured_by(crash);
  CHECK(result.status == Status::error);
  CHECK(result.message.starts_with("the worker process was killed by signal 9"));
}

TEST_CASE("a crash while cleaning up fails the case, which loses its time") {
  const Result result = measured_by(finish_case(Status::pass) + crash);
  CHECK(result.status == Status::error);
  CHECK(result.message.starts_with("while cleaning up: the worker process was killed"));
  CHECK(!result.timing);
  CHECK(!result.command.empty());
}

TEST_CASE("a hang while cleaning up times the case out") {
  CHECK(measured_by(finish_case(Status::pass) + hang, "", 0.5).status == Status::timeout);
}

TEST_CASE("a crash while cleaning up does not hide a wrong answer") {
  CHECK(measured_by(finish_case(Status::wrong) + crash).status == Status::wrong);
}

TEST_CASE("a crash while compiling ahead is traced to its case") {
  const Result result = measured_by(compile_ahead() + crash, start_case() + crash);
  CHECK(result.status == Status::error);
  CHECK(result.warnings.empty());
}

TEST_CASE("a crash while compiling ahead that does not recur is a warning") {
  const Result result = measured_by(compile_ahead() + crash, finish_case(Status::pass) + done());
  CHECK(result.status == Status::pass);
  REQUIRE(result.warnings.size() == 1);
  CHECK(result.warnings.front().find("killed by signal 9") != std::string::npos);
}

}  // namespace
}  // namespace gpuprim::test
