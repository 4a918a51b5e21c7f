#include "tool/exports.hpp"

namespace test::tool::exports {

using stele::Type;
using stele::TypeKind;
using stele::Value;

/// A world in which 1v0 has this value as its component `T`.
stele::Snapshot holding(std::vector<stele::Field> fields, std::vector<Value::Member> value) {
    stele::SnapshotBuilder builder(
        stele::Schema().component("T", Type::structure(std::move(fields))));
    builder.spawn({1, 0}).value();
    builder.add({1, 0}, "T", Value::object(std::move(value))).value();
    return *builder.build();
}

std::string column_types(const stele::Exported& exported) {
    std::string text;
    for (const auto& [name, type] : exported.columns) {
        text.append(name).append(" ").append(type).append(";");
    }
    return text;
}

/// Ticks 3 to 24 but for 10 to 12, at each of which a goblin has as many points as the tick's
/// number.
void record_countdown(const std::filesystem::path& path, stele::JournalOptions options = {}) {
    stele::World world(game_schema());
    const stele::Entity goblin = world.spawn(Health{});
    options.first_tick = 3;
    options.commit_every = 0;
    stele::Journal journal = *stele::Journal::open(path, options);
    for (int tick = 3; tick < 25; ++tick) {
        if (tick == 10) journal.resume(static_cast<stele::Tick>(tick = 13)).value();
        world.edit<Health>(goblin)->hp = tick;
        journal.record(world.snapshot()).value();
    }
}

TEST_CASE_METHOD(Exports, "states are a row for each tick and entity, in each format", "[sql]") {
    CHECK(output("stele export run --states Health -o out.csv --json") == R"({"tables": [
  {"name": "states", "rows": 2}
], "columns": {"recording": "STRING", "tick": "BIGINT", "entity": "STRING", "hurt": "BOOLEAN", "hp": "BIGINT"}}
)");
    CHECK(read("out.csv") ==
          "recording,tick,entity,hurt,hp\r\nrun,0,2v0,false,30\r\nrun,1,2v0,false,22\r\n");
    CHECK_THAT(output("stele export run --states Clock --last 1 --recording r -o out.jsonl"),
               mentions("states"));
    CHECK(read("out.jsonl") == "{\"recording\":\"r\",\"tick\":1,\"turn\":7}\n");
    CHECK_THAT(output("stele export run --states Likes --to 0 -o out.db"), mentions("states"));
    CHECK(select("out.db", "SELECT * FROM states") == "run|0|2v0|1v0|0.5|0|0\n");
}

TEST_CASE_METHOD(Exports, "every value of a column is written as that column's type", "[sql]") {
    using Float = std::numeric_limits<float>;
    stele::Journal journal = *stele::Journal::open(*this / "odd");
    const std::vector<stele::Field> fields{{"tick", TypeKind::i64},
                                           {"big", TypeKind::u64},
                                           {"É", TypeKind::f32},
                                           {"é", Type::optional(TypeKind::f32)},
                                           {"text", TypeKind::string},
                                           {"kind", Type::enumeration({"bow"})},
                                           {"list", Type::list(TypeKind::u8)},
                                           {"owner", TypeKind::entity}};
    const std::vector<Value::Member> first{
        {"tick", INT64_MIN}, {"big", UINT64_MAX}, {"É", 2.0F}, {"text", "=\n"}, {"kind", 4}};
    const std::vector<Value::Member> second{{"É", -Float::infinity()},
                                            {"é", Float::quiet_NaN()},
                                            {"text", "\xFF"},
                                            {"owner", stele::Entity(1, 0)}};
    journal.record(holding(fields, first)).value();
    journal.record(holding(fields, second)).value();

    CHECK(column_types(*export_states(journal, "T", *this / "out.jsonl", {.recording = "r"})) ==
          "recording STRING;tick BIGINT;entity STRING;tick_2 BIGINT;big DECIMAL(20,0);É DOUBLE;"
          "é_2 DOUBLE;text STRING;kind STRING;list STRING;owner STRING;");
    CHECK(read("out.jsonl") ==
          R"({"recording":"r","tick":0,"entity":"1v0","tick_2":-9223372036854775808,)"
          R"("big":18446744073709551615,"É":2.0,"é_2":null,"text":"=\n","kind":"4","list":"[]",)"
          R"("owner":null})"
          "\n"
          R"({"recording":"r","tick":1,"entity":"1v0","tick_2":0,"big":0,"É":"-Infinity",)"
          R"("é_2":"NaN","text":"\\xff","kind":"bow","list":"[]","owner":"1v0"})"
          "\n");
    export_states(journal, "T", *this / "out.csv", {.recording = "r"}).value();
    CHECK_THAT(read("out.csv"),
               mentions("r,0,1v0,-9223372036854775808,18446744073709551615,2.0,,\"'=\n\",4,[],\r\n"
                        "r,1,1v0,0,0,-Inf,NaN,\\xff,bow,[],1v0\r\n"));
    export_states(journal, "T", *this / "out.db").value();
    CHECK(select("out.db", "SELECT big FROM states") == "18446744073709551615\n0\n");
}

