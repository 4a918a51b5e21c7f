#include "tool/files.hpp"

namespace test::tool::asking {

using stele::Type;
using stele::TypeKind;
using stele::Value;

/// Each row's values between bars, or the error.
std::string ask(const stele::Snapshot& world, const std::string& query) {
    const auto answer = stele::sql(world, query);
    if (!answer) return answer.error().message();
    std::string out;
    for (const std::vector<Value>& row : answer->rows) {
        if (!out.empty()) out += ' ';
        for (const Value& value : row) {
            if (&value != row.data()) out += '|';
            out += value.kind() == Value::Kind::string ? value.as_string() : to_string(value);
        }
    }
    return out;
}

/// Entities from 1v0 up, each with one of the values as its component `T`.
stele::Snapshot world_of(const Type& type, const std::vector<Value>& values) {
    stele::SnapshotBuilder builder(stele::Schema().component("T", type));
    std::uint32_t index = 0;
    for (const Value& value : values) {
        builder.spawn({++index, 0}).value();
        builder.add({index, 0}, "T", Value::object({{"value", value}})).value();
    }
    return *builder.build();
}

TEST_CASE("each type is a table, and ids join them", "[sql]") {
    const stele::Snapshot world = small_world();
    CHECK(ask(world, "SELECT * FROM Health") == "2v0|0|30");
    CHECK(ask(world, "SELECT * FROM Frozen, Clock") == "3v0|7");
    CHECK(ask(world, "SELECT count(*) FROM Health JOIN Name USING (entity)") == "1");
    CHECK(ask(world, "SELECT e.*, amount FROM main.likes JOIN entities e ON entity = target") ==
          "1v0|1|0|Hero|0.5");
    CHECK(ask(world, "SELECT hash FROM info") == stele::to_hex(world.hash()));
    CHECK(ask(world, "SELECT * FROM tables WHERE name = 'Clock'") ==
          R"(Clock|resource|Clock|["turn"])");
    CHECK(ask(world, "SELECT name FROM pragma_table_info('Position')") == "entity x y");
    CHECK_THAT(ask(world, "EXPLAIN QUERY PLAN SELECT (SELECT amount FROM Likes WHERE target = "
                          "entity) FROM Name"),
               mentions("INDEX Likes by target"));
}

TEST_CASE("a pair has its position on both sides", "[sql]") {
    stele::World world(game_schema());
    const Entities all{world.spawn(), world.spawn(), world.spawn(), world.spawn()};
    world.relation<Queue>().add(all[1], all[2], {10});
    world.relation<Queue>().add(all[0], all[3], {20});
    world.relation<Queue>().add(all[0], all[2], {30});
    CHECK(ask(world.snapshot(), "SELECT * FROM Queue") ==
          "1v0|4v0|20|0|0 1v0|3v0|30|1|1 2v0|3v0|10|0|0");
    world.relation<Remembers>().add(all[0], all[3]);
    world.despawn(all[3]);
    CHECK(ask(world.snapshot(), "SELECT * FROM Remembers") == "1v0|4v0|null|0");
}

TEST_CASE("values that SQLite has no type for follow the manual", "[sql]") {
    const auto column = [](const Type& type, const std::vector<Value>& values) {
        return ask(world_of(type, values), "SELECT value, typeof(value) FROM T ORDER BY value");
    };
    using Float = std::numeric_limits<float>;
    CHECK(column(TypeKind::f32, {0.1F, Float::quiet_NaN(), -Float::infinity()}) ==
          "null|null -inf|real 0.1|real");
    CHECK(column(TypeKind::u64, {UINT64_MAX, std::uint64_t{1} << 63, 5}) ==
          "5|integer 9223372036854775808|text 18446744073709551615|text");
    CHECK(column(TypeKind::string, {"\xFF", "007"}) == "007|text \xFF|blob");
    CHECK(column(Type::enumeration({"bow"}), {"bow", 4}) == "4|text bow|text");
    CHECK(column(Type::optional(TypeKind::entity), {{}, Value::list({stele::Entity(9, 1)})}) ==
          "null|null 9v1|text");

    const Type cargo = Type::structure(
        {{"tags", Type::list(TypeKind::string)}, {"none", Type()}, {"label", TypeKind::string}});
    const Value held = Value::object({{"tags", Value::list({"a", "b"})}, {"label", "box"}});
    const stele::Snapshot world = world_of(Type::structure({{"value", cargo}}), {held});
    CHECK(ask(world, R"(SELECT "value.label", j.value FROM T, json_each("value.tags") j)") ==
          "box|a box|b");
    CHECK_THAT(ask(world, "SELECT value.label FROM T"), mentions(R"(quotes: "value.label")"));
}

TEST_CASE("any name gets a table or a column of its own", "[sql]") {
    const Type fields = Type::structure({{"entity", TypeKind::u8},
                                         {"hp", TypeKind::u8},
                                         {"HP", TypeKind::u8},
                                         {"hp_2", TypeKind::u8},
                                         {"target", TypeKind::u8}});
    stele::Schema schema;
    for (const char* name :
         {"A", "a", "it's \"x\"", "sqlite_master", "json_each", "dbstat", "Info"}) {
        schema.component(name, fields);
    }
    schema.relation("A", fields).resource("Order", Type());
    const stele::Snapshot world = *stele::SnapshotBuilder(schema).build();
    CHECK(ask(world, "SELECT name FROM tables") ==
          "A Info a_2 dbstat it's \"x\" _json_each _sqlite_master A_3 Order entities metadata "
          "info_2 tables");
    CHECK(ask(world, "SELECT name FROM pragma_table_info('it''s \"x\"')") ==
          "entity entity_2 hp HP_3 hp_2 target");
    CHECK(ask(world, "SELECT count(target_2) FROM A_3, _sqlite_master, dbstat WHERE dbstat.hp") ==
          "0");
    CHECK(ask(world, "SELECT * FROM \"Order\"") == "{}");
    CHECK_THAT(ask(world, "SELECT * FROM Order"), mentions("double quotes: \"Order\""));
    const Folder folder;
    CHECK(stele::export_world(world, folder / "odd.db")->tables.size() == 13);

    std::vector<stele::Field> many{{"value", TypeKind::u8}};
    for (int i = 1; i < 2100; ++i) many.push_back({"f" + std::to_string(i), TypeKind::u8});
    CHECK(ask(world_of(Type::structure(many), {7}),
              "SELECT value, f1989, json_extract(more, '$.f2099') FROM T") == "7|0|0");
}

TEST_CASE("names that clash with one another or with SQLite's keep their own rows", "[sql]") {
    stele::Schema schema;
    const Type fields = Type::structure({{"id", TypeKind::i32},
                                         {"rowid", TypeKind::u8},
                                         {"ID", TypeKind::u8},
                                         {"a.b", TypeKind::u8},
                                         {"a", Type::structure({{"b", TypeKind::u8}})}});
    for (const char* name :
         {"Sqlite", "sqlite", "sqlite_2", "_sqlite_2", "SQLITE_", "Pragma", "pragma", "json_each",
          "JSON_EACH", "A", "main.A", "main", "temp", "A by entity", "tables", "%s ?", " "}) {
        schema.component(name, fields).resource(name, fields);
    }
    stele::SnapshotBuilder builder(schema);
    builder.spawn({1, 0}).value();
    int id = 0;
    for (const stele::Declaration* type : schema.declarations(stele::Role::component)) {
        builder.add({1, 0}, type->name, Value::object({{"id", ++id}})).value();
    }
    const stele::Snapshot world = *builder.build();
    const Folder folder;
    CHECK(stele::export_world(world, folder / "odd.db").value().tables.size() == 2 * 17 + 4);

    const auto tables = *stele::sql(world, "SELECT name FROM tables_3 WHERE role = 'component'");
    REQUIRE(tables.rows.size() == 17);
    id = 0;
    for (const std::vector<Value>& row : tables.rows) {
        const std::string expected = std::to_string(++id);
        CHECK(ask(world, "SELECT id FROM \"" + row[0].as_string() + '"') == expected);
        CHECK(ask(world, "SELECT id FROM main.\"" + row[0].as_string() + '"') == expected);
    }
    CHECK(ask(world, "SELECT name FROM tables_3 WHERE type IN ('Sqlite', 'sqlite')") ==
          "Sqlite _sqlite_2_5 _Sqlite_3 _sqlite_4");
}

TEST_CASE_METHOD(Files, "a query only reads, and says what is wrong with it", "[sql]") {
    const stele::Snapshot world = small_world();
    const std::string file = " '" + (*this / "made").string() + "'";
    for (const std::string& query :
         std::vector<std::string>{"DELETE FROM Health", "UPDATE Health SET hp = 1 RETURNING hp",
                                  "BEGIN", "CREATE TEMP TABLE t (a)", "PRAGMA temp_store = FILE",
                                  "ATTACH" + file + " AS a", "VACUUM INTO" + file}) {
        CHECK(ask(world, query) == "a query can only read the world, as SELECT does");
    }
    CHECK_THAT(ask(world, "SELECT load_extension(" + file + ")"), mentions("not authorized"));
    CHECK(names() == std::vector<std::string>{"a.stele", "b.stele", "run"});
    CHECK(ask(world, "SELECT 1; DROP TABLE Health") == "a query is one statement only");
    CHECK(ask(world, "SELECT 1; -- done") == "1");
    CHECK_THAT(ask(world, " "), mentions("empty"));
    CHECK_THAT(ask(world, "SELECT ?"), mentions("parameter"));
    CHECK_THAT(ask(world, "SELECT * FROM Helth"), mentions("did you mean \"Health\"?"));
    CHECK_THAT(ask(world, "SELECT * FROM monsters"), mentions("there are Bag, Frozen"));
    CHECK_THAT(ask(world, "SELECT \"life\" FROM Health"), mentions("Health has entity, hurt, hp"));
    CHECK_THAT(trouble("stele sql run --limit max_bytes=99999 "
                       "'WITH n AS (SELECT 1 UNION ALL SELECT * FROM n) SELECT * FROM n'"),
               mentions("the answer takes") && mentions("raise it with --limit max_bytes"));
}

TEST_CASE_METHOD(Files, "an answer is a table, JSON, or CSV that runs no formula", "[sql]") {
    CHECK(output("stele sql run@0 'SELECT hp, char(27) AS é, NULL AS n FROM Health'") ==
          "hp  é          n\n--  ------  ----\n30  \\u001b  NULL\n");
    CHECK(output("stele sql run --json 'SELECT * FROM Health, Frozen'") == R"([
  {"entity": "2v0", "hurt": 0, "hp": 22, "entity_2": "3v0"}
]
)");
    CHECK(output("stele sql run --json 'SELECT * FROM Glow'") == "[]\n");
    CHECK(output("stele sql run --csv 'SELECT -hp, -0.5 AS x FROM Health'") ==
          "'-hp,x\r\n-22,-0.5\r\n");
    const stele::SqlRows texts{
        {"a", "b", "c", "d"},
        {{"=1+1", " @x", "\t1", "-2"}, {"a,\"b\"\n", "", {}, "\xFF"}, {"a;=b", "＋1", "a-b", 0}}};
    CHECK(to_csv(texts) == "a,b,c,d\r\n'=1+1,' @x,\"'\t1\",'-2\r\n"
                           "\"a,\"\"b\"\"\n\",\"\",,\\xff\r\n\"a;=b\",'＋1,a-b,0\r\n");
}

} // namespace test::tool::asking
