#include "tool/exports.hpp"

#include <random>

namespace test::tool::exports {

TEST_CASE_METHOD(Exports, "a world is exported as a plain database", "[sql]") {
    CHECK_THAT(output("stele export a.stele -o out.db --json"),
               mentions(R"({"name": "Name", "rows": 3})"));
    CHECK(select("out.db", "SELECT name, hp FROM entities JOIN Health USING (entity)") ==
          "Goblin|30\n");
    CHECK(select("out.db", "SELECT hash, key, value FROM info, metadata") ==
          hash_a + "|title|Cave\n");
    CHECK_THAT(output("stele export run@1 -o out.db"), mentions("Health"));
    CHECK(select("out.db", "SELECT hp FROM Health; PRAGMA integrity_check") == "22\nok\n");
    CHECK_THAT(trouble("stele hash out.db"), mentions("it is an export"));
}

TEST_CASE_METHOD(Exports, "a journal is exported as changes, starting from nothing", "[sql]") {
    CHECK_THAT(output("stele mark run hit && stele export run -o out.db"), mentions("changes"));
    CHECK(select("out.db", "SELECT * FROM changes WHERE tick = 1") ==
          "run|1|0|set|2v0|component|Health||hp||30|22|30.0|22.0||\n");
    CHECK(select("out.db", "SELECT op, type, target, new FROM changes WHERE tick = 0 AND "
                           "entity = '2v0' ORDER BY position") ==
          "spawn|||\nadd|Health||{\"hurt\": false, \"hp\": 30}\nadd|Name||{\"text\": \"Goblin\"}\n"
          "link|Likes|1v0|{\"amount\": 0.5}\n");
    CHECK(select("out.db",
                 "SELECT hash, name, type, value FROM ticks NATURAL JOIN marks "
                 "NATURAL JOIN inputs") == hash_b + "|hit|Input|{\"dx\": 1, \"dy\": 0}\n");

    CHECK_THAT(output("stele export run --from hit --ignore Name --recording seed7 -o out.db"),
               mentions("changes"));
    CHECK(select("out.db", "SELECT recording, tick, type FROM changes WHERE op = 'add'") ==
          "seed7|1|Position\nseed7|1|Health\nseed7|1|Frozen\n");
}

TEST_CASE_METHOD(Exports, "changes go out as CSV, and metadata when it changes", "[sql]") {
    stele::World world(game_schema());
    const stele::Entity hero = world.spawn(Name{"Hero"}, Position{});
    stele::Journal journal = *stele::Journal::open(*this / "live");
    journal.record(world.snapshot().with_metadata({{"map", "cave"}, {"seed", "7"}})).value();
    world.edit<Name>(hero)->text = "=1";
    world.edit<Position>(hero)->x = -0.1F;
    journal.record(world.snapshot().with_metadata({{"seed", "7"}})).value();

    stele::export_journal(journal, *this / "out.CSV", {.recording = "r"}).value();
    CHECK(
        read("out.CSV").starts_with("recording,tick,position,op,entity,role,type,target,field,"
                                    "subject,old,new,old_number,new_number,old_text,new_text\r\n"));
    CHECK_THAT(read("out.CSV"),
               mentions(R"(text,,"""Hero""","""=1""",,,Hero,'=1)") &&
                   mentions("r,1,1,set,1v0,component,Position,,x,,0,-0.1,0.0,-0.1,,\r\n"));
    stele::export_journal(journal, *this / "out.db").value();
    CHECK(select("out.db", "SELECT tick, key, value FROM metadata") ==
          "0|map|cave\n0|seed|7\n1|map|\n");
    CHECK_THAT(failure(stele::export_journal(journal, *this / "live")),
               mentions("will not replace a journal"));
}

TEST_CASE_METHOD(Exports, "an export is whole or not at all, and replaces nothing precious",
                 "[sql]") {
    CHECK(select("other.db", "CREATE TABLE t (a)").empty());
    write("out.db", "old");
    write("out.csv", "old");
    const std::string before = read("run") + read("other.db") + read("a.stele");
    for (const auto& [command, cause] : std::vector<std::pair<std::string, std::string>>{
             {"a.stele -o run", "run: will not replace a journal"},
             {"run -o other.db", "other.db: will not replace"},
             {"run@0 -o ./run", "will not replace a journal"},
             {"- -o a.stele < a.stele", "not a .stele file"},
             {"run -o a.stele", "not a .stele file"},
             {"a.stele -o out.csv", "CSV holds one"},
             {"a.stele -o out.jsonl.gz", "CSV holds one"},
             {"a.stele -o out.db.zst", "which is not compressed"},
             {"run -o out.tsv", "not a .tsv file"},
             {"run -o OUT.PARQUET", "not a .parquet file"},
             {"run -o out.jsonl.zst", "only with gzip"},
             {"run -o out.db.gz", "end the name in .csv.gz or .jsonl.gz"},
             {"a.stele --last 1 -o out.db", "for a whole journal"},
             {"run --ignore Helth -o out.db", "stele: run: "}}) {
        CHECK_THAT(trouble("stele export " + command), mentions(cause));
    }
    CHECK_THAT(trouble("ulimit -f 1; stele export run -o out.db"), mentions("stele: out.db: "));
    CHECK_THAT(trouble("ulimit -f 1; stele export run -o out.csv"), mentions("stele: out.csv: "));
    write("out.db-wal", "stale");
    CHECK_THAT(trouble("stele export run -o out.db"), mentions("-wal"));
    CHECK(before == read("run") + read("other.db") + read("a.stele"));
    CHECK(read("out.db") + read("out.csv") == "oldold");
    CHECK(names() == std::vector<std::string>{"a.stele", "b.stele", "other.db", "out.csv", "out.db",
                                              "out.db-wal", "run"});
}

TEST_CASE_METHOD(Exports, "an export reports its progress within a large tick", "[sql]") {
    stele::World world(game_schema());
    world.spawn_many(5000);
    stele::Journal journal = *stele::Journal::open(*this / "large");
    journal.record(world.snapshot()).value();
    int unfinished = 0;
    const auto count = [&](std::uint64_t done, std::uint64_t total) {
        unfinished += done < total ? 1 : 0;
    };
    REQUIRE(
        stele::export_journal(journal, *this / GENERATE("out.csv", "out.db"), {.progress = count}));
    CHECK(unfinished >= 5);
}

/// Changes some of everything, all over the world.
void churn(stele::World& world, const std::vector<stele::Entity>& all, std::mt19937& random) {
    const auto any = [&] { return all[random() % all.size()]; };
    for (int i = 0; i < 300; ++i) {
        world.relation<Likes>().set(all[random() % 40 * 150], all[random() % 9 * 700],
                                    {static_cast<float>(i)});
        world.relation<Queue>().set(any(), all[random() % 20 * 300], {i});
        world.relation<Remembers>().add(any(), any());
        world.set(any(), Health{false, i});
        world.remove<Glow>(any());
        if (i % 2 == 0) world.despawn(any());
        if (i % 5 == 0) world.spawn(Position{});
    }
    ++world.edit_resource<Clock>().turn;
}

TEST_CASE_METHOD(Exports,
                 "a tick that is exported in parts has the changes of its diff, in their order",
                 "[sql]") {
    stele::World world(game_schema().reader<Queue>("line"));
    // The long names make it heavy enough for several parts.
    const auto all = world.spawn_many(6000, Name{std::string(1200, 'n')}, Glow{});
    stele::Journal journal = *stele::Journal::open(*this / "big");
    std::mt19937 random(1);
    std::vector<stele::Snapshot> worlds(1);
    for (int tick = 0; tick < 3; ++tick) {
        churn(world, all, random);
        journal.record(worlds.emplace_back(world.snapshot())).value();
    }
    const stele::DiffFilter some{.entities = {all[700], all[4200], {}}, .incoming = true};
    for (const stele::DiffFilter& filter : {stele::DiffFilter(), some}) {
        std::string expected;
        for (std::size_t i = 1; i < worlds.size(); ++i) {
            for (const stele::Change& change : stele::diff(worlds[i - 1], worlds[i], filter)) {
                expected += std::string(to_string(change.op)) + '|' +
                            (change.entity ? to_string(change.entity) : "") + '|' + change.type +
                            '|' + (change.target ? to_string(change.target) : "") + '|' +
                            change.field + '|' + (change.before ? to_json(*change.before) : "") +
                            '|' + (change.after ? to_json(*change.after) : "") + '\n';
            }
        }
        stele::export_journal(journal, *this / "out.db", {.filter = filter}).value();
        CHECK((select("out.db", "SELECT op, entity, type, target, field, old, new FROM changes "
                                "ORDER BY tick, position") == expected));
    }
}

// A sanitizer cannot start under the cap.
#ifndef STELE_SANITIZED
TEST_CASE_METHOD(Exports, "a journal is exported in 64 MB and four times the size of its world",
                 "[sql]") {
    constexpr std::size_t count = 200'000;
    stele::World world(game_schema());
    // A despawn puts the rows out of order, so that one change lists them all.
    world.despawn(world.spawn_many(count, Position{}).front());
    stele::Journal::open(*this / "big")->record(world.snapshot()).value();
    const std::size_t cap = 64'000'000 + 4 * count * (sizeof(stele::Entity) + sizeof(Position));
    CHECK_THAT(
        output("ulimit -d " + std::to_string(cap / 1024) + " && stele export big -o out.csv"),
        mentions("changes"));
}
#endif

} // namespace test::tool::exports
