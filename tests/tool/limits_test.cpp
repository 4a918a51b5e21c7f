// The real tool, on small files that ask for a great deal.
#include "support/folder.hpp"
#include "support/limits.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace test::tool_limits {

using std::string;

/// `pattern` for each number from 1 to `count`, with commas between. `#` stands for the number
/// times `step`.
string repeat(std::size_t count, std::string_view pattern, std::size_t step = 1) {
    string out;
    for (std::size_t i = 1; i <= count; ++i) {
        if (i != 1) out += ',';
        for (const char sign : pattern) sign == '#' ? out += std::to_string(i * step) : out += sign;
    }
    return out;
}

string world(const string& schema, const string& rest = R"("entities": [])") {
    return R"({"format": "stele-world", "version": 1, "schema": {)" + schema + "}, " + rest + "}";
}

string entities(const string& list) { return R"("entities": [)" + list + "]"; }

/// The schema of one type, `T`, with one field, `v`.
string one_type(const string& section, const string& type) {
    return '"' + section + R"(": {"T": {"fields": [{"name": "v", "type": )" + type + "}]}}";
}

template <class T> string raw(T number) {
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

/// A file with good checksums, whose FlatBuffer is written by hand from its root down.
class Forgery {
  public:
    /// Starts the table that `from` points at. Its fields have these numbers and take four bytes
    /// each; the result is where the first lies.
    std::size_t table(std::size_t from, std::initializer_list<std::size_t> fields) {
        std::array<std::uint16_t, 10> vtable{20, static_cast<std::uint16_t>(4 + 4 * fields.size())};
        std::uint16_t offset = 0;
        for (const std::size_t field : fields) vtable.at(2 + field) = offset += 4;
        header_ += raw(vtable);
        point(from, header_.size());
        header_ += raw(20) + string(offset, '\0');
        return header_.size() - offset;
    }
    /// Starts a list or a string, and returns where its contents lie.
    std::size_t list(std::size_t from, std::uint32_t count, const string& contents) {
        point(from, header_.size());
        const std::size_t first = header_.size() + 4;
        header_ += raw(count) + contents + string(4 - contents.size() % 4, '\0');
        return first;
    }
    /// A list that holds one table `count` times.
    std::size_t reused(std::size_t from, std::uint32_t count,
                       std::initializer_list<std::size_t> fields) {
        const std::size_t first = list(from, count, string(std::size_t{count} * 4, '\0'));
        const std::size_t shared = table(first, fields);
        for (std::size_t i = 1; i < count; ++i) point(first + i * 4, shared - 4);
        return shared;
    }
    /// The type of the only declaration, as the place that points at it.
    std::size_t declaration() {
        const std::size_t declared = reused(table(0, {1}), 1, {1, 2});
        list(declared, 1, "T");
        return declared + 4;
    }
    /// A struct that has one field `count` times; the result points at that field's type.
    std::size_t structure(std::size_t from, std::uint32_t count, const string& name) {
        const std::size_t type = table(from, {0, 1});
        header_[type] = static_cast<char>(stele::TypeKind::structure);
        const std::size_t field = reused(type + 4, count, {0, 1});
        list(field, static_cast<std::uint32_t>(name.size()), name);
        return field + 4;
    }

    [[nodiscard]] string file() const {
        const string covered = raw(1) + raw(static_cast<std::uint32_t>(header_.size())) + header_;
        return "\x89STELE\r\n" + raw(XXH3_64bits(covered.data(), covered.size())) + covered;
    }

  private:
    void point(std::size_t from, std::size_t to) {
        header_.replace(from, 4, raw(static_cast<std::uint32_t>(to - from)));
    }

    string header_ = raw(0);
};

/// A zstd frame that says it holds `claimed` bytes, and holds `runs` times 128 KiB of zeros.
string zeros_frame(std::uint32_t claimed, std::size_t runs) {
    string frame = "\x28\xB5\x2F\xFD\x80\x38" + raw(claimed);
    for (std::size_t i = 1; i <= runs; ++i) frame += raw(1 << 20 | 2 | (i == runs ? 1 : 0));
    return frame;
}

string file_of_blocks(std::size_t count, std::uint64_t raw_size, const string& frame) {
    string entries;
    string blocks;
    for (std::size_t i = 0; i < count; ++i) {
        entries += raw(XXH3_64bits(frame.data(), frame.size())) + raw(std::uint64_t{frame.size()}) +
                   raw(raw_size);
        blocks += frame;
    }
    Forgery forged;
    forged.list(forged.table(0, {5}), static_cast<std::uint32_t>(count), entries);
    return forged.file() + blocks;
}

/// Runs the tool in 512 MiB of address space.
struct Capped : Folder {
    void expect(const string& command, int status, const string& said) const {
#ifdef STELE_SANITIZED
        WARN("skipped, since a sanitizer cannot start under the cap: "
             << command << " should exit with " << status << " and say " << said);
#else
        const Outcome outcome = run("ulimit -v 524288 && " + command);
        CAPTURE(command);
        CHECK(outcome.status == status);
        CHECK_THAT(status == 0 ? outcome.out + outcome.err : outcome.err, mentions(said));
#endif
    }
    void refuses(const string& name, const string& bytes, const string& said) const {
        write(name, bytes);
        expect("stele verify " + name, 2, said);
    }
    void loads(const string& name, const string& bytes) const {
        write(name, bytes);
        expect("stele verify " + name, 0, name + ": ok");
    }
};

TEST_CASE("the flag --limit reaches every read and write, and a refusal says how to raise it",
          "[tool]") {
    const Folder folder;
    stele::save(small_world(), folder / "a.stele").value();
    stele::save(small_world(), folder / "a.json").value();
    REQUIRE(folder.run("stele record run a.json").status == 0);
    for (const string command :
         {"convert a.stele b.json", "convert - - < a.json", "info a.json", "info run", "show run@0",
          "hash - < a.stele", "verify a.stele", "verify run", "diff a.json a.stele",
          "record other a.json", "log run", "replay run"}) {
        CAPTURE(command);
        const Folder::Outcome refused = folder.run("stele " + command + " --limit max_types=2");
        CHECK(refused.status == 2);
        CHECK_THAT(refused.err, mentions("max_types is 2; raise it with --limit max_types=N\n"));
    }
    for (const NamedLimit& limit : every_limit) {
        const string flag = string("--limit ") + limit.name;
        CHECK_THAT(folder.run("stele hash " + flag + "=1 a.stele").err, mentions(flag + "=N"));
    }

    folder.write("far.json", world("", entities(R"({"id": "4000000000v0"})")));
    const string raised =
        " --limit max_index=1 --limit max_bytes=50000000000 --limit=max_index=4000000000 ";
    const Folder::Outcome outcome =
        folder.run("stele convert" + raised + "far.json far.stele && stele record" + raised +
                   "far far.stele && stele diff" + raised + "far - < far.json");
    CHECK(outcome.err.empty());
    CHECK(outcome.status == 0);
}

TEST_CASE("a --limit that makes no sense is exit 2", "[tool]") {
    const Folder folder;
    const std::pair<string, string> cases[] = {
        {"max_indx=1", R"(unknown limit "max_indx"; the limits are max_file_bytes, max_bytes)"},
        {"max_index", "write NAME=VALUE"},
        {"max_index=", R"("" is not a number)"},
        {"max_index=-1", R"("-1" is not a number)"},
        {"max_bytes=4G", R"("4G" is not a number)"},
        {"max_bytes=18446744073709551616", "from 0 to 18446744073709551615"},
    };
    for (const auto& [setting, problem] : cases) {
        const Folder::Outcome outcome = folder.run("stele hash a.stele --limit " + setting);
        CHECK(outcome.status == 2);
        CHECK_THAT(outcome.err, mentions(problem));
    }
}

TEST_CASE("info lists modules with their versions", "[tool]") {
    const Folder folder;
    folder.write("a.json", world(R"("modules": {"pets": {"version": 2}})"));
    CHECK_THAT(folder.run("stele info a.json").out, mentions("module          pets, version 2\n"));
    CHECK_THAT(folder.run("stele info --json a.json").out,
               mentions(R"("modules": {"pets": {"version": 2}})"));
}

TEST_CASE_METHOD(Capped, "a high index is refused cheaply wherever it stands", "[tool]") {
    const string schema = one_type("components", R"("entity")") +
                          R"(, "relations": {"R": {"on_target_despawn": "ignore"}})";
    const std::pair<string, string> cases[] = {
        {"id", entities(R"({"id": "4000000000v0"})")},
        {"field", entities(R"({"id": "1v0", "components": {"T": {"v": "4000000000v0"}}})")},
        {"target", entities(R"({"id": "1v0", "relations": {"R": [{"target": "4000000000v0"}]}})")},
        {"free", R"("layout": {"free_slots": ["4000000000v1"]})"},
    };
    const string refusal = "uses slot 4000000000, but the limit max_index is 16777216";
    for (const auto& [name, rest] : cases) {
        const string text = world(schema, rest);
        refuses(name + ".json", text, refusal);
        const auto bytes = *stele::to_bytes(
            *stele::from_json(text, {.max_bytes = UINT64_MAX, .max_index = UINT64_MAX}),
            {.max_bytes = UINT64_MAX, .max_index = UINT64_MAX});
        refuses(name + ".stele", {reinterpret_cast<const char*>(bytes.data()), bytes.size()},
                refusal);
    }
    loads("orders.json", world(schema, R"("layout": {"rows": [{"entities": ["4000000000v0"]}],
        "sources": {"R": {"4000000000v0": ["4000000000v0"]}}, "free_slots": ["4000000000v0"]})"));
}

TEST_CASE_METHOD(Capped, "scattered ids cost little, in any number of aspects", "[tool]") {
    const auto scattered = [](std::size_t aspects, std::size_t ids) {
        const string types = repeat(aspects, R"("C#": {})");
        return world(R"("components": {)" + repeat(aspects, R"("C#": {"aspect": "a#"})") + "}",
                     entities(repeat(ids, R"({"id": "#v0", "components": {)" + types + "}}",
                                     (1U << 24) / ids)));
    };
    loads("scattered.json", scattered(8, 16'384));
    expect("stele convert scattered.json scattered.stele && stele verify scattered.stele", 0, "ok");
    refuses("aspects.json", scattered(2000, 2), "the limit max_bytes");
}

TEST_CASE_METHOD(Capped, "a block gets no room on its own word", "[tool]") {
    constexpr std::uint32_t gib = 1U << 30;
    const string bomb = zeros_frame(gib, 8192);
    refuses("bombs.stele", file_of_blocks(3, gib, bomb), "the limit max_bytes");
    refuses("bomb.stele", file_of_blocks(1, gib, bomb), "a block's pages do not add up");
    refuses("hollow.stele", file_of_blocks(1, gib, zeros_frame(gib, 1) + string(40'000, 'x')),
            "a block does not decompress");
    refuses("boast.stele", file_of_blocks(1, gib, zeros_frame(gib, 1)), "has the wrong size");
    refuses("modest.stele", file_of_blocks(1, 100, bomb), "has the wrong size");
    refuses("overfull.stele", file_of_blocks(1, 1U << 17, zeros_frame(1U << 17, 8192)),
            "a block does not decompress");
}

TEST_CASE_METHOD(Capped, "zeros that JSON leaves out are shared, or weighed first", "[tool]") {
    const string refusal = "the limit max_bytes";
    const auto holders = [](std::size_t count) {
        return entities(repeat(count, R"({"id": "#v0", "components": {"T": {}}})"));
    };
    const auto listed = [](const string& type, std::size_t count) {
        return world(
            one_type("resources", R"({"list": {"struct": [{"name": "a", "type": )" + type + "}]}}"),
            R"("resources": {"T": {"v": [)" + repeat(count, "{}") + "]}}");
    };
    const string huge = R"({"array": "entity", "size": 30000000})";
    loads("huge.json", world(one_type("components", huge), holders(7)));
    refuses("huge-many.json", world(one_type("components", huge), holders(1000)), refusal);
    refuses("huge-list.json", listed(huge, 1000), refusal);
    const string resource = R"("R#": {"fields": [{"name": "v", "type": )" + huge + "}]}";
    refuses("huge-resources.json", world(R"("resources": {)" + repeat(100, resource) + "}"),
            refusal);
    loads("large-list.json", listed(R"({"array": "entity", "size": 600})", 100'000));

    const string wide = R"({"struct": [)" +
                        repeat(1000, R"({"name": "f#", "type": {"array": "u8", "size": 4096}})") +
                        "]}";
    refuses("wide-many.json", world(one_type("components", wide), holders(1000)), refusal);
    refuses("wide-list.json", listed(wide, 1000), refusal);
}

TEST_CASE_METHOD(Capped, "what a patch or merge would widen is weighed first", "[tool]") {
    const string refusal = "the limit max_bytes";
    const auto listed = [](const string& more_fields, std::size_t count) {
        return world(one_type("resources", R"({"list": {"struct": [{"name": "a", "type": "u8"})" +
                                               more_fields + "]}}"),
                     R"("resources": {"T": {"v": [)" + repeat(count, "{}") + "]}}");
    };
    const string wide =
        "," + repeat(1000, R"({"name": "f#", "type": {"array": "u8", "size": 4096}})");
    write("narrow.json", listed("", 0));
    write("long.json", listed("", 1000));
    write("wide.json", listed(wide, 0));
    expect("stele diff narrow.json wide.json --json > widen.json", 1, "");
    expect("stele patch long.json widen.json -o out.stele", 2, refusal);
    expect("stele diff narrow.json long.json --json > lengthen.json", 1, "");
    expect("stele patch wide.json lengthen.json -o out.stele", 2, refusal);
    expect("stele merge narrow.json wide.json long.json -o out.stele", 2, refusal);

    // A list that the diff replaces is never widened.
    expect("stele diff long.json wide.json --json > both.json", 1, "");
    expect("stele patch long.json both.json -o out.stele && stele diff out.stele wide.json", 0, "");
}

TEST_CASE_METHOD(Capped, "deep nesting is refused", "[tool]") {
    const auto nested = [](std::size_t depth) {
        string opening;
        for (std::size_t i = 0; i < depth; ++i) opening += R"({"list": )";
        return world(one_type("components", opening + R"("u8")" + string(depth, '}')));
    };
    refuses("deep-40.json", nested(40), "the limit max_depth");
    refuses("deep-100.json", nested(100), "types nest more than 64 deep");
    refuses("deep-100000.json", nested(100'000), "the JSON nests more than");
    refuses("brackets.json", world("", entities(string(1'000'000, '['))),
            "the JSON nests more than");
    for (const int depth : {40, 10'000}) {
        Forgery forged;
        std::size_t type = forged.declaration();
        for (int i = 0; i < depth; ++i) type = forged.structure(type, 1, "f");
        forged.table(type, {});
        refuses("deep-" + std::to_string(depth) + ".stele", forged.file(),
                depth == 40 ? "the limit max_depth" : "the header is malformed");
    }
}

TEST_CASE_METHOD(Capped, "a huge schema is refused, and a big one is read cheaply", "[tool]") {
    const auto components = [](std::size_t count) {
        return R"("components": {)" + repeat(count, R"("C#": {})") + "}";
    };
    const auto names = [](std::size_t count) {
        return R"({"enum": [)" + repeat(count, R"("n#")") + "]}";
    };
    refuses("types.json", world(components(100'000)), "the limit max_types");
    refuses("names.json", world(one_type("components", names(500'000))),
            "the limit max_schema_bytes");
    string tagged;
    for (unsigned id = 1; id < 2048; ++id) {
        tagged += R"({"id": ")" + std::to_string(id) + R"(v0", "components": {"T": {})";
        for (unsigned bit = 0; bit < 11; ++bit) {
            if ((id >> bit & 1) != 0) tagged += ", \"C" + std::to_string(bit + 1) + "\": {}";
        }
        tagged += "}},";
    }
    string big_and_tags = one_type("components", names(50'000));
    big_and_tags.insert(big_and_tags.size() - 1, "," + repeat(11, R"("C#": {})"));
    refuses("tables.json", world(big_and_tags, entities(tagged)), "the limit max_bytes");
    loads("all-types.json",
          world(components(16'000), entities(R"({"id": "1v0", )" + components(16'000) + "}")));
    loads("all-relations.json",
          world(R"("relations": {)" + repeat(8000, R"("R#": {"allow_self": true})") + "}",
                entities(
                    repeat(8000, R"({"id": "#v0", "relations": {"R#": [{"target": "#v0"}]}})"))));
    loads("all-names.json",
          world(one_type("resources", R"({"list": )" + names(100'000) + "}"),
                R"("resources": {"T": {"v": [)" + repeat(100'000, R"("n#")") + "]}}"));
    loads("all-fields.json",
          world(R"("resources": {"T": {"fields": [)" +
                    repeat(50'000, R"({"name": "f#", "type": "u8"})") + "]}}",
                R"("resources": {"T": {)" + repeat(50'000, R"("f#": 1)") + "}}"));
}

TEST_CASE_METHOD(Capped, "a header that reuses its parts is charged for each use", "[tool]") {
    const string long_name(200'000, 'n');
    Forgery names;
    names.table(names.structure(names.declaration(), 20'000, long_name), {});
    refuses("reused-name.stele", names.file(), "the limit max_schema_bytes");

    Forgery notes;
    notes.list(notes.reused(notes.table(0, {2}), 20'000, {1}), 200'000, long_name);
    refuses("reused-note.stele", notes.file(), "the metadata is bigger than the header");

    Forgery tree;
    std::size_t type = tree.declaration();
    for (int i = 0; i < 30; ++i) type = tree.structure(type, 10, "f");
    tree.table(type, {});
    refuses("reused-table.stele", tree.file(), "the header is malformed");
}

TEST_CASE_METHOD(Capped, "input without an end is not read to its end", "[tool]") {
    expect("stele hash /dev/zero", 2, "not a stele world");
    expect("stele hash - < /dev/zero", 2, "standard input: not a stele world");
    for (const string input : {"-", "/dev/stdin"}) {
        const string endless = "yes '{' | stele hash " + input;
        expect(endless + " --limit max_file_bytes=3000000", 2,
               "has at least 3000001 bytes, but the limit max_file_bytes is 3000000");
        expect(endless, 2, "there is not enough memory");
    }
}

} // namespace test::tool_limits
