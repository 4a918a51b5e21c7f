#include "snapshot/graph.hpp"

#include <algorithm>

namespace stele::detail {

std::size_t dense_slots(const State& state) {
    const Section* free = state.find(SectionKind::free_slots);
    return 1 + state.size + (free == nullptr ? 0 : free->rows());
}

Result<Places> Places::of(const State& state) {
    Places places;
    places.main_ = SlotMap<Place>(dense_slots(state));
    std::uint32_t number = 0;
    // The main aspect's tables sort first, so the living are known before any other aspect is read.
    for (const SectionRef& section : state.sections) {
        ++number;
        const Shape& shape = *section->shape;
        if (shape.kind != SectionKind::table) continue;
        const bool main = shape.aspect().empty();
        SlotMap<Place>& slots = main ? places.main_ : places.others_[std::string(shape.aspect())];
        std::uint32_t row = 0;
        Entity bad;
        const auto unsaved = [](Entity id) {
            return !id || id.is_local() || id.generation() == Entity::retired;
        };
        each_head_while<Entity>(section->columns[0], [&](Entity id) {
            Place* place =
                unsaved(id) || (!main && !places.alive(id)) ? nullptr : &slots[id.index()];
            if (place == nullptr || place->section != 0) {
                bad = id;
                return false;
            }
            *place = {id.generation(), number, row++};
            return true;
        });
        if (row == section->rows()) continue;
        if (unsaved(bad)) {
            return invalid(shape.label(), " holds ", bad, ", which cannot be a saved entity");
        }
        if (!main && !places.alive(bad)) {
            return invalid(shape.label(), " holds ", bad, ", which is not alive");
        }
        return invalid("slot ", bad.index(), " has two rows, one in ", shape.label());
    }
    return places;
}

const SlotMap<Places::Place>& Places::slots_of(std::string_view aspect) const {
    if (aspect.empty()) return main_;
    const auto slots = others_.find(aspect);
    return slots == others_.end() ? nowhere_ : slots->second;
}

Result<SourceLists> SourceLists::of(const Section& pairs) {
    return of(heads_of<PairHead>(pairs.columns[0]), pairs.shape->types[0]->name);
}

Result<SourceLists> SourceLists::of(std::vector<PairHead> heads, const std::string& name) {
    // Sort each source's pairs by target, so that a predecessor can be looked up.
    struct Run {
        std::uint32_t first = 0;
        std::uint32_t size = 0;
    };
    SlotMap<Run> runs;
    for (std::uint32_t first = 0, end = 0; first < heads.size(); first = end) {
        while (end < heads.size() && heads[end].source.index() == heads[first].source.index()) {
            ++end;
        }
        runs[heads[first].source.index()] = {first, end - first};
        if (end - first == 1) continue;
        const auto run = std::span(heads).subspan(first, end - first);
        std::ranges::sort(run, {}, &PairHead::target);
        if (const auto twice = std::ranges::adjacent_find(run, {}, &PairHead::target);
            twice != run.end()) {
            return invalid(name, " of ", twice->source, " lists the target ", twice->target,
                           " twice");
        }
    }

    SourceLists lists;
    lists.links_.resize(heads.size() + 1);
    std::size_t attached = 0;
    for (std::uint32_t i = 0; i < heads.size(); ++i) {
        const PairHead& head = heads[i];
        lists.links_[i + 1].source = head.source;
        if (head.previous == PairHead::detached) continue;
        ++attached;
        std::uint32_t* incoming = nullptr;
        if (head.previous == 0) {
            incoming = &lists.first_[head.target.index()];
        } else {
            const Run run = runs.get(head.previous);
            const auto candidates = std::span(heads).subspan(run.first, run.size);
            const auto found =
                std::ranges::lower_bound(candidates, head.target, {}, &PairHead::target);
            if (found != candidates.end() && found->target == head.target) {
                incoming = &lists.links_[static_cast<std::size_t>(&*found - heads.data()) + 1].next;
            }
        }
        if (incoming == nullptr || *incoming != 0) {
            return invalid(name, " of ", head.source, " has no place among the sources of ",
                           head.target);
        }
        *incoming = i + 1;
    }
    // Each pair has one way in, so a walk from a first pair ends; what no walk reaches is a loop.
    for (std::uint32_t i = 0; i < heads.size(); ++i) {
        for (std::uint32_t at = heads[i].previous == 0 ? i + 1 : 0; at != 0;
             at = lists.links_[at].next) {
            --attached;
        }
    }
    if (attached != 0) return invalid("a list of sources of ", name, " runs in a circle");
    return lists;
}

std::vector<Entity> SourceLists::sources(Entity target) const {
    std::vector<Entity> found;
    for (std::uint32_t at = first_.get(target.index()); at != 0; at = links_[at].next) {
        found.push_back(links_[at].source);
    }
    return found;
}

} // namespace stele::detail
