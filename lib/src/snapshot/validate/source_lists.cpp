#include "snapshot/validate/source_lists.hpp"

#include "snapshot/index/slot_map.hpp"

#include <algorithm>

namespace stele::detail {

Result<void> check_source_lists(std::vector<PairHead> heads, const std::string& name) {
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

    // In these, pairs are numbered from 1.
    SlotMap<std::uint32_t> first_of_target;
    std::vector<std::uint32_t> next(heads.size() + 1);
    std::size_t attached = 0;
    for (std::uint32_t i = 0; i < heads.size(); ++i) {
        const PairHead& head = heads[i];
        if (head.previous == PairHead::detached) continue;
        ++attached;
        std::uint32_t* incoming = nullptr;
        if (head.previous == 0) {
            incoming = &first_of_target[head.target.index()];
        } else {
            const Run run = runs.get(head.previous);
            const auto candidates = std::span(heads).subspan(run.first, run.size);
            const auto found =
                std::ranges::lower_bound(candidates, head.target, {}, &PairHead::target);
            if (found != candidates.end() && found->target == head.target) {
                incoming = &next[static_cast<std::size_t>(&*found - heads.data()) + 1];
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
        for (std::uint32_t at = heads[i].previous == 0 ? i + 1 : 0; at != 0; at = next[at]) {
            --attached;
        }
    }
    if (attached != 0) return invalid("a list of sources of ", name, " runs in a circle");
    return {};
}

} // namespace stele::detail
