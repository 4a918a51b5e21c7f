#include "support/catch.hpp"

std::string test::misuse(stele::detail::FunctionRef<void()> action) {
    try {
        action();
    } catch (const stele::UsageError& error) {
        return error.what();
    }
    return "(no UsageError)";
}
