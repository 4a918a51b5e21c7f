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

enum class ErrorCode : std::uint8_t {
    io,              ///< The system refused or failed. The data may be fine.
    not_found,       ///< No such file or tick.
    foreign,         ///< Not the kind of file that was asked for.
    damaged,         ///< Cut short, changed since it was written, or inconsistent.
    newer_format,    ///< Written by a later stele.
    invalid,         ///< JSON, or a builder's input, that breaks a rule.
    schema_mismatch, ///< The snapshot's values do not fit the world's types.
    limit,           ///< Too big.
    newer_game,      ///< Saved by a later version of the game, or of one of its modules.
    busy,            ///< Another process is using the file.
    stale,           ///< The journal was rewound or trimmed past a cursor.
    conflict,        ///< A patch, delta or recording expects another world than it meets.
    not_stored,      ///< An input journal has the tick, but not its world.
};

/// Bad data or an I/O failure. The message names the file, entity, type and field that it knows.
class Error {
  public:
    Error(ErrorCode code, std::string message) : code_(code), message_(std::move(message)) {}

    [[nodiscard]] ErrorCode code() const { return code_; }
    [[nodiscard]] const std::string& message() const { return message_; }
    /// The same error, as `place: message`.
    [[nodiscard]] Error within(std::string_view place) const;

  private:
    ErrorCode code_;
    std::string message_;
};

/// A bug in the calling code, thrown before anything changes. Where exceptions are off, the
/// program aborts with the message.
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

/// Success, or an error.
template <> class [[nodiscard]] Result<void> {
  public:
    Result() = default;
    Result(Error error) : error_(std::move(error)) {}

    [[nodiscard]] bool has_value() const { return !error_; }
    explicit operator bool() const { return !error_; }
    /// A `UsageError` after a success.
    [[nodiscard]] const Error& error() const {
        if (!error_) detail::wrong_side_of_result(error_);
        return *error_;
    }
    /// A `UsageError` with the error's message after a failure.
    void value() const {
        if (error_) detail::wrong_side_of_result(error_);
    }

  private:
    std::optional<Error> error_;
};

/// A value, or an error. Reading the side that is not there is a `UsageError`. A value of many
/// kilobytes is held on the heap.
template <class T> class [[nodiscard]] Result {
  public:
    Result(Error error) : error_(std::move(error)) {}
    template <class U = T>
        requires(!std::is_same_v<std::remove_cvref_t<U>, Result> &&
                 !std::is_same_v<std::remove_cvref_t<U>, Error> && std::is_convertible_v<U, T>)
    Result(U&& value) // NOLINT(bugprone-forwarding-reference-overload): constrained above
        : value_(std::in_place, std::forward<U>(value)) {}

    [[nodiscard]] bool has_value() const { return value_.has_value(); }
    /// The same, except where it would be taken for the answer: a `bool` or a `Comparison`.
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
