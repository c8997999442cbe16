// Translates functions and control flow.
#include <ranges>

#include "backends/simulator/translator.hpp"

namespace gpuprim::simulator {

Translator::Translator(const Spirv& spirv, const Kernel& kernel)
    : module_(spirv, kernel), path_(kernel.path) {}

Code Translator::finish() && {
  callee(module_.entry());
  while (!untranslated_.empty()) {
    const Id next = untranslated_.back();
    untranslated_.pop_back();
    add_function(next);
  }
  code_.entry = code_.instructions.size();
  // NOLINTNEXTLINE(modernize-loop-convert): an initializer may add to it
  for (std::size_t index = 0; index < prologue_.size(); ++index) {
    const Statement declared = prologue_[index];
    const Id id = declared.words[1];
    set_site(declared, module_.text(id));
    const bool is_variable = declared.op == spv::OpVariable;
    const Slot first = is_variable ? *known(scalar(id)) : scalar(id);
    const Id type = is_variable ? module_.type(declared.words[0]).element : declared.words[0];
    emit({.kind = Kind::undefine,
          .result = first,
          .number = static_cast<std::uint32_t>(module_.type(type).scalars)});
    if (is_variable && declared.words.size() > 3) access(id, value(declared.words[3]).slots, true);
  }
  emit({.kind = Kind::call, .number = module_.function(module_.entry()).first_block});
  emit({.kind = Kind::end_function});
  for (Instruction& each : code_.instructions) {
    if (each.kind == Kind::call || each.kind == Kind::jump || each.kind == Kind::leave_if)
      each.number = starts_.at(each.number);
  }
  return std::move(code_);
}

/// Vulkan allows no recursion, so each function has one set of registers.
const Slots& Translator::callee(Id function) {
  const auto [found, is_new] = results_.try_emplace(function);
  if (!is_new) return found->second;
  const Function& declared = module_.function(function);
  for (const Statement& parameter : declared.parameters)
    values_[parameter.words[1]] = {parameter.words[0],
                                   new_slots(module_.type(parameter.words[0]).scalars)};
  untranslated_.push_back(function);
  return found->second = new_slots(module_.type(declared.result_type).scalars);
}

/// Lanes that have parted wait for each other by letting those at the earliest instruction run
/// first. So a construct's merge block must come after all its blocks, and a loop's continue block
/// after its body.
void Translator::order_blocks(Id label, std::set<Id>& seen, std::vector<Id>& reversed) const {
  if (!seen.insert(label).second) return;
  const std::vector<Statement>& statements = module_.block(label).statements;
  for (const Statement& statement : statements) {
    if (statement.op == spv::OpSelectionMerge || statement.op == spv::OpLoopMerge)
      order_blocks(statement.words[0], seen, reversed);
    if (statement.op == spv::OpLoopMerge) order_blocks(statement.words[1], seen, reversed);
  }
  for (const Id next : Module::successors(statements.back())) order_blocks(next, seen, reversed);
  reversed.push_back(label);
}

void Translator::add_function(Id function) {
  function_ = function;
  std::set<Id> seen;
  std::vector<Id> reversed;
  order_blocks(module_.function(function).first_block, seen, reversed);
  // A merge block may be named and never reached.
  std::set<Id> reached{module_.function(function).first_block};
  for (const Id label : std::views::reverse(reversed)) {
    if (!reached.contains(label)) continue;
    starts_[label] = code_.instructions.size();
    const std::vector<Statement>& statements = module_.block(label).statements;
    for (const Statement& statement : statements) add_statement(label, statement);
    for (const Id next : Module::successors(statements.back())) reached.insert(next);
  }
}

void Translator::add_statement(Id label, const Statement& statement) {
  set_site(statement);
  if (add_control_flow(label, statement)) return;
  for (const auto result_of :
       {&Translator::memory_result, &Translator::composite_result, &Translator::arithmetic_result,
        &Translator::atomic_result, &Translator::shuffle_result, &Translator::vote_result,
        &Translator::fold_result}) {
    std::optional<Slots> slots = (this->*result_of)(statement);
    if (!slots) continue;
    if (!slots->empty()) values_[statement.words[1]] = {statement.words[0], std::move(*slots)};
    return;
  }
  module_.lack(statement.op);
}

bool Translator::add_control_flow(Id label, const Statement& statement) {
  const auto words = statement.words;
  switch (statement.op) {
    case spv::OpNop:
    case spv::OpSelectionMerge:
    case spv::OpLoopMerge:
      return true;
    case spv::OpBranch:
    case spv::OpBranchConditional:
    case spv::OpSwitch:
      add_branch(label, statement);
      return true;
    case spv::OpPhi:
      values_[words[1]] = {words[0], new_slots(incoming(statement).size())};
      copy(value(words[1]).slots, incoming(statement));
      return true;
    case spv::OpFunctionCall:
      add_call(statement);
      return true;
    case spv::OpReturnValue:
      copy(callee(function_), value(words[0]).slots);
      [[fallthrough]];
    case spv::OpReturn:
      emit({.kind = Kind::end_function});
      return true;
    case spv::OpUnreachable:
      emit({.kind = Kind::unreachable});
      return true;
    default:
      return false;
  }
}

/// Each block that leads to a phi leaves its value here.
const Slots& Translator::incoming(const Statement& phi) {
  const auto [found, is_new] = incoming_.try_emplace(phi.words[1]);
  if (is_new) found->second = new_slots(module_.type(phi.words[0]).scalars);
  return found->second;
}

void Translator::pass_to_phis(Id label, Id next) {
  for (const Statement& phi : module_.block(next).statements) {
    for (std::size_t at = 2; phi.op == spv::OpPhi && at < phi.words.size(); at += 2) {
      if (phi.words[at + 1] == label) copy(incoming(phi), value(phi.words[at]).slots);
    }
  }
}

void Translator::add_branch(Id label, const Statement& statement) {
  const std::vector<Id> targets = Module::successors(statement);
  for (const Id next : targets) pass_to_phis(label, next);
  if (statement.op == spv::OpBranchConditional) {
    emit({.kind = Kind::leave_if, .operands = {scalar(statement.words[0])}, .number = targets[0]});
  } else if (statement.op == spv::OpSwitch) {
    const Id selector = statement.words[0];
    if (width_of(selector) > 32) module_.lack("OpSwitch on 64 bits");
    for (std::size_t index = 1; index < targets.size(); ++index) {
      const Slot literal = constant(statement.words[2 * index] & mask_of(width_of(selector)));
      emit({.kind = Kind::leave_if,
            .operands = {are_equal(scalar(selector), literal)},
            .number = targets[index]});
    }
  }
  emit({.kind = Kind::jump,
        .number = statement.op == spv::OpSwitch ? targets.front() : targets.back()});
}

void Translator::add_call(const Statement& statement) {
  const auto words = statement.words;
  const Slots& returned = callee(words[2]);
  const Function& function = module_.function(words[2]);
  for (std::size_t index = 0; index < function.parameters.size(); ++index)
    copy(value(function.parameters[index].words[1]).slots, value(words[3 + index]).slots);
  emit({.kind = Kind::call, .number = function.first_block});
  values_[words[1]] = {words[0], new_slots(returned.size())};
  copy(value(words[1]).slots, returned);
}

void Translator::set_site(const Statement& statement, const std::string& variable) {
  const Site site{statement.line != 0 ? module_.text(statement.file) : path_, statement.line,
                  variable};
  if (site != code_.sites.back()) code_.sites.push_back(site);
}

void Translator::emit(Instruction instruction) {
  instruction.site = code_.sites.size() - 1;
  code_.instructions.push_back(instruction);
}

Code translate(const Spirv& spirv, const Kernel& kernel) {
  return Translator(spirv, kernel).finish();
}

}  // namespace gpuprim::simulator
