#include "support/catch.hpp"
#include "support/folder.hpp"

namespace test::modules {

using stele::Schema;
using stele::Snapshot;

/// A type of every role, from the module `pets` at this version; from the game itself at 0.
Snapshot pets(std::uint32_t version) {
    Schema types = version == 0 ? Schema() : Schema::for_module("pets", version);
    types.component("Tame").relation("Follows").reader("trail", "Follows");
    types.resource("Treats", stele::TypeKind::u8).input("Whistle", {});
    Schema schema = Schema().set_version(7).component("Player");
    schema.extend(types).value();
    stele::SnapshotBuilder builder(schema);
    builder.spawn({1, 0}).value();
    builder.add({1, 0}, "Tame").value();
    return *builder.build();
}

Snapshot only(const Schema& schema) { return *stele::SnapshotBuilder(schema).build(); }

TEST_CASE("modules survive both forms and a journal, even those without types", "[codec]") {
    Schema bare;
    bare.extend(stele::Schema::for_module("music", 0)).value();
    const Folder folder;
    stele::Journal journal = *stele::Journal::open(folder / "run");
    for (const Snapshot& world : {pets(2), pets(3), only(bare)}) {
        for (const Snapshot& loaded :
             {*stele::from_bytes(*stele::to_bytes(world)), *stele::from_json(stele::to_json(world)),
              *journal.at(*journal.record(world))}) {
            CHECK(loaded.schema().modules() == world.schema().modules());
            CHECK(loaded.schema() == world.schema());
        }
    }
    const Schema first = journal.at(0)->schema();
    CHECK(first.modules() == stele::Modules{{"pets", 2}});
    CHECK(first.version() == 7);
    CHECK(first.find(stele::Role::reader, "trail")->module == "pets");
    CHECK(first.find(stele::Role::component, "Player")->module.empty());
}

TEST_CASE("neither a module nor its version changes the hash", "[codec]") {
    CHECK(pets(1).hash() == pets(0).hash());
    CHECK(pets(2).hash() == pets(0).hash());
}

TEST_CASE("a diff shows a module that came, went or has a new version", "[codec]") {
    const stele::Diff update = stele::diff(pets(1), pets(2));
    REQUIRE(update.size() == 1);
    CHECK_THAT(to_text(update), mentions("module pets") && mentions("version 1 -> version 2"));
    CHECK_THAT(
        to_json(update),
        mentions(R"({"op": "schema", "name": "pets", "what": "module", "old": 1, "new": 2})"));

    const stele::Diff arrival = stele::diff(pets(0), pets(2));
    CHECK_THAT(to_text(arrival), mentions("none -> version 2") && mentions("from pets"));
    CHECK_THAT(to_json(arrival),
               mentions(R"("what": "module", "new": 2})") && mentions(R"("module": "pets")"));
    CHECK_THAT(to_json(stele::diff(pets(2), pets(0))), mentions(R"("what": "module", "old": 2})"));
}

} // namespace test::modules
