// Links and unlinks explain a list when the pairs that stay keep their order and new ones come
// last, in the order in which the diff lists them. A list that they do not explain gets an `order`
// change if the relation is ordered. Any other list that they do not explain in both directions
// gets a `layout` change.
//
// Pages that both sides have are not read. The first and last pairs of each run of them stand for
// the run, which is enough to tell whether a list is explained.
#include "snapshot/pages/pair_pages.hpp"
#include "snapshot/pages/values.hpp"
#include "transform/diff/compare.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

namespace stele::detail {
namespace {

using Subject = Change::Subject;

struct Row {
    PairHead head;
    /// It points nowhere in a row that stands for pages which both sides have.
    Cell payload;
};

/// A pair whose place among its target's sources is not the same on both sides.
struct SourceLink {
    Entity target;
    Entity source;
    /// `PairHead::detached` where it is not in the list.
    std::array<std::uint32_t, 2> previous;

    [[nodiscard]] bool in(std::size_t side) const { return previous[side] != PairHead::detached; }
};

/// Whether `after` is what stays of `before`, then the rest: ascending if `sorted_rest`.
bool explains(std::span<const Entity> before, std::span<const Entity> after, bool sorted_rest) {
    const std::unordered_set<Entity> kept(after.begin(), after.end());
    auto next = after.begin();
    for (const Entity entity : before) {
        if (kept.contains(entity) && *next++ != entity) return false;
    }
    return !sorted_rest || std::is_sorted(next, after.end());
}

/// What can be told of one target's sources from the links that changed, without the whole list.
class LinkChanges {
  public:
    explicit LinkChanges(std::span<const SourceLink> links) : links_(links) {
        std::array<std::uint32_t, 2> last{};
        for (const SourceLink& link : links) {
            if (link.in(0) && link.in(1)) {
                neighbours_changed_ = true;
                continue;
            }
            const std::size_t side = link.in(0) ? 0 : 1;
            // A predecessor is only an index, so a slot's new entity hides behind its old one.
            slot_reused_ = slot_reused_ || last[1 - side] == link.source.index();
            chained_[side] =
                chained_[side] && (last[side] == 0 || link.previous[side] == last[side]);
            last[side] = link.source.index();
        }
    }

    [[nodiscard]] bool only_the_end_changed() const {
        return !neighbours_changed_ && !slot_reused_ && chained_[0] && chained_[1];
    }

    [[nodiscard]] bool only_removed_and_appended() const {
        if (slot_reused_ || !chained_[1]) return false;
        std::unordered_map<std::uint32_t, std::uint32_t> gone;
        for (const SourceLink& link : links_) {
            if (!link.in(1)) gone.emplace(link.source.index(), link.previous[0]);
        }
        return std::ranges::all_of(links_, [&](const SourceLink& link) {
            if (!link.in(0) || !link.in(1)) return true;
            std::uint32_t previous = link.previous[0];
            for (auto found = gone.find(previous); found != gone.end();
                 found = gone.find(previous)) {
                previous = found->second;
            }
            return previous == link.previous[1];
        });
    }

    [[nodiscard]] Value predecessors(std::size_t side) const {
        std::vector<Value> items;
        for (const SourceLink& link : links_) {
            if (link.in(side)) items.push_back(Value::list({link.source, link.previous[side]}));
        }
        return Value::list(std::move(items));
    }

  private:
    std::span<const SourceLink> links_;
    bool neighbours_changed_ = false;
    bool slot_reused_ = false;
    std::array<bool, 2> chained_{true, true};
};

class Pairs {
  public:
    Pairs(const Snapshot& before, const Snapshot& after, const std::string& name,
          const Focus& focus, std::vector<Change>& out)
        : snapshots_{&before, &after}, name_(name), focus_(focus), out_(out),
          declared_{before.schema().find(Role::relation, name),
                    after.schema().find(Role::relation, name)},
          ordered_((declared_[1] == nullptr ? declared_[0] : declared_[1])->options.ordered) {}

