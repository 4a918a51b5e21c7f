#include "support/catch.hpp"

TEST_CASE("the version's number and its text agree", "[platform]") {
    constexpr int number = STELE_VERSION_NUMBER;
    CHECK(STELE_VERSION == std::to_string(number / 10000) + '.' +
                               std::to_string(number / 100 % 100) + '.' +
                               std::to_string(number % 100));
}
