#include "formats/caravan.hpp"

#include "formats/hash_list.hpp"

namespace test::caravan {
namespace {

/// The recursive types that have no C++ form: through a map, a list alone and a variant.
constexpr std::string_view recursive_world = R"({
  "format": "stele-world",
  "version": 2,
  "schema": {"components": {"Folder": {"id": 1, "fields": [
    {"name": "entries", "type": {"map": {"ref": 1}, "key": "string"}},
    {"name": "brackets", "type": {"id": 2, "list": {"ref": 2}}},
    {"name": "formula", "type": {"id": 3, "variant": [
      {"name": "number", "type": "f32"}, {"name": "sum", "type": {"list": {"ref": 3}}}]}}]}}},
  "entities": [{"id": "1v0", "components": {"Folder": {
    "entries": [["a", {"entries": [["b", {}]]}]],
    "brackets": [[], [[]]],
    "formula": {"sum": [{"number": 1.5}, {"sum": [{"number": 2}]}]}}}}]
})";

template <class Engine> std::vector<std::uint64_t> draws_of(Engine engine) {
    std::vector<std::uint64_t> draws(30);
    for (std::uint64_t& draw : draws) draw = engine();
    return draws;
}

Joint axle() {
    Joint root{"axle"};
    root.below.push_back({"left"});
    root.below.push_back({"right"});
    root.below[0].below.push_back({"rim"});
    // It is a large value in an optional.
    Joint spare{std::string(3000, 's')};
    spare.below.push_back({std::string(3000, 't')});
    root.spare = std::make_unique<const Joint>(std::move(spare));
    return root;
}

Stores stores() {
    Stores made{{{"iron", 5}, {"iron", 2}, {"salt", 1}}, {{7, 20}, {7, 10}, {1, 30}}, {5, 1, 5}};
    // In this order, every library makes the same heap.
    for (const std::int32_t chore : {9, 4, 4, 1}) made.chores.push(chore);
    return made;
}

Diary diary() {
    using namespace std::chrono;
    return {milliseconds(1500),
            minutes(90),
            decltype(Diary::frames)(-7),
            sys_seconds(seconds(86'400)),
            sys_time<nanoseconds>(nanoseconds(-1)),
            decltype(Diary::alarm)(milliseconds(42)),
            year(1271) / 5 / 9};
}

Dice dice() {
    Dice made;
    made.congruential.discard(3);
    made.twister.discard(700);
    made.discarding.discard(30);
    made.shuffling.discard(5);
    made.bits.discard(2);
    made.draws = made.next_draws();
    return made;
}

Driver the_driver() {
    auto dig = std::make_unique<Dig>();
    dig->depth = 3;
    auto plan = std::make_unique<Steps>();
    plan->all.push_back(std::move(dig));
    plan->all.push_back(nullptr);
    plan->all.push_back(std::make_unique<Task>());
    plan->all.push_back(std::make_unique<Steps>());
    return {std::move(plan),
            std::make_unique<std::int16_t>(std::int16_t{-12}),
            std::make_shared<const std::string>("Onward"),
            nullptr,
            {true, std::uint8_t{2}, wagon},
            {0.5F, -1},
            u"Zo\u00EB \U0001F42B",
            "faces/zoe.png"};
}

} // namespace

std::map<std::string, std::vector<std::uint64_t>> Dice::next_draws() const {
    return {{"congruential", draws_of(congruential)},
            {"twister", draws_of(twister)},
            {"discarding", draws_of(discarding)},
            {"shuffling", draws_of(shuffling)},
            {"bits", draws_of(bits)}};
}

stele::Schema schema() {
    stele::Schema types;
    types.component<Status>("Status").component<Joint>("Joint").component<Stores>("Stores");
    types.component<Driver>("Driver").resource<Diary>("Diary").resource<Dice>("Dice");
    return types;
}

void write_files(const std::filesystem::path& folder) {
    stele::World world(schema());
    // Bit 4 has no name.
    world.spawn(Status{1 + 16 + 128}, axle(), stores());
    world.spawn(Status::none, the_driver());
    world.edit_resource<Diary>() = diary();
    world.edit_resource<Dice>() = dice();

    formats::HashList files(folder);
    files.keep("caravan.json", files.keep("caravan.stele", world.full_snapshot()));
    files.keep("recursive.json", files.keep("recursive.stele", *stele::from_json(recursive_world)));
    files.write();
}

} // namespace test::caravan
