// `Journal`. An input is the rows of journal_rows.hpp, whose hashes are put right as they are read;
// or, if it starts as SQLite's files do, the file itself. The target `pages` takes only files, and
// destroys their start, so that their rows have to be found in their pages.
#include "fuzz/journal_rows.hpp"
#include "fuzz/promises.hpp"
#include "fuzz/repair.hpp"
#include "fuzz/stories.hpp"
#include "fuzz/targets.hpp"
#include "support/folder.hpp"
#include "support/game.hpp"

#include <fstream>
#include <sstream>

namespace fuzz {

using namespace stele;

namespace {

/// Reading backwards costs the square of this.
constexpr Tick most_ticks = 12;

std::vector<RecordedInput> zero_inputs(const Schema& schema) {
    std::vector<RecordedInput> inputs;
    for (const Declaration* input : schema.declarations(Role::input)) {
        inputs.push_back({input->name, {}, static_cast<PlayerId>(inputs.size() + 1)});
    }
    return inputs;
}

/// A gap, and then a tick with a mark and a checkpoint.
void add_notes(Journal& journal, const Snapshot& last) {
    World world(last.schema());
    world.restore(last).value();
    Step step(world);
    step.checkpoint("before");
    world.spawn();
    journal.resume(journal.status().next + 1).value();
    journal.record(world.snapshot(), step).value();
    journal.mark("end").value();
}

/// Inputs with strings, lists and a value too large for its row's page.
void record_long_inputs(const std::filesystem::path& path) {
    Schema schema;
    World world(schema.input<test::Bag>("Bag").input<test::Name>("Name"));
    Journal journal = Journal::open(path, {.commit_every = 0, .inputs_only = true}).value();
    for (const std::size_t size : {0U, 9U, 4200U}) {
        Step step(world);
        step.add(test::Bag{{world.spawn()}, {{"gold", 3}}}, 2)
            .add(test::Name{std::string(size, 'n')});
        journal.record(world.snapshot(), step).value();
    }
    journal.close().value();
}

void record(const std::filesystem::path& path, const Story& story, bool inputs_only = false) {
    Journal journal = Journal::open(path, {.commit_every = 0, .inputs_only = inputs_only}).value();
    for (const Snapshot& snapshot : story) {
        journal.record(snapshot, zero_inputs(snapshot.schema())).value();
    }
    if (!story.empty()) add_notes(journal, story.back());
    journal.close().value();
    // Otherwise nearly all of the file is air.
    Sqlite database(path);
    database.run("PRAGMA page_size = 512");
    database.run("VACUUM");
}

const std::string& empty_journal() {
    static const std::string bytes = [] {
        const test::Folder folder;
        record(folder / "empty", {});
        return folder.read("empty");
    }();
    return bytes;
}

Result<Snapshot> mended_tick(const Journal& journal, Tick tick, std::optional<JournalRows>& rows) {
    Result<Snapshot> read = journal.at(tick);
    const auto hash = right_hash(read);
    if (!rows || !hash || number_after(read.error(), ": tick ", 10) != tick) return read;
    rows->set_hash(tick, *hash);
    return journal.at(tick);
}

/// Whether the tick's row, inputs and checkpoints could be read.
bool check_info(const Journal& journal, Tick tick, const Result<Snapshot>& snapshot) {
    const Result<TickInfo> info = journal.info(tick);
    if (!accepted(info)) return false;
    require(!snapshot || snapshot->hash() == info->hash, "a tick has the hash of its row");

    for (const RecordedInput& input : info->inputs) {
        const std::string text = input.type + to_string(input.value);
        require(printable(text) == text, "an input is safe on a terminal");
    }
    const Result<std::vector<Checkpoint>> checkpoints = journal.checkpoints(tick);
    if (!accepted(checkpoints)) return false;
    for (const Checkpoint& checkpoint : *checkpoints) {
        require(printable(checkpoint.label) == checkpoint.label, "a label is safe on a terminal");
        if (checkpoint.world) require(verify(*checkpoint.world), "every checkpoint verifies");
    }
    return true;
}

bool check_journal(const Journal& journal, std::optional<JournalRows>& rows) {
    const Result<TickRange> range = journal.ticks();
    if (!accepted(range)) {
        require(!accepted(journal.verify()), "a journal that cannot list its ticks is damaged");
        return false;
    }
    bool whole = accepted(journal.marks());
    std::vector<Tick> ticks;
    std::vector<Result<Snapshot>> read;
    for (const TickRange held : journal.ranges().value()) {
        for (Tick tick = held.first; tick < held.end && read.size() < most_ticks; ++tick) {
            read.push_back(mended_tick(journal, ticks.emplace_back(tick), rows));
            whole = check_info(journal, tick, read.back()) && whole;
            whole =
                (accepted(read.back()) || read.back().error().code() == ErrorCode::not_stored) &&
                whole;
        }
    }
    for (std::size_t i = read.size(); i-- > 0;) {
        // SQLite can refuse a broken page of its own once, and then read it.
        require(accepted(journal.at(ticks[i])) == static_cast<bool>(read[i]) || !rows,
                "a tick reads the same in any order");
        if (read[i]) require(verify(*read[i]), "every tick verifies");
    }
    // The last tick is enough: the fuzzer can end a journal anywhere.
    const auto last = std::find_if(read.rbegin(), read.rend(), accepted<Snapshot>);
    if (last != read.rend()) {
        check_world(**last);
        if (last + 1 != read.rend() && last[1]) check_step(*last[1], **last);
    }
    require(!accepted(journal.at(range->end)), "there is no tick after the last");
    const bool verified = accepted(journal.verify());
    require(whole || !verified, "all of a journal that verifies can be read");
    return verified;
}

/// Whether anything could be saved.
bool check_salvage(const Journal& journal, const std::filesystem::path& to) {
    const Result<SalvageReport> report = salvage(journal, to);
    if (!accepted(report)) return false;
    const Journal saved = Journal::open(to, {.read_only = true, .limits = limits}).value();
    require(saved.verify(), "what is salvaged verifies");
    require(saved.ranges().value() == report->saved, "salvage reports what it has saved");
    return true;
}

/// Makes the keyframes' copies of the headers the only ones.
void check_header_copies(const std::filesystem::path& path) {
    Sqlite(path).run("DELETE FROM headers");
    const auto journal = Journal::open(path, {.read_only = true, .limits = limits});
    const Result<TickRange> ticks = journal ? journal->ticks() : journal.error();
    const Result<Snapshot> first = ticks ? journal->at(ticks->first) : ticks.error();
    if (accepted(first)) require(verify(*first), "a tick verifies without its header's row");
}

std::string version_1_journal() {
    std::ostringstream bytes;
    bytes << std::ifstream(STELE_TESTS "/formats/v1/run.journal", std::ios::binary).rdbuf();
    return bytes.str();
}

/// Writes a journal of each kind, and returns their names.
std::vector<std::string> write_journals(const test::Folder& folder) {
    std::vector<std::string> names;
    const auto next = [&] { return folder / names.emplace_back(std::to_string(names.size())); };
    for (const Story& story : stories()) record(next(), story);
    record(next(), stories().front(), true);
    record_long_inputs(next());
    const std::filesystem::path old = next();
    folder.write(names.back(), version_1_journal());
    Sqlite database(old);
    database.run("PRAGMA page_size = 512");
    database.run("VACUUM");
    return names;
}

} // namespace

bool run_journal(std::string_view input) {
    const test::Folder folder;
    const bool whole_file = input.starts_with("SQLite");
    folder.write("journal", whole_file ? input : empty_journal());
    std::optional<JournalRows> rows;
    if (!whole_file) rows.emplace(folder / "journal", input);
    const auto journal = Journal::open(folder / "journal", {.read_only = true, .limits = limits});
    if (!accepted(journal)) return false;
    const bool verified = check_journal(*journal, rows);
    if (!verified) check_salvage(*journal, folder / "saved");
    if (rows) check_header_copies(folder / "journal");
    return verified;
}

bool run_pages(std::string_view input) {
    const test::Folder folder;
    folder.write("journal", std::string(input).replace(0, 16, 16, '\0'));
    const auto journal = Journal::open(folder / "journal", {.read_only = true, .limits = limits});
    return accepted(journal) && check_salvage(*journal, folder / "saved");
}

Inputs journal_seeds() {
    const test::Folder folder;
    const std::vector<std::string> names = write_journals(folder);
    Inputs seeds{folder.read(names.front()), folder.read(names.back())};
    for (std::size_t i = 0; i < names.size(); ++i) {
        // Spoiled, so that the seed is accepted only if the repair works.
        if (i != 0 && i < stories().size()) {
            Sqlite(folder / names[i]).run("UPDATE ticks SET hash = 0 WHERE tick = 2");
        }
        seeds.push_back(rows_of(folder / names[i]));
    }
    return seeds;
}

Inputs pages_seeds() {
    const test::Folder folder;
    Inputs seeds;
    for (const std::string& name : write_journals(folder)) seeds.push_back(folder.read(name));
    return seeds;
}

} // namespace fuzz
