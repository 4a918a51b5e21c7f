/// @file
/// How stele reports errors.
#pragma once

#include <stele/detail/large.hpp>

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace stele {

/// The kind of an `Error`.
enum class ErrorCode : std::uint8_t {
    io,              ///< The operating system reported a failure. The data may be fine.
    not_found,       ///< There is no such file or tick.
    foreign,         ///< The file is not of the kind that was asked for.
    damaged,         ///< The file is truncated, altered or inconsistent.
    newer_format,    ///< A later version of stele wrote the file.
    invalid,         ///< The input, such as JSON or a builder's data, breaks a rule.
    schema_mismatch, ///< The snapshot's values do not fit the world's types.
    limit,           ///< The data is too large; see `Limits`.
    newer_game,      ///< A later version of the game or of a module saved the file.
    busy,            ///< Another process is using the file.
    stale,           ///< The journal was rewound or trimmed past a cursor.
    conflict,        ///< A patch, delta or recording expects a different world.
    not_stored,      ///< An input journal has the tick, but not its world.
};

/// A failure caused by bad data or by I/O. The message names the file, entity, type and field, as
/// far as they are known.
class Error {
  public:
    Error(ErrorCode code, std::string message) : code_(code), message_(std::move(message)) {}

    [[nodiscard]] ErrorCode code() const { return code_; }
    [[nodiscard]] const std::string& message() const { return message_; }
    /// Returns a copy of the error whose message is `place: message`.
    [[nodiscard]] Error within(std::string_view place) const;

  private:
    ErrorCode code_;
    std::string message_;
};

/// The exception for a bug in the calling code. It is thrown before anything changes. If exceptions
/// are disabled, the program aborts with the message instead.
class UsageError : public std::logic_error {
  public:
    explicit UsageError(const std::string& message);
    UsageError(const UsageError&) = default;
    UsageError& operator=(const UsageError&) = default;
    ~UsageError() override;
};

namespace detail {
[[noreturn]] void misuse(std::string_view message);
[[noreturn]] void wrong_side_of_result(const std::optional<Error>& error);
} // namespace detail

struct Comparison;
template <class T> class Result;

/// The result of a call that returns no value: either success or an `Error`.
template <> class [[nodiscard]] Result<void> {
  public:
    Result() = default;
    Result(Error error) : error_(std::move(error)) {}

    [[nodiscard]] bool has_value() const { return !error_; }
    explicit operator bool() const { return !error_; }
    /// Returns the error. Throws `UsageError` if the call succeeded.
    [[nodiscard]] const Error& error() const {
        if (!error_) detail::wrong_side_of_result(error_);
        return *error_;
    }
    /// Throws `UsageError` with the error's message if the call failed.
    void value() const {
        if (error_) detail::wrong_side_of_result(error_);
    }

  private:
    std::optional<Error> error_;
};

/// Either a value or an `Error`. Reading the value of a failed result, or the error of a successful
/// one, throws `UsageError`. A value of many kilobytes is stored on the heap.
template <class T> class [[nodiscard]] Result {
  public:
    Result(Error error) : error_(std::move(error)) {}
    template <class U = T>
        requires(!std::is_same_v<std::remove_cvref_t<U>, Result> &&
                 !std::is_same_v<std::remove_cvref_t<U>, Error> && std::is_convertible_v<U, T>)
    Result(U&& value) // NOLINT(bugprone-forwarding-reference-overload): constrained above
        : value_(std::in_place, std::forward<U>(value)) {}

    [[nodiscard]] bool has_value() const { return value_.has_value(); }
    /// Whether the call succeeded. This does not compile for a `Result<bool>` or a
    /// `Result<Comparison>`, where it could be mistaken for the answer. Use `has_value` for those.
    explicit operator bool() const {
        static_assert(!std::is_same_v<T, bool> && !std::is_same_v<T, Comparison>,
                      "stele: this Result holds an answer of its own; ask has_value() whether "
                      "there is one, then read it");
        return has_value();
    }
    [[nodiscard]] const Error& error() const {
        if (!error_) detail::wrong_side_of_result(error_);
        return *error_;
    }

    [[nodiscard]] T& value() & {
        if (!value_) detail::wrong_side_of_result(error_);
        return *value_;
    }
    [[nodiscard]] const T& value() const& { return const_cast<Result*>(this)->value(); }
    T value() && { return std::move(value()); }

    T& operator*() & { return value(); }
    const T& operator*() const& { return value(); }
    T operator*() && { return std::move(value()); }
    T* operator->() { return &value(); }
    const T* operator->() const { return &value(); }

  private:
    detail::Local<T> value_;
    std::optional<Error> error_;
};

} // namespace stele
