#pragma once

#include <stele/detail/function_ref.hpp>

#include <cstddef>

namespace test {

/// How many times this thread allocates while `action` runs.
std::size_t allocations_in(stele::detail::FunctionRef<void()> action);
/// The bytes of them all.
std::size_t bytes_allocated_in(stele::detail::FunctionRef<void()> action);
/// The bytes of the largest of them.
std::size_t largest_allocation_in(stele::detail::FunctionRef<void()> action);
/// How many more bytes this thread has allocated than freed while `action` runs. Those of the
/// aligned `new` may be left out.
std::ptrdiff_t bytes_kept_by(stele::detail::FunctionRef<void()> action);

} // namespace test
