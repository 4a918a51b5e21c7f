// The class of an object behind a pointer to its base.
#pragma once

#include "schema/value_text.hpp"

#include <stele/detail/binding.hpp>

namespace stele::detail {

/// Why a variant that holds none of its alternatives cannot be saved.
Fault no_alternative(const Binding& variant, void* object);

} // namespace stele::detail
