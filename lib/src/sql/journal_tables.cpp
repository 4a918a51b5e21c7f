#include "sql/journal_tables.hpp"

#include "journal/read/scan.hpp"
#include "schema/layout.hpp"
#include "transform/diff/compare.hpp"

#include <stele/text.hpp>

#include <cmath>

namespace stele::detail {
namespace {

/// A position among `journal_tables`.
enum class JournalTable : std::uint8_t { changes, ticks, marks, inputs, metadata };

/// A blob would be a second type in its column.
Value as_text(std::string_view text) { return is_plain_text(text) ? Value(text) : printable(text); }

Value text_or_null(std::string_view text) { return text.empty() ? Value() : as_text(text); }

Value json_side(const std::optional<Value>& value) { return value ? to_json(*value) : Value(); }

Value number_side(const std::optional<Value>& value) {
    if (value && value->kind() == Value::Kind::boolean) return value->as_bool() ? 1.0 : 0.0;
    if (!value || !is_number(*value) || !std::isfinite(value->as_double())) return {};
    return decimal_double(*value);
}

Value text_side(const std::optional<Value>& value) {
    switch (value ? value->kind() : Value::Kind::null) {
    case Value::Kind::string:
    case Value::Kind::name: return as_text(value->as_string());
    case Value::Kind::entity: return *value;
    default: return {};
    }
}

class JournalRows {
  public:
    JournalRows(Value recording, const DiffFilter& filter, TakeJournalRow take)
        : recording_(std::move(recording)), filter_(filter), take_(take) {}

    Result<void> add_tick(const TickInfo& info, Snapshot world) {
        std::size_t position = 0;
        STELE_TRY(stream_diff(before_, world, filter_, [&](const Change& change) {
            return add_change(info.tick, position++, change);
        }));
        STELE_TRY(add(JournalTable::ticks, info.tick, to_hex(info.hash), world.size(), position,
                      info.gap, info.keyframe, info.bytes));
        STELE_TRY(add_inputs(info));
        STELE_TRY(add_metadata(info.tick, before_.metadata(), world.metadata()));
        before_ = std::move(world);
        return {};
    }

    Result<void> add_tick_without_world(const TickInfo& info) {
        STELE_TRY(add(JournalTable::ticks, info.tick, to_hex(info.hash), Value(), Value(), info.gap,
                      info.keyframe, info.bytes));
        return add_inputs(info);
    }

    Result<void> add_mark(const TickMark& mark) {
        return add(JournalTable::marks, mark.tick, mark.name);
    }

  private:
    template <class... Values> Result<void> add(JournalTable table, Values&&... values) {
        return take_(static_cast<std::size_t>(table),
                     std::array{recording_, Value(std::forward<Values>(values))...});
    }

    Result<void> add_inputs(const TickInfo& info) {
        std::size_t position = 0;
        for (const RecordedInput& input : info.inputs) {
            STELE_TRY(add(JournalTable::inputs, info.tick, position++, input.player, input.type,
                          to_json(input.value)));
        }
        return {};
    }

    Result<void> add_change(Tick tick, std::size_t position, const Change& change) {
        using Subject = Change::Subject;
        const bool has_role = !change.type.empty() && change.subject != Subject::module;
        return add(JournalTable::changes, tick, position, to_string(change.op), change.entity,
                   has_role ? to_string(change.role) : Value(), text_or_null(change.type),
                   change.target, text_or_null(change.field),
                   change.subject == Subject::none ? Value() : to_string(change.subject),
                   json_side(change.before), json_side(change.after), number_side(change.before),
                   number_side(change.after), text_side(change.before), text_side(change.after));
    }

    Result<void> add_metadata(Tick tick, const Metadata& before, const Metadata& after) {
        for (const auto& [key, value] : after) {
            const auto old = before.find(key);
            if (old != before.end() && old->second == value) continue;
            STELE_TRY(add(JournalTable::metadata, tick, as_text(key), as_text(value)));
        }
        for (const auto& [key, value] : before) {
            if (after.contains(key)) continue;
            STELE_TRY(add(JournalTable::metadata, tick, as_text(key), Value()));
        }
        return {};
    }

    Value recording_;
    const DiffFilter& filter_;
    TakeJournalRow take_;
    Snapshot before_;
};

} // namespace

std::vector<SqlTable> journal_tables() {
    using enum SqlColumn::Holds;
    std::vector<SqlTable> tables{
        {"changes",
         {{"position", integer},
          {"op"},
          {"entity"},
          {"role"},
          {"type"},
          {"target"},
          {"field"},
          {"subject"},
          {"old", json},
          {"new", json},
          {"old_number", real},
          {"new_number", real},
          {"old_text"},
          {"new_text"}}},
        {"ticks",
         {{"hash"},
          {"entities", integer},
          {"changes", integer},
          {"gap", integer},
          {"keyframe", integer},
          {"bytes", integer}}},
        {"marks", {{"name"}}},
        {"inputs", {{"position", integer}, {"player", integer}, {"type"}, {"value", json}}},
        {"metadata", {{"key"}, {"value"}}}};
    for (SqlTable& table : tables) {
        table.columns.insert(table.columns.begin(), {{"recording"}, {"tick", integer}});
    }
    return tables;
}

Value recording_name(const std::filesystem::path& journal, std::string_view given) {
    const std::u8string path = journal.generic_u8string();
    return as_text(given.empty() ? text_of(std::as_bytes(std::span(path))) : given);
}

// Not by `replay`, which cannot stop when the disk is full, and starts from the tick before.
Result<std::uint64_t> each_journal_row(const Journal& journal, const ExportOptions& options,
                                       TakeJournalRow take) {
    JournalReader reader = JournalAccess::new_reader(journal);
    STELE_LET(const Extent all, extent_to_scan(reader, options.ticks, options.filter));
    const Extent chosen = all.within(options.ticks);
    const std::uint64_t total = chosen.count();
    std::uint64_t ticks_done = 0;
    std::uint64_t rows_done = 0;
    const auto take_and_report = [&](std::size_t table, TableRow row) {
        if (++rows_done % rows_between_reports == 0 && options.progress) {
            options.progress(ticks_done, total);
        }
        return take(table, row);
    };
    JournalRows rows(recording_name(reader.file().path, options.recording), options.filter,
                     take_and_report);
    STELE_LET(const std::vector<TickMark> marks, reader.marks());
    for (const TickMark& mark : marks) {
        if (chosen.holds(mark.tick)) STELE_TRY(rows.add_mark(mark));
    }
    std::uint64_t without_world = 0;
    STELE_TRY(each_tick(chosen, options.progress, [&](Tick tick) -> Result<bool> {
        STELE_LET(const TickInfo info, reader.info(tick));
        if (info.has_world) {
            STELE_LET(Snapshot world, reader.at(tick));
            STELE_TRY(rows.add_tick(info, std::move(world)));
        } else {
            STELE_TRY(rows.add_tick_without_world(info));
            ++without_world;
        }
        ++ticks_done;
        return true;
    }));
    return without_world;
}

} // namespace stele::detail
