#include <stele/view.hpp>

#include "types/attempt.hpp"
#include "types/support.hpp"
#include "types/text.hpp"
#include "view/page.hpp"

#include <stele/journal.hpp>

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

Result<std::vector<TickRange>> ticks_to_view(const Journal& journal, TickRange wanted) {
    const Result<std::vector<TickRange>> held = journal.ranges();
    STELE_TRY(held);
    std::vector<TickRange> chosen;
    for (const TickRange range : *held) {
        const TickRange both{std::max(range.first, wanted.first), std::min(range.end, wanted.end)};
        if (!both.empty()) chosen.push_back(both);
    }
    if (chosen.empty() && !held->empty()) {
        return Error(ErrorCode::not_found,
                     cat("the journal has none of the ticks asked for; it has ", to_string(*held)));
    }
    return chosen;
}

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

Result<std::string> journal_page(const Journal& journal, ViewOptions options) {
    const Result<std::vector<TickRange>> ranges = ticks_to_view(journal, options.ticks);
    STELE_TRY(ranges);
    Result<std::vector<TickMark>> marks = journal.marks();
    if (!marks && marks.error().code() == ErrorCode::damaged) {
        options.note +=
            cat(options.note.empty() ? "" : " ", "The journal's marks are damaged, and left out.");
        marks = std::vector<TickMark>();
    }
    STELE_TRY(marks);
    std::uint64_t total = 0;
    for (const TickRange range : *ranges) total += range.size();

    ViewerPage page("journal", options);
    std::uint64_t done = 0;
    TickRange added;
    for (const TickRange range : *ranges) {
        for (Tick tick = range.first; tick < range.end; ++tick) {
            const Result<TickInfo> info = journal.info(tick);
            STELE_TRY(info);
            const Result<Snapshot> world = journal.at(tick);
            STELE_TRY(world);
            const std::vector<Value::Member> notes = notes_of(*info, *world, *marks);
            if (done == 0 && !add_first_tick(page, journal, tick, *world, notes)) {
                return page.too_big(cat("even tick ", tick, ", of ", world->size(), " entities"));
            }
            if (done != 0 && !add_tick(page, *world, notes)) {
                return page.too_big(
                    cat("all ", total, " ticks, only the first ", done, ": ", to_string(added)));
            }
            added = {ranges->front().first, tick + 1};
            ++done;
            if (options.progress) options.progress(done, total);
        }
    }
    return page.finish();
}

} // namespace

Result<std::string> to_html(const Journal& journal, const ViewOptions& options) {
    return within_memory([&] { return journal_page(journal, options); });
}

} // namespace stele
