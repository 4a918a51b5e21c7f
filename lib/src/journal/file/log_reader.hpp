// A `-wal` file, read without SQLite.
#pragma once

#include "journal/file/session_row.hpp"
#include "store/side_file.hpp"

#include <array>

namespace stele::detail {

/// Goes through the commits that SQLite would apply.
class LogReader {
  public:
    static Result<LogReader> open(const Database& database);

    /// 0 if it is no log.
    [[nodiscard]] std::size_t page_size() const;
    /// Whether SQLite has copied all of it into the file, and begun it again.
    [[nodiscard]] bool was_restarted() const { return is_log() && field(12) != 0; }
    [[nodiscard]] bool has_sound_header() const { return sound_header_; }

    /// False after the last.
    Result<bool> next_commit();

    /// Whether a commit so far has written the page, and as what.
    [[nodiscard]] bool has_page(std::uint64_t number) const { return offsets_.contains(number); }
    Result<Bytes> page(std::uint64_t number) {
        return file_.read(offsets_.at(number), page_size());
    }
    [[nodiscard]] std::uint64_t last_page() const {
        return offsets_.empty() ? 0 : offsets_.rbegin()->first;
    }

    /// Whether any frame, sound or not, is of the session of `id` and later than it.
    Result<bool> has_frame_after(CommitId id, std::size_t size);

    /// The row that the last commit wrote, and how many pages the database then had.
    std::optional<SessionRow> session;
    std::uint64_t pages = 0;

  private:
    static constexpr std::size_t header_size = 32;

    LogReader(SideFile file, Bytes header);

    [[nodiscard]] bool is_log() const;
    [[nodiscard]] std::uint64_t field(std::size_t at) const {
        return big_endian(ByteView(header_).subspan(at, 4));
    }
    void add_to_sums(ByteView bytes);
    [[nodiscard]] bool sums_are(ByteView stored) const;

    SideFile file_;
    Bytes header_;
    bool sound_header_ = false;
    std::array<std::uint32_t, 2> sums_{};
    std::uint64_t offset_ = header_size;
    std::map<std::uint64_t, std::uint64_t> offsets_;
};

} // namespace stele::detail
