#include "snapshot/pages/row_writer.hpp"

#include <algorithm>
#include <numeric>

namespace stele::detail {
namespace {

const Column no_column;

/// Makes the pages of one range, keeping those of the range before it that are equal.
class RangeMaker {
  public:
    explicit RangeMaker(const RangeRef& previous, Rows rows = Rows::copied)
        : previous_(previous), rows_(rows) {
        if (previous != nullptr) unmatched_ = previous->leaves;
    }

    void add(ByteView rows, std::size_t stride, ByteView heap, std::span<const Column> large) {
        leaves_.push_back({page(rows, stride, heap), {large.begin(), large.end()}});
    }

    RangeRef finish() {
        const auto same = [](const Leaf& a, const Leaf& b) {
            return a.page == b.page &&
                   std::ranges::equal(a.large, b.large, {}, &Column::hash, &Column::hash);
        };
        if (previous_ != nullptr && std::ranges::equal(leaves_, previous_->leaves, same)) {
            return previous_;
        }
        return make_range(std::move(leaves_));
    }

  private:
    PageRef page(ByteView rows, std::size_t stride, ByteView heap) {
        const auto holds = [&](const Leaf& leaf) {
            const Page& old = *leaf.page;
            return old.stride == stride && old.row_bytes() == rows.size() &&
                   old.heap().size() == heap.size() &&
                   same_bytes(old.fixed().data(), rows.data(), rows.size()) &&
                   same_bytes(old.heap().data(), heap.data(), heap.size());
        };
        // A page that was split or joined puts the two ranges out of step by a few.
        const auto near = unmatched_.first(std::min<std::size_t>(unmatched_.size(), 16));
        if (const auto found = std::ranges::find_if(near, holds); found != near.end()) {
            unmatched_ = unmatched_.subspan(static_cast<std::size_t>(found - near.begin()) + 1);
            return found->page;
        }
        if (previous_ != nullptr && leaves_.size() < previous_->leaves.size() &&
            holds(previous_->leaves[leaves_.size()])) {
            return previous_->leaves[leaves_.size()].page;
        }
        if (rows_ == Rows::borrowed) return borrow_page(rows, stride);
        return make_page(rows.size() / stride, stride, rows.size() + heap.size(),
                         [&](std::byte* to) {
                             copy_bytes(to, rows.data(), rows.size());
                             copy_bytes(to + rows.size(), heap.data(), heap.size());
                         });
    }

