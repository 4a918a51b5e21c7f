// Small tools for every layer.
#pragma once

#include <stele/detail/hints.hpp>
#include <stele/entity.hpp>
#include <stele/result.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <vector>

static_assert(std::endian::native == std::endian::little,
              "pages hold numbers as this machine does, and the format is little-endian");

/// Returns from the calling function with the error, if `result` holds one.
#define STELE_TRY(result) STELE_TRY_NUMBERED(result, __COUNTER__)
// The number keeps a use inside a lambda inside another use from shadowing it.
#define STELE_TRY_NUMBERED(result, number) STELE_TRY_AS(result, number)
#define STELE_TRY_AS(result, number)                                       \
    do {                                                                   \
        if (auto&& tried_##number = (result); !tried_##number.has_value()) \
            return tried_##number.error();                                 \
    } while (false)

/// The same, or else it declares or assigns a variable: `STELE_LET(int size, read())`.
#define STELE_LET(variable, ...) STELE_LET_NUMBERED(variable, __COUNTER__, __VA_ARGS__)
#define STELE_LET_NUMBERED(variable, number, ...) STELE_LET_AS(variable, number, __VA_ARGS__)
#define STELE_LET_AS(variable, number, ...)                         \
    auto tried_##number = __VA_ARGS__;                              \
    if (!tried_##number.has_value()) return tried_##number.error(); \
    variable = *std::move(tried_##number)

namespace stele::detail {

/// A base for what others point at, and for guards of a scope.
struct NonCopyable {
    NonCopyable() = default;
    NonCopyable(const NonCopyable&) = delete;
    NonCopyable& operator=(const NonCopyable&) = delete;
};

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

inline ByteView bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

inline std::string_view text_of(ByteView bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A `T` at any alignment.
template <class T> T load_as(const void* from) {
    T value;
    std::memcpy(static_cast<void*>(&value), from, sizeof(T));
    return value;
}

template <class T> void store_as(void* to, const T& value) { std::memcpy(to, &value, sizeof(T)); }

/// `memcpy` that accepts null pointers when there is nothing to copy.
inline void copy_bytes(void* to, const void* from, std::size_t size) {
    if (size != 0) std::memcpy(to, from, size);
}

/// Calls `use(size)`, with a constant if it is one of the sizes that most components have.
template <class Use> STELE_DETAIL_INLINE void with_size(std::size_t size, const Use& use) {
    if (size == 12) return use(std::integral_constant<std::size_t, 12>());
    if (size == 4) return use(std::integral_constant<std::size_t, 4>());
    if (size == 8) return use(std::integral_constant<std::size_t, 8>());
    if (size == 16) return use(std::integral_constant<std::size_t, 16>());
    if (size != 0) use(size);
}

/// `copy_bytes` without a call for those sizes.
STELE_DETAIL_INLINE void copy_small(void* to, const void* from, std::size_t size) {
    with_size(size, [=](auto bytes) { std::memcpy(to, from, bytes); });
}

inline bool same_bytes(const void* a, const void* b, std::size_t size) {
    return size == 0 || std::memcmp(a, b, size) == 0;
}

inline void append(Bytes& out, ByteView bytes) {
    out.insert(out.end(), bytes.begin(), bytes.end());
}

inline void append_part(std::string& out, std::string_view text) { out += text; }
inline void append_part(std::string& out, Entity entity) { out += to_string(entity); }
template <std::integral T> void append_part(std::string& out, T number) {
    out += std::to_string(number);
}

/// Joins text, whole numbers and entities.
template <class... Parts> std::string cat(const Parts&... parts) {
    std::string out;
    (append_part(out, parts), ...);
    return out;
}

/// A `UsageError` with the message of a failure.
inline void or_misuse(const Result<void>& outcome) {
    if (!outcome) misuse(outcome.error().message());
}

template <class T> T or_misuse(Result<T> outcome) {
    if (!outcome.has_value()) misuse(outcome.error().message());
    return *std::move(outcome);
}

template <class... Parts> Error invalid(const Parts&... parts) {
    return {ErrorCode::invalid, cat(parts...)};
}

template <class... Parts> Error damaged(const Parts&... parts) {
    return {ErrorCode::damaged, cat("damaged: ", parts...)};
}

} // namespace stele::detail
