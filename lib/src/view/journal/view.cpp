#include <stele/view.hpp>

#include "base/attempt.hpp"
#include "base/support.hpp"
#include "base/text.hpp"
#include "journal/rows/extent.hpp"
#include "view/page.hpp"

#include <stele/journal.hpp>

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

/// Ticks are text, since not all of them fit a double.
std::vector<Value::Member> notes_of(const TickInfo& tick, const Snapshot& world,
                                    std::span<const TickMark> marks) {
    std::vector<Value> names;
    for (const TickMark& mark : std::ranges::equal_range(marks, tick.tick, {}, &TickMark::tick)) {
        names.emplace_back(mark.name);
    }
    std::vector<Value> inputs;
    inputs.reserve(tick.inputs.size());
    for (const RecordedInput& input : tick.inputs) {
        inputs.emplace_back(cut_short(to_string(input), 240));
    }
    std::vector<Value::Member> notes{hash_note(world), {"tick", std::to_string(tick.tick)}};
    if (tick.gap != 0) notes.push_back({"gap", std::to_string(tick.gap)});
    if (!names.empty()) notes.push_back({"marks", Value::list(std::move(names))});
    if (!inputs.empty()) notes.push_back({"inputs", Value::list(std::move(inputs))});
    return notes;
}

/// Lists no `layout` changes: nearly every tick has some, and the page shows none of that state.
bool add_tick(ViewerPage& page, const Snapshot& world, std::span<const Value::Member> notes) {
    const Diff step = diff(page.world(), world);
    const auto layout = std::ranges::find(step, Change::Op::layout, &Change::op);
    return page.add(step, {step.begin(), layout}, notes);
}

/// Leads in from the tick before, if that can be read, so that this one has its changes too.
bool add_first_tick(ViewerPage& page, const Journal& journal, Tick tick, const Snapshot& world,
                    std::span<const Value::Member> notes) {
    if (tick != 0) {
        if (const Result<Snapshot> before = journal.at(tick - 1)) {
            const Value::Member lead{"lead", true};
            return page.start(*before, {&lead, 1}) && add_tick(page, world, notes);
        }
    }
    return page.start(world, notes);
}

void add_sentence(std::string& note, std::string_view sentence) {
    note += cat(note.empty() ? "" : " ", sentence);
}

Result<std::string> journal_page(const Journal& journal, ViewOptions options) {
    STELE_LET(const std::vector<TickRange> held, journal.ranges());
    Extent all;
    for (const TickRange range : held) all.add(range);
    const Extent chosen = all.within(options.ticks);
    if (chosen.empty() && !held.empty()) {
        return Error(ErrorCode::not_found,
                     cat("the journal has none of the ticks asked for; it has ", to_string(held)));
    }
    Result<std::vector<TickMark>> marks = journal.marks();
    if (!marks && marks.error().code() == ErrorCode::damaged) {
        add_sentence(options.note, "The journal's marks are damaged, and left out.");
        marks = std::vector<TickMark>();
    }
    STELE_TRY(marks);
    const std::uint64_t total = chosen.count();

    ViewerPage page("journal", options);
    std::uint64_t done = 0;
    std::uint64_t without_world = 0;
    for (auto tick = chosen.from(0); tick; tick = chosen.from(*tick + 1)) {
        const auto too_many = [&] {
            return page.too_big(cat(
                "all ", total, " ticks, only the first ", done, ": ",
                to_string(TickRange{chosen.span().first, chosen.before(*tick).value_or(0) + 1})));
        };
        STELE_LET(const TickInfo info, journal.info(*tick));
        if (info.has_world) {
            STELE_LET(const Snapshot world, journal.at(*tick));
            const std::vector<Value::Member> notes = notes_of(info, world, *marks);
            const bool first = done == without_world;
            if (first && !add_first_tick(page, journal, *tick, world, notes)) {
                return page.too_big(cat("even tick ", *tick, ", of ", world.size(), " entities"));
            }
            if (!first && !add_tick(page, world, notes)) return too_many();
        } else if (++without_world == 1) {
            add_sentence(options.note,
                         "Only the ticks that have a stored world are shown. For those between, "
                         "have the game write a full journal with stele::expand.");
            page.set_note(options.note);
            if (done != 0 && !page.fits()) return too_many();
        }
        ++done;
        if (options.progress) options.progress(done, total);
    }
    // Its error says where the worlds are.
    if (total != 0 && without_world == total) STELE_TRY(journal.at(chosen.span().first));
    return page.finish();
}

} // namespace

Result<std::string> to_html(const Journal& journal, const ViewOptions& options) {
    return within_memory([&] { return journal_page(journal, options); });
}

} // namespace stele
