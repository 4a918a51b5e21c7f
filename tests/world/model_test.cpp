#include "model/driver.hpp"
#include "model/locking.hpp"
#include "support/catch.hpp"
#include "support/folder.hpp"

TEST_CASE("the world agrees with a naive model after every step") {
    const test::Folder folder;
    model::Totals totals;
    for (std::uint32_t seed = 0; seed < 110; ++seed) {
        if (seed >= 45 && !model::Setup(seed).roomy) continue;
        const std::string failure = model::play(seed, folder / "", totals);
        if (!failure.empty()) FAIL(failure);
    }
    const std::vector<std::string> idle = totals.idle();
    CAPTURE(idle);
    CHECK(idle.empty());
}

TEST_CASE("writes under a lock give the values that the model has without one") {
    for (std::uint32_t seed = 0; seed < 300; ++seed) {
        const std::string failure = model::compare_locked_with_unlocked(seed);
        if (!failure.empty()) FAIL(failure);
    }
}