    const RangeRef& previous_;
    Rows rows_;
    std::span<const Leaf> unmatched_;
    std::vector<Leaf> leaves_;
};

} // namespace

RowWriter::RowWriter(Packed& out, const Range* previous)
    : out_(out), previous_large_(large_values(previous)) {}

std::size_t RowWriter::append(std::size_t size) {
    const std::size_t offset = out_.bytes.size();
    out_.bytes.resize(offset + size);
    return offset;
}

const Column& RowWriter::previous_large() const {
    return next_previous_ < previous_large_.size() ? *previous_large_[next_previous_] : no_column;
}

void RowWriter::large_list(std::size_t at, Column elements) {
    if (elements.rows() >= large_flag) {
        misuse(cat("a list of ", elements.rows(), " elements is too long to save"));
    }
    store_as(this->at(at), static_cast<std::uint32_t>(elements.rows()) | large_flag);
    // A value that came, went or moved puts the guesses out of step, until an old one turns up
    // again.
    if (previous_large().hash() != elements.hash()) {
        const auto found = std::ranges::find(previous_large_, elements.hash(), &Column::hash);
        if (found != previous_large_.end()) {
            elements = **found;
            next_previous_ = static_cast<std::size_t>(found - previous_large_.begin());
        }
    }
    ++next_previous_;
    out_.large.push_back(std::move(elements));
}

void RowWriter::verbatim_list(std::size_t at, const void* elements, std::size_t count,
                              std::size_t stride) {
    const auto* bytes = static_cast<const std::byte*>(elements);
    if (count * stride <= large_value_bytes) {
        store_as(this->at(at), static_cast<std::uint32_t>(count));
        return detail::append(out_.bytes, {bytes, count * stride});
    }
    large_list(at, verbatim_column(bytes, count, stride, previous_large()));
}

void RowWriter::list(std::size_t at, std::size_t count, const Type& element, WriteRow write) {
    const std::size_t stride = row_size(element);
    if (count * stride > large_value_bytes) {
        return large_list(at, write_column(count, element, previous_large(), write));
    }
    store_as(this->at(at), static_cast<std::uint32_t>(count));
    const std::size_t start = out_.bytes.size();
    if (is_flat(element)) {
        append(count * stride);
        for (std::size_t i = 0; i < count; ++i) write(*this, i, start + i * stride);
        return;
    }
    // Only now can the tails be weighed. Rows with tails take 4 bytes or more, so these fit one
    // range.
    const std::size_t guess = next_previous_;
    const std::vector<End> ends = write_rows(count, stride, write);
    if (out_.bytes.size() - start <= large_value_bytes) return;
    next_previous_ = guess;
    Column moved(cut_rows(ends, stride, Keying::dense, previous_large().range(0)));
    out_.bytes.resize(start);
    out_.large.resize(ends.front().large);
    large_list(at, std::move(moved));
}

void RowWriter::held(std::size_t at, const Type& optional, WriteRow write) {
    if (is_boxed(optional)) return list(at, 1, optional.element(), write);
    *this->at(at) = std::byte{1};
    write(*this, 0, at + 1);
}

void RowWriter::copy(std::size_t at, const Type& type, Cell value) {
    copy_bytes(this->at(at), value.row, row_size(type));
    if (is_flat(type)) return;
    const Tail end = next_field(type, value).tail;
    out_.bytes.insert(out_.bytes.end(), value.tail.heap, end.heap);
    out_.large.insert(out_.large.end(), value.tail.large, end.large);
}

std::vector<RowWriter::End> RowWriter::write_rows(std::size_t count, std::size_t stride,
                                                  WriteRow write) {
    const std::size_t start = append(count * stride);
    std::vector<End> ends(count + 1);
    for (std::size_t i = 0;; ++i) {
        ends[i] = {out_.bytes.size(), out_.large.size()};
        if (i == count) return ends;
        write(*this, i, start + i * stride);
    }
}

RangeRef RowWriter::cut_rows(std::span<const End> ends, std::size_t stride, Keying keying,
                             const RangeRef& previous) const {
    const std::size_t count = ends.size() - 1;
    const ByteView bytes = out_.bytes;
    const ByteView rows = bytes.subspan(ends.front().heap - count * stride, count * stride);
    const auto row = [&](std::size_t i) { return rows.data() + i * stride; };
    const auto bytes_before = [&](std::size_t i) { return i * stride + ends[i].heap; };
    RangeMaker maker(previous);
    std::size_t first = 0;
    for (const std::size_t end : cut({keying, count, row, bytes_before})) {
        maker.add(
            rows.subspan(first * stride, (end - first) * stride), stride,
            bytes.subspan(ends[first].heap, ends[end].heap - ends[first].heap),
            std::span(out_.large).subspan(ends[first].large, ends[end].large - ends[first].large));
        first = end;
    }
    return maker.finish();
}

RangeRef write_range(std::size_t count, const Type& type, Keying keying, const RangeRef& previous,
                     WriteRow write) {
    Packed scratch;
    if (previous != nullptr) scratch.bytes.reserve(previous->bytes + previous->bytes / 8);
    RowWriter out(scratch, previous.get());
    return out.cut_rows(out.write_rows(count, row_size(type), write), row_size(type), keying,
                        previous);
}

RangeRef range_with_blocks(Bytes rows, std::size_t count, std::span<const ByteView> blocks,
                           const RangeRef& previous) {
    const std::size_t stride = rows.size() / count;
    const std::size_t in_row = blocks.size() / count;
    std::vector<RowWriter::End> ends(count + 1, {rows.size(), 0});
    std::size_t size = rows.size();
    for (std::size_t i = 0; i < count; ++i) {
        for (const ByteView block : blocks.subspan(i * in_row, in_row)) size += block.size();
        ends[i + 1].heap = size;
    }
    rows.resize(size);
    std::byte* to = rows.data() + count * stride;
    for (const ByteView block : blocks) {
        copy_bytes(to, block.data(), block.size());
        to += block.size();
    }
    Packed packed{std::move(rows), {}};
    return RowWriter(packed).cut_rows(ends, stride, Keying::dense, previous);
}

RangeRef verbatim_range(const void* rows, std::size_t count, std::size_t stride, Keying keying,
                        const RangeRef& previous, Rows how) {
    const auto row = [&](std::size_t i) {
        return static_cast<const std::byte*>(rows) + i * stride;
    };
    const auto bytes_before = [&](std::size_t i) { return i * stride; };
    RangeMaker maker(previous, how);
    std::size_t first = 0;
    for (const std::size_t end : cut({keying, count, row, bytes_before})) {
        maker.add({row(first), row(end)}, stride, {}, {});
        first = end;
    }
    return maker.finish();
}

Column update_column(const Column& previous, std::size_t count,
                     FunctionRef<std::size_t(std::size_t)> next_stale,
                     FunctionRef<RangeRef(std::size_t, const RangeRef&)> make) {
    std::vector<Column::Update> updates;
    for (std::size_t index = next_stale(0); index < count; index = next_stale(index + 1)) {
        const RangeRef& old = previous.range(index);
        if (RangeRef range = make(index, old); range != old) {
            updates.push_back({static_cast<std::uint32_t>(index), std::move(range)});
        }
    }
    const std::uint32_t end = previous.range_end();
    for (auto index = static_cast<std::uint32_t>(count); index < end; ++index) {
        updates.push_back({index, nullptr});
    }
    return previous.with(updates);
}

Column verbatim_column(const std::byte* rows, std::size_t count, std::size_t stride,
                       const Column& previous) {
    const auto make = [&](std::size_t index, const RangeRef& old) {
        return verbatim_range(rows + index * page_rows * stride, rows_in_range(count, index),
                              stride, Keying::dense, old);
    };
    return update_column(previous, ranges_for(count), every_range, make);
}

Column write_column(std::size_t rows, const Type& type, const Column& previous, WriteRow write) {
    return update_column(
        previous, ranges_for(rows), every_range, [&](std::size_t index, const RangeRef& old) {
            return write_range(rows_in_range(rows, index), type, Keying::dense, old,
                               [&](RowWriter& out, std::size_t i, std::size_t at) {
                                   write(out, index * page_rows + i, at);
                               });
        });
}

SortedKeys::SortedKeys(const Type& key, std::size_t count, WriteRow write)
    : key_(key), order_(count) {
    RowWriter out(packed_);
    const std::size_t rows = out.append(count * row_size(key));
    std::vector<std::pair<std::size_t, std::size_t>> tails;
    tails.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        tails.emplace_back(packed_.bytes.size(), packed_.large.size());
        write(out, i, rows + i * row_size(key));
    }
    cells_.reserve(count);
    for (const auto& [heap, large] : tails) {
        cells_.push_back({out.at(rows + cells_.size() * row_size(key)),
                          {out.at(heap), packed_.large.data() + large}});
    }
    std::iota(order_.begin(), order_.end(), std::size_t{0});
}

void SortedKeys::sort_stably() {
    std::ranges::stable_sort(order_, [&](std::size_t a, std::size_t b) {
        return std::is_lt(compare(key_, cells_[a], cells_[b]));
    });
}

std::optional<std::size_t> SortedKeys::sort() {
    std::ranges::sort(order_, [&](std::size_t a, std::size_t b) {
        return std::is_lt(compare(key_, cells_[a], cells_[b]));
    });
    const auto twice = std::ranges::adjacent_find(order_, [&](std::size_t a, std::size_t b) {
        return same_value(key_, cells_[a], cells_[b]);
    });
    return twice == order_.end() ? std::nullopt : std::optional(*twice);
}

} // namespace stele::detail
