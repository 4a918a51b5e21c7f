#include "world/events/live_reader.hpp"

namespace stele::detail {

SectionRef LiveReader::capture(const Saver& saver) {
    const Plan& plan = relation->objects.plan();
    const std::size_t rows = log_.size();
    const std::size_t trusted = saver.trusts() && !plan.indirect ? unchanged_ : 0;
    if (trusted == rows && rows == base_.rows()) {
        return reuse_section(captured_, shape_, {base_}, saver);
    }
    const ObjectArray payload(relation->objects, 1);
    const auto write = [&](RowWriter& out, const EventLog::Entry& event, std::size_t at) {
        store_as(out.at(at + EventRow::source), event.source);
        store_as(out.at(at + EventRow::target), event.target);
        store_as(out.at(at + EventRow::happening), event.happening);
        if (event.payload.empty() || !relation->saved()) return;
        relation->objects.copy_payload(payload.data(), event.payload.data());
        out.held(at + EventRow::has_payload, declared->type.fields().back().type,
                 [&](RowWriter& to, std::size_t, std::size_t row) {
                     saver.write(to, row, plan, payload.data());
                 });
    };
    const Column column = update_column(
        base_, ranges_for(rows),
        [&](std::size_t index) { return std::max(index, trusted / page_rows); },
        [&](std::size_t index, const RangeRef& previous) {
            return write_range(rows_in_range(rows, index), declared->type, Keying::dense, previous,
                               [&](RowWriter& out, std::size_t i, std::size_t at) {
                                   write(out, log_[index * page_rows + i], at);
                               });
        });
    if (saver.commits()) {
        base_ = column;
        unchanged_ = rows;
    }
    return reuse_section(captured_, shape_, {column}, saver);
}

Result<LiveReader::Rewrite> LiveReader::prepare(const Column& wanted, Loader& loader) const {
    const ObjectType& payloads = relation->objects;
    const Plan& plan = payloads.plan();
    std::size_t same = plan.indirect || plan.transient ? 0 : unchanged_ / page_rows;
    Column::each_change(base_, wanted, [&](std::uint32_t index, const Range*, const Range*) {
        same = std::min<std::size_t>(same, index);
    });
    EventLog log;
    const ObjectArray payload(payloads, 1);
    for (std::size_t index = same; index < wanted.range_end(); ++index) {
        for (Cell cell : cells_of(wanted.range(index).get(), declared->type)) {
            EventLog::Entry event{relation, load_as<Entity>(cell.row + EventRow::source),
                                  load_as<Entity>(cell.row + EventRow::target),
                                  load_as<Happening>(cell.row + EventRow::happening)};
            if (event.happening != Happening::changed) {
                payloads.destroy(payload.data(), 1);
                payloads.construct(payload.data(), 1);
                Cell held = held_cell(declared->type.fields().back().type,
                                      {cell.row + EventRow::has_payload, cell.tail});
                if (relation->saved() && !loader.read(plan, payload.data(), held.row, held.tail)) {
                    return loader.fault()
                        .error(relation->name(), event.source)
                        .within(shape_->label());
                }
                event.payload = {payload.data(), payloads.size()};
            }
            log.push(event);
        }
    }
    return Rewrite{wanted, same * page_rows, std::move(log)};
}

void LiveReader::apply(const Rewrite& rewrite) {
    log_.keep_first(rewrite.kept);
    for (std::size_t i = 0; i < rewrite.rest.size(); ++i) log_.push(rewrite.rest[i]);
    base_ = rewrite.wanted;
    unchanged_ = relation->objects.plan().normalises ? rewrite.kept : log_.size();
}

void LiveReader::swap_contents(LiveType& other) {
    LiveType::swap_contents(other);
    auto& reader = static_cast<LiveReader&>(other);
    std::swap(relation, reader.relation);
    std::swap(log_, reader.log_);
    std::swap(shape_, reader.shape_);
    std::swap(captured_, reader.captured_);
    std::swap(base_, reader.base_);
    std::swap(unchanged_, reader.unchanged_);
}

} // namespace stele::detail
