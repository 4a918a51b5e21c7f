#include "world/bridge/column_capture.hpp"

#include "snapshot/pages/row_writer.hpp"

#include <stele/detail/memory.hpp>

#include <algorithm>
#include <array>

namespace stele {
namespace detail {
namespace {

std::size_t count_objects(std::span<const Objects> pieces) {
    std::size_t count = 0;
    for (const Objects& piece : pieces) count += piece.count;
    return count;
}

/// Goes through objects that lie in several arrays.
class PieceCursor {
  public:
    PieceCursor(std::span<const Objects> pieces, std::size_t stride)
        : pieces_(pieces), stride_(stride) {}

    /// How many lie side by side from here on. There must be one left.
    std::size_t adjacent() {
        while (used_ == pieces_[0].count) {
            pieces_ = pieces_.subspan(1);
            used_ = 0;
        }
        return pieces_[0].count - used_;
    }
    /// At most `adjacent` of them. A saver takes no const objects, but only reads them.
    std::byte* take(std::size_t count) {
        adjacent();
        const auto* first = static_cast<const std::byte*>(pieces_[0].first);
        return const_cast<std::byte*>(first + std::exchange(used_, used_ + count) * stride_);
    }
    void list(std::span<std::byte*> addresses) {
        while (!addresses.empty()) {
            const std::size_t some = std::min(addresses.size(), adjacent());
            std::byte* const first = take(some);
            for (std::size_t i = 0; i < some; ++i) addresses[i] = first + i * stride_;
            addresses = addresses.subspan(some);
        }
    }
    void copy_to(std::byte* to, std::size_t count) {
        while (count != 0) {
            const std::size_t some = std::min(count, adjacent());
            copy_bytes(std::exchange(to, to + some * stride_), take(some), some * stride_);
            count -= some;
        }
    }

  private:
    std::span<const Objects> pieces_;
    std::size_t stride_;
    std::size_t used_ = 0;
};

/// Writes the ranges of one column of values, in order.
class ValueRanges {
  public:
    ValueRanges(BridgedType& type, std::span<const Objects> pieces)
        : type_(type), plan_(type.plan), cursor_(pieces, plan_.binding.size),
          saver_(type.context, CaptureMode::full, Expired::none, &refusal_) {}

    /// Null once a value has been refused.
    RangeRef next(std::size_t index, std::size_t count, const RangeRef& previous) {
        if (refusal_.fault) return nullptr;
        const bool adjacent = cursor_.adjacent() >= count;
        if (type_.listed || (!adjacent && !type_.plain)) {
            addresses_.resize(count);
            cursor_.list(addresses_);
            const auto save = [&] { return scattered(index, previous); };
            if (!type_.listed) return save();
            return type_.values.range(index, type_.listed->read(plan_, addresses_), previous, save);
        }
        std::byte* objects = adjacent ? cursor_.take(count) : gathered(count);
        const auto save = [&] { return adjacent_range(index, objects, count, previous); };
        if (!type_.plain || plan_.verbatim()) return save();
        return type_.values.range(index, {objects, count * plan_.binding.size}, previous, save);
    }

    [[nodiscard]] const std::optional<Fault>& fault() const { return refusal_.fault; }
    [[nodiscard]] std::size_t refused_row() const { return refused_row_; }

  private:
    std::byte* gathered(std::size_t count) {
        // Only the last range is shorter than the one before.
        if (scratch_ == nullptr) {
            scratch_ = allocate(count * plan_.binding.size, plan_.binding.alignment);
        }
        cursor_.copy_to(scratch_.get(), count);
        return scratch_.get();
    }

    RangeRef adjacent_range(std::size_t index, std::byte* objects, std::size_t count,
                            const RangeRef& previous) {
        RangeRef range = saver_.range(plan_, objects, count, previous, false);
        if (!refusal_.fault) return range;
        refused_row_ = index * page_rows +
                       static_cast<std::size_t>(refusal_.object - objects) / plan_.binding.size;
        return nullptr;
    }

    RangeRef scattered(std::size_t index, const RangeRef& previous) {
        RangeRef range = write_range(addresses_.size(), plan_.type, Keying::dense, previous,
                                     [&](RowWriter& out, std::size_t i, std::size_t at) {
                                         if (refusal_.fault) return;
                                         refused_row_ = index * page_rows + i;
                                         saver_.write(out, at, plan_, addresses_[i]);
                                     });
        return refusal_.fault ? nullptr : range;
    }

