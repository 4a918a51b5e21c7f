#include "world/threats.hpp"

namespace stele::detail {
namespace {

bool retargets(const Command& command) {
    return command.puts() && command.type->declared->options.exclusive;
}

bool threatens(const Command& command) {
    return command.type != nullptr && command.op != Command::Op::move &&
           (command.op != Command::Op::add || retargets(command));
}

} // namespace

std::size_t Threats::place_of(const Key& key) const {
    auto hash = std::uint64_t{reinterpret_cast<std::uintptr_t>(key.type)};
    for (const Entity entity : {key.entity, key.target}) {
        hash = (hash ^ entity.index()) * 0x9E37'79B9'7F4A'7C15;
    }
    const std::size_t mask = keys_.size() - 1;
    std::size_t at = static_cast<std::size_t>(hash >> 32) & mask;
    while (keys_[at].type != nullptr && keys_[at] != key) at = (at + 1) & mask;
    return at;
}

void Threats::insert(const Key& key) {
    if (taken_.size() * 2 >= keys_.size()) {
        const std::vector<Key> old = std::exchange(keys_, std::vector<Key>(keys_.size() * 2));
        for (std::size_t& at : taken_) {
            const Key& moved = old[at];
            at = place_of(moved);
            keys_[at] = moved;
        }
    }
    const std::size_t at = place_of(key);
    if (std::exchange(keys_[at], key).type == nullptr) taken_.push_back(at);
}

void Threats::flag(LiveType& type) {
    if (!std::exchange(type.threatened, true)) flagged_.push_back(&type);
}

void Threats::note(const Command& command) {
    if (threatens(command)) flag(*command.type);
}

void Threats::note_all(LiveType& type, Entity entity) {
    flag(type);
    insert({&type, entity, {}});
}

bool Threats::against(const Command& put, const Queue& queue) {
    if (!put.type->threatened) return false;
    for (const Command& command : queue.commands().subspan(indexed_)) {
        if (!threatens(command)) continue;
        insert({command.type, command.entity, retargets(command) ? Entity() : command.target});
    }
    indexed_ = queue.commands().size();
    for (const Entity entity : {put.entity, Entity()}) {
        for (const Entity target : {put.target, Entity()}) {
            if (keys_[place_of({put.type, entity, target})].type != nullptr) return true;
        }
    }
    return false;
}

void Threats::clear() {
    for (LiveType* type : flagged_) type->threatened = false;
    for (const std::size_t at : taken_) keys_[at] = {};
    flagged_.clear();
    taken_.clear();
    indexed_ = 0;
}

} // namespace stele::detail
