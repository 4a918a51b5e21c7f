// Saving into a slot: what becomes of the file that was there, and of the backups.
#include "format/binary/binary.hpp"
#include "schema/limits.hpp"
#include "schema/schema_access.hpp"
#include "snapshot/pages/hash.hpp"
#include "store/replaceable.hpp"
#include "store/slot_folder.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

bool is_unchanged_in(const Schema& now, const Declaration& type) {
    const Declaration* present = now.find(type.role, type.name);
    return present != nullptr && same_but_for_module(*present, type);
}

/// Whether all of a save under `old` would load under `now` as it is.
bool needs_no_migration(const Schema& old, const Schema& now) {
    const auto same_version = [&](const Modules::value_type& listed) {
        return SchemaAccess::version_of(now, listed.first) == listed.second;
    };
    const auto same_type = [&](const SchemaEntry& entry) {
        return is_unchanged_in(now, *entry.declaration);
    };
    return old.version() == now.version() && std::ranges::all_of(old.modules(), same_version) &&
           std::ranges::all_of(SchemaAccess::entries(old), same_type);
}

/// Whether all that `now` lacks or has changed of `old` belongs to modules that it does not have.
bool differs_by_whole_modules(const Schema& old, const Schema& now) {
    return check_not_newer(now, old) &&
           std::ranges::all_of(SchemaAccess::entries(old), [&](const SchemaEntry& entry) {
               return is_unchanged_in(now, *entry.declaration) ||
                      !SchemaAccess::version_of(now, entry.declaration->module);
           });
}

/// Of a save's types, and of all its values whose types `now` lacks or has changed.
std::uint64_t hash_of_changed_types(const Snapshot& old, const Schema& now) {
    std::string listing = cat(old.schema().fingerprint());
    for (const TypeHashes::Entry& type : old.type_hashes().types) {
        if (is_unchanged_in(now, *old.schema().find(type.role, type.name))) continue;
        listing += cat(" ", to_string(type.role), " ", type.name, " ", type.hash);
    }
    return hash_bytes(bytes_of(listing));
}

/// How a file compares with the save that is being made.
enum class FileStatus : std::uint8_t {
    missing,
    damaged,
    current,
    /// It had to be migrated, or would have to be.
    outdated,
    /// Of a newer game or format, or past the limits.
    unsupported,
};

struct CheckedFile {
    FileStatus status = FileStatus::missing;
    std::uint64_t checksum = 0;
    /// Its `unstamped_hash`, if it is current or outdated.
    std::uint64_t contents = 0;
    /// Its world's hash, likewise.
    std::uint64_t world = 0;
    /// Likewise, if it has one.
    std::optional<SaveStamp> stamp{};
    /// What its kept file is named for, if it is kept for its types. Saves with the same one have
    /// the same data to keep.
    std::uint64_t kept_hash = checksum;
};

/// Only decoding finds all damage and all limits. A backup went through that on its way in.
enum class Depth : std::uint8_t { checksums, decoding };

FileStatus status_after(const Error& error) {
    return is_damage(error) ? FileStatus::damaged : FileStatus::unsupported;
}

} // namespace

class SlotFolder::Save {
  public:
    Save(const SlotFolder& folder, const WriteLock& write_lock, std::string stem,
         const Schema& schema, SlotFiles found)
        : folder_(folder), write_lock_(write_lock), stem_(std::move(stem)), schema_(schema),
          own_(folder.in_folder(own_file_name(stem_))), found_(std::move(found)),
          backups_(folder.backups_in_order(found_)), known_(folder.known_->find(stem_)) {}

    /// The stamp in `file` gives way to one with the same `time` and the right place.
    Result<void> run(Pieces file, std::uint64_t time) {
        const Limits& limits = folder_.options_.files.limits;
        STELE_LET(Header header, read_file_header(file.parts[0], limits));
        STELE_LET(const CheckedFile old, inspect(own_, Depth::decoding));
        // A file that does not load can still have a good header.
        const auto recorded = old.stamp ? old.stamp : folder_.read_stamp(own_);
        if (failed_with(recorded, ErrorCode::io)) return recorded.error();
        const std::optional<SaveStamp> old_stamp = recorded ? *recorded : std::nullopt;

        SaveStamp last = old_stamp ? *old_stamp : stamp_by_file_time(time);
        last.number = std::max(last.number, next_number());
        const bool differs =
            old.status > FileStatus::damaged && old.contents != unstamped_hash(header);
        set_stamp(header.metadata, {time, std::max({time, last.order + 1, next_order()}),
                                    last.number + (differs ? 1 : 0)});
        STELE_TRY(check_metadata(header.metadata));
        file.parts[0] = write_file_header(header);
        STELE_TRY(check_file_size(file.size(), limits));
        STELE_LET(const Bytes bytes, std::move(file).joined());

        const KnownSave saved{header.state_hash, hash_bytes(bytes)};
        STELE_TRY(is_unseen(old, header) ? keep(own_, old.checksum) : keep_what_matters(own_, old));
        if (old.status > FileStatus::damaged) STELE_TRY(keep_later_progress(old, old_stamp));
        const bool back_up =
            differs && old.status != FileStatus::unsupported && folder_.options_.backups != 0;
        const Path backup = folder_.in_folder(backup_file_name(stem_, last.number));
        if (back_up) STELE_TRY(old_stamp ? copy(own_, backup) : copy_with_stamp(backup, last));
        if (Result<void> replaced = write_lock_.replace(std::array{ByteView(bytes)}); !replaced) {
            // A rename can be reported as failed and yet have happened.
            const Result<CheckedFile> now = inspect(own_, Depth::checksums);
            if (back_up && now && now->checksum == old.checksum) {
                (void)folder_.files_.remove(backup);
            }
            if (now && now->checksum == saved.checksum) folder_.known_->set(stem_, saved);
            return replaced;
        }
        folder_.known_->set(stem_, saved);
        STELE_TRY(write_lock_.flush_folder());
        // Through a link, that flushed another folder than the new backup's.
        if (back_up && !write_lock_.is_in(folder_.folder_) &&
            !folder_.files_.flush_folder(folder_.folder_)) {
            return {};
        }
        prune(back_up ? std::set{old.contents} : std::set<std::uint64_t>());
        return {};
    }

