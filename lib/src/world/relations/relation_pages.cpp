// A relation's pairs, to and from a snapshot.
#include "world/relations/live_relation.hpp"

#include "snapshot/pages/pair_pages.hpp"
#include "world/relations/intact_pages.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

class RowsInOrder {
  public:
    /// A null range has no rows.
    explicit RowsInOrder(const Range* range) {
        if (range != nullptr) leaves_ = range->leaves;
    }

    /// Null after the last.
    const std::byte* next() {
        if (leaves_.empty()) return nullptr;
        const Page& page = *leaves_[0].page;
        const std::byte* row = page.data.get() + row_ * page.stride;
        if (++row_ == page.rows) {
            leaves_ = leaves_.subspan(1);
            row_ = 0;
        }
        return row;
    }

  private:
    std::span<const Leaf> leaves_;
    std::size_t row_ = 0;
};

/// Those of `kept` whose sources are in the slots from `first` up to `end`.
std::span<const KeptPairs> kept_in(std::span<const KeptPairs> kept, std::size_t first,
                                   std::size_t end) {
    if (kept.empty()) return {};
    return {std::ranges::lower_bound(kept, first, {}, &KeptPairs::source),
            std::ranges::lower_bound(kept, end, {}, &KeptPairs::source)};
}

/// Calls `visit` with each position below `size` that is not in `kept`, which are of one source.
template <class Visit>
STELE_DETAIL_INLINE void each_position(std::uint32_t size, std::span<const KeptPairs> kept,
                                       const Visit& visit) {
    for (std::uint32_t position = 0;; kept = kept.subspan(1)) {
        for (const std::uint32_t end = kept.empty() ? size : kept[0].from; position < end;) {
            visit(position++);
        }
        if (kept.empty()) return;
        position += kept[0].count;
    }
}

} // namespace

template <class Visit>
void LiveRelation::each_in_range(std::size_t range, std::span<const KeptPairs> kept,
                                 const Visit& visit) const {
    kept = kept_in(kept, range * page_rows, (range + 1) * page_rows);
    lists_.each_list_in(range, [&](std::uint32_t source, const PairList& list) {
        each_position(list.size, kept_in(kept, source, source + 1), [&](std::uint32_t k) {
            visit(PairHead{{source, main_.locations.generation(source)},
                           list.targets[k],
                           list.links[k].previous},
                  list.payloads + k * objects.size());
        });
    });
}

RangeRef LiveRelation::write_rows(std::span<const Row> rows, const RangeRef& previous,
                                  const Saver& saver) const {
    const bool plain = plain_payloads();
    const bool has_payload = saved();
    return write_range(rows.size(), pages_.row_type(), Keying::by_slot, previous,
                       [&](RowWriter& out, std::size_t i, std::size_t at) {
                           store_as(out.at(at), rows[i].first);
                           at += sizeof(PairHead);
                           if (plain) {
                               copy_small(out.at(at), rows[i].second, objects.size());
                           } else if (has_payload) {
                               saver.write(out, at, objects.plan(), rows[i].second);
                           }
                       });
}

RangeRef LiveRelation::capture_range(std::size_t range, const RangeRef& previous,
                                     const Saver& saver) const {
    std::vector<Row> rows;
    rows.reserve(previous == nullptr ? 0 : previous->rows + 16);
    each_in_range(range, {}, [&](const PairHead& pair, std::byte* payload) {
        rows.emplace_back(pair, payload);
    });
    return write_rows(rows, previous, saver);
}

RangeRef LiveRelation::capture_around(const IntactPages& intact, std::size_t range,
                                      const RangeRef& previous, const Saver& saver) const {
    std::vector<Row> rows;
    each_in_range(range, intact.pairs(), [&](const PairHead& pair, std::byte* payload) {
        rows.emplace_back(pair, payload);
    });
    const std::span<const Leaf> old = previous->leaves;
    std::vector<Leaf> leaves;
    std::span<const Row> unwritten = rows;
    const auto write = [&](std::size_t count, std::span<const Leaf> replaced) {
        if (count == 0) return;
        const RangeRef made = write_rows(unwritten.first(count),
                                         make_range({replaced.begin(), replaced.end()}), saver);
        leaves.insert(leaves.end(), made->leaves.begin(), made->leaves.end());
        unwritten = unwritten.subspan(count);
    };
    IntactPages::Page next{0, 0};
    for (const IntactPages::Page& page : intact.pages()) {
        write(page.row - next.row, old.subspan(next.leaf, page.leaf - next.leaf));
        next = {page.leaf + 1, page.row + leaves.emplace_back(old[page.leaf]).page->rows};
    }
    write(unwritten.size(), old.subspan(next.leaf));
    return saver.has_refused() ? previous : recut(leaves, pages_.row_type(), previous);
}

