#include "world/commands/pending_writes.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

bool is_being_removed(const LiveType& type, Entity entity) {
    return std::ranges::binary_search(type.being_removed, entity);
}

bool is_shared(const LiveType& type) {
    return type.is_relation() && relation_of(type).sharers != 0;
}

} // namespace

bool has_no_effect(const Storage& storage, const Command& command) {
    if (command.op == Command::Op::clear) return false;
    if (command.op == Command::Op::remove_sources) return !command.target;
    if (!storage.alive(command.entity)) return true;
    if (command.type == nullptr || !command.type->is_relation()) return false;
    if (command.puts()) return !relation_of(*command.type).may_link(command.entity, command.target);
    return command.op != Command::Op::remove_targets && !command.target;
}

std::size_t PendingWrites::cell_of(const Key& key) const {
    auto hash = std::uint64_t{reinterpret_cast<std::uintptr_t>(key.type)};
    for (const Entity entity : {key.entity, key.target}) {
        hash = (hash ^ entity.index()) * 0x9E37'79B9'7F4A'7C15;
    }
    const std::size_t mask = cells_.size() - 1;
    std::size_t at = static_cast<std::size_t>(hash >> 32) & mask;
    while (cells_[at] != 0 && entries_[cells_[at] - 1].key != key) at = (at + 1) & mask;
    return at;
}

const PendingWrites::Entry* PendingWrites::waiting(const Key& key) const {
    const std::size_t number = cells_[cell_of(key)];
    return number == 0 || entries_[number - 1].place < done_ ? nullptr : &entries_[number - 1];
}

const PendingWrites::Entry* PendingWrites::last_change(const Key& key) const {
    if (!key.type->has_entries) return nullptr;
    const Entry* last = nullptr;
    const auto consider = [&](Entity entity, Entity target) {
        const Entry* entry = waiting({key.type, entity, target});
        if (entry == nullptr) return;
        if (last == nullptr || entry->sequence > last->sequence) last = entry;
    };
    consider(key.entity, key.target);
    if (key.type->is_relation()) {
        consider(key.entity, {});
        consider({}, key.target);
        consider({}, {});
    }
    return last;
}

ValueRef PendingWrites::find(const LiveType& type, Entity entity, Entity target) const {
    const ValueRef row = stored(type, entity, target);
    if (type.objects.size() == 0 || is_shared(type)) return row;
    const Entry* change = last_change({&type, entity, target});
    if (change == nullptr) return row;
    if (row.present && change->place < caller_.first_own) {
        const Subject& subject = caller_.subject;
        const bool told = entity == subject.entity &&
                          (subject.goes || change->place < first_of_turn_) &&
                          (subject.type == nullptr || subject.type == &type);
        if (!change->present || told || is_being_removed(type, entity)) return row;
    }
    if (!change->present) return {};
    if (row.present) return change->value == row.object ? row : ValueRef{true, change->value};
    const bool lives = storage_.alive(entity) && (!target || storage_.alive(target));
    return lives ? ValueRef{true, change->value} : ValueRef{};
}

Entity PendingWrites::target(const LiveType& relation, Entity source) const {
    const Entry* replaced = waiting({&relation, source, {}});
    const PairList list = relation_of(relation).pairs(source);
    for (const Entity end : {replaced == nullptr ? Entity() : replaced->successor,
                             list.size == 0 ? Entity() : *list.targets}) {
        if (end && find(relation, source, end).present) return end;
    }
    return {};
}

bool PendingWrites::can_run_now(const Command& put) const {
    const LiveType& type = *put.type;
    return stored(type, put.entity, put.target).present && !is_shared(type) &&
           type.batches_end <= done_ && !is_being_removed(type, put.entity) &&
           last_change({&type, put.entity, put.target}) == nullptr;
}

bool PendingWrites::will_have(const LiveType& type, Entity entity, Entity target) const {
    if (const Entry* change = last_change({&type, entity, target})) return change->present;
    return stored(type, entity, target).present && !is_being_removed(type, entity);
}

void PendingWrites::catch_up() {
    while (indexed_ < queue_.commands().size()) {
        const Command command = queue_.commands()[indexed_];
        const std::size_t place = indexed_++;
        if (place >= done_) note(command, place);
    }
}

void PendingWrites::note(const Command& command, std::size_t place) {
    if (command.op == Command::Op::move || command.op == Command::Op::call) return;
    if (command.puts()) return note_put(command, place);
    if (command.op != Command::Op::spawn) {
        record(command, place);
        return;
    }
    for (const Part& part : command.request().parts) {
        if (part.target == nullptr) continue;
        LiveType* relation = &live(*part.type);
        note_put({Command::Op::add, relation, command.entity, *part.target, part.object}, place);
    }
}

