#pragma once

#include <doctest/doctest.h>

#include <ostream>
#include <string>
#include <vector>

#include "data/array.hpp"
#include "subjects.hpp"

namespace gpuprim::test {

template <class T>
Array array_of(ElementType type, const std::vector<T>& items) {
  Array array(type, items.size());
  std::ranges::copy(items, array.items<T>().begin());
  return array;
}

template <class T>
std::vector<T> vector_of(const Array& array) {
  return {array.items<T>().begin(), array.items<T>().end()};
}

/// Checks that `function` throws `Exception`, and that its message holds `part`.
template <class Exception = InputError, class Function>
void check_refused(const Function& function, const std::string& part) {
  std::string message = "(nothing was thrown)";
  try {
    function();
  } catch (const Exception& error) {
    message = error.what();
  }
  CHECK_MESSAGE(message.find(part) != std::string::npos, message);
}

}  // namespace gpuprim::test
