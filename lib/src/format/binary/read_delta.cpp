#include "format/binary/delta.hpp"
#include "format/binary/wire.hpp"
#include "format/binary/xor_runs.hpp"
#include "snapshot/pages/shifted_rows.hpp"
#include "snapshot/validate/validate.hpp"

#include <stele/text.hpp>

#include <iterator>

namespace stele::detail {
namespace {

/// What an entry of `PendingColumn::changed` is taken to cost.
constexpr std::uint64_t pending_range_bytes = 64;

Error bad_directory() { return damaged("the directory of pages does not add up"); }

/// Makes a tree of pages and nothing more: whether they mean anything is for the validator.
class DeltaReader {
  public:
    DeltaReader(const Schema& schema, Unpacked& blocks, const Limits& limits)
        : types_(SchemaAccess::entries(schema)), in_(blocks.directory), pages_(blocks.pages),
          max_bytes_(limits.max_bytes), room_(limits.max_bytes),
          room_for_copies_(limits.max_bytes) {}

    /// Whether it gave up for want of room.
    [[nodiscard]] bool overflowed() const { return overflowed_; }
    /// At least as many bytes as the tree has gained.
    [[nodiscard]] std::uint64_t grown() const { return grown_ - reused_; }

    /// False when the directory makes no sense.
    bool edit(std::vector<PendingSection>& sections) {
        std::vector<PendingSection> out;
        out.reserve(sections.size());
        std::span base(sections);
        const auto keep = [&](std::size_t count) {
            std::ranges::move(base.first(count), std::back_inserter(out));
            base = base.subspan(count);
        };
        SectionEdit edit = next(SectionEdit::splice);
        for (; edit == SectionEdit::borrow; edit = next(SectionEdit::splice)) borrow(sections);
        for (; edit != SectionEdit::end; edit = next(SectionEdit::splice)) {
            keep(in_.number(base.size()));
            if (edit == SectionEdit::insert) {
                section(out.emplace_back(PendingSection{shape()}));
            } else if (in_.require(!base.empty() && edit != SectionEdit::borrow)) {
                if (edit == SectionEdit::change) section(out.emplace_back(std::move(base[0])));
                if (edit == SectionEdit::splice) events(out.emplace_back(std::move(base[0])));
                base = base.subspan(1);
            }
        }
        runs_.finish();
        keep(base.size());
        sections = std::move(out);
        return in_.require(in_.at_end() && pages_.empty());
    }

  private:
    /// Of `room_`, it counts no more than the state that is being read will weigh.
    bool spend(std::uint64_t& room, std::uint64_t bytes) {
        overflowed_ = overflowed_ || (bytes > room && !in_.failed());
        room -= std::min(bytes, room);
        grown_ += bytes;
        return in_.require(!overflowed_);
    }

    template <class E> E next(E last) {
        return static_cast<E>(in_.number(static_cast<std::uint64_t>(last)));
    }

    /// An index below `size`.
    std::size_t one_of(std::size_t size) {
        return in_.require(size != 0) ? in_.number(size - 1) : 0;
    }

    void borrow(std::span<const PendingSection> base) {
        const std::size_t section = one_of(base.size());
        if (!spend(room_for_copies_, pending_range_bytes)) return;
        const std::size_t column = one_of(base[section].shape->columns.size());
        const auto range = static_cast<std::uint32_t>(one_of(Column::max_ranges));
        const std::size_t page = in_.number(UINT32_MAX);
        const std::size_t nth = in_.number(UINT32_MAX);
        if (in_.failed()) return;
        in_.require(borrowed_.emplace_back(base[section].find_large(column, range, page, nth)) !=
                    nullptr);
    }

    ShapeRef shape() {
        const SectionKind kind = next(SectionKind::unread);
        std::vector<DeclarationRef> types;
        for (std::size_t left = in_.number(types_.size()); left != 0 && !in_.failed(); --left) {
            const DeclarationRef& type = types_[in_.number(types_.size() - 1)].declaration;
            if (spend(room_, weight_in_shape(*type))) types.push_back(type);
        }
        return make_shape(kind, std::move(types));
    }