RangeRef LiveRelation::copy_range(std::size_t range, const RangeRef& previous, Bytes& rows) const {
    const std::size_t payload_size = objects.size();
    const std::size_t stride = sizeof(PairHead) + payload_size;
    std::size_t count = 0;
    each_in_range(range, {}, [&](const PairHead& pair, const std::byte* payload) {
        if (count * stride == rows.size()) rows.resize((count + 16) * 2 * stride);
        std::byte* row = &rows[count++ * stride];
        store_as(row + offsetof(PairHead, source), pair.source);
        store_as(row + offsetof(PairHead, target), pair.target);
        store_as(row + offsetof(PairHead, previous), pair.previous);
        copy_small(row + sizeof(PairHead), payload, payload_size);
    });
    return verbatim_range(rows.data(), count, stride, Keying::by_slot, previous);
}

void LiveRelation::each_payload(bool marked_only,
                                FunctionRef<void(Entity, std::byte*)> visit) const {
    lists_.settle();
    for (std::size_t range = 0; range < ranges_for(lists_.end()); ++range) {
        if (marked_only && !pages_.dirty(range)) continue;
        std::vector<KeptPairs> kept;
        if (marked_only) kept = IntactPages(lists_, pages_, range).pairs();
        each_in_range(range, kept, [&](const PairHead& pair, std::byte* payload) {
            visit(pair.source, payload);
        });
    }
}

SectionRef LiveRelation::capture(const Saver& saver) {
    lists_.settle();
    const bool indirect = objects.plan().indirect;
    Bytes rows;
    const auto make = [&](std::size_t range, const RangeRef& previous) {
        if (saver.trusts() && !indirect) {
            const IntactPages intact(lists_, pages_, range);
            if (!intact.pages().empty()) return capture_around(intact, range, previous, saver);
        }
        return plain_payloads() ? copy_range(range, previous, rows)
                                : capture_range(range, previous, saver);
    };
    return pages_.capture(saver, indirect, lists_.end(), make);
}

Result<LiveRelation::Rewrite> LiveRelation::prepare(const Column& wanted, Loader& loader,
                                                    bool keep_transient) const {
    const Plan& plan = objects.plan();
    const bool all = plan.indirect || (plan.transient && !keep_transient);
    lists_.settle();
    Rewrite rewrite{wanted, pages_.ranges_to_write(wanted, all)};
    std::vector<Column::Update> parts;
    for (const std::uint32_t index : rewrite.ranges) {
        if (all || pages_.marked_pairs(index) == nullptr) continue;
        const IntactPages intact(lists_, pages_, index);
        parts.push_back({index, intact.keep_for(wanted.range(index), rewrite.kept)});
    }
    rewrite.loaded = wanted.with(parts);
    if (plain_payloads()) return rewrite;
    for (const std::uint32_t index : rewrite.ranges) {
        const Range* range = rewrite.loaded.range(index).get();
        std::byte* payload =
            rewrite.payloads.emplace_back(objects, range == nullptr ? 0 : range->rows).data();
        const bool keep = keep_transient && plan.transient;
        if (!saved() && !keep) continue;
        for (const Cell pair : cells_of(range, pages_.row_type())) {
            const auto head = load_as<PairHead>(pair.row);
            if (const FoundPair old = keep ? find(head.source, head.target) : FoundPair{};
                old.link != nullptr) {
                copy_bytes(payload, old.payload, objects.size());
            }
            Cell value = payload_of(pair);
            if (saved() && !loader.read(plan, payload, value.row, value.tail)) {
                return loader.fault().error(name(), head.source);
            }
            payload += objects.size();
        }
    }
    return rewrite;
}