    void run() {
        const std::array sections{state_of(*snapshots_[0]).find(SectionKind::pairs, name_),
                                  state_of(*snapshots_[1]).find(SectionKind::pairs, name_)};
        columns_ = {column_of(sections[0]), column_of(sections[1])};
        std::array<std::vector<Row>, 2> rows;
        const auto add = [&](std::size_t side, const PairHead& head, Cell payload) {
            if ((focus_.covers(head.source) || focus_.covers(head.target)) &&
                (focus_.lists(head.source) || focus_.lists(head.target))) {
                rows[side].push_back({head, payload});
            }
        };
        const auto gather = [&](std::uint32_t, const Range* before, const Range* after) {
            const std::array leaves{leaves_of(before), leaves_of(after)};
            std::array<std::size_t, 2> next{};
            const auto read_up_to = [&](std::size_t side, std::size_t end) {
                for (; next[side] < end; ++next[side]) {
                    for (const Cell cell : cells_of(leaves[side][next[side]],
                                                    sections[side]->shape->columns[0].row)) {
                        add(side, load_as<PairHead>(cell.row), payload_of(cell));
                    }
                }
            };
            const std::vector<std::size_t> matches = match_leaves(leaves[0], leaves[1]);
            for (std::size_t i = 0; i < matches.size(); ++i) {
                if (matches[i] == no_leaf) continue;
                read_up_to(0, matches[i]);
                read_up_to(1, i);
                const PairHead first = first_pair(leaves[1][i]);
                while (i + 1 < matches.size() && matches[i + 1] == matches[i] + 1) ++i;
                const PairHead last = last_pair(leaves[1][i]);
                for (std::size_t side = 0; side < 2; ++side) {
                    add(side, first, {});
                    if (last.source != first.source || last.target != first.target) {
                        add(side, last, {});
                    }
                }
                next = {matches[i] + 1, i + 1};
            }
            for (std::size_t side = 0; side < 2; ++side) read_up_to(side, leaves[side].size());
            if (retyped_) return;
            // A range has all the pairs of its sources.
            by_source(rows[0], rows[1]);
            for (std::vector<Row>& own : rows) own.clear();
        };
        retyped_ = sections[0] != nullptr && sections[1] != nullptr &&
                   sections[0]->shape->hash != sections[1]->shape->hash;
        if (retyped_) {
            // Equal bytes may now mean something else.
            Column::each_change(columns_[0], {}, gather);
            Column::each_change({}, columns_[1], gather);
            by_source(rows[0], rows[1]);
        } else {
            Column::each_change(columns_[0], columns_[1], gather);
        }

        std::ranges::sort(
            links_, {}, [](const SourceLink& link) { return std::pair(link.target, link.source); });
        for (std::span<const SourceLink> rest = links_; !rest.empty();) {
            const Entity target = rest[0].target;
            sources(target, take_while(rest, [&](const SourceLink& link) {
                        return link.target == target;
                    }));
        }
    }

  private:
    template <class T, class Test>
    static std::span<const T> take_while(std::span<const T>& rest, const Test& test) {
        const auto taken = rest.first(
            static_cast<std::size_t>(std::ranges::find_if_not(rest, test) - rest.begin()));
        rest = rest.subspan(taken.size());
        return taken;
    }

    Change change(Op op, Entity entity, Entity target = {}) const {
        return {
            .op = op, .entity = entity, .role = Role::relation, .type = name_, .target = target};
    }

    void list_change(Op op, Entity entity, Subject subject, Value before, Value after) {
        Change& added = out_.emplace_back(change(op, entity));
        added.subject = subject;
        added.before = std::move(before);
        added.after = std::move(after);
    }

    void by_source(std::span<const Row> before, std::span<const Row> after) {
        while (!before.empty() || !after.empty()) {
            const Entity source = before.empty() ? after[0].head.source
                                  : after.empty()
                                      ? before[0].head.source
                                      : std::min(before[0].head.source, after[0].head.source);
            const auto own = [&](const Row& row) { return row.head.source == source; };
            targets(source, take_while(before, own), take_while(after, own));
        }
    }