    void section(PendingSection& pending) {
        const bool is_new = pending.unchanged == nullptr && pending.columns.empty();
        pending.start_editing();
        for (PendingColumn& one : pending.columns) column(one, first_step(), 0);
        const auto holds = [](const PendingColumn& one) { return !one.changed.empty(); };
        in_.require(!is_new || std::ranges::any_of(pending.columns, holds));
    }

    /// Moving rows takes their tails apart, so their pages have to be checked first.
    Column checked(const PendingColumn& pending, const Type& row) {
        Column built = pending.build();
        overflowed_ = overflowed_ || built.weight() > max_bytes_;
        in_.require(!overflowed_ &&
                    check_column(built, row, Keying::dense, pending.base) == nullptr);
        return built;
    }

    void events(PendingSection& pending) {
        const ShapeRef shape = pending.shape;
        PendingColumn given;
        column(given, first_step(), 0);
        runs_.finish();
        if (!in_.require(shape->kind == SectionKind::unread && shape->columns.size() == 1)) return;
        const Type& row = shape->columns[0].row;
        const Column around = checked(given, row);
        Stretch kept{pending.unchanged != nullptr ? pending.unchanged->columns[0]
                                                  : checked(pending.columns[0], row)};
        const std::size_t at = in_.number(around.rows());
        kept.first = in_.number(kept.column.rows());
        kept.count = in_.number(kept.column.rows() - kept.first);
        if (!in_.require(kept.count != 0)) return;
        pending = {shape, make_section(shape, {splice(around, at, kept, row)})};
    }

    std::size_t first_step() { return in_.number(Column::max_ranges); }

    void column(PendingColumn& pending, std::size_t step, std::size_t depth) {
        in_.require(depth <= max_large_depth);
        for (std::uint32_t end = 0; step != 0 && !in_.failed();
             step = in_.number(Column::max_ranges - end)) {
            end += static_cast<std::uint32_t>(step);
            auto [old, place] = pending.take(end - 1);
            // Only what is there can go.
            in_.require(range(old, place->leaves, depth) || !old.empty());
        }
    }

    /// Returns whether it has any leaves.
    bool range(std::vector<PendingLeaf>& base, std::vector<PendingLeaf>& leaves,
               std::size_t depth) {
        std::vector<const PendingColumnRef*> old_large;
        for (const PendingLeaf& leaf : base) {
            for (const PendingColumnRef& large : leaf.large) old_large.push_back(&large);
        }
        const std::size_t count = in_.count();
        while (leaves.size() != count && !in_.failed()) {
            PendingLeaf& leaf = leaves.emplace_back(page(base, count == 1));
            if (in_.failed()) break;
            spend(room_, leaf.page->size + page_overhead);
            // Each takes the four bytes of a count in the page.
            for (std::size_t left = in_.number(leaf.page->size / 4); left != 0 && !in_.failed();
                 --left) {
                const std::size_t own = old_large.size();
                const std::size_t old = in_.number(own + (depth == 0 ? borrowed_.size() : 0));
                leaf.large.push_back(large(old == 0     ? nullptr
                                           : old <= own ? *old_large[old - 1]
                                                        : borrowed_[old - own - 1],
                                           depth + 1));
            }
        }
        return count != 0;
    }

    PendingColumnRef large(PendingColumnRef base, std::size_t depth) {
        const std::size_t step = first_step();
        if (step == 0 && in_.require(base != nullptr)) return base;
        auto changed = std::make_shared<PendingColumn>();
        if (base != nullptr &&
            spend(room_for_copies_, base->changed.size() * pending_range_bytes)) {
            *changed = *base;
        }
        column(*changed, step, depth);
        return changed;
    }

