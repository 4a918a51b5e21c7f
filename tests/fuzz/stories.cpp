#include "fuzz/stories.hpp"

#include "support/random_play.hpp"

#include <fstream>
#include <sstream>

namespace fuzz {

using namespace stele;

namespace {

constexpr std::string_view modded_world = R"({"format": "stele-world", "version": 1,
"schema": {
  "modules": {"magic": {"version": 2}},
  "components": {"Name": {"module": "magic", "aspect": "lore", "fields": [
    {"name": "a.b", "type": "string"},
    {"name": "runes", "type": {"map": {"list": "entity"}, "key": {"struct": [
      {"name": "x", "type": "f32"}, {"name": "y", "type": {"optional": "i64"}}]}}},
    {"name": "marks", "type": {"list": {"variant": [{"name": "n", "type": "i16"},
      {"name": "s", "type": {"array": "string", "size": 2}}]}, "set": true}}]}},
  "relations": {"Says": {"module": "magic", "fields": [{"name": "text", "type": "string"}]}},
  "readers": {"heard": {"relation": "Says", "module": "magic"}}},
"entities": [
  {"id": "1v1", "relations": {"Says": [{"target": "1500v0", "value": {"text": "hi"}}]},
   "components": {"Name": {"a.b": {"bytes": "ff00"}, "marks": [{"s": ["a", ""]}, {"n": -1}],
     "runes": [[{"x": -0.0, "y": 1e3}, ["1v1", null]], [{"x": "nan:ffc00001"}, ["7v2"]]]}}},
  {"id": "1500v0"}]})";

constexpr std::string_view large_array_world = R"({"format": "stele-world", "version": 1,
"schema": {"resources": {"Map": {"fields": [
  {"name": "cells", "type": {"array": "f64", "size": 520}},
  {"name": "rooms", "type": {"list": {"array": {"optional": "u64"}, "size": 2}}}]}}},
"resources": {"Map": {"rooms": [[1, null]]}}})";

constexpr std::string_view recursive_world = R"({"format": "stele-world", "version": 2,
"schema": {"components": {"Tree": {"id": 1, "fields": [
  {"name": "n", "type": "u8"},
  {"name": "next", "type": {"optional": {"ref": 1}}},
  {"name": "cases", "type": {"id": 2, "key": "string", "map": {"variant": [
    {"name": "tree", "type": {"ref": 1}}, {"name": "more", "type": {"ref": 2}},
    {"name": "leaf", "type": "entity"}]}}}]}}},
"entities": [{"id": "1v0", "components": {"Tree": {"next": {"n": 1, "next": {}},
  "cases": [["a", {"more": [["b", {"tree": {"n": 2}}], ["c", {"leaf": "1v0"}]]}]]}}}]})";

std::string edited(std::string text, std::string_view from, std::string_view to) {
    return text.replace(text.find(from), from.size(), to);
}

Story told(std::initializer_list<std::string> texts) {
    Story story;
    for (const std::string& text : texts) story.push_back(from_json(text).value());
    return story;
}

Story played() {
    World world(test::game_schema().reader<test::Likes>("likes"));
    test::RandomPlay play(1);
    play.populate(world);
    Story story;
    for (int tick = 0; tick < 4; ++tick) {
        play.play(world, 6);
        story.push_back(world.snapshot());
    }
    return story;
}

/// Noise makes the keyframe heavy enough for deltas to follow it.
Story large_values() {
    Schema schema;
    World world(schema.component<test::Name>("Name").component<test::Terrain>("Terrain"));
    std::mt19937 random(1);
    test::Terrain terrain{Paged<std::uint16_t>(2100, 7)};
    std::string text(4200, 'n');
    for (std::size_t i = 0; i < 600; ++i) text[i] = static_cast<char>('A' + random() % 58);
    const Entity entity = world.spawn(test::Name{text}, terrain);
    Story story{world.snapshot()};
    text[2000] = '!';
    world.set(entity, test::Name{text + "more"});
    story.push_back(world.snapshot());
    world.set(entity, test::Name{text.substr(0, 9)});
    story.push_back(world.snapshot());
    return story;
}

