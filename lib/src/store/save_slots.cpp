// The public slots: each call takes its turn, and then goes to the folder.
#include <stele/save_slots.hpp>

#include "base/attempt.hpp"
#include "store/slot_folder.hpp"
#include "store/slot_queue.hpp"
#include "world/api/world_ref.hpp"

namespace stele {

using namespace detail;

namespace {

Snapshot with_thumbnail(const Snapshot& snapshot, SaveSlots::Thumbnail thumbnail) {
    if (thumbnail.empty()) return snapshot;
    Metadata metadata = snapshot.metadata();
    metadata[std::string(thumbnail_key)] = text_of(thumbnail);
    return snapshot.with_metadata(std::move(metadata));
}

Result<LoadedSlot> restored(Result<LoadedSlot> loaded, WorldRef world,
                            const RestoreOptions& options) {
    if (loaded) STELE_TRY(in_file(loaded->file, world.restore(loaded->snapshot, options)));
    return loaded;
}

/// The slot whose turn the file waits for.
std::string slot_of_file(const Path& file) {
    const std::string name = file_name_of(file);
    return slot_of(stem_of_file(name)).value_or(name);
}

} // namespace

struct SaveSlots::Parts {
    Parts(Path path, const SlotOptions& options)
        : jobs(options.files.jobs), folder(std::move(path), options) {}

    [[nodiscard]] SlotFolder folder_for(ConstWorldRef world) const {
        return folder.with_jobs(jobs != nullptr ? jobs : jobs_of(world));
    }

    template <class Work> auto now(std::string_view slot, const Work& work) {
        std::optional<decltype(work())> outcome;
        queue.run(stem_of(slot), [&] { outcome = work(); });
        return std::move(*outcome);
    }

    /// No exception can leave the background, so that of a file system becomes an error.
    template <class Work> auto unthrowing(std::string_view slot, const Work& work) const {
        std::optional<decltype(work())> outcome;
        const Result<void> returned = caught_as(ErrorCode::io, [&]() -> Result<void> {
            outcome = work();
            return {};
        });
        if (!returned) outcome = in_file(folder.path(slot), returned.error());
        return std::move(*outcome);
    }

    JobSystem* jobs;
    SlotFolder folder;
    /// The game's job system may not take calls from our thread, and may be gone before it is.
    SlotFolder background = folder.with_jobs(nullptr);
    /// After the folders, so that it is drained first.
    SlotQueue queue;
};

SaveSlots::SaveSlots(std::filesystem::path folder, const SlotOptions& options)
    : parts_(std::make_unique<Parts>(std::move(folder), options)) {}
SaveSlots::SaveSlots(SaveSlots&&) noexcept = default;
SaveSlots& SaveSlots::operator=(SaveSlots&&) noexcept = default;
SaveSlots::~SaveSlots() = default;

SaveSlots::Parts& SaveSlots::parts() const {
    if (parts_ == nullptr) misuse("these slots have been moved from");
    return *parts_;
}

Result<void> SaveSlots::save(std::string_view slot, ConstWorldRef world, Metadata metadata,
                             Thumbnail thumbnail) {
    STELE_LET(const Snapshot captured, in_file(path(slot), snapshot_to_save(world)));
    const Snapshot snapshot =
        with_thumbnail(captured.with_metadata(std::move(metadata)), thumbnail);
    return parts().now(slot, [&] { return parts_->folder_for(world).save(slot, snapshot); });
}

Result<void> SaveSlots::save(std::string_view slot, const Snapshot& snapshot, Thumbnail thumbnail) {
    return parts().now(
        slot, [&] { return parts_->folder.save(slot, with_thumbnail(snapshot, thumbnail)); });
}

Result<LoadedSlot> SaveSlots::load(std::string_view slot) {
    return parts().now(slot, [&] { return parts_->folder.load(slot); });
}

Result<LoadedSlot> SaveSlots::load(std::string_view slot, WorldRef world, RestoreOptions options) {
    const auto read = [&] { return parts_->folder_for(world).load(slot); };
    return restored(parts().now(slot, read), world, options);
}

Result<SlotInfo> SaveSlots::peek_file(const Path& file) const {
    return parts().folder.peek_file(file);
}

Result<LoadedSlot> SaveSlots::load_file(const Path& file) {
    return parts().now(slot_of_file(file), [&] { return parts_->folder.load_file(file); });
}

Result<LoadedSlot> SaveSlots::load_file(const Path& file, WorldRef world, RestoreOptions options) {
    const auto read = [&] { return parts_->folder_for(world).load_file(file); };
    return restored(parts().now(slot_of_file(file), read), world, options);
}

Result<void> SaveSlots::remove_file(const Path& file) {
    return parts().now(slot_of_file(file), [&] { return parts_->folder.remove_file(file); });
}

Result<void> SaveSlots::remove(std::string_view slot) {
    return parts().now(slot, [&] { return parts_->folder.remove(slot); });
}

Result<std::vector<SlotInfo>> SaveSlots::list() const { return parts().folder.list(); }

std::filesystem::path SaveSlots::path(std::string_view slot) const {
    return parts().folder.path(slot);
}

Pending<void> SaveSlots::save_in_background(std::string_view slot, ConstWorldRef world,
                                            Metadata metadata, Thumbnail thumbnail) {
    const Result<Snapshot> captured = in_file(path(slot), snapshot_to_save(world));
    if (captured) {
        return save_in_background(slot, captured->with_metadata(std::move(metadata)), thumbnail);
    }
    // It takes its turn as any failure does, but must not replace a save that is waiting.
    return parts().queue.post(
        stem_of(slot), [refusal = captured.error()]() -> Result<void> { return refusal; }, false);
}

Pending<void> SaveSlots::save_in_background(std::string_view slot, const Snapshot& snapshot,
                                            Thumbnail thumbnail) {
    const auto work = [self = &parts(), name = std::string(slot),
                       saved = with_thumbnail(snapshot, thumbnail)] {
        return self->unthrowing(name, [&] { return self->background.save(name, saved); });
    };
    return parts_->queue.post(stem_of(slot), work, true);
}

Pending<LoadedSlot> SaveSlots::load_in_background(std::string_view slot) {
    Pending<LoadedSlot> pending = PendingAccess::make<LoadedSlot>();
    const auto work = [self = &parts(), name = std::string(slot), pending] {
        PendingAccess::finish(pending,
                              self->unthrowing(name, [&] { return self->background.load(name); }));
        return Result<void>();
    };
    parts_->queue.post(stem_of(slot), work, false);
    return pending;
}

Pending<void> SaveSlots::remove_in_background(std::string_view slot) {
    const auto work = [self = &parts(), name = std::string(slot)] {
        return self->unthrowing(name, [&] { return self->background.remove(name); });
    };
    return parts_->queue.post(stem_of(slot), work, false);
}

Result<void> SaveSlots::finish() { return parts().queue.finish(); }

} // namespace stele