TEST_CASE_METHOD(Exports, "the columns of states cover every schema of the journal", "[sql]") {
    using enum TypeKind;
    stele::Journal journal = *stele::Journal::open(*this / "updated");
    journal
        .record(holding({{"a", i32}, {"b", i64}, {"c", i8}, {"gone", u8}},
                        {{"a", 1}, {"b", INT64_MAX}, {"c", -3}, {"gone", 4}}))
        .value();
    journal.record(small_world()).value();
    journal
        .record(holding({{"entity", u8}, {"c", u64}, {"b", f64}, {"a", f32}},
                        {{"entity", 5}, {"c", 6}, {"b", 0.5}, {"a", 0.1F}}))
        .value();
    const std::string types = "recording STRING;tick BIGINT;entity STRING;a DOUBLE;b BIGINT;"
                              "c DECIMAL(20,0);gone BIGINT;entity_2 BIGINT;b_2 DOUBLE;";
    CHECK(column_types(*export_states(journal, "T", *this / "out.csv", {.recording = "r"})) ==
          types);
    CHECK(read("out.csv").ends_with("\r\nr,0,1v0,1.0,9223372036854775807,-3,4,,\r\n"
                                    "r,2,1v0,0.1,,6,,5,0.5\r\n"));
    CHECK(column_types(*export_states(journal, "T", *this / "out.csv", {.ticks = {1, 2}})) ==
          types);
}

TEST_CASE_METHOD(Exports, "states with more columns than SQLite allows can still be text",
                 "[sql]") {
    stele::Journal journal = *stele::Journal::open(*this / "wide");
    for (const std::string prefix : {"a", "b"}) {
        std::vector<stele::Field> fields(1200, {"", TypeKind::u8});
        for (std::size_t i = 0; i < fields.size(); ++i) fields[i].name = prefix + std::to_string(i);
        journal.record(holding(std::move(fields), {})).value();
    }
    CHECK_THAT(failure(stele::export_states(journal, "T", *this / "out.db")),
               mentions("2403 columns, and SQLite allows 2000; write .jsonl"));
    CHECK(stele::export_states(journal, "T", *this / "out.jsonl")->columns.size() == 2403);
}

TEST_CASE_METHOD(Exports, "a role tells types of the same name apart", "[sql]") {
    stele::Schema schema;
    schema.component("sqlite", Type()).resource("sqlite", Type());
    stele::Journal::open(*this / "twins")->record(*stele::SnapshotBuilder(schema).build()).value();
    CHECK_THAT(trouble("stele export twins --states sqlite -o out.db"),
               mentions(R"(write "component:sqlite" or "resource:sqlite")"));
    CHECK_THAT(output("stele export twins --states resource:sqlite -o out.db"), mentions("states"));
    CHECK(select("out.db", "SELECT * FROM states") == "twins|0|{}\n");
}

