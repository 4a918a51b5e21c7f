// What a save does not carry, and so only a second world finds.
#include "journal/playback.hpp"

namespace test::playback::twin {

/// Its order is lost in a save, as that of a hash map is.
struct Seen {
    std::vector<int> order;
};
/// A load rounds it.
struct Rounded {
    int number = 0;
};

} // namespace test::playback::twin

template <> struct stele::Adapter<test::playback::twin::Seen> {
    using Seen = test::playback::twin::Seen;
    static std::set<int> save(const Seen& seen, Context) {
        return {seen.order.begin(), seen.order.end()};
    }
    static Result<Seen> load(const std::set<int>& saved, Context) {
        return Seen{{saved.begin(), saved.end()}};
    }
};

template <> struct stele::Adapter<test::playback::twin::Rounded> {
    using Rounded = test::playback::twin::Rounded;
    static int save(const Rounded& rounded, Context) { return rounded.number; }
    static Result<Rounded> load(int saved, Context) { return Rounded{saved / 10 * 10}; }
};

namespace test::playback::twin {

struct Mind {
    Seen seen;
    Rounded mood;
    int choice = 0;
    int hunch = 0;
};
STELE_FIELDS(Mind, seen, mood, choice, transient(hunch));

/// Tick 2 leaves something behind, and tick 5 acts on it.
std::string first_desync(const std::function<void(Mind&)>& leave,
                         const std::function<int(const Mind&)>& choose) {
    World world(stele::Schema().component<Mind>("Mind").resource<Clock>("Clock"));
    World twin(world.schema());
    world.spawn(Mind{});
    const stele::Play play = [&](World& now, Step& step) {
        const std::uint32_t turn = ++now.edit_resource<Clock>().turn;
        if (turn == 2) now.query<Mind>().each([&](Mind& mind) { leave(mind); });
        if (turn == 5) now.query<Mind>().each([&](Mind& mind) { mind.choice = choose(mind); });
        step.checkpoint("think");
    };
    for (Tick tick = 1; tick < 10; ++tick) {
        Step step(world);
        const auto found = sync_test(world, twin, step, play, tick)->mismatch;
        CHECK(world.resource<Clock>().turn == tick);
        if (found) {
            return std::to_string(tick) + ' ' + found->checkpoint + ' ' +
                   found->changes.begin()->field;
        }
    }
    return "none";
}

TEST_CASE("a twin finds what a player who joins late would", "[journal]") {
    const auto first_seen = [](const Mind& mind) { return mind.seen.order.at(0); };
    const auto hunch = [](const Mind& mind) { return mind.hunch; };
    CHECK(first_desync([](Mind& mind) { mind.seen = {{1, 3}}; }, first_seen) == "none");
    CHECK(first_desync([](Mind& mind) { mind.seen = {{3, 1}}; }, first_seen) == "5 think choice");
    CHECK(first_desync([](Mind& mind) { mind.hunch = 1; }, hunch) == "5 think choice");
    CHECK(first_desync([](Mind& mind) { mind.mood = {15}; }, hunch) == "3 load mood");
}

} // namespace test::playback::twin