// A pair in a page that stays has the same predecessor as before, but perhaps another successor. So
// links into such pages are kept, and links out of them are cut; then each new pair tells its
// predecessor. Every source but a list's last is also a predecessor, so XOR over the sources and
// predecessors of its pairs leaves the last.

void LiveRelation::unload(const Rewrite& rewrite, std::vector<DeferredLink>& deferred) {
    const auto is_kept = [&](std::uint32_t source, Entity target) {
        const std::span<const KeptPairs> kept = kept_in(rewrite.kept, source, source + 1);
        const FoundPair pair = kept.empty() ? FoundPair{} : lists_.known(source, target);
        if (pair.link == nullptr) return false;
        const auto after = std::ranges::upper_bound(kept, pair.position, {}, &KeptPairs::from);
        return after != kept.begin() && pair.position < after[-1].from + after[-1].count;
    };
    const auto stays = [&](std::uint32_t source, Entity target) {
        return source != 0 && (!std::ranges::binary_search(rewrite.ranges, source / page_rows) ||
                               (!rewrite.kept.empty() && is_kept(source, target)));
    };
    for (const std::uint32_t range : rewrite.ranges) {
        if (size_ == 0) return;
        lists_.each_list_in(range, [&](std::uint32_t source, const PairList& list) {
            const std::span<const KeptPairs> kept = kept_in(rewrite.kept, source, source + 1);
            each_position(list.size, kept, [&](std::uint32_t k) {
                const Entity target = list.targets[k];
                const Link link = list.links[k];
                if (!kept.empty()) lists_.vacate(source, k);
                --size_;
                if (link.previous == PairHead::detached) return;
                sources_.edit(target.index(), [&](SourceList& sources) {
                    --sources.size;
                    sources.last ^= source ^ link.previous;
                    if (link.previous == 0) sources.first = 0;
                });
                if (stays(link.previous, target)) lists_.link(link.previous, target).next = 0;
                if (stays(link.next, target)) deferred.push_back({source, target, link.next});
            });
            if (kept.empty()) lists_.clear(source);
        });
    }
}

void LiveRelation::load(const Range& range, const std::byte* payloads,
                        std::vector<DeferredLink>& deferred) {
    const std::size_t payload_size = objects.size();
    // Neighbouring pairs often have one target, whose list is then changed once for them all.
    std::uint32_t target = 0;
    SourceList joining;
    const auto join = [&] {
        if (joining.size == 0) return;
        sources_.edit(target, [&](SourceList& sources) {
            sources.size += joining.size;
            sources.last ^= joining.last;
            if (joining.first != 0) sources.first = joining.first;
        });
        joining = {};
    };
    for (const Leaf& leaf : range.leaves) {
        const Page& page = *leaf.page;
        const auto row = [rows = page.data.get(), stride = page.stride](std::size_t i) {
            return rows + i * stride;
        };
        for (std::uint32_t i = 0, end = 0; i < page.rows; ++i) {
            if (i + rows_ahead < page.rows) {
                sources_.prefetch(load_as<PairHead>(row(i + rows_ahead)).target.index());
            }
            const auto pair = load_as<PairHead>(row(i));
            const std::uint32_t source = pair.source.index();
            while (!lists_.exclusive() && end < page.rows &&
                   load_as<Entity>(row(end)) == pair.source) {
                ++end;
            }
            const FoundPair added = lists_.push(source, pair.target, end - i);
            *added.link = {pair.previous, 0};
            if (bit_ != 0) mark_ends(source, pair.target, *added.link);
            copy_small(added.payload, payloads == nullptr ? row(i) + sizeof(PairHead) : payloads,
                       payload_size);
            if (payloads != nullptr) payloads += payload_size;
            if (pair.previous == PairHead::detached) continue;

            if (pair.target.index() != target) join();
            target = pair.target.index();
            ++joining.size;
            joining.last ^= source ^ pair.previous;
            if (pair.previous == 0) {
                joining.first = source;
            } else if (pair.previous < source && lists_.exclusive()) {
                lists_.link(pair.previous, pair.target).next = source;
            } else {
                deferred.push_back({pair.previous, pair.target, source});
            }
        }
    }
    join();
    size_ += range.rows;
}

