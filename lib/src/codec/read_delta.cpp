#include "codec/delta.hpp"
#include "codec/wire.hpp"
#include "snapshot/footprint.hpp"
#include "snapshot/validate.hpp"

#include <stele/text.hpp>

namespace stele::detail {
namespace {

/// Makes a tree of pages and nothing more: whether they mean anything is for the validator.
class DeltaReader {
  public:
    DeltaReader(const Schema& schema, const Unpacked& blocks, const Limits& limits)
        : types_(SchemaAccess::entries(schema)), in_(blocks.directory), pages_(blocks.pages),
          room_(limits.max_bytes) {}

    /// Whether it gave up for want of room.
    [[nodiscard]] bool overflowed() const { return overflowed_; }

    /// Nothing when the directory makes no sense.
    std::optional<std::vector<SectionRef>> sections(std::span<const SectionRef> base) {
        std::vector<SectionRef> out;
        const auto keep = [&](std::size_t count) {
            out.insert(out.end(), base.begin(), base.begin() + static_cast<std::ptrdiff_t>(count));
            base = base.subspan(count);
        };
        for (SectionEdit edit = next(SectionEdit::insert); edit != SectionEdit::end;
             edit = next(SectionEdit::insert)) {
            keep(in_.number(base.size()));
            if (edit == SectionEdit::insert) {
                out.push_back(section(shape(), nullptr));
            } else if (in_.require(!base.empty())) {
                if (edit == SectionEdit::change) {
                    out.push_back(section(base[0]->shape, base[0].get()));
                }
                base = base.subspan(1);
            }
        }
        keep(base.size());
        if (!in_.require(in_.at_end() && pages_.empty())) return std::nullopt;
        return out;
    }

  private:
    /// It counts no more than the state that is being read will weigh.
    bool spend(std::uint64_t bytes) {
        overflowed_ = overflowed_ || (bytes > room_ && !in_.failed());
        room_ -= std::min(bytes, room_);
        return in_.require(!overflowed_);
    }

    template <class E> E next(E last) {
        return static_cast<E>(in_.number(static_cast<std::uint64_t>(last)));
    }

    ShapeRef shape() {
        const SectionKind kind = next(SectionKind::unread);
        std::vector<DeclarationRef> types;
        for (std::size_t left = in_.number(types_.size()); left != 0 && !in_.failed(); --left) {
            const DeclarationRef& type = types_[in_.number(types_.size() - 1)].declaration;
            if (spend(weight_in_shape(*type))) types.push_back(type);
        }
        return make_shape(kind, std::move(types));
    }

    SectionRef section(const ShapeRef& shape, const Section* base) {
        std::vector<Column> columns;
        for (std::size_t i = 0; i < shape->columns.size(); ++i) {
            columns.push_back(column(base == nullptr ? Column() : base->columns[i], 0));
        }
        SectionRef made = make_section(shape, std::move(columns));
        in_.require(made != nullptr);
        return made;
    }

    Column column(const Column& base, std::size_t depth) {
        in_.require(depth <= Type::max_depth);
        std::vector<Column::Update> updates;
        std::uint32_t next_index = 0;
        while (const std::size_t step = in_.number(Column::max_ranges - next_index)) {
            next_index += static_cast<std::uint32_t>(step);
            updates.push_back({next_index - 1, range(base.range(next_index - 1).get(), depth)});
        }
        return base.with(updates);
    }

    RangeRef range(const Range* base, std::size_t depth) {
        const std::vector<const Column*> old_large = large_values(base);
        std::vector<Leaf> leaves;
        for (std::size_t left = in_.count(); left != 0; --left) {
            Leaf leaf{page(base), {}};
            if (leaf.page != nullptr) spend(leaf.page->size + page_overhead);
            for (std::size_t large = in_.count(); large != 0 && !in_.failed(); --large) {
                const std::size_t old = in_.number(old_large.size());
                leaf.large.push_back(column(old == 0 ? Column() : *old_large[old - 1], depth + 1));
                // Each takes the four bytes of a count in the page.
                in_.require(!leaf.large.back().empty() && leaf.page != nullptr &&
                            leaf.large.size() <= leaf.page->size / 4);
            }
            if (in_.failed()) return nullptr;
            leaves.push_back(std::move(leaf));
        }
        return make_range(std::move(leaves));
    }

    PageRef next_page() {
        if (!in_.require(!pages_.empty())) return nullptr;
        const PageRef& page = pages_[0];
        pages_ = pages_.subspan(1);
        return page;
    }

    /// Null only after a failure.
    PageRef page(const Range* base) {
        const std::size_t code = in_.number(base == nullptr ? 0 : base->leaves.size() * 4 - 1);
        const auto form = static_cast<PageForm>(code % 4);
        if (base == nullptr || form == PageForm::whole) return next_page();
        const PageRef& old = base->leaves[code / 4].page;
        if (form == PageForm::same) return old;
        if (form == PageForm::sparse) return sparse_page(*old);
        const PageRef difference = next_page();
        if (difference == nullptr) return nullptr;
        return make_page(difference->rows, difference->stride, difference->size,
                         [&](std::byte* to) {
                             copy_bytes(to, difference->data.get(), difference->size);
                             xor_page(to, difference->row_bytes(), difference->size, *old);
                         });
    }

    PageRef sparse_page(const Page& old) {
        const std::size_t rows = in_.number(max_grown_size(old) / old.stride);
        const std::size_t row_bytes = rows * old.stride;
        const std::size_t size = row_bytes + in_.number(max_grown_size(old) - row_bytes);
        return make_page(rows, old.stride, size, [&](std::byte* to) {
            std::memset(to, 0, size);
            std::size_t at = 0;
            while (const std::size_t length = in_.number(size - at)) {
                at += in_.number(size - at - length);
                const ByteView run = in_.bytes(length);
                copy_bytes(to + at, run.data(), run.size());
                at += length;
            }
            xor_page(to, row_bytes, size, old);
        });
    }

    std::span<const SchemaEntry> types_;
    WireReader in_;
    std::span<const PageRef> pages_;
    std::uint64_t room_;
    bool overflowed_ = false;
};

} // namespace

Result<Snapshot> read_delta(const State& base, std::shared_ptr<const Schema> schema,
                            std::span<const StoredBlock> blocks, std::uint64_t expected,
                            Footprint& footprint) {
    const Limits& limits = footprint.limits();
    const Result<Unpacked> unpacked = read_blocks(blocks, limits);
    STELE_TRY(unpacked);
    DeltaReader reader(*schema, *unpacked, limits);
    auto sections = reader.sections(base.sections);
    if (reader.overflowed()) return too_many_bytes(limits);
    if (!sections) return damaged("the directory of pages does not add up");
    Snapshot snapshot = make_snapshot(std::move(schema), std::move(*sections));
    STELE_TRY(footprint.check(snapshot));
    if (auto valid = validate(state_of(snapshot), base); !valid) {
        return damaged(valid.error().message());
    }
    if (snapshot.hash() != expected) {
        return damaged("the world's hash is ", to_hex(snapshot.hash()), ", not the stored ",
                       to_hex(expected));
    }
    return snapshot;
}

} // namespace stele::detail
