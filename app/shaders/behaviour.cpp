#include "shaders/behaviour.hpp"

#include <map>

#include "shaders/instructions.hpp"

namespace gpuprim {
namespace {

bool is_read_modify_write(spv::Op op) {
  return (op >= spv::OpAtomicExchange && op <= spv::OpAtomicXor) || op == spv::OpAtomicFAddEXT ||
         op == spv::OpAtomicFMinEXT || op == spv::OpAtomicFMaxEXT;
}

}  // namespace

Behaviour behaviour_of(const Spirv& code) {
  Behaviour found;
  std::map<std::uint32_t, std::uint32_t> variable_of_pointer;
  for_each_instruction(code, [&](spv::Op op, std::span<const std::uint32_t> words) {
    const auto word = [&](std::size_t index) { return index < words.size() ? words[index] : 0; };
    const auto variable = [&](std::size_t index) {
      return variable_of_pointer.emplace(word(index), word(index)).first->second;
    };
    switch (op) {
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpCopyObject:
        variable_of_pointer[word(1)] = variable(2);
        break;
      case spv::OpStore:
      case spv::OpCopyMemory:
      case spv::OpAtomicStore:
        found.written.insert(variable(0));
        break;
      case spv::OpArrayLength:
        found.measured.insert(variable(2));
        break;
      case spv::OpSource:
        found.is_from_hlsl = word(0) == spv::SourceLanguageHLSL;
        break;
      default:
        break;
    }
    if (!is_read_modify_write(op)) return;
    found.written.insert(variable(2));
    found.accumulated.insert(variable(2));
  });
  return found;
}

}  // namespace gpuprim
