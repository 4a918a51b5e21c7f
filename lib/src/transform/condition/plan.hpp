// A condition with its names looked up in one schema, which must outlive it.
#pragma once

#include "snapshot/index/stored.hpp"
#include "transform/condition/value_test.hpp"

namespace stele::detail::conditions {

struct Plan {
    enum class Kind : std::uint8_t {
        all,
        any,
        negation,
        /// The entities that match `id`.
        id,
        /// Those that have `type`, with a value or a pair that passes `test` if there is one.
        scan,
        /// All or none, by whether the resource `type` passes `test`.
        resource,
        /// The sources of `type` that have a target which the operand finds.
        to_target,
        /// The targets of `type` that have a source which the operand finds.
        from_source,
    };

    Kind kind = Kind::any;
    std::vector<Plan> operands{};
    const Declaration* type = nullptr;
    ValueTest test{};
    IdPattern id{};

    /// Of a scan: the hashes of the columns that it last read, and what it found in them.
    std::vector<std::uint64_t> scanned{};
    Entities found{};
};

Result<Plan> make_plan(const Syntax& syntax, const Schema& schema);

} // namespace stele::detail::conditions
