#include "view/journal/shown_journal.hpp"

#include "journal/read/scan.hpp"

#include <stele/text.hpp>

namespace stele::detail {

void add_sentence(std::string& note, std::string_view sentence) {
    if (note.find(sentence) != std::string::npos) return;
    note += cat(note.empty() ? "" : note.ends_with('.') ? " " : ". ", sentence);
}

Value inputs_text(std::span<const RecordedInput> inputs) {
    std::vector<Value> lines;
    for (const RecordedInput& input : inputs) lines.emplace_back(to_string(input));
    return Value::list(std::move(lines));
}

Value marks_text(std::span<const TickMark> marks, const Extent& shown) {
    std::vector<Value> pairs;
    for (const TickMark& mark : marks) {
        if (shown.holds(mark.tick)) pairs.push_back(Value::list({tick_text(mark.tick), mark.name}));
    }
    return Value::list(std::move(pairs));
}

std::string tick_frame(const FrameWriter& frames, const DiffFilter& filter,
                       const std::optional<ShownTick>& before, const ShownTick& tick,
                       FrameNotes notes) {
    notes.push_back({"tick", tick_text(tick.info.tick)});
    notes.push_back({"hash", to_hex(tick.world.hash())});
    notes.push_back({"inputs", inputs_text(tick.info.inputs)});
    if (tick.info.gap != 0) notes.push_back({"gap", tick_text(tick.info.gap)});
    if (!before) return frames.lead(tick.world, tick.world, notes);
    notes.push_back({"since", tick_text(before->info.tick)});
    const Diff step = frames.compare(before->world, tick.world);
    // Nearly every tick changes the layout, and the page shows none of that state.
    const std::span<const Change> all(step.begin(),
                                      std::ranges::find(step, Change::Op::layout, &Change::op));
    if (filter.empty()) return frames.step(step, all, notes);
    std::vector<Change> listed(all.begin(), all.end());
    apply_filter(filter, before->world, tick.world, listed);
    return frames.step(step, listed, notes);
}

Result<ShownTick> ShownJournal::read(Tick tick) {
    return reader_.read([&](const Extent& extent) -> Result<ShownTick> {
        STELE_LET(Snapshot world, reader_.player().at(extent, tick));
        STELE_LET(TickInfo info, reader_.player().info(extent, tick));
        return ShownTick{std::move(info), std::move(world)};
    });
}

Result<std::optional<ShownTick>>
ShownJournal::from(const Extent& ticks, Tick tick,
                   const std::function<void(const Damage&)>& passed) {
    for (std::optional<Tick> next = ticks.from(tick); next;) {
        Result<ShownTick> shown = read(*next);
        if (shown) return std::optional(std::move(*shown));
        if (!is_unshowable(shown.error())) return shown.error();
        Tick end = *next + 1;
        if (shown.error().code() == ErrorCode::damaged) {
            STELE_LET(const Extent all, reader_.extent());
            const Damage damage = damage_from(reader_, all, *next, shown.error());
            if (passed) passed(damage);
            end = std::max(end, damage.ticks.end);
        } else if (const auto stored = find_stored_world(reader_, end, Direction::forward)) {
            end = stored->tick.value_or(end_of_ticks);
        }
        next = ticks.from(end);
    }
    return std::optional<ShownTick>();
}

Result<std::optional<ShownTick>> ShownJournal::before(const Extent& ticks, Tick tick) {
    for (std::optional<Tick> next = ticks.before(tick); next;) {
        Result<ShownTick> shown = read(*next);
        if (shown) return std::optional(std::move(*shown));
        if (!is_unshowable(shown.error())) return shown.error();
        if (shown.error().code() == ErrorCode::damaged) {
            next = before_damage(ticks, *next);
        } else if (const auto stored = find_stored_world(reader_, *next, Direction::backward)) {
            next = stored->tick ? ticks.before(std::min(*stored->tick + 1, *next)) : std::nullopt;
        } else {
            next = ticks.before(*next);
        }
    }
    return std::optional<ShownTick>();
}

// Damage reaches to the end of a chain, and each try replays that chain. So it goes back in growing
// strides, and then halves the last.
std::optional<Tick> ShownJournal::before_damage(const Extent& ticks, Tick damaged) {
    const auto is_damaged = [&](Tick tick) { return failed_with(read(tick), ErrorCode::damaged); };
    std::optional<Tick> sound;
    for (Tick stride = 1; !sound; stride *= 2) {
        const Tick first = ticks.span().first;
        if (damaged <= first) return std::nullopt;
        const Tick tried =
            ticks.before(damaged - std::min(stride, damaged - first) + 1).value_or(first);
        if (is_damaged(tried)) {
            damaged = tried;
        } else {
            sound = tried;
        }
    }
    for (Tick low = *sound; damaged - low > 1;) {
        const Tick middle = low + (damaged - low) / 2;
        const Tick tried = ticks.before(middle + 1).value_or(*sound);
        if (is_damaged(tried)) {
            damaged = tried;
        } else {
            sound = tried;
            low = middle;
        }
    }
    return sound;
}

} // namespace stele::detail
