#include "world/threats.hpp"

namespace stele::detail {
namespace {

bool threatens(const Command& command) {
    if (command.puts()) return command.type->declared->options.exclusive;
    return command.type != nullptr && command.op != Command::Op::move;
}

} // namespace

void Threats::flag(LiveType& type) {
    if (!std::exchange(type.threatened, true)) flagged_.push_back(&type);
}

void Threats::note(const Command& command) {
    if (threatens(command)) flag(*command.type);
}

void Threats::note_all(LiveType& type, Entity entity) {
    flag(type);
    keys_.emplace(&type, entity, Entity());
}

bool Threats::against(const Command& put, const Queue& queue) {
    if (!put.type->threatened) return false;
    for (const Command& command : queue.commands().subspan(indexed_)) {
        if (!threatens(command)) continue;
        keys_.emplace(command.type, command.entity, command.puts() ? Entity() : command.target);
    }
    indexed_ = queue.commands().size();
    for (const Entity entity : {put.entity, Entity()}) {
        for (const Entity target : {put.target, Entity()}) {
            if (keys_.contains({put.type, entity, target})) return true;
        }
    }
    return false;
}

void Threats::clear() {
    for (LiveType* type : flagged_) type->threatened = false;
    flagged_.clear();
    keys_.clear();
    indexed_ = 0;
}

} // namespace stele::detail