    BridgedType& type_;
    const Plan& plan_;
    PieceCursor cursor_;
    SaveRefusal refusal_;
    Saver saver_;
    AlignedBytes scratch_;
    /// Of the objects of one range.
    std::vector<std::byte*> addresses_;
    std::size_t refused_row_ = 0;
};

} // namespace

Result<void> check_indices(std::span<const Entity> ids, const BridgeOptions& options) {
    std::uint32_t highest = 0;
    for (const Entity id : ids) highest = std::max(highest, id.index());
    if (highest <= options.max_index) return {};
    return Error(
        ErrorCode::limit,
        cat("slot ", highest, " is in use, but the bridge's max_index is ", options.max_index));
}

void ColumnCapture::fail(Error error) {
    if (!error_) error_ = std::move(error);
}

void ColumnCapture::note_given(const void* part, std::string_view name) {
    if (!given_.insert(part).second) misuse(cat("the bridge writes ", name, " twice"));
}

Column ColumnCapture::write_ids(BridgedTable& table, const IdArray& ids) {
    std::array<Entity, page_rows> converted;
    const auto write = [&](std::size_t index, const RangeRef& previous) {
        const std::span<Entity> rows(converted.data(), rows_in_range(ids.count, index));
        const std::byte* first =
            static_cast<const std::byte*>(ids.first) + index * page_rows * ids.stride;
        const auto convert = [&]() -> RangeRef {
            ids.convert(first, rows, options_.context);
            if (const Result<void> fits = check_indices(rows, options_); !fits) {
                fail(fits.error());
                return nullptr;
            }
            return verbatim_range(rows.data(), rows.size(), sizeof(Entity), Keying::dense,
                                  previous);
        };
        return ids.plain
                   ? table.ids.range(index, {first, rows.size() * ids.stride}, previous, convert)
                   : convert();
    };
    table.ids.keep_first(ranges_for(ids.count));
    return update_column(column_of(table.previous.get()), ranges_for(ids.count), every_range,
                         write);
}

Column ColumnCapture::write_values(BridgedType& type, const Column& owners,
                                   std::span<const Objects> pieces) {
    const std::size_t count = count_objects(pieces);
    ValueRanges ranges(type, pieces);
    type.values.keep_first(ranges_for(count));
    Column values =
        update_column(column_of(type.previous.get(), type.shape->columns.size() - 1),
                      ranges_for(count), every_range, [&](std::size_t index, const RangeRef& old) {
                          return ranges.next(index, rows_in_range(count, index), old);
                      });
    if (ranges.fault()) {
        const Entity owner =
            owners.empty() ? Entity() : heads_of<Entity>(owners)[ranges.refused_row()];
        fail(ranges.fault()->error(type.name(), owner));
    }
    return values;
}

void ColumnCapture::add(BridgedTable& table, std::vector<Column> columns) {
    if (error_) return;
    if (table.previous == nullptr ||
        !std::ranges::equal(columns, table.previous->columns, {}, &Column::root, &Column::root)) {
        table.previous = make_section(table.shape, std::move(columns));
    }
    sections_.push_back(table.previous);
}

void ColumnCapture::entities(const IdArray& ids) {
    note_given(&types_.entities, "its entities");
    add(types_.entities, {write_ids(types_.entities, ids)});
}

void ColumnCapture::free_slots(const IdArray& ids) {
    note_given(&free_slots_, "its free slots");
    Entities list(ids.count);
    ids.convert(ids.first, list, options_.context);
    if (const Result<void> fits = check_indices(list, options_); !fits) return fail(fits.error());
    sections_.push_back(free_slots_.capture(std::move(list)));
}

void ColumnCapture::component(const ColumnName& name, const IdArray& owners,
                              std::span<const Objects> pieces) {
    BridgedType& type = types_.find(Role::component, name);
    note_given(&type, type.name());
    const std::size_t count = count_objects(pieces);
    if (count != owners.count && (name.storable != nullptr || !type.is_tag())) {
        misuse(cat("the bridge writes ", owners.count, " owners of ", type.name(), ", but ", count,
                   " values"));
    }
    std::vector<Column> columns{write_ids(type, owners)};
    if (!type.is_tag() && !error_) columns.push_back(write_values(type, columns[0], pieces));
    add(type, std::move(columns));
}

void ColumnCapture::resource(const ColumnName& name, const void* value) {
    BridgedType& type = types_.find(Role::resource, name);
    note_given(&type, type.name());
    const Objects one{value, 1};
    // A struct without fields is one zero byte.
    const std::byte zero{};
    add(type, {type.is_tag() ? verbatim_column(&zero, 1, 1, column_of(type.previous.get()))
                             : write_values(type, {}, {&one, 1})});
}

Result<Snapshot> ColumnCapture::finish() {
    if (error_) return *error_;
    for (const BridgedType& type : types_.all) {
        if (type.shape->kind != SectionKind::resource || given_.contains(&type)) continue;
        misuse(cat("the bridge does not write its resource ", type.name()));
    }
    return make_snapshot(types_.schemas.described, std::move(sections_));
}

} // namespace detail

using namespace detail;

void ColumnWriter::fail(Error error) { capture_.fail(std::move(error)); }
void ColumnWriter::put_entities(const IdArray& ids) { capture_.entities(ids); }
void ColumnWriter::put_free_slots(const IdArray& ids) { capture_.free_slots(ids); }

void ColumnWriter::put_component(const ColumnName& name, const IdArray& owners,
                                 std::span<const Objects> pieces) {
    capture_.component(name, owners, pieces);
}

void ColumnWriter::put_resource(const ColumnName& name, const void* value) {
    capture_.resource(name, value);
}

} // namespace stele
