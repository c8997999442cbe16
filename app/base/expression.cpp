#include "base/expression.hpp"

#include <muParser.h>

#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace gpuprim {
namespace {

constexpr std::size_t longest_expression = 1000;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string without_digit_separators(std::string text) {
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] == '_' && is_digit(text[i - 1]) && is_digit(text[i + 1])) text.erase(i, 1);
  }
  return text;
}

template <std::uint64_t factor>
double times(double value) {
  return value * factor;
}

double compute(const std::string& text, const Variables& variables) {
  // A file may hold 100,000 plain numbers, and setting up the parser for each would take seconds.
  if (is_whole_number(text) && text.size() < 16) return static_cast<double>(std::stoull(text));
  if (const auto named = variables.find(text); named != variables.end()) return named->second;
  mu::Parser parser;
  parser.ClearConst();
  parser.DefineFun("ceil", +[](double value) { return std::ceil(value); });
  parser.DefineFun("floor", +[](double value) { return std::floor(value); });
  parser.DefineFun("log2", +[](double value) { return std::log2(value); });
  parser.DefineFun("mod", +[](double value, double by) { return std::fmod(value, by); });
  parser.DefinePostfixOprt("k", times<1'000>);
  parser.DefinePostfixOprt("m", times<1'000'000>);
  parser.DefinePostfixOprt("g", times<1'000'000'000>);
  parser.DefinePostfixOprt("ki", times<1 << 10>);
  parser.DefinePostfixOprt("mi", times<1 << 20>);
  parser.DefinePostfixOprt("gi", times<1 << 30>);
  // As constants they cannot be assigned to.
  for (const auto& [name, value] : variables) parser.DefineConst(name, value);
  parser.SetExpr(text);
  const double value = parser.Eval();
  if (parser.GetNumResults() != 1) {
    throw InputError("{} is not one number; to group digits write 1_000_000 or 1e6",
                     in_quotes(text));
  }
  return value;
}

}  // namespace

double evaluate_real(std::string_view expression, const Variables& variables) {
  if (expression.size() > longest_expression) {
    throw InputError("{} is too long for a number", in_quotes(expression));
  }
  try {
    return compute(without_digit_separators(lower_case(expression)), variables);
  } catch (const mu::ParserError&) {
    Names names;
    for (const auto& variable : variables) names.push_back(variable.first);
    throw InputError("{} is not {}", in_quotes(expression),
                     names.empty() ? "a number such as 1000, 1e8, 2^20+1, 100M or 64Ki"
                                   : "arithmetic on " + join(names));
  }
}

std::uint64_t evaluate(std::string_view expression, std::uint64_t least, std::uint64_t most,
                       const Variables& variables) {
  const double value = evaluate_real(expression, variables);
  // 1.1M is whole, though its product in binary is not quite.
  const double whole = std::round(value);
  if (!(std::abs(value - whole) <= std::abs(whole) * 1e-15)) {
    throw InputError("{} is {}, not a whole number", in_quotes(expression), value);
  }
  if (whole < static_cast<double>(least) || whole > static_cast<double>(most)) {
    throw InputError("{} is outside {} to {}", in_quotes(expression), least, most);
  }
  return static_cast<std::uint64_t>(whole);
}

}  // namespace gpuprim
