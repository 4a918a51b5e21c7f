#include "tool/files.hpp"

namespace test::tool {

TEST_CASE_METHOD(Files, "a world is a file of either form, standard input, or a tick of a journal",
                 "[tool]") {
    for (const char* command :
         {"stele hash a.stele", "stele hash run@0", "stele hash - < a.stele",
          "stele convert a.stele - | stele hash -",
          "stele convert run@0 c.json && stele hash c.json", "cp a.stele run@1 && stele hash run@1",
          "cat a.stele | stele hash /dev/stdin"}) {
        CHECK(output(command) == hash_a + '\n');
    }
    CHECK(output("stele hash --json run") == R"({"hash": ")" + hash_b + "\"}\n");
    CHECK(trouble("stele hash run@2") == "stele: run: there is no tick 2; it holds ticks 0 to 1\n");
    CHECK(trouble("stele hash run@-1") == "stele: run: there is no mark \"-1\"\n");
    CHECK(trouble("stele hash a.stele@0") ==
          "stele: a.stele: not a journal: it is a .stele file\n");
}

TEST_CASE_METHOD(Files, "diff exits as diff does", "[tool]") {
    CHECK(output("stele diff a.stele run@0").empty());
    CHECK(output("stele diff a.stele b.stele", 1) ==
          "~ 2v0 \"Goblin\"\n    Health.hp      30 -> 22\n");
    CHECK(output("stele diff --stat a.stele b.stele", 1) == "component Health         1 changed\n");
    CHECK_THAT(output("stele diff --json a.stele a.stele"), mentions(R"("changes": [])"));
    CHECK_THAT(output("stele diff --json --stat a.stele b.stele", 1),
               mentions(R"("name": "Health", "added": 0, "removed": 0, "changed": 1)"));
}

TEST_CASE_METHOD(Files, "show has both sides of relations, and info the metadata and counts",
                 "[tool]") {
    CHECK(output("stele show a.stele 1v0") == R"(1v0 "Hero"
    Name           {text: "Hero"}
    Position       {x: 1, y: 2}
    ChildOf <- 3v0 "Sword"
    Likes <- 2v0 "Goblin"
)");
    CHECK_THAT(output("stele show a.stele"), mentions("Clock          {turn: 7}") &&
                                                 mentions("Likes -> 1v0 \"Hero\"  {amount: 0.5}"));
    CHECK_THAT(output("stele show --json a.stele 1v0"),
               mentions(R"("sources": {"ChildOf": ["3v0"], "Likes": ["2v0"]})"));
    CHECK(trouble("stele show a.stele 1v3") ==
          "stele: a.stele: 1v3 is not alive; its slot holds 1v0\n");
    CHECK_THAT(output("stele info a.stele"),
               mentions("title = \"Cave\"") && mentions("entities        3") && mentions(hash_a));
    CHECK_THAT(output("stele info --json run"),
               mentions(R"("ticks": 2)") && mentions(R"("name": "Name", "count": 3, "bytes": 27)"));
}

TEST_CASE_METHOD(Files, "log lists ticks, and replay their changes", "[tool]") {
    CHECK_THAT(output("stele log run"),
               mentions("0  " + hash_a + "  keyframe") && mentions("Input {dx: 1, dy: 0}"));
    CHECK_THAT(
        output("stele log run --json --from 1"),
        mentions(R"("inputs": [{"type": "Input", "value": {"dx": 1, "dy": 0}, "player": 0}])") &&
            !mentions(hash_a));
    CHECK(output("stele replay run --from 1") ==
          "== tick 1  " + hash_b +
              "  Input {dx: 1, dy: 0}\n~ 2v0 \"Goblin\"\n    Health.hp      30 -> 22\n");
    CHECK(output("stele replay run --to 0") ==
          "== tick 0  " + hash_a + "\nthe recording starts with 3 entities\n");
    CHECK_THAT(output("stele replay run --json"),
               mentions(R"("changes": [{"op": "set", "entity": "2v0")"));
    CHECK_THAT(trouble("stele replay run --from 1 --to 0"), mentions("--from is after --to"));
}

