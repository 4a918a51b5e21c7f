#include "fuzz/targets.hpp"
#include "support/catch.hpp"

#include <random>

TEST_CASE("each fuzz target accepts its seeds, and keeps its promises on mutations of them") {
    std::mt19937 random(1);
    for (const fuzz::Target& target : fuzz::targets) {
        const fuzz::Inputs seeds = target.seeds();
        for (std::size_t seed = 0; seed < seeds.size(); ++seed) {
            INFO(target.name << ", seed " << seed);
            CHECK(target.run(seeds[seed]));
            for (int round = 0; round < 8; ++round) {
                std::string input = seeds[seed];
                const std::size_t at = random() % input.size();
                input[at] = static_cast<char>(input[at] ^ (1 << random() % 8));
                CHECK_NOTHROW(target.run(input));
            }
        }
    }
}
