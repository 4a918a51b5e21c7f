// What must hold of whatever a reader returns. Each function throws if it does not.
#pragma once

#include <stele/stele.hpp>

namespace fuzz {

/// So small that a reader which gets past them runs into the fuzzer's limit on memory.
inline constexpr stele::Limits limits{.max_file_bytes = 4U << 20,
                                      .max_bytes = 1U << 20,
                                      .max_entities = 1U << 12,
                                      .max_index = 1U << 16,
                                      .max_depth = stele::Type::max_depth,
                                      .max_types = 64,
                                      .max_schema_bytes = 1U << 15};

void require(bool holds, std::string_view promise);

template <class T> void require(const stele::Result<T>& result, const std::string& promise) {
    if (!result) require(false, promise + ", but: " + result.error().message());
}

void check_error(const stele::Error& error);

/// Whether it is a success; if not, its error is checked.
template <class T> bool accepted(const stele::Result<T>& result) {
    if (!result) check_error(result.error());
    return static_cast<bool>(result);
}

/// Of a world that was read under `limits`.
void check_world(const stele::Snapshot& snapshot);
/// Of two that have passed `check_world`.
void check_step(const stele::Snapshot& before, const stele::Snapshot& after);
void check_changes(std::span<const stele::Change> changes);

} // namespace fuzz
