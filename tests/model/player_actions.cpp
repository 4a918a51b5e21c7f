// The operations that need no query.
#include "model/player.hpp"

#include <algorithm>

namespace model {

bool Player::spawn(Spawn::Form form, bool local, Via via) {
    const Entities spawned = subject_.spawn(any_spawn(form, local), via);
    if (!spawned.empty()) focus_ = recent_[random_.below(recent_.size())] = spawned.back();
    return note_all("spawned", spawned);
}

bool Player::issue(const Command& command, Via via) {
    note("op", static_cast<std::uint64_t>(command.op));
    note(info[command.type].name, command.entity);
    note("target", command.target);
    const std::size_t answer =
        command.op < Op::edit ? subject_.issue(command, via) : subject_.edit(command);
    note("answer", answer);
    return answer != 0 && answer != queued;
}

bool Player::change(Op op, std::span<const Type> types) {
    const Command command = any_command(op, any_of(types));
    const bool done = issue(command) && command.op == op;
    if (op == Op::add) {
        ++pair_counts_[command.type].ran;
        if (done) ++pair_counts_[command.type].effective;
    }
    return done;
}

bool Player::add_many_pairs() {
    const Type type = hub_relation_ = random_.one_in(3) ? likes : any_of(relations);
    const bool from_hub = !setup_.options[type].exclusive && random_.one_in(2);
    const Entity hub = hub_ = entity_for(type);
    bool any = false;
    for (std::size_t left = setup_.roomy ? 250 : 5; left != 0; --left) {
        const Entity other = entity_for(type);
        const Part pair{type, any_datum(type, info[type].late), from_hub ? other : hub};
        any = issue({pair, Op::add, from_hub ? hub : other, {}, info[type].late}) || any;
    }
    return any;
}

bool Player::change_one_of_many() {
    const Op op = random_.of(std::array{Op::remove, Op::remove, Op::move, Op::despawn});
    const Entities targets = subject_.ask(Question::targets, hub_relation_, hub_);
    const Entities sources = subject_.ask(Question::sources, hub_relation_, hub_);
    const bool from_hub = targets.size() > sources.size();
    if (!from_hub && sources.empty()) return false;
    const Entity other = random_.of(from_hub ? targets : sources);
    if (op == Op::despawn) return issue({{}, op, other});
    Command command = any_command(op, hub_relation_);
    command.entity = from_hub ? hub_ : other;
    command.target = from_hub ? other : hub_;
    return issue(command);
}

bool Player::look() {
    const Entity entity = any_entity();
    note("size", subject_.size());
    note(subject_.alive(entity) ? "alive" : "dead", entity);
    for (const Type type : subject_.types(entity)) {
        const Entities targets =
            info[type].relation ? subject_.ask(Question::targets, type, entity) : Entities(1);
        const Datum datum = subject_.get(type, entity, targets.at(0)).value_or(Datum{-1});
        note(info[type].name, std::optional(datum.n));
        note("length", datum.length);
        note("cache", std::optional(datum.cache));
    }
    const Type relation = any_of(relations);
    for (const Question question : {Question::targets, Question::sources, Question::descendants,
                                    Question::any_sources, Question::ancestors}) {
        if (question == Question::ancestors && !setup_.options[relation].exclusive) continue;
        note_all(info[relation].name, subject_.ask(question, relation, entity));
    }
    return subject_.alive(entity);
}

bool Player::use_lock() {
    // Changes that meet on one entity show whether the last call wins.
    Command last = any_command();
    subject_.locked([&] {
        for (std::size_t left = 1 + random_.below(6); left != 0; --left) {
            if (random_.one_in(3) && last.op >= Op::add && last.op <= Op::remove) {
                last.op = random_.of(std::array{Op::add, Op::set, Op::remove});
                last.datum = any_datum(last.type, last.by_name);
                issue(last);
            } else {
                act();
            }
        }
        react();
    });
    return true;
}

bool Player::use_buffer(bool applying) {
    if (std::exchange(buffering_, true)) return false;
    bool any = false;
    for (std::size_t left = 1 + random_.below(10); left != 0; --left) {
        if (random_.one_in(2)) {
            act();
        } else if (random_.one_in(2)) {
            any = spawn(Spawn::Form::one, random_.one_in(5), Via::buffer) || any;
        } else if (const Command command = any_command();
                   !command.entity.is_local() && !command.target.is_local()) {
            any = issue(command, Via::buffer) || any;
        }
    }
    buffering_ = false;
    subject_.end_buffer(applying);
    return any;
}

bool Player::share() {
    const Type type = any_of(relations);
    std::vector<SharedWrite> writes;
    for (std::size_t left = random_.below(6); left != 0; --left) {
        const Op op =
            random_.of(std::array{Op::add, info[type].tag ? Op::add : Op::set, Op::remove});
        Command command = any_command(op, type);
        command.datum.cache = 0;
        if (info[type].transient() || (!command.entity.is_local() && !command.target.is_local())) {
            writes.push_back({random_.below(30), command});
        }
    }
    subject_.share(type, writes);
    return !writes.empty();
}

bool Player::read(bool all) {
    const std::size_t reader = any_reader();
    const std::size_t before = trace_.size();
    if (all) {
        subject_.drain(reader, [&](const Notice& event) {
            note(event);
            if (random_.one_in(4)) react();
        });
    }
    for (std::size_t left = all ? 0 : random_.below(setup_.big ? 1500 : 6); left != 0; --left) {
        if (const std::optional<Notice> event = subject_.next(reader)) note(*event);
    }
    return trace_.size() != before;
}

bool Player::observe(Hook hook) {
    std::optional<Type> type;
    if (hook <= Hook::pair && random_.one_in(2)) {
        type = hook == Hook::pair ? any_of(relations) : any_of(components);
    }
    const bool active = random_.one_in(2);
    const auto listener = [this, active, number = operations_](const Notice& notice) {
        note("the observer from operation", number);
        note(notice);
        if (!active) return;
        if (notice.entity) focus_ = notice.entity;
        if (random_.one_in(setup_.roomy ? 200 : 2)) look_up();
        react();
    };
    observers_.push_back(subject_.observe(hook, type, listener));
    return true;
}

bool Player::extend() {
    subject_.extend();
    return !std::exchange(extended_, true);
}

bool Player::snapshot(std::size_t slot, Trip trip) {
    note("hash", subject_.snapshot(slot, trip));
    if (std::ranges::count(saved_, slot) == 0) saved_.push_back(slot);
    return true;
}

bool Player::restore(bool keep_transient) {
    if (depth_ != 1 || saved_.empty()) return false;
    subject_.restore(random_.of(saved_), keep_transient);
    return true;
}

bool Player::keep_references() {
    if (depth_ != 1) return false;
    // An observer could make a structural change.
    fuel_ = 0;
    constexpr std::array referable{armor, bag, burning, burning_pair, likes};
    std::vector<std::function<void(int)>> writers;
    std::vector<std::size_t> taken;
    bool outlived = false;
    for (int left = 16; left != 0; --left) {
        Command command = any_command(Op::edit, any_of(referable));
        const std::size_t choice = random_.below(6);
        if (choice == 0) {
            auto writer = subject_.keep_reference(command.type, command.entity, command.target);
            if (writer) writers.push_back(std::move(writer));
        } else if (choice == 1) {
            snapshot(taken.emplace_back(random_.below(save_slots)), Trip::none);
        } else if (choice == 2 && !taken.empty()) {
            subject_.restore(random_.of(taken), true);
        } else if (choice == 3 && subject_.get(command.type, command.entity, command.target)) {
            command.op = Op::set;
            issue(command);
        } else if (!writers.empty()) {
            random_.of(writers)(command.datum.n);
            look_up();
            outlived = outlived || !taken.empty();
        }
    }
    return outlived;
}

bool Player::reload(Trip trip, bool fresh) {
    if (depth_ != 1) return false;
    const std::size_t slot = random_.below(save_slots);
    snapshot(slot, trip);
    if (fresh) {
        subject_.renew(static_cast<std::uint32_t>(random_.below(1000)));
        observers_.clear();
        // Local handles mean nothing to another world.
        std::ranges::replace_if(recent_, &Entity::is_local, Entity());
        hub_ = focus_ = {};
        living_.clear();
    }
    subject_.restore(slot, random_.one_in(2));
    return true;
}

} // namespace model
