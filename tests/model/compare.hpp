#pragma once

#include "model/naive.hpp"
#include "model/real.hpp"

namespace model {

/// Throws an `std::runtime_error` at the first difference between the two worlds, or if `check`
/// fails. Of unread events it compares only the number: hashes and drains see the rest.
void compare(Real& real, const Naive& naive);
/// The same for every key that the model has.
void compare_indexes(const Setup& setup, const Real& real, const Naive& naive);

} // namespace model
