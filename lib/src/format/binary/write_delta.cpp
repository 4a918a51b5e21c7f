#include "format/binary/delta.hpp"
#include "format/binary/wire.hpp"
#include "snapshot/pages/shifted_rows.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

namespace stele::detail {
namespace {

/// The indices of an event's source and target.
constexpr std::uint32_t event_words = 0b101;

/// Picks, for each page or large value of a range, the old one to store it against: an equal one,
/// or else the one after the last that was picked.
class BaseMatcher {
  public:
    void add(std::uint64_t hash) { by_hash_.emplace(hash, size_++); }

    [[nodiscard]] bool has(std::uint64_t hash) const { return by_hash_.contains(hash); }

    /// From 1; 0 when there is none.
    std::size_t pick(std::uint64_t hash) {
        const auto equal = by_hash_.find(hash);
        next_ = (equal == by_hash_.end() ? next_ : equal->second) + 1;
        return next_ <= size_ ? next_ : 0;
    }

  private:
    std::unordered_map<std::uint64_t, std::size_t> by_hash_;
    std::size_t size_ = 0;
    std::size_t next_ = 0;
};

/// Each run of bytes that are not zero as its length, its gap from the last and its bytes. Gives
/// up, with false, past `limit`.
bool write_runs(ByteView bytes, std::size_t limit, Bytes& out) {
    const auto changed = [&](std::size_t at) {
        return at < bytes.size() && bytes[at] != std::byte{0};
    };
    std::size_t done = 0;
    for (std::size_t at = 0; at < bytes.size() && out.size() <= limit;) {
        if (at + 8 <= bytes.size() && load_as<std::uint64_t>(&bytes[at]) == 0) {
            at += 8;
        } else if (!changed(at)) {
            ++at;
        } else {
            const std::size_t first = at;
            while (changed(at) || changed(at + 1)) ++at;
            put_number(out, at - first);
            put_number(out, first - done);
            append(out, bytes.subspan(first, at - first));
            done = at;
        }
    }
    put_number(out, 0);
    return out.size() <= limit;
}

/// The large values in the base's ranges that have changed, for rows that have moved out of those.
class MovedValueIndex {
  public:
    MovedValueIndex(const State& base, const State& state) : base_(base), state_(state) {}

    /// From 1; 0 when there is none with this hash.
    std::size_t borrow(std::uint64_t hash) {
        if (!std::exchange(listed_, true)) list();
        const auto found = places_.find(hash);
        if (found == places_.end()) return 0;
        Place& place = found->second;
        if (place.number == 0) {
            place.number = ++borrowed_;
            put_number(edits_, static_cast<std::uint64_t>(SectionEdit::borrow));
            for (const std::size_t step : place.path) put_number(edits_, step);
        }
        return place.number;
    }

    [[nodiscard]] const Bytes& edits() const { return edits_; }

  private:
    struct Place {
        /// The section, column, range, page, and large value.
        std::array<std::size_t, 5> path;
        std::size_t number = 0;
    };

    void list() {
        std::size_t section = 0;
        each_section(base_, state_, [&](const Section* before, const Section* after) {
            if (before == nullptr) return;
            // Events keep their own large values as they move.
            const bool events = before->shape->kind == SectionKind::unread;
            for (std::size_t i = 0; !events && i < before->columns.size(); ++i) {
                Column::each_change(before->columns[i], column_of(after, i),
                                    [&](std::uint32_t index, const Range* range, const Range*) {
                                        if (range != nullptr) list(section, i, index, *range);
                                    });
            }
            ++section;
        });
    }

    void list(std::size_t section, std::size_t column, std::size_t index, const Range& range) {
        for (std::size_t page = 0; page < range.leaves.size(); ++page) {
            const std::vector<Column>& large = range.leaves[page].large;
            for (std::size_t i = 0; i < large.size(); ++i) {
                places_.emplace(large[i].hash(), Place{{section, column, index, page, i}});
            }
        }
    }

    const State& base_;
    const State& state_;
    bool listed_ = false;
    std::unordered_map<std::uint64_t, Place> places_;
    std::size_t borrowed_ = 0;
    Bytes edits_;
};

class DeltaWriter {
  public:
    DeltaWriter(const State& base, const State& state)
        : schema_(*state.schema), moved_values_(base, state) {}

    void section(const Section* before, const Section* after) {
        if (before != nullptr && after != nullptr && before->hash() == after->hash()) {
            ++unchanged_;
            return;
        }
        if (before != nullptr && after != nullptr && splice_events(*before, *after)) return;
        put(after == nullptr    ? SectionEdit::drop
            : before == nullptr ? SectionEdit::insert
                                : SectionEdit::change);
        put(std::exchange(unchanged_, 0));
        if (after == nullptr) return;
        const Shape& shape = *after->shape;
        if (before == nullptr) {
            put(shape.kind);
            put(shape.types.size());
            for (const DeclarationRef& type : shape.types) {
                put(SchemaAccess::find(schema_, type->role, type->name) -
                    SchemaAccess::entries(schema_).data());
            }
        }
        for (std::size_t i = 0; i < after->columns.size(); ++i) {
            const std::uint32_t words = shape.kind == SectionKind::pairs    ? 0b10101
                                        : shape.kind == SectionKind::unread ? event_words
                                        : shape.columns[i].owner == nullptr ? 1
                                                                            : 0;
            column(column_of(before, i), after->columns[i], words);
        }
    }

