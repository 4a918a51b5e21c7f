// A missing field is zero, so a small value can take much memory once it is packed as a type with
// wide rows. Values that come from a file are weighed before that.
#pragma once

#include "schema/limits.hpp"

#include <stele/value.hpp>

namespace stele::detail {

/// What is left of `max_bytes`.
class Room {
  public:
    explicit Room(const Limits& limits) : limits_(limits), left_(limits.max_bytes) {}

    [[nodiscard]] const Limits& limits() const { return limits_; }

    /// Takes off the rows that `value` would add as a `type`. Fields match by name, and a part that
    /// has another shape counts as zero.
    Result<void> take(const Type& type, const Value& value);

  private:
    // Each returns false when the room has run out.
    bool take_bytes(std::uint64_t count, std::uint64_t each);
    bool take_tails(const Type& type, const Value& value);
    bool take_elements(const Type& type, const Value& value);

    Limits limits_;
    std::uint64_t left_;
};

} // namespace stele::detail