  private:
    [[nodiscard]] std::uint64_t next_number() const {
        return found_.backups.empty() ? 1 : found_.backups.rbegin()->first + 1;
    }
    [[nodiscard]] std::uint64_t next_order() const {
        return backups_.empty() ? 1 : backups_.front().order + 1;
    }

    /// For an own file that has none. It is taken to follow all of the backups.
    [[nodiscard]] SaveStamp stamp_by_file_time(std::uint64_t now) const {
        const std::uint64_t time = found_.own ? stamp_time(found_.own->modified) : 0;
        return {time, std::max(std::min(time, now), next_order())};
    }

    Result<WriteLock> lock_file(const Path& file) const {
        return WriteLock::take(folder_.files_, file, folder_.options_.files.lock_wait);
    }

    Result<void> copy(const Path& from, const Path& to) const {
        STELE_LET(const WriteLock write_lock, lock_file(to));
        return write_lock.replace_with_copy(from);
    }

    /// Without a stamp, the backup would count as older than all that have one.
    Result<void> copy_with_stamp(const Path& to, const SaveStamp& stamp) const {
        const FileOptions& options = folder_.options_.files;
        STELE_LET(const Snapshot world, stele::load(own_, options));
        Metadata metadata = world.metadata();
        set_stamp(metadata, stamp);
        const Result<Bytes> bytes = encode_whole(world.with_metadata(std::move(metadata)),
                                                 options.limits, {options.threads, options.jobs});
        // The stamp alone can take it past a limit.
        if (!bytes) return copy(own_, to);
        STELE_LET(const WriteLock write_lock, lock_file(to));
        return write_lock.replace(std::array{ByteView(*bytes)}, own_);
    }

    /// An error only if the file cannot be read.
    Result<CheckedFile> inspect(const Path& file, Depth depth) const {
        const Limits& limits = folder_.options_.files.limits;
        Result<Bytes> bytes = read_world_file(folder_.files_, file, limits);
        if (failed_with(bytes, ErrorCode::not_found)) return CheckedFile{};
        const bool too_big = failed_with(bytes, ErrorCode::limit);
        // The start of a file has a checksum that covers the rest.
        if (too_big) bytes = read_start(folder_.files_, file, 4096);
        STELE_TRY(bytes);
        const std::uint64_t checksum = hash_bytes(*bytes);
        if (too_big) return CheckedFile{FileStatus::unsupported, checksum};

        const Result<Header> header = read_checked_header(*bytes, limits);
        if (!header) return CheckedFile{status_after(header.error()), checksum};
        if (!check_not_newer(*header->schema, schema_) || header->entities > limits.max_entities) {
            return CheckedFile{FileStatus::unsupported, checksum};
        }
        const Schema& old = *header->schema;
        const bool current = needs_no_migration(old, schema_);
        CheckedFile checked{current ? FileStatus::current : FileStatus::outdated, checksum,
                            unstamped_hash(*header), header->state_hash,
                            stamp_in(header->metadata)};
        if (depth == Depth::checksums || (current && known_ && known_->checksum == checksum)) {
            return checked;
        }
        const Result<Snapshot> world = from_bytes(*bytes, limits);
        if (!world) return CheckedFile{status_after(world.error()), checksum};
        // Mods can come and go for ever, so the same values of theirs are kept only once.
        if (!current && differs_by_whole_modules(old, schema_)) {
            checked.kept_hash = hash_of_changed_types(*world, schema_);
        }
        return checked;
    }

    /// Whether another machine or program has put a world into the slot since this one last loaded
    /// or saved it. Its order does not matter: progress that was made offline arrives late.
    [[nodiscard]] bool is_unseen(const CheckedFile& own, const Header& next) const {
        return own.status > FileStatus::damaged && known_ && known_->world != own.world &&
               own.world != next.state_hash;
    }

