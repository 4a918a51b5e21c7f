#include "journal/file/log_reader.hpp"

#include "format/signatures.hpp"
#include "journal/file/companions.hpp"

#include <algorithm>

namespace stele::detail {

namespace {

constexpr std::size_t frame_header_size = 24;

} // namespace

Result<LogReader> LogReader::open(const Database& database) {
    STELE_LET(SideFile file, SideFile::open(path_beside(database, "-wal")));
    STELE_LET(Bytes header, file.read(0, header_size));
    return LogReader(std::move(file), std::move(header));
}

LogReader::LogReader(SideFile file, Bytes header)
    : file_(std::move(file)), header_(std::move(header)) {
    if (page_size() == 0) return;
    add_to_sums(ByteView(header_).first(24));
    sound_header_ = sums_are(ByteView(header_).subspan(24));
}

bool LogReader::is_log() const { return text_of(header_).starts_with(wal_signature); }

std::size_t LogReader::page_size() const {
    return is_log() && is_page_size(field(8)) ? static_cast<std::size_t>(field(8)) : 0;
}

void LogReader::add_to_sums(ByteView bytes) {
    const bool big = field(0) % 2 == 1;
    for (std::size_t at = 0; at < bytes.size(); at += 4) {
        const auto word = big ? static_cast<std::uint32_t>(big_endian(bytes.subspan(at, 4)))
                              : load_as<std::uint32_t>(&bytes[at]);
        sums_[at / 4 % 2] = sums_[0] + sums_[1] + word;
    }
}

bool LogReader::sums_are(ByteView stored) const {
    return sums_[0] == big_endian(stored.first(4)) && sums_[1] == big_endian(stored.last(4));
}

Result<bool> LogReader::next_commit() {
    session.reset();
    std::map<std::uint64_t, std::uint64_t> written;
    while (sound_header_) {
        STELE_LET(const Bytes read, file_.read(offset_, frame_header_size + page_size()));
        const ByteView frame = read;
        if (frame.empty()) break;
        const ByteView bytes = frame.subspan(frame_header_size);
        add_to_sums(frame.first(8));
        add_to_sums(bytes);
        if (!std::ranges::equal(frame.subspan(8, 8), ByteView(header_).subspan(16, 8)) ||
            !sums_are(frame.subspan(16, 8))) {
            break;
        }
        const std::uint64_t number = big_endian(frame.first(4));
        written[number] = offset_ + frame_header_size;
        offset_ += frame.size();
        if (const auto row = session_row_in(bytes, number)) session = row;
        const std::uint64_t size = big_endian(frame.subspan(4, 4));
        if (size == 0) continue;
        pages = size;
        for (const auto& [page_number, offset] : written) offsets_[page_number] = offset;
        // A rewind shortens the database at once, but the file only when the log is copied in.
        offsets_.erase(offsets_.upper_bound(pages), offsets_.end());
        return true;
    }
    return false;
}

Result<bool> LogReader::has_frame_after(CommitId id, std::size_t size) {
    for (std::uint64_t at = header_size;; at += frame_header_size + size) {
        STELE_LET(const Bytes read, file_.read(at, frame_header_size + size));
        const ByteView frame = read;
        if (frame.empty()) return false;
        const auto row =
            session_row_in(frame.subspan(frame_header_size), big_endian(frame.first(4)));
        if (row && row->id.token == id.token && row->id.number > id.number) return true;
    }
}

} // namespace stele::detail
