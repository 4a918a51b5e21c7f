#include "formats/swarm.hpp"

#include <random>

namespace test::swarm {
namespace {

struct Flight {
    float x = 0;
    float speed = 0;
    double height = 0;
    double climb = 0;
    float last_speed = 0;
    double shown_climb = 0;
};
STELE_FIELDS(Flight, x, speed, height, climb, last_speed, shown_climb);

struct Load {
    std::int32_t pollen = 0;
    std::int32_t rate = 0;
    std::uint8_t age = 0;
    std::uint16_t beats = 0;
    std::uint64_t token = 0;
    /// In hundredths.
    float heat = 0;
    /// One of a few.
    float mood = 0;
    std::string name{};
};
STELE_FIELDS(Load, pollen, rate, age, beats, token, heat, mood, name);

/// So wide that a range is several pages.
struct Wings {
    std::array<std::uint32_t, 100> cells{};
};
STELE_FIELDS(Wings, cells);

struct Resting {};
struct Follows {};

class Swarm {
  public:
    Swarm() {
        while (bees_.size() < 100) bees_.push_back(hatch());
    }

    void play(stele::Step& step) {
        const float time_step = 0.01F + fraction() / 100;
        world.query<Flight, Load, Wings>().each([&](Flight& flight, Load& load, Wings& wings) {
            flight.x += flight.speed * time_step;
            flight.last_speed = std::exchange(flight.speed, fraction() - 0.5F);
            flight.shown_climb = flight.climb += fraction();
            flight.height += flight.climb;
            load.rate = static_cast<std::int32_t>(below(2000)) - 1000;
            load.pollen += load.rate * -3;
            load.age = static_cast<std::uint8_t>(load.age + 7);
            load.beats = static_cast<std::uint16_t>(below(3) == 0 ? below(60'000) : load.beats);
            load.token = load.token * 0x9E37'79B9'7F4A'7C15 + 1;
            load.heat = below(40) == 0 ? fraction() : static_cast<float>(below(4000)) / 100;
            load.mood = static_cast<float>(below(3)) / 7;
            ++wings.cells[99];
        });
        step.checkpoint("fly");
        world.add<Resting>(any());
        world.edit<Load>(any())->name += "z";
        stele::Entity& dying = any();
        world.despawn(dying);
        dying = hatch();
        const stele::Entity follower = any();
        world.relation<Follows>().add(follower, any());
    }

    stele::World world{stele::Schema()
                           .component<Flight>("Flight")
                           .component<Load>("Load")
                           .component<Wings>("Wings")
                           .component<Resting>("Resting")
                           .relation<Follows>("Follows", {.allow_self = true})
                           .input<std::string>("Chat")
                           .input<std::int16_t>("Wind")};

  private:
    std::uint32_t below(std::uint32_t bound) {
        return static_cast<std::uint32_t>(random_() % bound);
    }
    float fraction() { return static_cast<float>(below(1U << 24)) * 0x1p-24F; }
    stele::Entity& any() { return bees_[below(100)]; }
    stele::Entity hatch() {
        // Compilers differ in which argument they work out first.
        const Flight flight{fraction() * 100};
        return world.spawn(flight, Load{.token = random_(), .name = "bee"}, Wings{});
    }

    std::mt19937 random_{1};
    std::vector<stele::Entity> bees_;
};

} // namespace

void write_journal(const std::filesystem::path& path, bool inputs_only) {
    Swarm swarm;
    stele::Journal journal = *stele::Journal::open(
        path, {.commit_every = 0, .inputs_only = inputs_only, .keyframe_every = 6});
    (void)journal.record(swarm.world.snapshot()).value();
    for (std::int16_t tick = 1; tick < 9; ++tick) {
        stele::Step step(swarm.world,
                         tick == 3 ? stele::Checkpoints::worlds : stele::Checkpoints::off);
        step.add(tick, 2);
        if (tick % 4 == 0) step.add(std::string(tick == 4 ? 5000 : 3, 'z'));
        swarm.play(step);
        (void)journal.record(swarm.world.snapshot(), step).value();
        if (tick == 2) journal.mark("hatched").value();
    }
    journal.close().value();
}

void write_long_checkpoints(const std::filesystem::path& path) {
    Swarm swarm;
    stele::Journal journal = *stele::Journal::open(path);
    (void)journal.record(swarm.world.snapshot()).value();
    stele::Step step(swarm.world, stele::Checkpoints::worlds);
    step.checkpoint("start");
    swarm.play(step);
    (void)journal.record(swarm.world.snapshot(), step).value();
    journal.close().value();
}

} // namespace test::swarm
