#include "world/events/live_reader.hpp"

#include "snapshot/pages/shifted_rows.hpp"

namespace stele::detail {

Column LiveReader::write_events(const Saver& saver, const Column& previous, std::size_t first,
                                std::size_t trusted) const {
    const Type& row_type = declared->type;
    const ObjectArray payload(relation->objects, 1);
    const auto write = [&](RowWriter& out, const EventLog::Entry& event, std::size_t at) {
        store_as(out.at(at + EventRow::source), event.source);
        store_as(out.at(at + EventRow::target), event.target);
        store_as(out.at(at + EventRow::happening), event.happening);
        if (event.payload.empty() || !relation->saved()) return;
        relation->objects.copy_payload(payload.data(), event.payload.data());
        out.held(at + EventRow::has_payload, row_type.fields().back().type,
                 [&](RowWriter& to, std::size_t, std::size_t row) {
                     saver.write(to, row, relation->objects.plan(), payload.data());
                 });
    };
    const std::size_t end = first + log_.size();
    RowFinder old_rows(previous, row_type);
    return update_column(
        previous, ranges_for(end),
        [&](std::size_t index) { return std::max(index, (first + trusted) / page_rows); },
        [&](std::size_t index, const RangeRef& old) {
            return write_range(rows_in_range(end, index), row_type, Keying::dense, old,
                               [&](RowWriter& out, std::size_t i, std::size_t at) {
                                   const std::size_t row = index * page_rows + i;
                                   row < first ? out.copy(at, row_type, old_rows[row])
                                               : write(out, log_[row - first], at);
                               });
        });
}

SectionRef LiveReader::capture(const Saver& saver) {
    const Stretch old = source_of(base_);
    const std::size_t rows = log_.size();
    const std::size_t oldest = old.first + read_;
    // A save needs the pages themselves, and a full snapshot relies on no earlier one.
    const bool in_place =
        (saver.trusts() || saver.commits()) && read_ <= old.count && worth_a_suffix(oldest, rows);
    const std::size_t first = in_place ? oldest : 0;
    const bool trusting = saver.trusts() && !relation->objects.plan().indirect && first == oldest;
    const std::size_t trusted = trusting ? unchanged_ : 0;

    const Column whole = trusted == rows && first + rows == old.column.rows()
                             ? old.column
                             : write_events(saver, old.column, first, trusted);
    const bool same = whole.root() == old.column.root() && first == old.first;
    const Column column = same ? base_ : suffix_of(whole, first, declared->type);
    SectionRef section = same && captured_ != nullptr ? captured_ : make_section(shape_, {column});
    if (saver.commits()) {
        base_ = column;
        captured_ = section;
        read_ = 0;
        unchanged_ = rows;
    }
    return section;
}

Result<EventLog> LiveReader::load_events(const Column& column, std::size_t first, std::size_t end,
                                         Loader& loader) const {
    EventLog log;
    if (first == end) return log;
    const ObjectType& payloads = relation->objects;
    const ObjectArray payload(payloads, 1);
    RowFinder rows(column, declared->type);
    for (std::size_t i = first; i < end; ++i) {
        const Cell cell = rows[i];
        EventLog::Entry event{relation, load_as<Entity>(cell.row + EventRow::source),
                              load_as<Entity>(cell.row + EventRow::target),
                              load_as<Happening>(cell.row + EventRow::happening)};
        if (event.happening != Happening::changed) {
            payloads.destroy(payload.data(), 1);
            payloads.construct(payload.data(), 1);
            Cell held = held_cell(declared->type.fields().back().type,
                                  {cell.row + EventRow::has_payload, cell.tail});
            if (relation->saved() &&
                !loader.read(payloads.plan(), payload.data(), held.row, held.tail)) {
                return loader.fault().error(relation->name(), event.source).within(shape_->label());
            }
            event.payload = {payload.data(), payloads.size()};
        }
        log.push(event);
    }
    return log;
}

Result<LiveReader::Rewrite> LiveReader::prepare(const Column& wanted, Loader& loader) const {
    const Plan& plan = relation->objects.plan();
    const Stretch old = source_of(base_);
    const Stretch next = source_of(wanted);
    // These count rows of the two sources. An event stays if both have it in the same place.
    const std::size_t oldest = old.first + read_;
    const std::size_t last = next.first + next.count;
    std::size_t first = std::max(oldest, next.first);
    const std::size_t changed_range =
        std::min(Column::next_change(old.column, next.column, first / page_rows), ranges_for(last));
    std::size_t end = std::min({oldest + unchanged_, last, changed_range * page_rows});
    const bool keeps = first < end && !plan.indirect && !plan.transient;
    if (!keeps) first = end = next.first;

    STELE_LET(EventLog before, load_events(next.column, next.first, first, loader));
    STELE_LET(EventLog after, load_events(next.column, end, last, loader));
    return Rewrite{wanted, keeps ? first - oldest : 0, end - first, std::move(before),
                   std::move(after)};
}

void LiveReader::apply(const Rewrite& rewrite) {
    log_.keep_first(rewrite.dropped + rewrite.kept);
    for (std::size_t i = 0; i < rewrite.dropped; ++i) log_.pop();
    for (std::size_t i = rewrite.before.size(); i-- > 0;) log_.push_front(rewrite.before[i]);
    for (std::size_t i = 0; i < rewrite.after.size(); ++i) log_.push(rewrite.after[i]);
    base_ = rewrite.wanted;
    captured_ = nullptr;
    read_ = 0;
    unchanged_ = log_.size();
    if (relation->objects.plan().normalises) unchanged_ = rewrite.before.empty() ? rewrite.kept : 0;
}

void LiveReader::swap_contents(LiveType& other) {
    LiveType::swap_contents(other);
    auto& reader = static_cast<LiveReader&>(other);
    std::swap(relation, reader.relation);
    std::swap(log_, reader.log_);
    std::swap(shape_, reader.shape_);
    std::swap(captured_, reader.captured_);
    std::swap(base_, reader.base_);
    std::swap(read_, reader.read_);
    std::swap(unchanged_, reader.unchanged_);
}

} // namespace stele::detail
