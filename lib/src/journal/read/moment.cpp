#include "journal/read/moment.hpp"

#include "journal/sqlite/raw_pages.hpp"

namespace stele::detail {
namespace {

constexpr int most_unlocked_reads = 5;

/// A number that changes with the file. Nothing if a long transaction can hold nobody up.
Result<std::optional<std::uint64_t>> version_at_rest(JournalFile& file) {
    Database& database = file.database;
    std::optional<std::uint64_t> version;
    if (file.writer || database.in_transaction() || database.file_name().empty()) return version;
    STELE_TRY(database.reading([&]() -> Result<void> {
        // This takes the lock, under which the header is whole.
        STELE_LET(const bool uses_log, database.uses_log());
        STELE_LET(const FileHeader header, read_file_header(database));
        if (!uses_log) version = header.change_count;
        return {};
    }));
    return version;
}

} // namespace

Result<void> at_one_moment(const JournalReader& source,
                           FunctionRef<Result<void>(JournalReader&)> work) {
    const auto in_transaction = [&](std::shared_ptr<JournalFile> file) {
        JournalReader reader(std::move(file));
        return reader.file().database.reading([&] { return work(reader); });
    };
    JournalFile& file = source.file();
    if (file.writer) STELE_TRY(file.writer->drain());
    STELE_LET(std::optional<std::uint64_t> version, version_at_rest(file));
    for (int reads = 0; version; ++reads) {
        if (reads == most_unlocked_reads) {
            return Error(ErrorCode::stale, "it kept changing while it was read; try again");
        }
        Result<Database> unlocked =
            Database::open(file.database.file_name(), Database::Access::read_immutable);
        if (file.database.has_moved()) break;
        STELE_TRY(unlocked);
        Result<void> outcome = in_transaction(
            std::make_shared<JournalFile>(file.path, file.options, std::move(*unlocked)));
        STELE_LET(const std::optional<std::uint64_t> after, version_at_rest(file));
        if (std::exchange(version, after) == after) return outcome;
    }
    return in_transaction(source.shared_file());
}

} // namespace stele::detail