void PendingWrites::note_put(const Command& put, std::size_t place) {
    LiveType& type = *put.type;
    if (has_no_effect(storage_, put) || spawner_.buffer_for(put) != nullptr) return;
    // An earlier despawn of its target will drop the command, so the pair before it stays.
    if (type.declared->options.exclusive && waiting({nullptr, put.target, {}}) != nullptr) return;
    const bool present = will_have(type, put.entity, put.target);
    if (present && put.op == Command::Op::add) return;

    std::byte* home = nullptr;
    if (type.objects.size() != 0 && place >= caller_.first_own && !in_operation() &&
        !is_shared(type)) {
        const ValueRef row = stored(type, put.entity, put.target);
        const ValueRef seen = find(type, put.entity, put.target);
        home = seen.present ? seen.object : row.object;
        // The observers that are still to be told must find the value that goes.
        if (home == row.object && is_being_removed(type, put.entity)) home = nullptr;
        if (home != nullptr && home == row.object) {
            type.is_relation() ? relation_of(type).touch(put.entity, put.target) : row.touch();
        }
    }
    if (!present && type.declared->options.exclusive) {
        const std::size_t dropped = record({Command::Op::remove_targets, &type, put.entity}, place);
        entries_[dropped].successor = put.target;
    }
    const std::size_t entry = record(put, place);
    if (home == nullptr) return;
    void* spare = queue_.allocate_bytes(type.objects.size(), type.objects.alignment());
    const Swap swap{entry, home, entries_[entry].object, static_cast<std::byte*>(spare)};
    swaps_.push_back(swap);
    entries_[entry].value = home;
    swap_objects(swap);
}

std::size_t PendingWrites::record(const Command& change, std::size_t place) {
    const Key key{change.type, change.entity, change.target};
    if (change.type != nullptr) {
        if (KeyChanges* keys = change.type->key_changes) keys->note_queued(change.entity, place);
        flag(*change.type);
    }
    if (entries_.size() * 2 >= cells_.size()) {
        cells_.assign(cells_.size() * 2, 0);
        for (std::size_t i = 0; i < entries_.size(); ++i) {
            cells_[entries_[i].cell = cell_of(entries_[i].key)] = i + 1;
        }
    }
    const std::size_t cell = cell_of(key);
    if (cells_[cell] == 0) {
        entries_.emplace_back();
        cells_[cell] = entries_.size();
    }
    auto* const object = static_cast<std::byte*>(change.object);
    entries_[cells_[cell] - 1] = {key, place, ++sequence_, change.puts(), object, object, cell};
    return cells_[cell] - 1;
}

void PendingWrites::flag(LiveType& type) {
    if (type.has_entries) return;
    flagged_.push_back(&type);
    type.has_entries = true;
    if (type.objects.size() != 0) ++type.pending;
}

void PendingWrites::swap_objects(const Swap& swap) const {
    const ObjectType& type = entries_[swap.entry].key.type->objects;
    // Whatever the type's own functions ask of the world is then in an operation.
    const InternalLock internal(lock_);
    type.relocate(swap.spare, swap.home, 1);
    type.relocate(swap.home, swap.object, 1);
    type.relocate(swap.object, swap.spare, 1);
}

void PendingWrites::undo_swaps() {
    for (; !swaps_.empty(); swaps_.pop_back()) {
        Entry& entry = entries_[swaps_.back().entry];
        // An observer is shown the row if a removal is queued after this value.
        entry.key.type->note_key(entry.key.entity);
        swap_objects(swaps_.back());
        entry.value = entry.object;
    }
}

void PendingWrites::begin_turn(std::size_t place) {
    undo_swaps();
    done_ = place + 1;
    first_of_turn_ = caller_.first_own = queue_.commands().size();
}

void PendingWrites::clear() {
    for (LiveType* type : flagged_) {
        if (type->key_changes != nullptr) type->key_changes->end_queue();
        type->has_entries = false;
        type->batches_end = 0;
        if (type->objects.size() != 0) --type->pending;
    }
    for (const Entry& entry : entries_) cells_[entry.cell] = 0;
    flagged_.clear();
    entries_.clear();
    indexed_ = done_ = first_of_turn_ = caller_.first_own = 0;
}

} // namespace stele::detail
