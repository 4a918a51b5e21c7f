// The operations that run a query.
#include "model/player.hpp"

#include <algorithm>

namespace model {

void Player::visit(const Row& row) {
    note("row", row.entity);
    note("target", row.target);
    focus_ = row.entity;
    // The row is then written between two look-ups.
    const bool looks_up = random_.one_in(setup_.roomy ? 200 : 4);
    if (looks_up) look_up();
    for (int* number : {row.first, row.second}) {
        note("value", number == nullptr ? std::nullopt : std::optional(*number));
        if (number != nullptr && random_.one_in(4)) ++*number;
    }
    if (looks_up) look_up();
    react();
}

bool Player::each(Loop loop) {
    Filter filter = any_filter(loop == Loop::each_span ? primary : random_.of(aspects));
    if (loop == Loop::each_span) filter.typed = true;
    const std::size_t before = trace_.size();
    subject_.each(filter, loop, [&](const Row& row) { visit(row); });
    return trace_.size() != before;
}

bool Player::each_sorted(Sort sort) {
    Filter filter = any_filter(random_.of(aspects));
    filter.typed = true;
    const Loop loop = random_.of(std::array{Loop::each, Loop::range_for, Loop::each_immediate});
    const std::size_t before = trace_.size();
    subject_.each_sorted(filter, sort, loop, [&](const Row& row) { visit(row); });
    return trace_.size() != before;
}

bool Player::look_up() {
    for (const Entity entity : {focus_, any_entity()}) {
        Key key{any_of(keyed_components)};
        key.of_text = key.type == bag && random_.one_in(2);
        const std::optional<Datum> datum = subject_.get(key.type, entity, {});
        if (!setup_.indexed[key.type] || !datum) continue;
        key.number = key.of(*datum);
        (keys_.size() < (setup_.roomy ? 3U : 10U) ? keys_.emplace_back()
                                                  : keys_[random_.below(keys_.size())]) = key;
    }
    bool any = false;
    for (const Key& key : keys_) any = note_all("has the key", subject_.look_up(key)) || any;
    return any;
}

bool Player::each_pair() {
    const Type type = random_.of(std::array{burning_pair, child_of, follows, likes});
    Filter filter = any_filter(info[type].aspect);
    filter.typed = false;
    const std::size_t before = trace_.size();
    subject_.each_pair(filter, type, [&](const Row& row) { visit(row); });
    return trace_.size() != before;
}

bool Player::each_end() {
    Command removal = any_command(Op::remove, any_of(relations));
    const bool of_targets = random_.one_in(2);
    // The model compares the lists, so it would not notice an observer that undoes a change.
    fuel_ = 0;
    const std::size_t before = trace_.size();
    const auto remove_some = [&](const Row& row) {
        note("end", of_targets ? row.target : row.entity);
        removal.entity = row.entity;
        removal.target = row.target;
        if (random_.one_in(3)) {
            issue(removal);
        } else if (random_.one_in(4)) {
            issue(
                any_command(random_.of(std::array{Op::add, Op::insert, Op::remove}), removal.type));
        }
    };
    const auto loop = [&] {
        subject_.each_end(removal.type, of_targets ? removal.entity : removal.target, of_targets,
                          remove_some);
    };
    random_.one_in(2) ? subject_.locked(loop) : loop();
    return trace_.size() != before;
}

bool Player::par_each() {
    Filter filter = any_filter(random_.of(aspects));
    filter.parents_first = false;
    std::vector<Job> jobs(setup_.big ? 100 : 5);
    jobs[0] = any_spawn(Spawn::Form::one, random_.one_in(4));
    jobs[1] = any_command();
    jobs[2] = any_command();
    const std::size_t salt = random_.below(jobs.size());
    const bool any = note_all("match", subject_.select(filter));
    subject_.par_each(filter, [&](const Row& row) {
        if (row.first != nullptr) *row.first += row.second == nullptr ? 1 : *row.second % 7;
        Job job = jobs[(row.entity.index() + salt) % jobs.size()];
        auto* command = std::get_if<Command>(&job);
        if (command == nullptr) return job;
        if (command->op != Op::remove_sources) command->entity = row.entity;
        const bool names_local = command->entity.is_local() || command->target.is_local();
        return names_local && !info[command->type].transient() ? Job() : job;
    });
    return any;
}

bool Player::each_change() {
    if (saved_.empty()) return false;
    Filter filter = any_filter(primary, true);
    filter.typed = true;
    const std::vector<Change> changes = subject_.changes(filter, random_.of(saved_));
    for (const Change& change : changes) {
        note("changed", change.entity);
        for (const std::optional<int>& value : change.values) note("value", value);
    }
    return !changes.empty();
}

bool Player::batch() {
    using stele::IfAbsent;
    using stele::IfPresent;
    Batch made{any_filter(random_.of(aspects))};
    std::vector<Type> named;
    for (int tries = 0; tries < 5 && named.size() < 3; ++tries) {
        const Type type = random_.one_in(2) ? any_of(components) : any_of(relations);
        if (info[type].aspect != made.filter.aspect || std::ranges::count(named, type) != 0) {
            continue;
        }
        named.push_back(type);
        note("names", type);
        const bool strict = random_.one_in(6);
        if (random_.one_in(3)) {
            made.removals.emplace_back(type, strict ? IfAbsent::fail : IfAbsent::skip);
        } else {
            const IfPresent lenient = random_.one_in(2) ? IfPresent::preserve : IfPresent::replace;
            made.additions.emplace_back(any_part(type), strict ? IfPresent::fail : lenient);
        }
    }
    const std::size_t count = subject_.apply(made);
    note("matched", count);
    return count != 0 && !named.empty();
}

bool Player::truncate(std::size_t kept) {
    const std::size_t count = subject_.truncate(any_filter(random_.of(aspects)), kept);
    note("despawned", count);
    return count != 0;
}

bool Player::despawn_all() {
    const std::size_t count = subject_.despawn_all(any_of(components));
    note("despawned", count);
    return count != 0;
}

} // namespace model
