#pragma once

#include <exception>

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

} // namespace stele::detail
