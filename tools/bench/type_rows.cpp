// Snapshots of the standard library's types, and sorted queries.
#include "ours.hpp"
#include "peer.hpp"
#include "rows.hpp"

#include <list>
#include <random>
#include <unordered_map>

namespace bench {

struct Badge {
    std::uint32_t number = 0;
};
enum class Mood : std::uint8_t { hungry = 1, tired = 2 };
STELE_FLAGS(Mood, hungry, tired);

} // namespace bench

template <> struct stele::Adapter<bench::Badge> {
    static constexpr bool depends_only_on_value = true;
    static std::uint32_t save(bench::Badge badge, Context) { return badge.number; }
    static bench::Badge load(std::uint32_t number, Context) { return {number}; }
};

namespace bench {

struct Colonist {
    std::unordered_map<std::string, int> skills{{"dig", 1}, {"cook", 2}};
    std::list<std::tuple<int, float>> drops{{4, 0.5F}};
    std::chrono::milliseconds cooldown{1500};
    std::u16string title = u"Mayor";
    std::minstd_rand dice;
    std::shared_ptr<const std::string> motto = std::make_shared<const std::string>("Dig deep");
    Mood mood = Mood::tired;
    Badge badge;
};
STELE_FIELDS(Colonist, skills, drops, cooldown, title, dice, motto, mood, badge);

namespace {

template <class T> Side idle_snapshots(const Setup& setup) {
    const auto world = std::make_shared<stele::World>(stele::Schema().component<T>("Part"));
    world->spawn_many(setup.entities / 10, T{});
    return [world, first = world->snapshot()] {
        stele::Snapshot taken;
        const double each = time_each(10'000, [&] { taken = world->snapshot(); });
        require(taken.hash() == first.hash(), "an idle world has changed");
        return Sample{each, taken.size()};
    };
}

Measured idle_built_in_types(const Setup& setup) {
    return compare(setup, idle_snapshots<Colonist>(setup), idle_snapshots<Position>(setup));
}

/// In each frame a hundredth of the entities jump, and then all are visited from left to right.
template <class Jump, class Visit>
Sample sorted_frames(std::size_t entities, std::size_t& frame, const Jump& jump,
                     const Visit& visit) {
    constexpr std::size_t frames = 10;
    Sample sample;
    for (const std::size_t end = frame + frames; frame < end; ++frame) {
        for (std::size_t k = 0; k < entities / 100; ++k) {
            jump(below(entities, mix(frame, k)), position_of(below(entities, mix(k, frame))).x);
        }
        sample.amount += time([&] {
            visit([&](std::uint64_t entity) { sample.result = sample.result * 31 + entity; });
        });
    }
    sample.amount /= frames;
    return sample;
}

Measured sorted_query(const Setup& setup) {
    const std::size_t entities = setup.entities / 10;
    Ours ours(entities);
    Peer peer(entities);
    std::vector<std::pair<float, std::uint64_t>> list;
    std::array<std::size_t, 2> frames{};
    const auto query = [&](const auto& use) {
        ours.world.query<const Position>()
            .sorted_by(&Position::x)
            .each([&](stele::Entity entity, const Position&) { use(number(entity)); });
    };
    const auto by_hand = [&](const auto& use) {
        list.clear();
        for (const auto [id, at] : peer.positions.each()) list.emplace_back(at.x, number(id));
        std::ranges::sort(list);
        for (const auto& entry : list) use(entry.second);
    };
    return compare(
        setup,
        [&] {
            return sorted_frames(
                entities, frames[0],
                [&](std::size_t i, float x) { ours.world.edit<Position>(ours.ids[i])->x = x; },
                query);
        },
        [&] {
            return sorted_frames(
                entities, frames[1],
                [&](std::size_t i, float x) { peer.positions.get(peer.ids[i]).x = x; }, by_hand);
        });
}

} // namespace

Rows type_rows() {
    return {
        {"Snapshot, idle, of built-in types", "plain numbers", 1.1, idle_built_in_types},
        {"Sorted query, 1% moved", "EnTT and std::sort", 0, sorted_query},
    };
}

} // namespace bench
