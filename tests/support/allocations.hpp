#pragma once

#include <stele/detail/function_ref.hpp>

#include <cstddef>

namespace test {

/// How many times this thread allocates while `action` runs.
std::size_t allocations_in(stele::detail::FunctionRef<void()> action);

} // namespace test