void LiveRelation::rebuild(const Rewrite& rewrite) {
    ++rebuilds_;
    lists_.count_change();
    ranks_.forget_all();
    std::vector<DeferredLink> deferred;
    unload(rewrite, deferred);
    for (std::size_t i = 0; i < rewrite.ranges.size(); ++i) {
        const RangeRef& range = rewrite.loaded.range(rewrite.ranges[i]);
        if (range == nullptr) continue;
        load(*range, rewrite.payloads.empty() ? nullptr : rewrite.payloads[i].data(), deferred);
    }
    for (std::span<const KeptPairs> rest = rewrite.kept; !rest.empty();) {
        const std::span<const KeptPairs> own = kept_in(rest, rest[0].source, rest[0].source + 1);
        lists_.fill_around(own);
        rest = rest.subspan(own.size());
    }
    for (std::size_t i = 0; i < deferred.size(); ++i) {
        if (i + 2 * rows_ahead < deferred.size()) {
            lists_.prefetch_record(deferred[i + 2 * rows_ahead].source);
            lists_.prefetch_block(deferred[i + rows_ahead].source);
        }
        lists_.link(deferred[i].source, deferred[i].target).next = deferred[i].next;
    }
}

bool LiveRelation::has_same_pairs(const Rewrite& rewrite) const {
    if (!std::ranges::equal(rewrite.kept, rewrite.kept, {}, &KeptPairs::from, &KeptPairs::to)) {
        return false;
    }
    return std::ranges::all_of(rewrite.ranges, [&](std::uint32_t index) {
        RowsInOrder rows(rewrite.loaded.range(index).get());
        bool same = true;
        each_in_range(index, rewrite.kept, [&](const PairHead& pair, const std::byte*) {
            const std::byte* row = same ? rows.next() : nullptr;
            const PairHead wanted = row == nullptr ? PairHead{} : load_as<PairHead>(row);
            same = wanted.source == pair.source && wanted.target == pair.target &&
                   wanted.previous == pair.previous;
        });
        return same && rows.next() == nullptr;
    });
}

void LiveRelation::overwrite_payloads(const Rewrite& rewrite) {
    const std::size_t size = objects.size();
    for (std::size_t i = 0; size != 0 && i < rewrite.ranges.size(); ++i) {
        RowsInOrder rows(rewrite.loaded.range(rewrite.ranges[i]).get());
        const std::byte* loaded = rewrite.payloads.empty() ? nullptr : rewrite.payloads[i].data();
        each_in_range(rewrite.ranges[i], rewrite.kept, [&](const PairHead&, std::byte* payload) {
            copy_small(payload,
                       loaded == nullptr ? rows.next() + sizeof(PairHead)
                                         : std::exchange(loaded, loaded + size),
                       size);
        });
    }
}

std::vector<const void*> LiveRelation::pooled_payloads(const Rewrite& rewrite, bool applied) const {
    std::vector<const void*> copies;
    if (!objects.pooled()) return copies;
    std::vector<KeptPairs> kept = rewrite.kept;
    for (KeptPairs& run : kept) run.from = applied ? run.to : run.from;
    for (const std::uint32_t index : rewrite.ranges) {
        each_in_range(index, kept, [&](const PairHead&, const std::byte* payload) {
            copies.push_back(load_as<const void*>(payload));
        });
    }
    return copies;
}

void LiveRelation::apply(const Rewrite& rewrite, Expired expired) {
    const std::vector<const void*> replaced = pooled_payloads(rewrite, false);
    // Rebuilding moves payloads, which only a structural change may do.
    has_same_pairs(rewrite) ? overwrite_payloads(rewrite) : rebuild(rewrite);
    for (const void* const& payload : pooled_payloads(rewrite, true)) {
        PayloadPool::retain(&payload);
    }
    for (const void* const& payload : replaced) PayloadPool::release(&payload);
    pages_.accept(rewrite.wanted, expired);
    if (!objects.plan().normalises) return;
    for (const std::uint32_t index : rewrite.ranges) {
        each_head<PairHead>(rewrite.loaded.range(index).get(),
                            [&](const PairHead& pair) { touch(pair.source, pair.target); });
    }
}

} // namespace stele::detail
