#include "journal/playback.hpp"

namespace test::playback::steps {

struct Orders {
    Folder folder;
    Journal journal = *Journal::open(folder / "run.journal");
    World world{game_schema().input<Name>("Chat").input<Bag>("Give")};
    Step step{world};
};

TEST_CASE_METHOD(Orders, "a step's inputs come back by type and player, in order", "[journal]") {
    step.add(Input{1, 2}, 3).add(Name{"gg"}, 3).add(Input{4, 5}).add(Input{6, 7}, 3);
    step.add({"Input", Value::object({{"dy", 8}}), 9});
    journal.record(world.snapshot(), step).value();
    for (const Step& one : {step, *journal.cursor()->step(world)}) {
        CHECK(one.input<Input>(0)->dx == 4);
        CHECK_THAT(failure(one.input<Input>()), mentions("more than one Input"));
        CHECK(one.input<Name>()->text == "gg");
        CHECK(one.input<Input>(3)->dx == 1);
        CHECK(one.input<Name>(3)->text == "gg");
        CHECK(code_of(one.input<Name>(0)) == ErrorCode::not_found);
        std::string all;
        for (const auto& [player, input] : one.inputs<Input>().value()) {
            all += std::to_string(player) + ':' + std::to_string(static_cast<int>(input.dy)) + ' ';
        }
        CHECK(all == "0:5 3:2 3:7 9:8 ");
        CHECK(one.input<Input>(9)->dx == 0);
    }
}

TEST_CASE_METHOD(Orders, "plain inputs keep their order, however many there are", "[journal]") {
    Step by_name(world);
    for (std::uint8_t i = 0; i < 12; ++i) {
        const auto player = static_cast<stele::PlayerId>(2 - i % 3);
        step.add(Input{static_cast<float>(i), 1}, player);
        by_name.add({"Input", Value::object({{"dx", i}, {"dy", 1}}), player});
        CHECK(step.inputs() == by_name.inputs());
        CHECK(step.input<Input>(player)->dx == static_cast<float>(i % 3));
        CHECK(code_of(step.input<Input>()) ==
              (i == 0 ? std::nullopt : std::optional(ErrorCode::invalid)));
        CHECK(code_of(step.input<Input>(3)) == ErrorCode::not_found);
        CHECK(code_of(step.input<Name>(player)) == ErrorCode::not_found);
    }
}

TEST_CASE("a bool can be an input", "[journal]") {
    World world(stele::Schema().input<bool>("Fire"));
    Step step(world);
    step.add(true, 2);
    CHECK(*step.input<bool>());
    CHECK(step.inputs<bool>()->at(0).player == 2);
}

TEST_CASE_METHOD(Orders, "an input is recorded bit for bit", "[journal]") {
    const Entity gone = world.spawn();
    world.despawn(gone);
    step.add(Input{std::bit_cast<float>(0xFFC0'1234U), -0.0F}).add(Input{HUGE_VALF, 1e-45F});
    step.add(Name{std::string("\xFF\0\"", 3)}).add(Bag{{gone, Entity()}, {{"\xFE", -1}}});
    journal.record(world.snapshot(), step).value();
    CHECK(std::ranges::equal(journal.info(0)->inputs, step.inputs()));
}

TEST_CASE_METHOD(Orders, "a step refuses what could not be recorded", "[journal]") {
    CHECK_THAT(misuse([&] { step.add(Position{}); }), mentions("not declared as an input"));
    CHECK_THAT(misuse([&] { step.add({"Inptu", {}}); }), mentions("Input"));
    CHECK_THAT(misuse([&] { step.add({"Input", Value::object({{"dz", 1}})}); }), mentions("dz"));
    CHECK_THAT(misuse([&] { step.add(Bag{{world.spawn_local()}, {}}); }), mentions("local"));
    CHECK_THAT(misuse([&] { step.checkpoint(""); }), mentions("cannot label"));
    CHECK((step.inputs().empty() && step.checkpoints().empty()));
}

TEST_CASE_METHOD(Orders, "a checkpoint keeps as much as was asked for", "[journal]") {
    const auto keep = GENERATE(Checkpoints::off, Checkpoints::hashes, Checkpoints::worlds);
    Step kept(world, keep);
    const std::uint64_t hash = world.snapshot().hash();
    kept.checkpoint("start");
    world.spawn();
    journal.record(world.snapshot(), kept).value();
    const std::vector<stele::Checkpoint> read = *journal.checkpoints(0);
    REQUIRE(read.size() == (keep == Checkpoints::off ? 0 : 1));
    if (read.empty()) return;
    CHECK((read[0].label == "start" && read[0].hash == hash));
    CHECK(read[0].world.has_value() == (keep == Checkpoints::worlds));
    CHECK_FALSE(journal.info(0)->checkpoints.at(0).world);
}

} // namespace test::playback::steps