TEST_CASE_METHOD(Exports, "states are sampled at the multiples of a number", "[sql]") {
    const auto ticks = [&](const std::string& arguments, const std::string& says = "states") {
        CHECK_THAT(output("stele export --states Health -o out.db " + arguments), mentions(says));
        return select("out.db", "SELECT group_concat(tick) FROM states WHERE hp = tick");
    };
    record_countdown(*this / "full");
    CHECK(ticks("full --every 4") == "4,8,16,20,24\n");
    CHECK(ticks("full --every 3 --from 4 --to 18") == "6,9,15,18\n");
    CHECK(ticks("full --last 2") == "23,24\n");
    CHECK(ticks("full --every 18446744073709551615") == "\n");

    record_countdown(*this / "inputs", {.inputs_only = true, .keyframe_every = 5});
    CHECK(ticks("inputs", "for the 13 ticks without one") == "3,8,13,18,23,24\n");
    CHECK(ticks("inputs --every 2 --json", R"("ticks_without_world": 6)") == "8,18,24\n");
}

TEST_CASE_METHOD(Exports, "text is compressed if its name ends in .gz", "[sql]") {
    stele::World world(game_schema());
    // One row is longer than the pieces in which text is written.
    std::string numbers;
    for (int i = 0; i < 150'000; ++i) numbers += std::to_string(i * 7919);
    world.spawn(Name{numbers});
    world.spawn_many(10, Name{"short"});
    stele::Journal::open(*this / "long")->record(world.snapshot()).value();
    const std::string command = GENERATE("stele export long", "stele export long --states Name");
    const std::string name = GENERATE("out.csv", "out.jsonl");
    CHECK(output(command + " -o " + name) == output(command + " -o " + name + ".gz"));
    CHECK(read(name).size() > numbers.size());
    CHECK(read(name + ".gz").size() < read(name).size());
    CHECK(output("gzip -dc " + name + ".gz | cmp - " + name).empty());
}

TEST_CASE_METHOD(Exports, "an export of states says what is wrong, and then writes nothing",
                 "[sql]") {
    record_countdown(*this / "broken");
    CHECK(select("broken", "UPDATE ticks SET hash = hash + 1 WHERE tick = 20").empty());
    for (const auto& [command, cause] : std::vector<std::pair<std::string, std::string>>{
             {"run --states Helth",
              R"(run: it has no component, relation or resource "Helth"; did)"},
             {"run --states Health --every 0", "--every takes a number from 1 up"},
             {"run --states Health --every 1.5", "--every takes a number from 1 up"},
             {"run --every 2", "--every needs --states"},
             {"run --states Health --ignore Name", "filters are for changes"},
             {"run --states Health --from 9", "holds ticks 0 to 1"},
             {"run@1 --states Health", "takes a whole journal"},
             {"a.stele --states Health", "journal"},
             {"broken --states Health", "tick 20"}}) {
        CHECK_THAT(trouble("stele export -o out.csv.gz " + command), mentions(cause));
    }
    CHECK_THAT(trouble("stele export run --states Health -o run"), mentions("will not replace"));
    CHECK(names() == std::vector<std::string>{"a.stele", "b.stele", "broken", "run"});
    CHECK_THAT(output("stele export broken --states Health --to 19 -o out.csv"), mentions("14"));
}

TEST_CASE_METHOD(Exports, "an incomplete journal does not pass for a whole recording", "[sql]") {
    stele::Journal::open(*this / "live")->record(small_world()).value();
    stele::Journal journal =
        *stele::Journal::open(*this / "live", {.existing = stele::ExistingTicks::append});
    journal.record(small_world()).value();
    journal.flush().value();
    CHECK_THAT(trouble("cp live alone && stele export alone --states Health -o out.csv"),
               mentions("alone: damaged: it is incomplete") && mentions("end the range at tick 0"));
    CHECK_THAT(output("stele export alone --states Health --to 0 -o out.csv"), mentions("states"));
}

} // namespace test::tool::exports
