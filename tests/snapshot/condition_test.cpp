#include "support/catch.hpp"

#include <fstream>

namespace test {
namespace {

std::string ids_text(std::span<const stele::Entity> entities) {
    std::string text;
    for (const stele::Entity entity : entities) {
        text += (text.empty() ? "" : " ") + to_string(entity);
    }
    return text;
}

/// As tests/viewer/conditions.txt writes it.
std::string outcome_text(const stele::Result<stele::Condition::Found>& found) {
    if (!found) return "error: " + found.error().message();
    CHECK((found->holds || found->entities.empty()));
    return !found->entities.empty() ? ids_text(found->entities) : found->holds ? "holds" : "none";
}

std::string outcome_of(std::string_view text, const stele::Snapshot& world,
                       const std::vector<stele::Entity>& among = {}) {
    stele::Result<stele::Condition> condition = stele::Condition::parse(text);
    if (!condition) return outcome_text(condition.error());
    const stele::Result<stele::Condition::Found> found = condition->find(world, among);
    CHECK(condition->check(world.schema()).has_value() == found.has_value());
    return outcome_text(found);
}

stele::Snapshot world_of_cases() { return *stele::load(STELE_TESTS "/viewer/conditions.json"); }

struct Vigour {
    int hp = 0;
};
STELE_FIELDS(Vigour, hp);

struct Ledger {
    std::string title;
    std::vector<std::uint16_t> sums;
    std::vector<std::string> notes;
    float rate = 0;
};
STELE_FIELDS(Ledger, title, sums, notes, rate);

struct Owes {
    int coins = 0;
};
STELE_FIELDS(Owes, coins);

stele::Schema ledger_schema() {
    stele::Schema schema;
    schema.component<Vigour>("Vigour").component<Ledger>("Ledger", {.aspect = "books"});
    schema.relation<Owes>("Owes");
    return schema;
}

TEST_CASE("conditions give what the table that the viewer shares says") {
    const stele::Snapshot world = world_of_cases();
    std::ifstream table(STELE_TESTS "/viewer/conditions.txt");
    std::size_t cases = 0;
    for (std::string line; std::getline(table, line);) {
        if (line.empty() || line[0] == '#') continue;
        const std::size_t split = line.find(" :: ");
        const std::string condition = line.substr(0, line.find_last_not_of(' ', split) + 1);
        const std::string outcome = outcome_of(condition, world);
        INFO(condition);
        CHECK(outcome.substr(0, outcome.find("; did you mean")) == line.substr(split + 4));
        ++cases;
    }
    CHECK(cases > 250);
}

TEST_CASE("a condition that is empty, huge or not UTF-8 is refused") {
    const stele::Snapshot world = world_of_cases();
    CHECK(outcome_of(" \t\n", world) == "error: the condition is empty");
    CHECK(outcome_of("or\xFF", world) == "error: the condition is not UTF-8");
    for (const char* piece : {"(", "!", "not ", "ChildOf->"}) {
        std::string text;
        for (int i = 0; i < 100'000; ++i) text += piece;
        CHECK(outcome_of(text, world) == "error: the condition nests more than 64 deep");
    }
    std::string ids = "id:12";
    for (int i = 1; i < 1000; ++i) ids += " or id:" + std::to_string(100 + i);
    CHECK(outcome_of(ids, world) == "12v0");
    CHECK(outcome_of(ids + " or hero", world) == "error: the condition has more than 1000 terms");
}

TEST_CASE("a condition's error suggests a near name, and is safe on a terminal") {
    const stele::Snapshot world = world_of_cases();
    CHECK(outcome_of("Health.hpp<1", world) ==
          R"(error: Health has no field "hpp"; did you mean "hp"?)");
    CHECK(outcome_of("Bag.slots[\x1b]=\x1b", world) ==
          R"(error: Bag.slots[\u001b] is a number, and "\u001b" is not)");
}

TEST_CASE("only the living entities among those given count for a condition") {
    const stele::Snapshot world = world_of_cases();
    const std::vector<stele::Entity> among{{5, 2}, {20, 4}, {3, 0}, {4, 1}, {3, 0}};
    CHECK(outcome_of("Health.hp<10", world, among) == "5v2");
    CHECK(outcome_of("not Health.hp<10", world, among) == "3v0");
    CHECK(outcome_of("orc", world, among) == "none");
    CHECK(outcome_of("ChildOf->Sewers1", world, among) == "3v0");
    CHECK(outcome_of("Score.caught>0", world, among) == "holds");
    CHECK(outcome_of("Score.caught>0 or orc", world, {{20, 4}}) == "holds");
    CHECK(outcome_of("Score.caught>0 and orc", world, {{20, 4}}) == "none");
}

TEST_CASE("one condition follows a world through its changes, and into another schema") {
    stele::World world(ledger_schema());
    stele::Condition weak = *stele::Condition::parse("Vigour.hp<10");
    CHECK(outcome_text(weak.find(world.snapshot())) == "none");
    const stele::Entity first = world.spawn(Vigour{30});
    CHECK(outcome_text(weak.find(world.snapshot())) == "none");
    world.edit<Vigour>(first)->hp = 3;
    CHECK(outcome_text(weak.find(world.snapshot())) == "1v0");
    CHECK(outcome_text(weak.find(world.snapshot())) == "1v0");

    // The column of values is the same, and only the owner differs.
    world.despawn(first);
    const stele::Entity second = world.spawn(Vigour{3});
    CHECK(outcome_text(weak.find(world.snapshot())) == to_string(second));

    stele::Condition copy = weak;
    CHECK_FALSE(weak.find(world_of_cases()));
    stele::World other(stele::Schema().component(
        "Vigour",
        stele::Type::structure({{"name", stele::TypeKind::string}, {"hp", stele::TypeKind::f64}})));
    other.add(other.spawn(), "Vigour", stele::Value::object({{"hp", 9.5}}));
    CHECK(outcome_text(weak.find(other.snapshot())) == "1v0");
    CHECK(outcome_text(copy.find(world.snapshot())) == to_string(second));
}

TEST_CASE("conditions read tables of many pages, other aspects and large values") {
    stele::World world(ledger_schema());
    std::vector<stele::Entity> all;
    for (int i = 0; i < 3000; ++i) {
        Ledger ledger{
            std::string(60, 'a') + std::to_string(i) + '.', {}, {}, static_cast<float>(i)};
        if (i % 1000 == 999) {
            ledger.title += std::string(40'000, 'b') + "needle";
            ledger.sums.resize(5000);
            ledger.sums[4000] = static_cast<std::uint16_t>(i);
            ledger.notes.resize(2000, "note");
            ledger.notes[1500] = "late " + std::to_string(i);
        }
        all.push_back(world.spawn(Vigour{i}, ledger));
        if (i != 0) {
            world.relation<Owes>().add(all.back(), all[static_cast<std::size_t>(i / 2)], {i});
        }
    }
    // It puts the last row first.
    world.despawn(all[0]);
    const stele::Snapshot saved = world.snapshot();
    CHECK(outcome_of("Vigour.hp>2997 or Vigour.hp<2", saved) == "2v0 2999v0 3000v0");
    CHECK(outcome_of("Ledger.rate=1700", saved) == "1701v0");
    CHECK(outcome_of("a1700.", saved) == "1701v0");
    CHECK(outcome_of("needle", saved) == "1000v0 2000v0 3000v0");
    CHECK(outcome_of("Ledger.sums[4000]>1000", saved) == "2000v0 3000v0");
    CHECK(outcome_of("Ledger.notes[1500]='late 1999'", saved) == "2000v0");
    CHECK(outcome_of("'late 2999'", saved) == "3000v0");
    CHECK(outcome_of("Owes.coins=2500", saved) == "2501v0");
    CHECK(outcome_of("Owes->Vigour.hp=1200", saved) == "2401v0 2402v0");
    CHECK(outcome_of("Owes<-Ledger.rate=2400", saved) == "1201v0");
}

} // namespace
} // namespace test