    /// Puts aside whatever the rotation must not be trusted with.
    Result<void> keep_what_matters(Path file, CheckedFile checked) const {
        if (checked.status == FileStatus::damaged) {
            const Path damaged = folder_.in_folder(damaged_file_name(stem_));
            // A player can have given a good save that name.
            const Result<CheckedFile> present = inspect(damaged, Depth::decoding);
            if (!present) return in_file(damaged, present.error()).within("its damaged file");
            if (present->status > FileStatus::damaged) STELE_TRY(keep(damaged, present->checksum));
            STELE_TRY(copy(file, damaged));
        }
        // Then the world that is being saved may have come from a backup.
        for (auto backup = backups_.begin();
             checked.status <= FileStatus::damaged && backup != backups_.end(); ++backup) {
            file = folder_.in_folder(backup->entry.name);
            const Result<CheckedFile> next = inspect(file, Depth::decoding);
            if (!next) return in_file(file, next.error()).within("its backup");
            checked = *next;
        }
        return checked.status < FileStatus::outdated ? Result<void>()
                                                     : keep(file, checked.kept_hash);
    }

    /// A backup that is later than the slot's own file has progress that the game never loaded: an
    /// older save was copied over the slot. The latest good one is kept.
    Result<void> keep_later_progress(const CheckedFile& own,
                                     const std::optional<SaveStamp>& stamp) const {
        for (const SlotBackup& backup : backups_) {
            if (!may_be_later(backup, stamp)) break;
            const Path file = folder_.in_folder(backup.entry.name);
            const Result<CheckedFile> checked = inspect(file, Depth::checksums);
            if (!checked) return in_file(file, checked.error()).within("its backup");
            // A save that failed can have left a backup of the slot's own file.
            const bool same =
                checked->status != FileStatus::unsupported && checked->contents == own.contents;
            if (checked->status > FileStatus::damaged && !same) {
                return keep(file, checked->checksum);
            }
        }
        return {};
    }

    /// A file without a stamp can be of any age, so only between two such do the file times decide.
    [[nodiscard]] bool may_be_later(const SlotBackup& backup,
                                    const std::optional<SaveStamp>& own) const {
        if (own) return backup.order > own->order;
        return backup.order != 0 || (found_.own && backup.entry.modified > found_.own->modified);
    }

    Result<void> keep(const Path& file, std::uint64_t named_for) const {
        const Path kept = folder_.in_folder(kept_file_name(stem_, named_for));
        const Result<CheckedFile> present = inspect(kept, Depth::checksums);
        if (!present) return in_file(kept, present.error()).within("its kept file");
        if (present->status <= FileStatus::damaged) STELE_TRY(copy(file, kept));
        return folder_.files_.flush_folder(folder_.folder_);
    }

    /// Only good and distinct backups count, and one that is not understood stays. The save has
    /// succeeded by now, so a failure here only leaves more for the next.
    void prune(std::set<std::uint64_t> good) const {
        for (const SlotBackup& backup : backups_) {
            if (backup.unread) continue;
            const Path file = folder_.in_folder(backup.entry.name);
            const Result<CheckedFile> checked = inspect(file, Depth::checksums);
            if (!checked || checked->status == FileStatus::unsupported) continue;
            const bool stays = checked->status > FileStatus::damaged &&
                               good.size() < folder_.options_.backups &&
                               good.insert(checked->contents).second;
            if (!stays) (void)folder_.files_.remove(file);
        }
    }

    const SlotFolder& folder_;
    const WriteLock& write_lock_;
    std::string stem_;
    const Schema& schema_;
    Path own_;
    // These are as they were before this save.
    SlotFiles found_;
    std::vector<SlotBackup> backups_;
    std::optional<KnownSave> known_;
};

Result<void> SlotFolder::save(std::string_view slot, const Snapshot& snapshot) const {
    const std::string stem = stem_of(slot);
    const Path own = path(slot);
    const auto write = [&]() -> Result<void> {
        Metadata metadata = snapshot.metadata();
        if (is_cut_stem(stem)) metadata[std::string(slot_name_key)] = slot;
        const std::uint64_t time = stamp_time(std::chrono::system_clock::now());
        set_stamp(metadata, {time, time, 1});
        STELE_LET(Pieces file,
                  encode(snapshot.with_metadata(std::move(metadata)), options_.files.limits,
                         {options_.files.threads, options_.files.jobs}));
        STELE_TRY(files_.make_folder(folder_));
        STELE_LET(const Path target, files_.destination(own));
        if (const std::string name = file_name_of(target);
            !stem_of_file(name).empty() && name != own_file_name(stem_of_file(name))) {
            return Error(ErrorCode::io, "cannot write: it is a link to a backup or a kept file; "
                                        "put a copy of that in its place");
        }
        STELE_LET(const WriteLock write_lock,
                  WriteLock::take(files_, target, options_.files.lock_wait));
        STELE_TRY(check_not_sqlite(files_, own));
        STELE_LET(const auto listed, entries_for(slot));
        clear_stale_locks(files_, folder_, listed);
        return Save(*this, write_lock, stem, snapshot.schema(), FolderFiles(listed).of_slot(slot))
            .run(std::move(file), time);
    };
    return in_file(own, write());
}

} // namespace stele::detail
