#include "snapshot/validator.hpp"

namespace stele::detail {

Result<void> Validator::check(const Snapshot& snapshot) {
    STELE_TRY(validate(state_of(snapshot), state_of(last_)));
    last_ = snapshot;
    return {};
}

} // namespace stele::detail
