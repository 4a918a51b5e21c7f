#include <stele/result.hpp>

#include "base/support.hpp"

#include <cstdio>
#include <cstdlib>

namespace stele {

Error Error::within(std::string_view place) const {
    return {code_, detail::cat(place, ": ", message_)};
}

UsageError::UsageError(const std::string& message) : std::logic_error(message) {}

// Defined here so that every shared library catches the same type.
UsageError::~UsageError() = default;

void detail::misuse(std::string_view message) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw UsageError(std::string(message));
#else
    std::fprintf(stderr, "stele: %.*s\n", static_cast<int>(message.size()), message.data());
    std::abort();
#endif
}

void detail::wrong_side_of_result(const std::optional<Error>& error) {
    misuse(error ? "the value of a failed Result was read: " + error->message()
                 : "the error of a successful Result was read");
}

} // namespace stele
