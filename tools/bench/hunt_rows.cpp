// Predator and prey, twice. Each creature has a seat, and every draw is made from a seat and the
// tick, so that the order in which a library visits them changes nothing.
#include "ours.hpp"
#include "peer.hpp"
#include "rows.hpp"

#include <cmath>

namespace bench {

struct Predator {
    std::uint32_t seat;
};
STELE_FIELDS(Predator, seat);

struct Prey {
    std::uint32_t seat, hunters;
};
STELE_FIELDS(Prey, seat, hunters);

struct Hunting {
    std::uint32_t since;
};
STELE_FIELDS(Hunting, since);

namespace {

constexpr std::uint32_t predator_count = 500;
constexpr std::uint32_t prey_count = 2000;

class Game {
  protected:
    [[nodiscard]] Position place(std::uint32_t seat) const {
        return {around(500, mix(seat, tick_, 1)), around(500, mix(seat, tick_, 2)), 0};
    }

    [[nodiscard]] Velocity drift(std::uint32_t seat) const {
        return {around(1, mix(seat, tick_, 3)), around(1, mix(seat, tick_, 4)), 0};
    }

    [[nodiscard]] std::size_t choose(std::uint32_t seat) const {
        return below(prey_count, mix(seat, tick_, 5));
    }

    static void step(Position& p, const Velocity& v) { p = {p.x + v.x, p.y + v.y, p.z + v.z}; }

    /// True when the prey is within reach.
    static bool steer(const Position& hunter, Velocity& velocity, const Position& prey) {
        const float x = prey.x - hunter.x;
        const float y = prey.y - hunter.y;
        const float distance = std::sqrt(x * x + y * y);
        if (distance <= 4) return true;
        velocity = {x * (4 / distance), y * (4 / distance), 0};
        return false;
    }

    std::uint32_t tick_ = 0;
    /// The ticks that all the finished hunts took.
    std::uint64_t hunted_ = 0;
    std::vector<std::uint32_t> caught_;
};

stele::Schema hunt_schema() {
    stele::Schema schema;
    schema.component<Position>("Position");
    schema.component<Velocity>("Velocity");
    schema.component<Predator>("Predator");
    schema.component<Prey>("Prey");
    schema.relation<Hunting>("Hunting", {.exclusive = true});
    schema.reader<Hunting>("score");
    return schema;
}

class OurGame : Game {
  public:
    OurGame() {
        for (std::uint32_t seat = 0; seat < prey_count; ++seat) hatch(seat);
        for (std::uint32_t seat = 0; seat < predator_count; ++seat) {
            world_.spawn(place(prey_count + seat), Velocity{}, Predator{seat});
        }
    }

    void play() {
        ++tick_;
        movers_.each([](Position& p, const Velocity& v) { step(p, v); });
        idle_.each([&](stele::Entity entity, const Predator& predator) {
            hunting_.add(entity, seats_[choose(predator.seat)], {tick_});
        });
        prey_.each([&](stele::Entity entity, Prey& prey) {
            prey.hunters = static_cast<std::uint32_t>(hunting_.sources(entity).size());
        });
        hunters_.each_pair<const Hunting, const Position>(
            [&](stele::Entity, stele::Entity prey, const Hunting&, const Position& at,
                Velocity& velocity, const Position& goal) {
                if (!steer(at, velocity, goal)) return;
                caught_.push_back(world_.get<Prey>(prey)->seat);
                world_.despawn(prey);
            });
        for (const std::uint32_t seat : caught_) {
            if (!world_.alive(seats_[seat])) hatch(seat);
        }
        caught_.clear();
        score_.drain([&](const stele::Event<Hunting>& event) {
            if (event.kind == stele::PairEvent::Kind::removed) {
                hunted_ += tick_ - event.payload->since;
            }
        });
    }

    [[nodiscard]] std::uint64_t result() const {
        std::uint64_t sum = hunted_;
        world_.query<Prey, Position>().each(
            [&](Prey prey, Position p) { sum += mix(prey.hunters, digest(prey.seat, p)); });
        world_.query<Predator, Position>().each(
            [&](Predator predator, Position p) { sum += digest(predator.seat, p); });
        return sum;
    }

  private:
    void hatch(std::uint32_t seat) {
        seats_[seat] = world_.spawn(place(seat), drift(seat), Prey{seat, 0});
    }

