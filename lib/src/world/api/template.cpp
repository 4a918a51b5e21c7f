#include <stele/template.hpp>

#include "world/commands/owned_parts.hpp"
#include "world/core/core.hpp"

namespace stele {

using namespace detail;

namespace {

bool overrides(const Part& later, const Part& earlier) {
    if (later.type != earlier.type) return false;
    return later.target == nullptr || live(*later.type).declared->options.exclusive ||
           (later.stride == 0 && *later.target == *earlier.target);
}

} // namespace

Template::Template(World& world) : world_(&core_of(world)) {}

Template& Template::set_value(std::string_view component, const Value& value) {
    keep(owned_value(world_->named_type(Role::component, component), value));
    return *this;
}

Template& Template::set_pair(std::string_view relation, Entity target,
                             const std::optional<Value>& payload) {
    keep(owned_pair(world_->named_type(Role::relation, relation), target, payload));
    return *this;
}

void Template::keep(OwnedPart part) {
    const auto same = std::ranges::find_if(
        parts_, [&](const OwnedPart& owned) { return overrides(part.part, owned.part); });
    (same == parts_.end() ? parts_.emplace_back() : *same) = std::move(part);
}

bool Template::has_room(std::size_t count) const {
    return core_of(*world_).storage.has_room(count, ids_);
}

bool Template::spawn_into(std::span<Entity> spawned, std::span<const Part> more) const {
    Core& core = core_of(*world_);
    const ScratchRef lists = core.scratch.acquire();
    std::vector<ObjectArray> made;
    // The caller's own parts go first, so that their payloads win over the template's.
    lists->parts.assign(more.begin(), more.end());
    for (const OwnedPart& owned : parts_) {
        const auto wins = [&](const Part& part) { return overrides(part, owned.part); };
        if (std::ranges::none_of(more, wins)) {
            lists->parts.push_back(ready_part(owned, spawned.size(), made));
        }
    }
    return core.commands.issue_spawn(spawned, lists->parts, ids_);
}

} // namespace stele
