// Saving into a slot: what becomes of the file that was there, and of the backups.
#include "codec/binary.hpp"
#include "snapshot/hash.hpp"
#include "store/slot_folder.hpp"
#include "types/schema_access.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// Whether all of a save under `old` would load under `now` as it is.
bool needs_no_migration(const Schema& old, const Schema& now) {
    const auto same_version = [&](const Modules::value_type& listed) {
        return SchemaAccess::version_of(now, listed.first) == listed.second;
    };
    const auto same_type = [&](const SchemaEntry& entry) {
        const Declaration* present = now.find(entry.declaration->role, entry.declaration->name);
        return present != nullptr && same_but_for_module(*present, *entry.declaration);
    };
    return old.version() == now.version() && std::ranges::all_of(old.modules(), same_version) &&
           std::ranges::all_of(SchemaAccess::entries(old), same_type);
}

/// How a file stands to the save that is being made.
enum class Standing : std::uint8_t {
    missing,
    damaged,
    current,
    /// It had to be migrated, or would have to be.
    outdated,
    /// Of a newer game or format, or past the limits.
    beyond,
};

struct Judged {
    Standing standing = Standing::missing;
    std::uint64_t checksum = 0;
    /// What its kept file is named for.
    std::uint64_t keepsake = checksum;
};

/// Only decoding finds all damage and all limits. A backup went through that on its way in.
enum class Depth : std::uint8_t { checksums, decoding };

Standing standing_after(const Error& error) {
    return is_damage(error) ? Standing::damaged : Standing::beyond;
}

} // namespace

class SlotFolder::Save {
  public:
    Save(const SlotFolder& folder, const Claim& claim, std::string stem, const Schema& schema,
         SlotFiles found)
        : folder_(folder), claim_(claim), stem_(std::move(stem)), schema_(schema),
          found_(std::move(found)) {}

    Result<void> run(ByteView bytes) {
        const Path own = in_folder(own_file_name(stem_));
        const Result<Judged> old = judge(own, Depth::decoding);
        STELE_TRY(old);
        STELE_TRY(keep_what_matters(own, *old));

        const std::uint64_t checksum = hash_bytes(bytes);
        const bool back_up =
            (old->standing == Standing::current || old->standing == Standing::outdated) &&
            folder_.options_.backups != 0 && old->checksum != checksum;
        const std::uint64_t number = found_.backups.empty() ? 1 : found_.backups.begin()->first + 1;
        const Path backup = in_folder(backup_file_name(stem_, number));
        if (back_up) STELE_TRY(claim_.duplicate(own, backup));
        if (Result<void> replaced = claim_.replace({&bytes, 1}); !replaced) {
            // A rename can be reported as failed and yet have happened.
            const Result<Judged> now = judge(own, Depth::checksums);
            if (back_up && now && now->checksum == old->checksum) {
                (void)folder_.files_.remove(backup);
            }
            return replaced;
        }
        folder_.last_written_.set(stem_, checksum);
        STELE_TRY(claim_.flush_folder());
        prune(back_up ? std::set{old->checksum} : std::set<std::uint64_t>());
        return {};
    }

  private:
    [[nodiscard]] Path in_folder(const std::string& name) const { return folder_.folder_ / name; }

    /// An error only if the file cannot be read.
    Result<Judged> judge(const Path& file, Depth depth) const {
        const Limits& limits = folder_.options_.files.limits;
        Result<Bytes> bytes = read_world_file(folder_.files_, file, limits);
        if (failed_with(bytes, ErrorCode::not_found)) return Judged{};
        const bool too_big = failed_with(bytes, ErrorCode::limit);
        // The start of a file has a checksum that covers the rest.
        if (too_big) bytes = read_start(folder_.files_, file, 4096);
        STELE_TRY(bytes);
        const std::uint64_t checksum = hash_bytes(*bytes);
        if (too_big) return Judged{Standing::beyond, checksum};

        const Result<Header> header = read_checked_header(*bytes, limits);
        if (!header) return Judged{standing_after(header.error()), checksum};
        if (!check_not_newer(*header->schema, schema_) || header->entities > limits.max_entities) {
            return Judged{Standing::beyond, checksum};
        }
        if (depth == Depth::decoding && !folder_.last_written_.is(stem_, checksum)) {
            const Result<Snapshot> world = from_bytes(*bytes, limits);
            if (!world) return Judged{standing_after(world.error()), checksum};
        }
        const Schema& old = *header->schema;
        if (needs_no_migration(old, schema_)) return Judged{Standing::current, checksum};
        // Mods and levels can come and go for ever, so one file is kept for each set of types.
        const bool updated = !check_not_newer(schema_, old);
        return Judged{Standing::outdated, checksum, updated ? checksum : old.fingerprint()};
    }

    /// Puts aside whatever the rotation must not be trusted with.
    Result<void> keep_what_matters(Path file, Judged judged) const {
        if (judged.standing == Standing::damaged) {
            STELE_TRY(claim_.duplicate(file, in_folder(damaged_file_name(stem_))));
        }
        // Then the world that is being saved may have come from a backup.
        for (auto backup = found_.backups.begin();
             judged.standing <= Standing::damaged && backup != found_.backups.end(); ++backup) {
            file = in_folder(backup->second.name);
            const Result<Judged> next = judge(file, Depth::decoding);
            if (!next) return in_file(file, next.error()).within("its backup");
            judged = *next;
        }
        if (judged.standing < Standing::outdated) return {};
        STELE_TRY(claim_.duplicate(file, in_folder(kept_file_name(stem_, judged.keepsake))));
        return folder_.files_.flush_folder(folder_.folder_);
    }

    /// Only good and distinct backups count, and one that is not understood stays. The save has
    /// succeeded by now, so a failure here only leaves more for the next.
    void prune(std::set<std::uint64_t> good) const {
        for (const auto& [number, entry] : found_.backups) {
            const Result<Judged> judged = judge(in_folder(entry.name), Depth::checksums);
            if (!judged || judged->standing == Standing::beyond) continue;
            const bool stays = judged->standing > Standing::damaged &&
                               good.size() < folder_.options_.backups &&
                               good.insert(judged->checksum).second;
            if (!stays) (void)folder_.files_.remove(in_folder(entry.name));
        }
    }

    const SlotFolder& folder_;
    const Claim& claim_;
    std::string stem_;
    const Schema& schema_;
    /// As they were before this save.
    SlotFiles found_;
};

Result<void> SlotFolder::save(std::string_view slot, const Snapshot& snapshot) const {
    const std::string stem = stem_of(slot);
    const Path own = path(slot);
    const auto write = [&]() -> Result<void> {
        Metadata metadata = snapshot.metadata();
        if (is_cut_stem(stem)) metadata[std::string(slot_name_key)] = slot;
        const Result<Bytes> bytes = encode_whole(snapshot.with_metadata(std::move(metadata)),
                                                 options_.files.limits, options_.files.threads);
        STELE_TRY(bytes);
        STELE_TRY(files_.make_folder(folder_));
        const Result<Claim> claim = Claim::take(files_, own, options_.files.lock_wait);
        STELE_TRY(claim);
        // Only for its checks: a symbolic link is replaced, so that a slot stays in its folder.
        STELE_TRY(files_.destination(own));
        STELE_TRY(check_replaceable(files_, own));
        const auto all = entries();
        STELE_TRY(all);
        claim->clear_stale(*all);
        return Save(*this, *claim, stem, snapshot.schema(), sort_into_slots(*all)[stem])
            .run(*bytes);
    };
    return in_file(own, write());
}

} // namespace stele::detail