TEST_CASE_METHOD(Files, "record appends all of its worlds or none", "[tool]") {
    CHECK(output("stele record run a.stele run@1") == "recorded ticks 2 to 3\n");
    CHECK(trouble("stele record run a.stele missing") == "stele: missing: no such file\n");
    CHECK(output("stele verify run") == "run: ok, 4 ticks\n");
    CHECK_THAT(trouble("stele record new a.stele missing"), mentions("missing"));
    CHECK_THAT(trouble("stele record a.stele b.stele"), mentions("a.stele: not a journal"));
    CHECK_THAT(trouble("stele convert a.stele run"), mentions("will not replace a journal"));
    CHECK_THAT(trouble("stele convert a.stele run@1"),
               mentions("a tick of a journal cannot be written"));
    CHECK(names() == std::vector<std::string>{"a.stele", "b.stele", "run"});
    for (const char* odd : {":memory:", "file:x?mode=ro", "[a,b]", "50% #1"}) {
        CHECK(
            output(
                std::string("name='") + odd +
                R"(' && stele record "$name" a.stele >/dev/null && stele verify "$name" >/dev/null && stele hash "./$name")") ==
            hash_a + '\n');
    }
}

TEST_CASE_METHOD(
    Files, "a missing, empty, cut, flipped or foreign file is exit 2, with its name and the cause",
    "[tool]") {
    const auto flipped = [&](const std::string& name, std::size_t from_end) {
        std::string bytes = read(name);
        bytes[bytes.size() - from_end] ^= 4;
        return bytes;
    };
    write("empty", "");
    write("cut", read("a.stele").substr(0, 200));
    write("cut-json", stele::to_json(small_world()).substr(0, 200));
    write("cut-journal", read("run").substr(0, 9000));
    write("flipped", flipped("a.stele", 9));
    write("flipped-journal", flipped("run", read("run").size() - 4 * std::size_t{4096} + 9));
    write("foreign", "PK\x03\x04 an archive");
    for (const auto& [name, cause] :
         {std::pair<std::string, std::string>("missing", "no such file"),
          {"empty", "empty"},
          {"cut", "cut short"},
          {"cut-json", "cut short"},
          {"cut-journal", "cut short"},
          {"flipped", "checksum"},
          {"flipped-journal", "checksum"},
          {"foreign", "not a stele world"}}) {
        for (const std::string& command :
             {"hash " + name, "info " + name, "show " + name, "verify " + name,
              "diff a.stele " + name, "convert " + name + " out", "record out " + name}) {
            CHECK_THAT(trouble("stele " + command),
                       mentions("stele: " + name + ": ") && mentions(cause));
        }
        CHECK(run("stele replay " + name).status == 2);
    }
    CHECK_FALSE(std::filesystem::exists(*this / "out"));

    const Outcome mixed = run("stele verify cut a.stele");
    CHECK(mixed.status == 2);
    CHECK(mixed.out == "a.stele: ok, 3 entities\n");
}

TEST_CASE_METHOD(Files, "every command has help, and a wrong command line or lost output is exit 2",
                 "[tool]") {
    const std::string overview = output("stele --help");
    for (const std::string command :
         {"convert", "info", "show", "hash", "verify", "diff", "record", "log", "replay", "history",
          "when", "blame", "diverge", "mark", "trim", "copy"}) {
        CHECK_THAT(overview, mentions("  " + command + " "));
        CHECK_THAT(output("stele " + command + " --help"),
                   mentions("Example:\n  stele " + command));
        CHECK_THAT(trouble("stele " + command),
                   mentions("is required; see `stele " + command + " --help`"));
    }
    CHECK_THAT(trouble("stele"), mentions("Usage"));
    CHECK_THAT(trouble("stele frob"), mentions("unknown command \"frob\""));
    CHECK_THAT(trouble("stele diff - -"), mentions("only once"));
    CHECK_THAT(trouble("stele hash a.stele >&-"), mentions("standard output: cannot write"));
    CHECK(trouble("stele hash \"$(printf '\\033[2J')\"") == "stele: \\u001b[2J: no such file\n");
}

} // namespace test::tool
