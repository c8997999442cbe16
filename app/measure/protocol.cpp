#include "measure/protocol.hpp"

#include "measure/json.hpp"
#include "primitives/chain.hpp"

namespace gpuprim {
namespace {

template <class AnyRequest, class Field>
void request_fields(AnyRequest& request, const Field& field) {
  field("kind", request.kind);
  field("device", request.setup.device);
  field("queue", request.setup.queue);
  field("require_gpu", request.setup.require_gpu);
  field("validate", request.setup.validate);
  field("sanitize", request.setup.sanitize);
  field("profile", request.setup.profile);
  field("kernel_dir", request.setup.kernel_dir);
  field("compilers", request.setup.compilers);
  field("depth", request.method.depth);
  field("max_time_s", request.method.max_time_s);
  field("save_dir", request.method.save_dir);
  field("evidence_dir", request.method.evidence_dir);
  field("portable", request.method.portable);
  field("in_place", request.method.in_place);
  field("keep_data_as", request.method.keep_data_as);
  field("require_repeatable", request.method.require_repeatable);
  field("compile_ahead", request.method.compile_ahead);
}

template <class AnyCase, class Field>
void case_fields(AnyCase& subject, const Field& field) {
  field("values", subject.values);
  field("paths", subject.paths);
  field("input_hash", subject.input_hash);
  field("input_copy", subject.input_copy);
  field("table_copy", subject.table.copy);
  field("table_hash", subject.table.hash);
  field("table_size", subject.table.size);
}

}  // namespace

std::string encode(const Request& request) {
  Json json{{"group", Json::array()}};
  request_fields(request, writer(json));
  write_if_set(json, "samples", request.method.samples);
  write_if_set(json, "planned_n", request.method.planned_n);
  write_if_set(json, "cores", request.method.cores);
  for (const Case& subject : request.group) {
    Json& fields = json["group"].emplace_back();
    case_fields(subject, writer(fields));
    fields["primitive"] = subject.primitive->name;
  }
  return json_text(json);
}

Request decode_request(const std::string& line, KernelSources& sources) {
  const Json json = Json::parse(line);
  Request request;
  request_fields(request, reader(json));
  read_if_present(json, "samples", request.method.samples);
  read_if_present(json, "planned_n", request.method.planned_n);
  read_if_present(json, "cores", request.method.cores);
  for (const Json& fields : json.at("group")) {
    Case& subject = request.group.emplace_back();
    case_fields(subject, reader(fields));
    subject.primitive = primitive_or_chain(fields.at("primitive"));
    subject.source = sources.of(subject);
  }
  return request;
}

std::string encode(const Reply& reply) {
  Json json{{"kind", reply.kind}, {"devices", reply.devices}, {"text", reply.text}};
  write_if_set(json, "index", reply.index);
  write_if_set(json, "result", reply.result);
  write_if_set(json, "tool", reply.tool);
  return json_text(json);
}

Reply decode_reply(const std::string& line) {
  try {
    const Json json = Json::parse(line);
    Reply reply{.kind = json.at("kind").get<Reply::Kind>()};
    read_if_present(json, "index", reply.index);
    read_if_present(json, "result", reply.result);
    read_if_present(json, "devices", reply.devices);
    read_if_present(json, "text", reply.text);
    read_if_present(json, "tool", reply.tool);
    return reply;
  } catch (const Json::exception&) {
    return {.kind = Reply::Kind::fatal, .text = "the worker answered " + in_quotes(line)};
  }
}

}  // namespace gpuprim