    void targets(Entity source, std::span<const Row> before, std::span<const Row> after) {
        const auto target_of = [](const Row& row) { return row.head.target; };
        if (std::ranges::equal(before, after, {}, target_of, target_of)) {
            for (std::size_t i = 0; i < after.size(); ++i) kept(before[i], after[i]);
            return;
        }
        std::unordered_map<Entity, const Row*> unmatched;
        std::array<std::vector<Entity>, 2> lists;
        for (const Row& row : after) {
            unmatched.emplace(lists[1].emplace_back(row.head.target), &row);
        }
        for (const Row& row : before) {
            const auto found = unmatched.extract(lists[0].emplace_back(row.head.target));
            found.empty() ? one_sided(row, 0) : kept(row, *found.mapped());
        }
        for (const Row& row : after) {
            if (unmatched.contains(row.head.target)) one_sided(row, 1);
        }
        if (!focus_.has(source)) return;
        const bool forward = explains(lists[0], lists[1], false);
        if (forward && explains(lists[1], lists[0], false)) return;
        list_change(ordered_ && !forward ? Op::order : Op::layout, source, Subject::targets,
                    targets_value(columns_[0].range(source.index() / page_rows), source),
                    targets_value(columns_[1].range(source.index() / page_rows), source));
    }

    void kept(const Row& before, const Row& after) {
        const PairHead& head = after.head;
        if (before.head.previous != head.previous) {
            links_.push_back({head.target, head.source, {before.head.previous, head.previous}});
        }
        if (!focus_.covers(head.source) || after.payload.row == nullptr) return;
        if (declared_[0]->type.is_tag() && declared_[1]->type.is_tag()) return;
        if (!retyped_ && same_value(declared_[0]->type, before.payload, after.payload)) return;
        compare_values({declared_[0]->type, before.payload}, {declared_[1]->type, after.payload},
                       change(Op::set, head.source, head.target), out_);
    }

    void one_sided(const Row& row, std::size_t side) {
        SourceLink link{row.head.target, row.head.source, {PairHead::detached, PairHead::detached}};
        link.previous[side] = row.head.previous;
        if (link.in(side)) links_.push_back(link);
        if (!focus_.covers(row.head.source)) return;
        Change& added = out_.emplace_back(
            change(side == 0 ? Op::unlink : Op::link, row.head.source, row.head.target));
        const Type& payload = declared_[side]->type;
        if (!payload.is_tag()) {
            (side == 0 ? added.before : added.after) = read_value(payload, row.payload);
        }
    }

    void sources(Entity target, std::span<const SourceLink> links) {
        const LinkChanges changes(links);
        if (!focus_.has(target) || changes.only_the_end_changed()) return;
        if (ordered_ && !changes.only_removed_and_appended()) {
            const std::array lists{sources_in(*snapshots_[0], name_, target),
                                   sources_in(*snapshots_[1], name_, target)};
            if (!explains(lists[0], lists[1], true)) {
                return list_change(Op::order, target, Subject::sources, list_of(lists[0]),
                                   list_of(lists[1]));
            }
        }
        list_change(Op::layout, target, Subject::sources, changes.predecessors(0),
                    changes.predecessors(1));
    }

    std::array<const Snapshot*, 2> snapshots_;
    const std::string& name_;
    const Focus& focus_;
    std::vector<Change>& out_;
    std::array<const Declaration*, 2> declared_;
    std::array<Column, 2> columns_;
    bool ordered_;
    bool retyped_ = false;
    std::vector<SourceLink> links_;
};

} // namespace

void compare_relation(const Snapshot& before, const Snapshot& after, const std::string& name,
                      const Focus& focus, std::vector<Change>& out) {
    Pairs(before, after, name, focus, out).run();
}

} // namespace stele::detail
