// Finds state of a C++ type that its description would leave out of a save.
#pragma once

#include <stele/detail/binding.hpp>

namespace stele::detail {

/// Refuses a class whose layout has a hole where no listed field lies, and a container whose
/// comparison has state, at any depth. The type must not hold itself.
Result<void> check_no_unsaved_state(const Binding& binding);

} // namespace stele::detail
