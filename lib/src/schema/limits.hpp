// The limits that concern descriptions, and the words for every limit.
#pragma once

#include <stele/limits.hpp>
#include <stele/schema.hpp>

namespace stele::detail {

/// `what` says how big something is, and `name` is the member of `Limits` that it passes.
Error past_limit(std::string_view what, std::string_view name, std::uint64_t limit);

Result<void> check_file_size(std::uint64_t size, const Limits& limits);
Result<void> check_tick_size(std::uint64_t size, const Limits& limits);
Result<void> check_entity_count(std::uint64_t count, const Limits& limits);
Result<void> check_index(Entity entity, const Limits& limits);
Result<void> check_type_count(std::uint64_t count, const Limits& limits);
Error too_many_bytes(const Limits& limits);
Error schema_too_big(const Limits& limits);

/// How many levels of recursive types a value may have.
std::size_t value_depth_limit(const Limits& limits);
/// Continues a sentence whose subject is a value that passes `Type::max_value_depth`.
std::string too_deep_for_any_limit();

/// What a type, field or enum value counts for, apart from its name.
inline constexpr std::uint64_t schema_part_bytes = 32;

/// What a type counts for against `max_schema_bytes`.
std::uint64_t described_bytes(const Type& type);

Result<void> check_limits(const Schema& schema, const Limits& limits);

} // namespace stele::detail