    Outgoing finish() {
        put(SectionEdit::end);
        directory_.insert(directory_.begin(), moved_values_.edits().begin(),
                          moved_values_.edits().end());
        return {std::move(directory_), std::move(pages_)};
    }

  private:
    template <class T> void put(T number) {
        put_number(directory_, static_cast<std::uint64_t>(number));
    }

    /// False unless they are unread events, of which enough stay.
    bool splice_events(const Section& before, const Section& after) {
        if (after.shape->kind != SectionKind::unread) return false;
        const Type& row = after.shape->columns[0].row;
        const auto [first, count] = overlap_of(before.columns[0], after.columns[0], row);
        if (count < least_overlap) return false;
        put(SectionEdit::splice);
        put(std::exchange(unchanged_, 0));
        column({}, rows_around({after.columns[0], first[1], count}, row), event_words);
        put(first[1]);
        put(first[0]);
        put(count);
        return true;
    }

    void column(const Column& before, const Column& after, std::uint32_t words) {
        std::uint32_t next = 0;
        Column::each_change(
            before, after,
            [&](std::uint32_t index, const Range* old_range, const Range* new_range) {
                put(index - next + 1);
                next = index + 1;
                put(new_range == nullptr ? 0 : new_range->leaves.size());
                if (new_range != nullptr) range(old_range, *new_range, words);
            });
        put(0);
    }

    void range(const Range* before, const Range& after, std::uint32_t words) {
        BaseMatcher pages;
        BaseMatcher larges;
        const std::vector<const Column*> old_large = large_values(before);
        for (const Column* large : old_large) larges.add(large->hash());
        if (before != nullptr) {
            for (const Leaf& leaf : before->leaves) pages.add(leaf.page->hash);
        }
        for (const Leaf& leaf : after.leaves) {
            const std::size_t base = pages.pick(leaf.page->hash);
            if (before == nullptr || base == 0 ||
                !changed_page(*before->leaves[base - 1].page, base - 1, *leaf.page)) {
                put(PageForm::whole);
                pages_.push_back({leaf.page, words});
            }
            put(leaf.large.size());
            for (const Column& large : leaf.large) {
                const bool moved_here = depth_ == 0 && !larges.has(large.hash());
                const std::size_t borrowed = moved_here ? moved_values_.borrow(large.hash()) : 0;
                const std::size_t old = borrowed == 0 ? larges.pick(large.hash()) : 0;
                put(borrowed == 0 ? old : old_large.size() + borrowed);
                ++depth_;
                column(borrowed != 0 ? large : old == 0 ? Column() : *old_large[old - 1], large, 0);
                --depth_;
            }
        }
    }

    /// False when the page is better stored whole.
    bool changed_page(const Page& base, std::size_t base_index, const Page& page) {
        if (base.stride != page.stride || page.size > max_grown_size(base)) return false;
        const auto form = [&](PageForm chosen) {
            put(base_index * 4 + static_cast<std::size_t>(chosen));
        };
        if (base.hash == page.hash && base.rows == page.rows) {
            form(PageForm::same);
            return true;
        }
        difference_.assign(page.bytes().begin(), page.bytes().end());
        xor_page(difference_.data(), page.row_bytes(), page.size, base);
        runs_.clear();
        // Past about an eighth of the page, the runs' bookkeeping costs more than zstd pays for the
        // zeros.
        if (write_runs(difference_, page.size / 8 + 16, runs_)) {
            form(PageForm::sparse);
            put(page.rows);
            put(page.heap().size());
            append(directory_, runs_);
            return true;
        }
        if (std::ranges::count(difference_, std::byte{0}) <=
            std::ranges::count(page.bytes(), std::byte{0})) {
            return false;
        }
        form(PageForm::xored);
        pages_.push_back({make_page(page.rows, page.stride, page.size, [&](std::byte* to) {
            copy_bytes(to, difference_.data(), page.size);
        })});
        return true;
    }

    const Schema& schema_;
    MovedValueIndex moved_values_;
    /// How many large values it is inside.
    std::size_t depth_ = 0;
    Bytes directory_;
    std::vector<OutgoingPage> pages_;
    std::size_t unchanged_ = 0;
    Bytes difference_;
    Bytes runs_;
};

} // namespace

void xor_page(std::byte* page, std::size_t row_bytes, std::size_t size, const Page& base) {
    const auto apply = [](std::byte* to, std::size_t room, ByteView from) {
        const std::size_t count = std::min(room, from.size());
        for (std::size_t i = 0; i < count; ++i) to[i] ^= from[i];
    };
    apply(page, row_bytes, base.fixed());
    apply(page + row_bytes, size - row_bytes, base.heap());
}

Outgoing write_delta(const State& base, const State& state) {
    DeltaWriter writer(base, state);
    each_section(base, state, [&](const Section* before, const Section* after) {
        writer.section(before, after);
    });
    return writer.finish();
}

} // namespace stele::detail
