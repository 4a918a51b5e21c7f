// Which files the tool's outputs replace.
#include "tool/files.hpp"

namespace test::tool::outputs {

const std::vector<std::string> other_outputs{"view a.stele -o ", "view run -o ",
                                             "diff a.stele b.stele --html ", "export a.stele -o ",
                                             "export run -o "};

TEST_CASE_METHOD(Files, "no page or export replaces a world in any form, a diff or a merge",
                 "[tool]") {
    const std::string json = output("stele convert b.stele -");
    std::string wide = "\xFF\xFE";
    for (const char letter : json) wide += {letter, '\0'};
    const std::string merge = output("stele merge a.stele a.stele b.stele -o merged --json");
    const std::vector<std::pair<std::string, std::string>> files{
        {"world", read("b.stele")},
        {"world", read("b.stele").substr(0, 40)},
        {"world", json},
        {"world", wide},
        {"world", json.substr(0, json.size() / 2)},
        {"world",
         "// " + std::string(9000, 'x') + "\n{\"version\": 1, \"format\"\r\n: \"stele-world\"}"},
        {"diff", output("stele diff a.stele b.stele --json", 1)},
        {"merge", merge}};
    for (const auto& [kind, bytes] : files) {
        write("precious", bytes);
        for (const std::string& command : other_outputs) {
            CHECK_THAT(trouble(std::string("stele ").append(command).append("precious")),
                       mentions("precious: will not replace a " + kind));
        }
        if (kind != "world") {
            CHECK_THAT(trouble("stele convert a.stele precious"), mentions("with a world"));
        }
        CHECK((read("precious") == bytes));
    }
    CHECK_THAT(trouble("stele view a.stele -o new.STELE"), mentions("cannot end in .stele"));
    CHECK_THAT(trouble("stele view a.stele -o run@1"), mentions("a tick of a journal"));
    CHECK(names() == std::vector<std::string>{"a.stele", "b.stele", "merged", "precious", "run"});
}

TEST_CASE_METHOD(Files, "each output replaces its own kind and plain files, also through a link",
                 "[tool]") {
    std::vector<std::string> commands = other_outputs;
    commands.emplace_back("convert a.stele ");
    std::filesystem::create_symlink("real", *this / "link");
    for (const std::string& command : commands) {
        CAPTURE(command);
        for (const char* old : {"", R"({"format": "other", "about": "stele-world"})"}) {
            write("real", old);
            for (int time = 0; time < 2; ++time) {
                CHECK(run("stele " + command + "link").err.empty());
            }
            CHECK(read("real").size() > 100);
            CHECK(std::filesystem::is_symlink(*this / "link"));
        }
    }
}

} // namespace test::tool::outputs
