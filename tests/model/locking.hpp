#pragma once

#include <cstdint>
#include <string>

namespace model {

/// Makes the same random writes to the world under a lock and to the model under none. Returns the
/// first value on which they disagree, during the lock or after it, or nothing.
std::string compare_locked_with_unlocked(std::uint32_t seed);

} // namespace model
