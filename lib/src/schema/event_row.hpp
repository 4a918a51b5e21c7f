// How a snapshot holds one of a reader's unread events.
#pragma once

#include <stele/type.hpp>

namespace stele::detail {

/// What happened to a pair; from `removed` on, why it went. The numbers are part of the file
/// format.
enum class Happening : std::uint8_t {
    added,
    changed,
    removed,
    replaced,
    source_despawned,
    target_despawned
};

/// Where the fields of an `event_row` lie.
struct EventRow {
    static constexpr std::size_t source = 0;
    static constexpr std::size_t target = 8;
    static constexpr std::size_t happening = 16;
    static constexpr std::size_t has_payload = 17;
};

/// A tag's events have no `value`, and that of a change is empty.
inline Type event_row(const Type& payload) {
    std::vector<Field> fields{
        {"source", TypeKind::entity},
        {"target", TypeKind::entity},
        {"event", Type::enumeration({"added", "changed", "removed", "replaced", "source_despawned",
                                     "target_despawned"})}};
    if (!payload.is_tag()) fields.push_back({"value", Type::optional(payload)});
    return Type::structure(std::move(fields));
}

} // namespace stele::detail
