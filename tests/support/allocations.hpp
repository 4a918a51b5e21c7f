#pragma once

#include <stele/detail/function_ref.hpp>

#include <cstddef>

namespace test {

/// How many times this thread allocates while `action` runs.
std::size_t allocations_in(stele::detail::FunctionRef<void()> action);
/// The bytes of the largest of them.
std::size_t largest_allocation_in(stele::detail::FunctionRef<void()> action);

} // namespace test
