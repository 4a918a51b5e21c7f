// Whether a `-wal` file belongs to the journal beside it.
//
// The file is as it was before the log's first commit, or SQLite has since copied some of the log
// into it. So the commit that its session row names must be in the log, or be the parent of the
// first. Version 1 has no such row, and is judged by whether the log goes on from its ticks.
#include "journal/file/companions.hpp"

#include "journal/file/log_reader.hpp"

namespace stele::detail {
namespace {

/// The reader is at the log's first commit.
class LogJudge {
  public:
    LogJudge(Database& database, const FileHeader& header, LogReader& log)
        : database_(database), header_(header), log_(log) {}

    Result<bool> belongs_with(const SessionRow& file) {
        bool has_rows = false;
        bool changes_ticks = false;
        for (bool more = true; more;) {
            if (const std::optional<SessionRow>& row = log_.session) {
                if (row->id == file.id) return true;
                if (!has_rows && row->parent == file.id) return is_expected();
                has_rows = true;
            } else if (!has_rows) {
                STELE_LET(const Bytes first, applied(1));
                changes_ticks = log_.has_page(extent_page) || !file_header_in(first).is_journal;
            }
            STELE_LET(more, log_.next_commit());
        }
        // Another program has written to it, which is its own affair unless it is a recorder.
        return !has_rows && !changes_ticks &&
               (header_.in_wal_mode || file.has(SessionRow::unannounced));
    }

    /// For a file without a session row.
    Result<bool> belongs() {
        if (!is_expected()) return false;
        if (log_.session && log_.session->has(SessionRow::first)) return follows_parent();
        if (log_.session && header_.is_journal && header_.version == 1) return false;
        STELE_LET(const auto span, raw_span([&](std::uint64_t number) { return own(number); }));
        for (bool first = true, more = true; more; first = false) {
            STELE_LET(const auto now, applied_span());
            // The file is as it was before the first commit, or as it was after this one.
            if (first || now == span) {
                STELE_LET(const bool fits, goes_on_from(span, now));
                if (fits) return true;
            }
            STELE_LET(more, log_.next_commit());
        }
        return false;
    }

  private:
    /// Whether the file's header allows for this log.
    [[nodiscard]] bool is_expected() const {
        return header_.in_wal_mode || !header_.is_journal ||
               (log_.session && log_.session->has(SessionRow::unannounced));
    }

    Result<Bytes> own(std::uint64_t number) {
        return read_page(database_, header_.page_size, number);
    }
    Result<Bytes> applied(std::uint64_t number) {
        return log_.has_page(number) ? log_.page(number) : own(number);
    }
    Result<std::optional<TickRange>> applied_span() {
        return raw_span([&](std::uint64_t number) { return applied(number); });
    }
    Result<std::optional<std::uint64_t>> applied_hash(Tick tick) {
        return raw_hash([&](std::uint64_t number) { return applied(number); }, tick);
    }

    Result<bool> follows_parent() {
        const CommitId parent = log_.session->parent;
        STELE_LET(const auto span, applied_span());
        if (!span || span->end != parent.number) return false;
        if (span->empty()) return true;
        STELE_LET(const auto hash, applied_hash(span->end - 1));
        return hash == parent.token;
    }

    /// Whether the file and the log have all pages between them.
    Result<bool> has_all_pages() {
        // SQLite never writes the page with the bytes that it locks.
        const std::uint64_t locked = 0x4000'0000 / header_.page_size + 1;
        STELE_LET(const std::uint64_t size, database_.file_size());
        const std::uint64_t had = std::max(size / header_.page_size, header_.pages);
        for (std::uint64_t number = had + 1; number <= log_.pages; ++number) {
            if (!log_.has_page(number) && number != locked) return false;
        }
        return true;
    }

    /// `span` is the file's, and `now` what the commits so far make of it.
    Result<bool> goes_on_from(std::optional<TickRange> span, std::optional<TickRange> now) {
        STELE_LET(const bool whole, has_all_pages());
        if (!whole || !now) return false;
        if (now->empty() || !span) return true;
        // The last tick that both have must be the same, or else the first must be there.
        const Tick tick = span->empty() ? now->first : std::min(span->end, now->end) - 1;
        if (!span->empty() && (tick < span->first || tick < now->first)) return false;
        STELE_LET(const auto before,
                  raw_hash([&](std::uint64_t number) { return own(number); }, tick));
        STELE_LET(const auto after, applied_hash(tick));
        return span->empty() ? after.has_value() : !before || before == after;
    }

    Database& database_;
    const FileHeader& header_;
    LogReader& log_;
};

/// A log has no commit for a moment when SQLite begins it again.
Result<Companion> judge_blank_log(LogReader& log, const FileHeader& header,
                                  const SessionRow* session) {
    if (session == nullptr || !session->has(SessionRow::open)) return Companion::none;
    // One commit may have been cut off. Any more mean that damage hides them.
    CommitId last = session->id;
    last.number += log.has_sound_header() ? 1U : 0U;
    STELE_LET(const bool hides_commits, log.has_frame_after(last, header.page_size));
    if (hides_commits) return Companion::stray;
    return log.was_restarted() ? Companion::own : Companion::none;
}

} // namespace

Result<std::size_t> log_page_size(const Database& database) {
    STELE_LET(const LogReader log, LogReader::open(database));
    return log.page_size();
}

Result<Companion> judge_log(Database& database, const FileHeader& header,
                            const SessionRow* session) {
    STELE_LET(LogReader log, LogReader::open(database));
    STELE_LET(const bool has_commit, log.next_commit());
    if (!has_commit) return judge_blank_log(log, header, session);
    STELE_LET(const std::uint64_t size, database.file_size());
    if (size == 0 || log.page_size() != header.page_size) return Companion::stray;
    LogJudge judge(database, header, log);
    STELE_LET(const bool own, session != nullptr ? judge.belongs_with(*session) : judge.belongs());
    return own ? Companion::own : Companion::stray;
}

} // namespace stele::detail
