#pragma once

#include <stele/jobs.hpp>

namespace stele::detail {

/// As in `FileOptions`.
struct Threads {
    unsigned count = 1;
    JobSystem* jobs = nullptr;
};

} // namespace stele::detail
