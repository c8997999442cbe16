#include "fixtures.hpp"
#include "measure/bound_plan.hpp"
#include "measure/dataset.hpp"
#include "measure/device_session.hpp"
#include "measure/inspection.hpp"
#include "planner/planner.hpp"
#include "primitives/catalogue.hpp"

namespace gpuprim::test {
namespace {

constexpr std::uint32_t poison = 0x5EEDF00D;

/// Records once. After that only uploads to the count buffer come between submissions.
void check_one_recording(DeviceSession& session, Case subject) {
  Backend& backend = session.timed_backend(BackendKind::vulkan).backend();
  BufferPool pool(backend);
  const BoundPlan bound(plan_case(subject, {session.device(), session.choices()}), pool);
  const std::vector<Buffer>& buffers = bound.plan().buffers;
  const Dataset first(subject);
  Sample sample{.program = &bound.program()};
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    if (buffers[index].role == BufferRole::input) {
      backend.upload(bound.region(index), first.input(buffers[index].name).bytes());
    } else if (buffers[index].role != BufferRole::persistent) {
      sample.fills.push_back({bound.region(index), poison});
    }
  }
  const auto recording = backend.record(sample);

  for (const auto& [axis, value] : first.workload().resolved_axes()) subject.values[axis] = value;
  for (const std::uint32_t count : {5000U, 0U, 129U, 1U, 4000000000U, 127U, 4999U, 128U}) {
    CAPTURE(count);
    subject.values["count"] = std::to_string(count);
    Dataset dataset(subject);
    backend.upload(bound.region(*bound.plan().find("count")), dataset.input("count").bytes());
    recording->run();
    for (const auto& [name, expected] : dataset.reference({})) {
      const auto index = bound.plan().find(name);
      if (!index) continue;
      const Region valid = bound.region(*index).first(expected.low.size_bytes());
      const CheckedRange output{CheckedRange::Kind::output, name,    valid, 0,
                                expected.low.type(),        expected};
      const CheckedRange tail{CheckedRange::Kind::poison, name,
                              bound.region(*index).after(valid.bytes)};
      CHECK_NOTHROW(inspect(backend, output, poison));
      CHECK_NOTHROW(inspect(backend, tail, poison));
    }
  }
}

}  // namespace

TEST_CASE("one command buffer stays right when only the count changes" *
          doctest::test_suite("device")) {
  DeviceSession session = open_session({});
  const Names primitives{join(primitive_names(), ","), "compact+radix-sort+run-length+reduce"};
  Params flags{
      {"n", "5000"}, {"count", "5000"}, {"algorithm", "all"}, {"workgroup", "64"}, {"items", "2"}};
  std::vector<Case> subjects = cases_of(join(primitives, ","), flags);
  flags["algorithm"] = "onesweep";
  flags.insert({{"gather", "1"}, {"finish_items", "0,5"}});
  std::ranges::copy(cases_of("radix-sort", flags), std::back_inserter(subjects));
  // Some of the counts are small, and the others go to persistent workgroups or to indirect grids.
  flags = {{"n", "5000"},  {"count", "5000"},      {"workgroup", "64"},
           {"items", "2"}, {"small_limit", "128"}, {"groups", "3"}};
  std::ranges::copy(cases_of("scan,run-length,bucket-sort", flags), std::back_inserter(subjects));
  for (const Case& subject : subjects) {
    CAPTURE(case_id(subject));
    check_one_recording(session, subject);
  }
}

}  // namespace gpuprim::test