/// Each tick changes a little of every row, which is stored as a page XOR the old one.
Story drifting() {
    Schema schema;
    World world(schema.component<test::Position>("Position"));
    std::mt19937 random(1);
    const auto anywhere = [&] { return static_cast<float>(random() % 100'000) / 7; };
    std::vector<Entity> entities(100);
    for (Entity& entity : entities) entity = world.spawn(test::Position{anywhere(), anywhere()});
    Story story{world.snapshot()};
    for (const Entity entity : entities) world.edit<test::Position>(entity)->x *= -1;
    story.push_back(world.snapshot());
    world.despawn(entities[3]);
    story.push_back(world.snapshot());
    return story;
}

/// Positions that follow from a velocity, from their own past and from a grid, in rows that move.
Story moving() {
    Schema schema;
    World world(schema.component<test::Position>("Position")
                    .component<test::Velocity>("Velocity")
                    .component<test::Health>("Health"));
    std::mt19937 random(1);
    const auto anywhere = [&] { return static_cast<float>(random() % 100'000) / 7; };
    std::vector<Entity> entities(48);
    for (Entity& entity : entities) {
        entity = world.spawn(test::Position{anywhere(), 0}, test::Velocity{anywhere(), 0});
    }
    Story story{world.snapshot()};
    for (std::size_t tick = 1; tick < 5; ++tick) {
        world.query<test::Position, test::Velocity>().each(
            [&](test::Position& at, test::Velocity& speed) {
                at.x += speed.x * 0.25F;
                at.y = static_cast<float>(random() % 1000) / 100;
                speed.y += speed.x;
            });
        world.add(entities[tick], test::Health{true, 9});
        world.despawn(entities[10 + tick]);
        story.push_back(world.snapshot());
    }
    return story;
}

/// A table of two ranges.
Story crowd() {
    World world{Schema()};
    for (int i = 0; i < 1025; ++i) world.spawn();
    Story story{world.snapshot()};
    world.despawn(Entity(1, 0));
    story.push_back(world.snapshot());
    world.spawn();
    story.push_back(world.snapshot());
    return story;
}

/// A log that is read at one end and grows at the other, which deltas splice.
Story long_log() {
    Schema schema;
    World world(schema.relation<test::Likes>("Likes").reader<test::Likes>("likes"));
    const std::vector<Entity> all = world.spawn_many(2);
    const auto write_events = [&](int count) {
        for (int i = 0; i < count; ++i) {
            world.relation<test::Likes>().add(all[0], all[1], {static_cast<float>(i)});
            world.relation<test::Likes>().remove(all[0], all[1]);
        }
    };
    write_events(40);
    Story story{world.snapshot()};
    world.reader<test::Likes>("likes").next();
    write_events(1);
    story.push_back(world.snapshot());
    story.push_back(story.front());
    return story;
}

/// One source whose pairs fill several pages.
Story long_list() {
    Schema schema;
    World world(schema.relation<test::Queue>("Queue", {.ordered = true}));
    auto queue = world.relation<test::Queue>();
    const std::vector<Entity> all = world.spawn_many(1400);
    for (const Entity target : all) queue.add(all[0], target, {});
    Story story{world.snapshot()};
    queue.set(all[0], all[700], {1});
    queue.remove(all[0], all[5]);
    story.push_back(world.snapshot());
    queue.move(all[0], all[1300], {.in_targets = 2});
    story.push_back(world.snapshot());
    return story;
}

std::vector<Story> make_stories() {
    const std::vector<std::string> written = written_worlds();
    const std::string& every_type = written[0];
    const std::string& modded = written[1];
    const std::string& large_array = written[2];
    const std::string& recursive = written[3];
    return {
        told({every_type, edited(every_type, R"(["3v0", "2v0"])", R"(["2v0", "3v0"])"),
              edited(edited(every_type, "replaced", "added"), "4v2", "6v1"),
              edited(edited(every_type, "Every type", "Renamed"), "rope", "oil")}),
        told({edited(modded, R"("version": 2)", R"("version": 1)"), modded,
              edited(modded, R"("hi")", R"("hello")")}),
        told(
            {to_json(Snapshot()), large_array, edited(large_array, "[1, null]", "[1, 2], [3, 4]")}),
        played(),
        large_values(),
        drifting(),
        moving(),
        crowd(),
        long_log(),
        long_list(),
        told({recursive, edited(recursive, R"("next": {})", R"("next": {"next": {"n": 3}})"),
              edited(recursive, R"("type": "u8")", R"("type": "i32")")}),
    };
}

} // namespace

const std::vector<Story>& stories() {
    static const std::vector<Story> all = make_stories();
    return all;
}

std::vector<std::string> written_worlds() {
    std::ostringstream every_type;
    every_type << std::ifstream(STELE_TESTS "/project/every_type.json").rdbuf();
    return {every_type.str(), std::string(modded_world), std::string(large_array_world),
            std::string(recursive_world)};
}

} // namespace fuzz
