// The commands that make tables.
#include "commands.hpp"
#include "console.hpp"
#include "inputs.hpp"
#include "interrupts.hpp"
#include "outputs.hpp"
#include "report.hpp"
#include "terminal.hpp"

#include <stele/sql.hpp>
#include <stele/text.hpp>

#include <fmt/format.h>

namespace cli {
namespace {

struct SqlArguments : CommonArguments {
    std::string world;
    std::string query;
    bool json = false;
    bool csv = false;

    void declare(Command& command) {
        command.word("WORLD", world, "The world to read")
            .word("QUERY", query, "One statement of SQLite's, which can only read")
            .json(json)
            .flag("--csv", csv, "Print CSV that is safe to open in a spreadsheet")
            .either("--json", "--csv")
            .help("Each type is a table: a component with `entity`, a relation with `source` and\n"
                  "`target`, a resource with one row. Each field is a column, a nested one as\n"
                  "\"cargo.wood\", and a list or map is JSON for json_each. Ids are text, such as\n"
                  "'12v0', and `entities` has the living with their names. `SELECT * FROM tables`\n"
                  "lists every table and its columns. --json prints an array with an object for\n"
                  "each row.",
                  "sql run.journal@120 'SELECT name, hp FROM entities JOIN Health USING (entity)'");
    }
};

/// An input journal that was not closed ends with ticks that have no world.
stele::Snapshot world_to_query(const std::string& name, const stele::Limits& limits) {
    if (!is_journal(name)) return read_world(name, limits);
    const stele::Journal journal = read_journal(name, limits);
    const stele::TickRange ticks = must(journal.ticks());
    const stele::Tick stored = last_stored_tick(journal);
    if (stored + 1 >= ticks.end) return last_world(journal, name);
    stele::Snapshot world = must(journal.at(stored));
    complain(
        fmt::format("{}: this is tick {}, the last stored world; for {}, have the game write a "
                    "full journal with stele::expand",
                    name, stored, to_string(stele::TickRange{stored + 1, ticks.end})));
    return world;
}

int run_query(const SqlArguments& arguments) {
    const stele::SqlRows rows = must(stele::sql(world_to_query(arguments.world, arguments.limits),
                                                arguments.query, arguments.limits));
    print(arguments.json ? to_json(rows) : arguments.csv ? to_csv(rows) : to_text(rows));
    return success;
}

struct ExportArguments : CommonArguments {
    std::string file;
    std::string output;
    RangeArguments range;
    stele::DiffFilter filter;
    std::optional<std::string> states;
    std::optional<std::string> every;
    std::optional<std::string> recording;
    bool json = false;

    void declare(Command& command) {
        command.word("FILE", file, "A whole journal, or any WORLD")
            .output(output,
                    "A SQLite database, or a file ending in .csv, .jsonl, .csv.gz or .jsonl.gz")
            .option("--states", states, "TYPE",
                    "Write this type's rows at each tick, instead of the changes")
            .option("--every", every, "N", "With --states, only the ticks that are multiples of N")
            .range(range)
            .filter(filter)
            .only(filter)
            .option("--recording", recording, "NAME",
                    "What the column `recording` holds; by default FILE")
            .json(json)
            .help(
                "A world becomes the tables that `stele sql` sees. A whole journal becomes the "
                "tables\n"
                "`changes`, `ticks`, `marks`, `inputs` and `metadata`, of which a CSV or JSON "
                "Lines\n"
                "file gets only `changes`. The first chosen tick is listed as changes from "
                "nothing.\n"
                "\n"
                "With --states, a journal becomes one table with a row for each tick and entity:\n"
                "`recording`, `tick`, `entity`, and a column for each field. TYPE can also be a\n"
                "relation or a resource. --json prints the columns' types for DuckDB and Spark.\n"
                "\n"
                "OUT is written whole or not at all, and never replaces a world, a journal, or a\n"
                "database that is not an export.",
                "export run.journal --states Position --every 10 -o run.jsonl.gz");
    }
};

stele::Exported export_changes(const ExportArguments& arguments) {
    const stele::Journal journal = read_journal(arguments.file, arguments.limits);
    const DeferredInterrupts deferred;
    return must(stele::export_journal(journal, stele::utf8_path(arguments.output),
                                      {.ticks = chosen_ticks(journal, arguments.range),
                                       .filter = arguments.filter,
                                       .recording = arguments.recording.value_or(""),
                                       .progress = progress_of("exporting ticks")}));
}

stele::Exported export_states(const ExportArguments& arguments, const std::string& type) {
    if (!arguments.filter.empty()) {
        throw Trouble("--states writes every field of one type; filters are for changes");
    }
    const std::string step = arguments.every.value_or("1");
    const std::uint64_t every = parse_number(step).value_or(0);
    if (every == 0) {
        throw Trouble(fmt::format("--every takes a number from 1 up, not \"{}\"", step));
    }
    // The export fails with the flaw if that concerns the chosen ticks.
    const stele::Journal journal = read_journal_quietly(arguments.file, arguments.limits);
    const DeferredInterrupts deferred;
    return must(stele::export_states(journal, type, stele::utf8_path(arguments.output),
                                     {.ticks = chosen_ticks(journal, arguments.range),
                                      .every = every,
                                      .recording = arguments.recording.value_or(""),
                                      .progress = progress_of("exporting ticks")}));
}

stele::Exported export_world(const ExportArguments& arguments) {
    const stele::Snapshot world = read_world(arguments.file, arguments.limits);
    if (arguments.range.given() || arguments.recording || !arguments.filter.empty()) {
        throw Trouble(arguments.file + ": it is one world, but ranges, filters and --recording "
                                       "are for a whole journal");
    }
    const DeferredInterrupts deferred;
    return must(stele::export_world(world, stele::utf8_path(arguments.output),
                                    progress_of("exporting tables")));
}

int run_export(const ExportArguments& arguments) {
    check_export_name(arguments.output);
    if (arguments.every && !arguments.states) throw Trouble("--every needs --states TYPE");
    const stele::Exported exported = arguments.states ? export_states(arguments, *arguments.states)
                                     : is_journal(arguments.file) ? export_changes(arguments)
                                                                  : export_world(arguments);
    if (arguments.json) {
        JsonList list("tables");
        for (const auto& [name, rows] : exported.tables) {
            list.add(stele::Value::object({{"name", name}, {"rows", rows}}));
        }
        std::vector<stele::Value::Member> columns;
        columns.reserve(exported.columns.size());
        for (const auto& [name, type] : exported.columns) columns.push_back({name, type});
        auto more = without_world_members(exported.ticks_without_world);
        if (!columns.empty()) more.push_back({"columns", stele::Value::object(std::move(columns))});
        list.finish(more);
    } else {
        stele::SqlRows counts{{"table", "rows"}, {}};
        for (const auto& [name, rows] : exported.tables) counts.rows.push_back({name, rows});
        print(to_text(counts) + without_world_text(exported.ticks_without_world));
    }
    return success;
}

} // namespace

void declare_sql_commands(Grammar& grammar) {
    grammar.add("sql", "Ask a world a question in SQL", run_query);
    grammar.add("export", "Write a world, or a journal's changes or states, for other SQL tools",
                run_export);
}

} // namespace cli
