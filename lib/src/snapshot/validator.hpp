#pragma once

#include "snapshot/validate.hpp"

namespace stele::detail {

/// Validates one snapshot after another, in any order, at the cost of what differs from the last
/// that passed.
class Validator {
  public:
    Result<void> check(const Snapshot& snapshot);

  private:
    Snapshot last_;
};

} // namespace stele::detail
