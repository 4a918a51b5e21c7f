#include "tick_report.hpp"

#include "inputs.hpp"
#include "report.hpp"

#include <stele/codec.hpp>
#include <stele/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cli {

using stele::Diff;
using stele::TickInfo;
using stele::Value;

Value inputs_value(const std::vector<stele::RecordedInput>& inputs) {
    return list_of(inputs, [](const stele::RecordedInput& input) {
        return Value::object(
            {{"type", input.type}, {"value", input.value}, {"player", input.player}});
    });
}

Value changes_value(const Diff& changes) {
    return list_of(changes, [](const stele::Change& change) { return describe(change); });
}

Value unseen_value(const stele::Unseen& unseen) {
    const auto damage = [](const stele::Damage& one) {
        return range_value(one.ticks).set("error", one.cause.message());
    };
    return Value::object({{"gaps", ranges_value(unseen.gaps)},
                          {"without_world", ranges_value(unseen.without_world)},
                          {"unreadable", list_of(unseen.damaged, damage)}});
}

std::string_view kind_of(const TickInfo& tick) {
    return tick.keyframe ? "keyframe" : tick.has_world ? "delta" : "inputs";
}

std::string gap_text(const TickInfo& tick) {
    if (tick.gap == 0) return "";
    return fmt::format("-- gap: {} not recorded\n",
                       to_string(stele::TickRange{tick.tick - tick.gap, tick.tick}));
}

std::string distance_text(const TickInfo& tick) {
    if (tick.skipped == 0) return gap_text(tick);
    return fmt::format("-- {} {} without a stored world\n{}", tick.skipped,
                       tick.skipped == 1 ? "tick" : "ticks", gap_text(tick));
}

std::uint64_t replay_worlds(const stele::Journal& journal, stele::ReplayOptions options,
                            const std::function<void(const stele::ReplayedTick&)>& visit) {
    std::uint64_t ticks = 0;
    std::uint64_t visited = 0;
    options.progress = [&ticks, show = options.progress](std::uint64_t done, std::uint64_t total) {
        ticks = total;
        show(done, total);
    };
    const auto count_and_visit = [&](const stele::ReplayedTick& tick) {
        ++visited;
        visit(tick);
    };
    must(stele::replay(journal, count_and_visit, options));
    return ticks - visited;
}

TickNotes::TickNotes(const stele::Journal& journal) : marks_(marks_or_complaint(journal)) {}

int TickNotes::status() const { return marks_ ? success : trouble; }

std::string TickNotes::text(const TickInfo& tick) const {
    std::string out;
    for (const stele::TickMark& mark : marks_of(tick)) out += fmt::format("  @{}", mark.name);
    for (const stele::RecordedInput& input : tick.inputs) out += "  " + to_string(input);
    return out;
}

Value TickNotes::value(const TickInfo& tick) const {
    const auto name = [](const stele::TickMark& mark) { return Value(mark.name); };
    const auto checkpoint = [](const stele::Checkpoint& one) {
        return Value::object({{"label", one.label}, {"hash", stele::to_hex(one.hash)}});
    };
    return Value::object({{"tick", tick.tick},
                          {"hash", stele::to_hex(tick.hash)},
                          {"keyframe", tick.keyframe},
                          {"bytes", tick.bytes},
                          {"inputs", inputs_value(tick.inputs)},
                          {"marks", list_of(marks_of(tick), name)},
                          {"checkpoints", list_of(tick.checkpoints, checkpoint)},
                          {"gap", tick.gap},
                          {"kind", kind_of(tick)}});
}

std::span<const stele::TickMark> TickNotes::marks_of(const TickInfo& tick) const {
    const auto found = std::ranges::equal_range(marks(), tick.tick, {}, &stele::TickMark::tick);
    return {found.begin(), found.end()};
}

} // namespace cli
