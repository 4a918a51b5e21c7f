// What makes a journal small: following rows, predicting fields, and filling pages.
#include "journal/playback.hpp"

#include <cmath>
#include <random>

namespace test::playback::prediction {

struct Body {
    double place = 0;
    double speed = 0;
    double push = 0;
    std::int32_t fuel = 0;
    std::int32_t burn = 0;
    std::string name{};
};
STELE_FIELDS(Body, place, speed, push, fuel, burn, name);

struct Crowd {
    static constexpr std::size_t count = 1500;

    Crowd() {
        while (all.size() < count) all.push_back(spawn());
    }

    float any() { return static_cast<float>(random() % 1'000'000) / 7777 - 60; }
    Entity spawn() {
        const Position at{any(), any()};
        const Velocity velocity{any(), any()};
        return world.spawn(at, velocity,
                           Body{any(), any(), any(), 0, static_cast<int>(random() % 999), "a"});
    }
    void drift(float time_step = 1) {
        world.query<Position, const Velocity>().each([&](Position& at, const Velocity& velocity) {
            at = {at.x + velocity.x * time_step, at.y + velocity.y * time_step};
        });
    }

    /// Of the last of some ticks, for each entity. Every tick must read back.
    double bytes_of_tick(const std::function<void()>& play) {
        std::vector<std::uint64_t> hashes;
        for (int tick = 0; tick < 6; ++tick) {
            play();
            hashes.push_back(world.snapshot().hash());
            journal.record(world.snapshot()).value();
        }
        for (Tick tick = 0; tick < hashes.size(); ++tick) {
            REQUIRE(journal.at(tick)->hash() == hashes[tick]);
        }
        return static_cast<double>(journal.info(5)->bytes) / count;
    }

