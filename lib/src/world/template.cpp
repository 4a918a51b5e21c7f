#include <stele/template.hpp>

#include "world/core.hpp"
#include "world/kept_parts.hpp"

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
    keep(kept_value(core_of(*world_), component, value));
    return *this;
}

Template& Template::set_pair(std::string_view relation, Entity target,
                             const std::optional<Value>& payload) {
    keep(kept_pair(core_of(*world_), relation, target, payload));
    return *this;
}

void Template::keep(KeptPart part) {
    const auto same = std::ranges::find_if(
        parts_, [&](const KeptPart& kept) { return overrides(part.part, kept.part); });
    (same == parts_.end() ? parts_.emplace_back() : *same) = std::move(part);
}

bool Template::has_room(std::size_t count) const {
    return core_of(*world_).spawner.has_room(count, ids_);
}

bool Template::spawn_into(std::span<Entity> spawned, std::span<const Part> more) const {
    Core& core = core_of(*world_);
    const Borrowed lists = core.scratch.borrow();
    std::vector<Objects> made;
    // The caller's own parts go first, so that their payloads win over the template's.
    lists->parts.assign(more.begin(), more.end());
    for (const KeptPart& kept : parts_) {
        const auto wins = [&](const Part& part) { return overrides(part, kept.part); };
        if (std::ranges::none_of(more, wins)) {
            lists->parts.push_back(ready_part(kept, spawned.size(), made));
        }
    }
    return core.spawner.spawn(spawned, lists->parts, ids_);
}

} // namespace stele
