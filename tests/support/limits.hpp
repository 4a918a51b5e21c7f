// What the tests of limits share.
#pragma once

#include "support/catch.hpp"
#include "support/random_play.hpp"

namespace test {

struct NamedLimit {
    const char* name;
    std::uint64_t stele::Limits::*member;

    /// The defaults, but for this one.
    [[nodiscard]] stele::Limits at(std::uint64_t value) const {
        stele::Limits limits;
        limits.*member = value;
        return limits;
    }

    template <class T> void check_refusal(const stele::Result<T>& result) const {
        REQUIRE_THAT(failure(result), mentions(std::string("the limit ") + name + " is "));
        CHECK(result.error().code() == stele::ErrorCode::limit);
    }

    /// The least value that `accepts`, by bisection. The default must be accepted.
    [[nodiscard]] std::uint64_t
    tightest(stele::detail::FunctionRef<bool(const stele::Limits&)> accepts) const {
        std::uint64_t low = 0;
        std::uint64_t high = stele::Limits{}.*member;
        while (low < high) {
            // By powers first, since refusing is cheaper than accepting.
            const std::uint64_t middle = std::min(low * 2, low + (high - low) / 2);
            if (accepts(at(middle))) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
};

inline constexpr std::array<NamedLimit, 7> every_limit{{
    {"max_file_bytes", &stele::Limits::max_file_bytes},
    {"max_bytes", &stele::Limits::max_bytes},
    {"max_entities", &stele::Limits::max_entities},
    {"max_index", &stele::Limits::max_index},
    {"max_depth", &stele::Limits::max_depth},
    {"max_types", &stele::Limits::max_types},
    {"max_schema_bytes", &stele::Limits::max_schema_bytes},
}};

/// The states of a game that has a module and a reader.
inline std::vector<stele::Snapshot> seeded_states(unsigned seed, std::size_t count) {
    stele::Schema schema = game_schema().reader<Likes>("gossip");
    const stele::Type rank = stele::Type::enumeration({"low", "high"});
    schema.extend(stele::Schema::for_module("guilds", 2).component("Rank", rank)).value();
    stele::World world(schema);
    RandomPlay play(seed);
    play.populate(world);
    std::vector<stele::Snapshot> states;
    states.reserve(count);
    while (states.size() < count) {
        play.play(world, 60);
        states.push_back(world.full_snapshot());
    }
    return states;
}

} // namespace test