    stele::World world_{hunt_schema()};
    std::array<stele::Entity, prey_count> seats_;
    stele::Relation<Hunting> hunting_ = world_.relation<Hunting>();
    stele::Reader<Hunting> score_ = world_.reader<Hunting>("score");
    stele::Query<Position, const Velocity> movers_ = world_.query<Position, const Velocity>();
    stele::Query<const Predator> idle_ = world_.query<const Predator>().without_relation<Hunting>();
    stele::Query<Prey> prey_ = world_.query<Prey>();
    stele::Query<const Position, Velocity> hunters_ = world_.query<const Position, Velocity>();
};

struct Chase {
    Id prey;
    std::uint32_t since;
};

struct Hunters {
    std::vector<Id> items;
};

class PeerGame : Game {
  public:
    PeerGame() {
        for (std::uint32_t seat = 0; seat < prey_count; ++seat) hatch(seat);
        for (std::uint32_t seat = 0; seat < predator_count; ++seat) {
            predators_.emplace(spawn(place(prey_count + seat), {}), seat);
        }
    }

    void play() {
        ++tick_;
        movers_.each([](Position& p, const Velocity& v) { step(p, v); });
        for (const auto [id, predator] : predators_.each()) {
            if (chases_.contains(id)) continue;
            const Id prey = seats_[choose(predator.seat)];
            chases_.emplace(id, prey, tick_);
            hunters_.get(prey).items.push_back(id);
        }
        hunted_prey_.each([](Prey& prey, const Hunters& hunters) {
            prey.hunters = static_cast<std::uint32_t>(hunters.items.size());
        });
        for (const auto [id, chase] : chases_.each()) {
            if (steer(positions_.get(id), velocities_.get(id), positions_.get(chase.prey))) {
                dying_.push_back(chase.prey);
            }
        }
        for (const Id prey : dying_) {
            if (registry_.valid(prey)) replace(prey);
        }
        dying_.clear();
        for (const Chase& chase : ended_) hunted_ += tick_ - chase.since;
        ended_.clear();
    }

    [[nodiscard]] std::uint64_t result() const {
        std::uint64_t sum = hunted_;
        for (const auto [id, prey] : prey_.each()) {
            sum += mix(prey.hunters, digest(prey.seat, positions_.get(id)));
        }
        for (const auto [id, predator] : predators_.each()) {
            sum += digest(predator.seat, positions_.get(id));
        }
        return sum;
    }

  private:
    Id spawn(Position position, Velocity velocity) {
        const Id id = registry_.create();
        positions_.emplace(id, position);
        velocities_.emplace(id, velocity);
        return id;
    }

    void hatch(std::uint32_t seat) {
        seats_[seat] = spawn(place(seat), drift(seat));
        prey_.emplace(seats_[seat], seat, 0U);
        hunters_.emplace(seats_[seat]);
    }

    void replace(Id prey) {
        for (const Id hunter : hunters_.get(prey).items) {
            ended_.push_back(chases_.get(hunter));
            chases_.erase(hunter);
        }
        const std::uint32_t seat = prey_.get(prey).seat;
        registry_.destroy(prey);
        hatch(seat);
    }

    template <class... Ts> using Group = decltype(std::declval<Registry&>().group<Ts...>());

    Registry registry_;
    std::array<Id, prey_count> seats_{};
    Storage<Position>& positions_ = registry_.storage<Position>();
    Storage<Velocity>& velocities_ = registry_.storage<Velocity>();
    Storage<Predator>& predators_ = registry_.storage<Predator>();
    Storage<Prey>& prey_ = registry_.storage<Prey>();
    Storage<Chase>& chases_ = registry_.storage<Chase>();
    Storage<Hunters>& hunters_ = registry_.storage<Hunters>();
    Group<Position, Velocity> movers_ = registry_.group<Position, Velocity>();
    Group<Prey, Hunters> hunted_prey_ = registry_.group<Prey, Hunters>();
    std::vector<Id> dying_;
    std::vector<Chase> ended_;
};

template <class Played> Sample play_on(Played& game) {
    return {time_each(1000, [&] { game.play(); }), game.result()};
}

} // namespace

Rows hunt_rows() {
    return {{"Predator and prey tick", "EnTT", 0.9, [](const Setup& setup) {
                 OurGame ours;
                 PeerGame peer;
                 return compare(
                     setup, [&] { return play_on(ours); }, [&] { return play_on(peer); });
             }}};
}

} // namespace bench
