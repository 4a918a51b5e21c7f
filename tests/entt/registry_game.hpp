// A game in plain EnTT that has every kind of pool and group, and random operations on it.
#pragma once

#include "support/catch.hpp"

#include <stele/entt.hpp>

#include <random>

namespace test::on_entt {

/// Its versions go round after three uses of an index.
enum class SmallId : std::uint32_t {};
struct SmallBits {
    using value_type = SmallId;
    using entity_type = std::uint32_t;
    using version_type = std::uint8_t;
    static constexpr entity_type entity_mask = 0xFFFF;
    static constexpr entity_type version_mask = 0x3;
};

} // namespace test::on_entt

template <>
struct entt::entt_traits<test::on_entt::SmallId>
    : entt::basic_entt_traits<test::on_entt::SmallBits> {
    static constexpr std::size_t page_size = 256;
};
template <>
struct stele::Adapter<test::on_entt::SmallId> : stele::EnttAdapter<test::on_entt::SmallId> {};

namespace test::on_entt {

// clang-format off
struct Place { int x = 0; bool seen = false; };                STELE_FIELDS(Place, x, seen);
struct Speed { int x = 0; };                                   STELE_FIELDS(Speed, x);
struct Mass { static constexpr std::size_t page_size = 64; int x = 0; };
STELE_FIELDS(Mass, x);
struct Label { std::string text; };                            STELE_FIELDS(Label, text);
struct Body { static constexpr bool in_place_delete = true; std::string text; };
STELE_FIELDS(Body, text);
template <class Id> struct Link { static constexpr bool in_place_delete = true; Id to = entt::null; };
template <class Id> STELE_FIELDS(Link<Id>, to);
template <class Id> struct Crew { std::vector<Id> members; };
template <class Id> STELE_FIELDS(Crew<Id>, members);
struct Asleep {};
struct Pinned { static constexpr bool in_place_delete = true; };
struct Glow { int x = 0; };
struct Turn { int count = 0; };                                STELE_FIELDS(Turn, count);
struct Pause { int since = 0; };                               STELE_FIELDS(Pause, since);
// clang-format on

template <class Id> class RegistryGame {
  public:
    using Registry = entt::basic_registry<Id>;
    using Set = typename Registry::common_type;
    /// Of a second pool of `Speed`.
    static constexpr entt::id_type old_speeds = 77;

    /// Its listeners change the registry, as those of real games do.
    explicit RegistryGame(bool listens) {
        make_pools<Place, Speed, Mass, Label, Body, Link<Id>, Crew<Id>, Asleep, Pinned, Glow>();
        (void)registry.template storage<Speed>(old_speeds);
        (void)moving();
        (void)heavy();
        (void)named();
        registry.ctx().template emplace<Turn>();
        if (!listens) return;
        registry.template on_construct<Mass>().template connect<&wake>();
        registry.template on_construct<Label>().template connect<&add_follower>();
        registry.template on_destroy<Link<Id>>().template connect<&slow_target>();
        registry.template on_construct<Id>().template connect<&count>();
        registry.template on_destroy<Speed>().template connect<&count>();
    }

    stele::EnttBridge<Registry> make_bridge() {
        stele::EnttBridge bridge(registry);
        bridge.template component<Place>("Place")
            .template component<Speed>("Speed")
            .template component<Speed>("OldSpeed", old_speeds)
            .template component<Mass>("Mass")
            .template component<Label>("Label")
            .template component<Body>("Body")
            .template component<Link<Id>>("Link")
            .template component<Crew<Id>>("Crew")
            .template component<Asleep>("Asleep")
            .template component<Pinned>("Pinned")
            .template transient<Glow>()
            .template resource<Turn>("Turn")
            .template optional_resource<Pause>("Pause")
            .template group<Place, Speed>(entt::get<>, entt::exclude<Asleep>)
            .template group<Mass>(entt::get<Place>)
            .group(entt::get<Label, Body>, entt::exclude<Pinned>);
        return bridge;
    }

    /// The operation depends only on the seed and on the saved state.
    void operate(unsigned seed) {
        std::mt19937 random(seed);
        const int number = static_cast<int>(random() % 100);
        const Id id = pick(random);
        const Id other = pick(random);
        const auto kind = random() % 40;
        if (id == entt::null || kind < 5) return (void)registry.create();
        switch (kind) {
        case 5: return (void)registry.create(make_id(random() % 90, random() % 3));
        case 6: return create_crowd(number == 0 ? 1500 : 3, random);
        case 7:
        case 8:
        case 9:
        case 10: return (void)registry.destroy(id);
        case 11: return (void)registry.destroy(id, static_cast<std::uint8_t>(number % 3));
        case 12: return destroy_some(number);
        case 13: return toggle<Crew<Id>>(id, std::vector<Id>{other, entt::null, id});
        case 14: return toggle<Glow>(id, number);
        case 15: return toggle_old_speed(id, number);
        case 16: return sort(number);
        case 17: return change_rarely(number);
        case 18: return toggle_pause(number);
        case 19: return move_all(number);
        default: return toggle_any(id, other, random);
        }
    }

    /// All that the game could tell two registries apart by, other than the next ids.
    std::vector<std::string> describe() {
        const auto& all = registry.template storage<Id>();
        std::vector<std::string> lines{listed(static_cast<const Set&>(all)),
                                       std::to_string(all.free_list())};
        const auto number = [](const auto& value) { return std::to_string(value.x); };
        const auto text = [](const auto& value) { return value.text; };
        const auto add = [&](const auto& pool, const auto& show) {
            lines.push_back(listed(static_cast<const Set&>(pool)) + "/" +
                            std::to_string(pool.free_list()));
            if constexpr (!std::is_null_pointer_v<std::remove_cvref_t<decltype(show)>>) {
                for (const Id id : static_cast<const Set&>(pool)) {
                    if (id != entt::tombstone) lines.back() += " " + show(pool.get(id));
                }
            }
        };
        add(registry.template storage<Place>(), number);
        add(registry.template storage<Speed>(), number);
        add(registry.template storage<Speed>(old_speeds), number);
        add(registry.template storage<Mass>(), number);
        add(registry.template storage<Label>(), text);
        add(registry.template storage<Body>(), text);
        add(registry.template storage<Link<Id>>(),
            [](const Link<Id>& link) { return listed(std::array{link.to}); });
        add(registry.template storage<Crew<Id>>(),
            [](const Crew<Id>& crew) { return listed(crew.members); });
        add(registry.template storage<Asleep>(), nullptr);
        add(registry.template storage<Pinned>(), nullptr);
        registry.template view<Body, Place>().each(
            [&](Body& body, Place&) { lines.back() += body.text; });
        const Pause* pause = registry.ctx().template find<Pause>();
        lines.insert(lines.end(), {listed(moving()), listed(heavy()), listed(named()),
                                   listed(registry.template view<Body, Place>()),
                                   std::to_string(registry.ctx().template get<Turn>().count),
                                   pause == nullptr ? "none" : std::to_string(pause->since)});
        return lines;
    }

    /// Whether each group has just the entities that its view has, with their own components.
    bool groups_are_right() {
        const auto same = [](const auto& group, const auto& view) {
            return std::set<Id>(group.begin(), group.end()) ==
                   std::set<Id>(view.begin(), view.end());
        };
        bool aligned = true;
        for (auto [id, place, speed] : moving().each()) {
            aligned = aligned && &speed == registry.template try_get<Speed>(id);
        }
        return aligned &&
               same(moving(), registry.template view<Place, Speed>(entt::exclude<Asleep>)) &&
               same(heavy(), registry.template view<Mass, Place>()) &&
               same(named(), registry.template view<Label, Body>(entt::exclude<Pinned>));
    }

    Registry registry;

  private:
    auto moving() {
        return registry.template group<Place, Speed>(entt::get<>, entt::exclude<Asleep>);
    }
    auto heavy() { return registry.template group<Mass>(entt::get<Place>); }
    auto named() { return registry.group(entt::get<Label, Body>, entt::exclude<Pinned>); }

    static void wake(Registry& in, Id id) { in.template remove<Asleep>(id); }
    static void count(Registry& in, Id) { ++in.ctx().template get<Turn>().count; }
    static void add_follower(Registry& in, Id id) {
        in.template emplace<Link<Id>>(in.create(), id);
    }
    static void slow_target(Registry& in, Id id) {
        if (Place* place = in.template try_get<Place>(in.template get<Link<Id>>(id).to)) --place->x;
    }

    static Id make_id(std::size_t index, std::size_t version) {
        return entt::entt_traits<Id>::construct(static_cast<std::uint32_t>(index),
                                                static_cast<std::uint8_t>(version));
    }
    template <class Ids> static std::string listed(const Ids& ids) {
        std::string text;
        for (const Id id : ids) text += std::to_string(entt::to_integral(id)) + ",";
        return text;
    }
    template <class... Ts> void make_pools() { ((void)registry.template storage<Ts>(), ...); }

    Id pick(std::mt19937& random) {
        const auto& all = registry.template storage<Id>();
        const std::size_t place = random();
        return all.free_list() == 0 ? entt::null : all[place % all.free_list()];
    }

    template <class T, class... Fields> void toggle(Id id, const Fields&... fields) {
        if (registry.template remove<T>(id) == 0) registry.template emplace<T>(id, fields...);
    }
    void toggle_any(Id id, Id other, std::mt19937& random) {
        const int number = static_cast<int>(random() % 1000);
        switch (random() % 10) {
        case 0:
        case 1: return toggle<Place>(id, number, true);
        case 2: return toggle<Speed>(id, number);
        case 3: return toggle<Mass>(id, number);
        case 4: return toggle<Label>(id, std::to_string(number));
        case 5:
        case 6: return toggle<Body>(id, std::string(20, 'b') + std::to_string(number));
        case 7: return toggle<Link<Id>>(id, other);
        case 8: return toggle<Asleep>(id);
        default: return toggle<Pinned>(id);
        }
    }
    void toggle_old_speed(Id id, int number) {
        auto& pool = registry.template storage<Speed>(old_speeds);
        if (!pool.remove(id)) pool.emplace(id, number);
    }
    /// The result depends on the order of the group.
    void move_all(int number) {
        for (auto [id, place, speed] : moving().each()) place.x += speed.x + ++number;
    }
    void toggle_pause(int number) {
        if (!registry.ctx().template erase<Pause>()) registry.ctx().template emplace<Pause>(number);
    }

    void create_crowd(std::size_t count, std::mt19937& random) {
        std::vector<Id> ids(count);
        registry.create(ids.begin(), ids.end());
        for (const Id id : ids) {
            toggle<Body>(id, "crowd");
            toggle<Place>(id, 1, false);
            for (int i = 0; i < 4; ++i) toggle_any(id, ids[0], random);
        }
    }
    /// In a crowd it is a third of them, and otherwise few.
    void destroy_some(int number) {
        std::vector<Id> ids;
        const auto& all = registry.template storage<Id>();
        const std::size_t step = all.free_list() > 500 ? 3 : 40;
        for (auto at = static_cast<std::size_t>(number); at < all.free_list(); at += step) {
            ids.push_back(all[at]);
        }
        registry.destroy(ids.begin(), ids.end());
    }

    void sort(int number) {
        const auto by_id = [number](Id a, Id b) { return number % 2 == 0 ? a < b : b < a; };
        switch (number % 5) {
        case 0: return registry.template sort<Label>(by_id);
        case 1: return registry.template sort<Crew<Id>, Place>();
        case 2: return moving().sort(by_id);
        case 3: return named().sort(by_id);
        default: return registry.template storage<Id>().sort(by_id);
        }
    }
    void change_rarely(int number) {
        if (number < 15) registry.compact();
        if (number > 80) registry.template storage<Body>().shrink_to_fit();
        if (number / 5 == 3) registry.template clear<Body>();
        if (number / 5 == 4) registry.template clear<Speed>();
        if (number / 5 == 5) {
            registry.template storage<Id>().start_from(
                make_id(static_cast<std::size_t>(number) * 7, 0));
        }
    }
};

} // namespace test::on_entt
