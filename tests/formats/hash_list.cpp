#include "formats/hash_list.hpp"

namespace test::formats {

HashList::HashList(std::filesystem::path folder) : folder_(std::move(folder)) {
    std::filesystem::create_directories(folder_);
}

stele::Snapshot HashList::keep(const std::string& name, const stele::Snapshot& world) {
    stele::save(world, path(name)).value();
    list(name, world.hash());
    return *stele::load(path(name));
}

void HashList::list_journal(const std::string& name) {
    const stele::Journal journal = *stele::Journal::open(path(name), {.read_only = true});
    for (const stele::TickRange range : *journal.ranges()) {
        for (stele::Tick tick = range.first; tick < range.end; ++tick) {
            const stele::TickInfo info = *journal.info(tick);
            if (!info.has_world) continue;
            const std::string place = name + '@' + std::to_string(tick);
            list(place, info.hash);
            for (const stele::Checkpoint& checkpoint : *journal.checkpoints(tick)) {
                if (checkpoint.world) list(place + ':' + checkpoint.label, checkpoint.hash);
            }
        }
    }
}

void HashList::write() const { stele::save_text(lines_, path("hashes.txt")).value(); }

void HashList::list(const std::string& name, std::uint64_t hash) {
    lines_ += stele::to_hex(hash) + ' ' + name + '\n';
}

} // namespace test::formats
