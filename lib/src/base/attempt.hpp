#pragma once

#include <stele/result.hpp>

#include <exception>
#include <new>

namespace stele::detail {

/// Calls `action`, and returns what it threw, if anything.
template <class Action> std::exception_ptr attempt(const Action& action) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        action();
    } catch (...) {
        return std::current_exception();
    }
#else
    action();
#endif
    return nullptr;
}

/// What `action` returns, or an error if memory runs out, as it can well within the `Limits` on a
/// small machine.
template <class Action> auto within_memory(const Action& action) -> decltype(action()) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        return action();
    } catch (const std::bad_alloc&) {
        return Error(ErrorCode::limit, "there is not enough memory");
    }
#else
    return action();
#endif
}

/// What `action` returns, or an error with this code and the text of what it threw.
template <class Action>
auto caught_as([[maybe_unused]] ErrorCode code, const Action& action) -> decltype(action()) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        return within_memory(action);
    } catch (const std::exception& thrown) {
        return Error(code, thrown.what());
    } catch (...) {
        return Error(code, "an exception was thrown");
    }
#else
    return action();
#endif
}

} // namespace stele::detail
