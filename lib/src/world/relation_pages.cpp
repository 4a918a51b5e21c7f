// A relation's pairs, to and from a snapshot.
#include "world/live_relation.hpp"

#include <algorithm>

namespace stele::detail {

template <class Visit>
void LiveRelation::each_in_range(std::size_t range, const Visit& visit) const {
    const std::size_t slots = rows_in_range(lists_.end(), range);
    for (std::size_t i = 0; i < slots; ++i) {
        const auto source = static_cast<std::uint32_t>(range * page_rows + i);
        const PairList list = lists_.list(source);
        for (std::uint32_t k = 0; k < list.size; ++k) {
            visit(PairHead{tenant(source), list.targets[k], list.links[k].previous},
                  list.payloads + k * objects.size());
        }
    }
}

RangeRef LiveRelation::capture_range(std::size_t range, const RangeRef& previous,
                                     const Saver& saver) const {
    std::vector<std::pair<PairHead, std::byte*>> rows;
    rows.reserve(previous == nullptr ? 0 : previous->rows + 16);
    each_in_range(
        range, [&](const PairHead& pair, std::byte* payload) { rows.emplace_back(pair, payload); });
    const bool has_payload = saved();
    return write_range(rows.size(), pages_.row_type(), Keying::by_slot, previous,
                       [&](RowWriter& out, std::size_t i, std::size_t at) {
                           store_as(out.at(at), rows[i].first);
                           if (has_payload) {
                               saver.write(out, at + sizeof(PairHead), objects.plan(),
                                           rows[i].second);
                           }
                       });
}

void LiveRelation::each_payload(bool marked_only,
                                FunctionRef<void(Entity, std::byte*)> visit) const {
    for (std::size_t range = 0; range < ranges_for(lists_.end()); ++range) {
        if (marked_only && !pages_.dirty(range)) continue;
        each_in_range(
            range, [&](const PairHead& pair, std::byte* payload) { visit(pair.source, payload); });
    }
}

SectionRef LiveRelation::capture(const Saver& saver) {
    return pages_.capture(saver, objects.plan().indirect, lists_.end(),
                          [&](std::size_t range, const RangeRef& previous) {
                              return capture_range(range, previous, saver);
                          });
}

Result<LiveRelation::Rewrite> LiveRelation::prepare(const Column& wanted, Loader& loader,
                                                    bool keep_transient) const {
    const Plan& plan = objects.plan();
    Rewrite rewrite{wanted, pages_.ranges_to_write(
                                wanted, plan.indirect || (plan.transient && !keep_transient))};
    for (const std::uint32_t index : rewrite.ranges) {
        const Range* range = wanted.range(index).get();
        std::byte* payload =
            rewrite.payloads.emplace_back(objects, range == nullptr ? 0 : range->rows).data();
        const bool keep = keep_transient && plan.transient;
        if (!saved() && !keep) continue;
        for (const Cell pair : cells_of(range, pages_.row_type())) {
            const auto head = load_as<PairHead>(pair.row);
            if (const Found old = keep ? find(head.source, head.target) : Found{};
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

void LiveRelation::unload(const Rewrite& rewrite, std::vector<Seam>& seams) {
    const auto stays = [&](std::uint32_t source) {
        return source != 0 && !std::ranges::binary_search(rewrite.ranges, source / page_rows);
    };
    for (const std::uint32_t range : rewrite.ranges) {
        for (std::size_t i = 0; i < rows_in_range(lists_.end(), range); ++i) {
            const auto source = static_cast<std::uint32_t>(range * page_rows + i);
            const PairList list = lists_.list(source);
            for (std::uint32_t k = 0; k < list.size; ++k) {
                const Link link = list.links[k];
                if (link.previous == PairHead::detached) continue;
                SourceList& sources = sources_[list.targets[k].index()];
                if (--sources.size == 0) sources = {};
                if (stays(link.previous)) seams.push_back({link.previous, list.targets[k], 0});
                if (stays(link.next)) seams.push_back({source, list.targets[k], link.next});
            }
            size_ -= list.size;
            lists_.clear(source);
        }
    }
}

// A pair in a page that stays has the same predecessor as before, but perhaps another successor. So
// links into such pages are kept, and links out of them are cut; then each new pair tells its
// predecessor.
void LiveRelation::apply(const Rewrite& rewrite) {
    std::vector<Seam> seams;
    unload(rewrite, seams);

    const auto each_new = [&](const auto& visit) {
        for (std::size_t i = 0; i < rewrite.ranges.size(); ++i) {
            std::size_t row = 0;
            each_head<PairHead>(
                rewrite.wanted.range(rewrite.ranges[i]).get(), [&](const PairHead& pair) {
                    visit(pair, rewrite.payloads[i].data() + row++ * objects.size());
                });
        }
    };
    each_new([&](const PairHead& pair, const std::byte* payload) {
        const PairList list = lists_.push(pair.source.index(), pair.target);
        list.links[list.size - 1] = {pair.previous, 0};
        copy_bytes(list.payloads + (list.size - 1) * objects.size(), payload, objects.size());
        ++size_;
    });
    for (const Seam& seam : seams) find(seam.source, seam.target).link->next = seam.next;
    each_new([&](const PairHead& pair, const std::byte*) {
        if (pair.previous == PairHead::detached) return;
        SourceList& sources = sources_[pair.target.index()];
        ++sources.size;
        (pair.previous == 0 ? sources.first : find(pair.previous, pair.target).link->next) =
            pair.source.index();
    });

    const auto end_list = [&](std::uint32_t source, Entity target) {
        if (find(source, target).link->next == 0) sources_[target.index()].last = source;
    };
    for (const Seam& seam : seams) end_list(seam.source, seam.target);
    each_new([&](const PairHead& pair, const std::byte*) {
        if (pair.previous != PairHead::detached) end_list(pair.source.index(), pair.target);
    });
    pages_.accept(rewrite.wanted);
}

} // namespace stele::detail