    PageRef next_page() {
        if (!in_.require(!pages_.empty())) return nullptr;
        PageRef page = std::move(pages_[0]);
        pages_ = pages_.subspan(1);
        return page;
    }

    /// Null only after a failure. The `only` page of a range can use up its base.
    PendingLeaf page(std::vector<PendingLeaf>& base, bool only) {
        const std::size_t code = in_.number(base.empty() ? 0 : base.size() * 4 - 1);
        const auto form = static_cast<PageForm>(code % 4);
        if (form == PageForm::whole) return {next_page()};
        const PendingLeaf& old = base[code / 4];
        if (form == PageForm::same) return {old.page, old.hashed};
        if (form == PageForm::sparse) return {sparse_page(old.page, only), false};
        PageRef page = next_page();
        if (page != nullptr) xor_page(page->data.get(), page->row_bytes(), page->size, *old.page);
        return {std::move(page), false};
    }

    PageRef sparse_page(const PageRef& old, bool only) {
        const std::size_t rows = in_.number(max_grown_size(*old) / old->stride);
        const std::size_t row_bytes = rows * old->stride;
        const std::size_t size = row_bytes + in_.number(max_grown_size(*old) - row_bytes);
        const bool in_place =
            only && old.use_count() == 1 && rows == old->rows && size == old->size;
        PageRef page = in_place ? old : make_blank_page(rows, old->stride, size);
        std::byte* const to = page->data.get();
        if (in_place) {
            reused_ += size + page_overhead;
        } else {
            std::memset(to, 0, size);
            xor_page(to, row_bytes, size, *old);
        }
        runs_.read(in_, {to, size});
        return page;
    }

    std::span<const SchemaEntry> types_;
    WireReader in_;
    std::span<PageRef> pages_;
    /// A page that they change is new or has no other owner, so only a splice reads it again or
    /// frees it before this delta ends.
    XorRuns runs_;
    std::vector<PendingColumnRef> borrowed_;
    std::uint64_t max_bytes_;
    std::uint64_t room_;
    std::uint64_t room_for_copies_;
    std::uint64_t grown_ = 0;
    std::uint64_t reused_ = 0;
    bool overflowed_ = false;
};

} // namespace

DeltaChain::DeltaChain(Snapshot base, std::shared_ptr<const Schema> schema, Checks& checks)
    : base_(std::move(base)), schema_(std::move(schema)), checks_(checks) {
    for (const SectionRef& section : state_of(base_).sections) {
        sections_.push_back({section->shape, section});
    }
}

Result<void> DeltaChain::apply(std::span<const StoredBlock> blocks, Threads threads) {
    STELE_LET(Unpacked unpacked, read_blocks(blocks, limits(), threads));
    DeltaReader reader(*schema_, unpacked, limits());
    const bool sensible = reader.edit(sections_);
    if (reader.overflowed()) return too_many_bytes(limits());
    if (!sensible) return bad_directory();
    grown_ += reader.grown();
    return {};
}

Result<Snapshot> DeltaChain::finish(std::uint64_t expected, Threads threads) {
    std::vector<SectionRef> sections;
    sections.reserve(sections_.size());
    for (const PendingSection& pending : sections_) {
        // The next delta counts sections in this order.
        if (!sections.empty() && comes_before(*pending.shape, *sections.back()->shape)) {
            return bad_directory();
        }
        if (sections.emplace_back(pending.build()) == nullptr) return bad_directory();
    }
    Snapshot snapshot = make_snapshot(schema_, std::move(sections));
    STELE_TRY(checks_.footprint.check_size(snapshot));
    if (auto valid = checks_.validator.check(snapshot, threads); !valid) {
        return damaged(valid.error().message());
    }
    STELE_TRY(checks_.footprint.check_depth(snapshot));
    if (snapshot.hash() != expected) {
        return damaged("the world's hash is ", to_hex(snapshot.hash()), ", not the stored ",
                       to_hex(expected));
    }
    return snapshot;
}

} // namespace stele::detail
