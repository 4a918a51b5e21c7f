#include <stele/detail/run_pairs.hpp>

#include "world/relations/live_relation.hpp"

namespace stele::detail {

RunPairs::RunPairs(const Filter& filter, const TypeData& relation)
    : relation_(relation), named_(filter.targets_of(relation, room_)) {}

std::span<const RunPairs::Listed> RunPairs::next(const Run& run) {
    const LiveRelation& relation = relation_of(relation_);
    const TargetArrays& lists = *relation.view().by_source;
    lists.settle();
    const std::size_t payload_size = relation.objects.size();
    const Entity* sources = run.entities();
    const std::size_t rows = run.count;
    std::size_t row = row_;
    std::size_t count = 0;
    if (lists.exclusive() && named_.empty()) {
        for (const std::size_t end = std::min(rows, row + listed_.size()); row != end; ++row) {
            const PairList list = lists.list(sources[row].index());
            if (list.size != 0) listed_[count++] = {*list.targets, list.payloads, row};
        }
    } else {
        for (std::size_t i = std::exchange(position_, 0); row != rows; ++row, i = 0) {
            const PairList list = lists.list(sources[row].index());
            for (; i < (named_.empty() ? list.size : named_.size()); ++i) {
                if (count == listed_.size()) {
                    row_ = row;
                    position_ = i;
                    more_ = true;
                    return listed_;
                }
                const std::size_t at =
                    named_.empty() ? i : relation.find(sources[row].index(), named_[i]).position;
                listed_[count++] = {list.targets[at], list.payloads + at * payload_size, row};
            }
        }
    }
    more_ = row != rows;
    row_ = more_ ? row : 0;
    return {listed_.data(), count};
}

} // namespace stele::detail
