#pragma once

#include <stele/detail/binding.hpp>

namespace stele::detail {

/// A hash of where each field of a C++ type lies in memory and what it holds, at any depth. If two
/// libraries get different ones, neither can read the other's objects. It sees only the size of
/// what has no description.
std::uint64_t layout_hash(const Binding& binding);

} // namespace stele::detail
