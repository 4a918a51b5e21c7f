// The `stele` command on files of the reference world, for its growth, and a merge against a diff.
#include "ours.hpp"
#include "rows.hpp"

namespace bench {

namespace {

/// Each branch despawns, spawns and moves a hundredth of the entities, and none that the other
/// does.
void write_files(const Setup& setup) {
    Ours ours(setup.entities);
    const stele::Snapshot base = ours.world.snapshot();
    must(stele::save(base, "base.stele"));
    for (const std::size_t branch : {0U, 1U}) {
        must(ours.world.restore(base));
        for (std::size_t i = setup.entities / 2 + branch * 4; i + 2 < setup.entities; i += 50) {
            ours.world.edit<Position>(ours.ids[i])->x += 1;
            ours.world.despawn(ours.ids[i + 2]);
            ours.world.spawn(position_of(i));
        }
        must(stele::save(ours.world, branch == 0 ? "ours.stele" : "theirs.stele"));
    }
}

using Words = std::vector<std::string>;

Measured run_tool(Words words, int status = 0) {
    words.insert(words.begin(), BENCH_TOOL);
    return run_program(words, status);
}

void enter_folder_with_files(const Setup& setup) {
    std::filesystem::current_path(setup.folder);
    // In a process of its own, whose memory the tool's peak does not start from.
    in_new_process([&] {
        write_files(setup);
        return Measured{};
    });
}

/// `before` makes a file that `words` needs.
Row command(const std::string& name, const Words& words, int status = 0, const Words& before = {},
            int status_before = 0) {
    return {"Tool: " + name, "", 0, [=](const Setup& setup) {
                enter_folder_with_files(setup);
                if (!before.empty()) run_tool(before, status_before);
                return run_tool(words, status);
            }};
}

} // namespace

Rows tool_rows() {
    const Words to_json{"convert", "base.stele", "base.json"};
    const Words diff{"diff", "base.stele", "ours.stele"};
    const Words merge{"merge", "base.stele", "ours.stele", "theirs.stele", "-o", "out.stele"};
    const auto merge_against_diff = [=](const Setup& setup) {
        enter_folder_with_files(setup);
        return compare(
            setup, [&] { return Sample{run_tool(merge).stele}; },
            [&] { return Sample{run_tool(diff, 1).stele}; });
    };
    const auto sql = [](const std::string& name, const std::string& query) {
        return command("SQL, " + name, {"sql", "base.stele", query});
    };
    return {
        command("verify", {"verify", "base.stele"}),
        command("convert to JSON", to_json),
        command("convert from JSON", {"convert", "base.json", "out.stele"}, 0, to_json),
        command("diff", diff, 1),
        command("diff by key", {"diff", "base.stele", "ours.stele", "--key", "Name.text"}, 1),
        command("merge", merge),
        sql("no table", "SELECT 1"),
        sql("average", "SELECT avg(x) FROM Position"),
        sql("join", "SELECT count(*) FROM ChildOf JOIN Health ON entity = target"),
        command("SQL, export", {"export", "base.stele", "-o", "out.db"}),
        {"Tool: merge, 1% changed a side", "stele diff", 2, merge_against_diff},
    };
}

} // namespace bench