    Folder folder;
    std::filesystem::path path = folder / "run.journal";
    Journal journal = *Journal::open(path, {.commit_every = 0});
    World world{game_schema().component<Body>("Body")};
    std::mt19937 random{1};
    Entities all;
};

TEST_CASE_METHOD(Crowd, "a field that gains another times a time step takes almost nothing",
                 "[journal]") {
    const bool steady = GENERATE(true, false);
    CHECK(bytes_of_tick([&] { drift(steady ? 1.0F / 60 : 0.02F + any() / 10'000); }) < 0.2);
}

TEST_CASE_METHOD(Crowd, "sums are found through several fields, and for integers", "[journal]") {
    const auto play = [&] {
        world.query<Body>().each([&](Body& body) {
            body.speed += body.push * 0.125;
            body.place += body.speed * 0.125;
            body.burn ^= 0x155;
            body.fuel -= 3 * body.burn;
        });
    };
    CHECK(bytes_of_tick(play) < 1.5);
}

TEST_CASE_METHOD(Crowd, "a field that repeats another is stored once", "[journal]") {
    const auto play = [&] {
        world.query<Position, Velocity>().each([&](Position& at, Velocity& velocity) {
            velocity.x = at.x;
            at.x = at.y = any();
        });
    };
    CHECK(bytes_of_tick(play) < 4.5);
}

TEST_CASE_METHOD(Crowd, "smooth motion with no velocity field takes a few bits", "[journal]") {
    std::vector<Velocity> hidden;
    while (hidden.size() < count) hidden.push_back({any() / 100, any() / 100});
    const auto play = [&] {
        for (std::size_t i = 0; i < count; ++i) {
            Position& at = *world.edit<Position>(all[i]);
            at = {at.x + hidden[i].x, at.y + hidden[i].y};
        }
    };
    CHECK(bytes_of_tick(play) < 0.5);
}

TEST_CASE_METHOD(Crowd, "floats on a grid take only their steps", "[journal]") {
    const double grid = GENERATE(1000.0, 64.0);
    const auto shake = [&](float at) {
        return static_cast<float>((std::round(at * grid) + static_cast<double>(random() % 7) - 3) /
                                  grid);
    };
    const auto play = [&] {
        world.query<Position>().each([&](Position& at) { at = {shake(at.x), shake(at.y)}; });
    };
    CHECK(bytes_of_tick(play) < 1.3);
}

TEST_CASE_METHOD(Crowd, "values that come from a few take less than their bits", "[journal]") {
    const std::array few{any(), any(), any(), any()};
    const auto play = [&] {
        world.query<Velocity>().each([&](Velocity& velocity) { velocity.x = few[random() % 4]; });
    };
    CHECK(bytes_of_tick(play) < 0.6);
}

TEST_CASE_METHOD(Crowd, "an entity is followed to another row or table", "[journal]") {
    // Its 50 bytes of noise would take five times as much as this allows.
    const auto play = [&] {
        drift();
        for (std::size_t i = 0; i < count / 5; ++i) {
            const Entity entity = all[random() % count];
            world.has<Frozen>(entity) ? world.remove<Frozen>(entity) : world.add<Frozen>(entity);
        }
    };
    CHECK(bytes_of_tick(play) < 2);
}

TEST_CASE_METHOD(Crowd, "a string that moves or grows does not shift the cost onto others",
                 "[journal]") {
    world.query<Body>().each(
        [&](Body& body) { body.name = std::to_string(random() >> random() % 20); });
    const auto play = [&] {
        Entity& dying = all[random() % 100];
        world.despawn(dying);
        dying = spawn();
        world.edit<Body>(all[random() % 100])->name += " the Bold";
    };
    CHECK(bytes_of_tick(play) < 0.3);
}

TEST_CASE_METHOD(Crowd, "pairs are followed when one before them comes or goes", "[journal]") {
    for (std::size_t i = 0; i < count; ++i) {
        world.relation<Likes>().add(all[i], all[(i + 1) % count], {any()});
    }
    std::size_t next = 0;
    const auto play = [&] {
        world.relation<Likes>().remove(all[next], all[next + 1]);
        ++next;
    };
    CHECK(bytes_of_tick(play) < 0.2);
}

TEST_CASE_METHOD(Crowd, "a reader is not misled by the same world after another past",
                 "[journal]") {
    const auto place_all = [&](float x) {
        float row = 0;
        world.query<Position>().each([&](Position& at) { at.x = x * ++row; });
        journal.record(world.snapshot()).value();
    };
    for (const float x : {0.0F, 1.0F, 3.0F}) place_all(x);
    JournalCursor cursor = *journal.cursor(2);
    journal.rewind(0).value();
    for (const float x : {2.0F, 3.0F, 4.0F}) place_all(x);
    REQUIRE(*cursor.next());
    CHECK(cursor.snapshot().hash() == world.snapshot().hash());
}

TEST_CASE_METHOD(Crowd,
                 "ticks of any size leave little of the file empty, and cuts leave nothing behind",
                 "[journal]") {
    const std::size_t changed = GENERATE(200U, 700U, 1400U);
    std::uint64_t bytes = 0;
    for (Tick tick = 0; tick < 150; ++tick) {
        for (const Entity entity : std::span(all).first(changed)) {
            world.edit<Position>(entity)->x = any();
        }
        bytes += journal.info(*journal.record(world.snapshot()))->bytes;
    }
    journal.close().value();
    CHECK(std::filesystem::file_size(path) < 50'000 + bytes * 11 / 10);

    journal = *Journal::open(path);
    journal.trim({70, 80}).value();
    CHECK(journal.verify());
    journal.close().value();
    CHECK(sql(path, "SELECT min(tick), max(tick) FROM pieces") == Texts{"71", "79"});
}

TEST_CASE("an empty journal is small", "[journal]") {
    const Folder folder;
    Journal::open(folder / "empty")->close().value();
    CHECK(std::filesystem::file_size(folder / "empty") <= 40 * std::size_t{1024});
}

TEST_CASE("a reader keeps up with many gaps, and notices one that has changed", "[journal]") {
    const Folder folder;
    Journal journal = *Journal::open(folder / "run", {.commit_every = 0, .queue_bytes = 0});
    const Journal reader = *Journal::open(folder / "run", {.read_only = true});
    Ranges expected;
    for (Tick tick = 0; tick < 300; tick += 3) {
        journal.resume(tick).value();
        REQUIRE((*reader.ranges() == expected));
        journal.record(at_turn(1)).value();
        expected.push_back({tick, tick + 1});
    }
    journal.rewind(150).value();
    expected.resize(51);
    CHECK((*reader.ranges() == expected));
    journal.close().value();
    sql(folder / "run", GENERATE("UPDATE gaps SET end_tick = end_tick - 1 WHERE first_tick = 31",
                                 "DELETE FROM gaps WHERE first_tick = 31"));
    const auto changed = Journal::open(folder / "run", {.read_only = true});
    CHECK(code_of(changed ? changed->verify() : changed.error()) == ErrorCode::damaged);
}

} // namespace test::playback::prediction
