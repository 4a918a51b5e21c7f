#include "journal/page_file.hpp"

#include "format/signatures.hpp"
#include "journal/companions.hpp"

#include <algorithm>
#include <array>

namespace stele::detail {
namespace {

constexpr std::size_t smallest_page = 512;
constexpr std::size_t largest_page = 65536;
constexpr std::size_t sampled_bytes = std::size_t{2} << 20;
/// SQLite leaves the page with this byte unused.
constexpr std::size_t lock_byte = std::size_t{1} << 30;

std::uint32_t word_at(ByteView bytes, std::size_t at) {
    return static_cast<std::uint32_t>(big_endian(bytes.subspan(at, 4)));
}

/// It runs through the log's header and all of its frames.
struct RunningChecksum {
    bool big_endian_words = false;
    std::uint32_t first = 0;
    std::uint32_t second = 0;

    void add(ByteView bytes) {
        const auto word = [&](std::size_t at) {
            return big_endian_words ? word_at(bytes, at) : load_as<std::uint32_t>(&bytes[at]);
        };
        for (std::size_t at = 0; at < bytes.size(); at += 8) {
            first += word(at) + second;
            second += word(at + 4) + first;
        }
    }
    [[nodiscard]] bool is_at(ByteView bytes, std::size_t at) const {
        return word_at(bytes, at) == first && word_at(bytes, at + 4) == second;
    }
};

} // namespace

Result<PageFile> PageFile::open(const Path& path) {
    STELE_LET(Database file, Database::open(path, Database::Access::read));
    STELE_LET(const std::uint64_t size, file.file_size());
    PageFile pages(std::move(file), size);
    STELE_TRY(pages.find_page_size());
    return pages;
}

void PageFile::set_page_size(std::size_t page_size) {
    page_size_ = page_size;
    count_ = page_size == 0 ? 0
                            : static_cast<std::uint32_t>(std::min<std::uint64_t>(
                                  (size_ + page_size - 1) / page_size, INT32_MAX));
}

Result<void> PageFile::find_page_size() {
    std::size_t best = 0;
    std::size_t most_leaves = 0;
    for (std::size_t size = smallest_page; size <= largest_page; size *= 2) {
        set_page_size(size);
        std::size_t leaves = 0;
        for (const std::uint32_t number : sample()) {
            STELE_LET(const Bytes bytes, page(number));
            if (is_whole_leaf(bytes)) ++leaves;
        }
        if (leaves > most_leaves) best = size;
        most_leaves = std::max(most_leaves, leaves);
    }
    set_page_size(best);
    return {};
}

std::vector<std::uint32_t> PageFile::sample() const {
    std::vector<std::uint32_t> numbers;
    for (std::uint32_t number = 2; number <= count_; ++number) {
        numbers.push_back(number);
        const auto each_end = static_cast<std::uint32_t>(sampled_bytes / page_size_);
        if (number == each_end) number = std::max(number, count_ - each_end);
    }
    return numbers;
}

Result<bool> PageFile::add_own_log() {
    STELE_LET(const Companions companions, judge_companions(file_));
    if (companions.log == Companion::own) STELE_TRY(add_log());
    return !companions.log_is_missing;
}

Result<void> PageFile::add_log() {
    constexpr std::size_t frame_header = 24;
    STELE_LET(log_, SideFile::open(path_beside(file_, "-wal")));
    STELE_LET(const Bytes start, log_.read(0, 32));
    if (!text_of(start).starts_with(wal_signature)) return {};
    RunningChecksum sum{(word_at(start, 0) & 1) != 0};
    sum.add(ByteView(start).first(24));
    const std::size_t size = word_at(start, 8);
    if (!sum.is_at(start, 24) || !is_page_size(size)) return {};
    set_page_size(size);
    const std::uint32_t in_file = count_;
    std::vector<std::pair<std::uint32_t, std::uint64_t>> uncommitted;
    for (std::uint64_t at = start.size();; at += frame_header + size) {
        STELE_LET(const Bytes frame, log_.read(at, frame_header + size));
        if (frame.empty()) break;
        sum.add(ByteView(frame).first(8));
        sum.add(ByteView(frame).subspan(frame_header));
        if (!sum.is_at(frame, 16) || !same_bytes(&frame[8], &start[16], 8)) break;
        uncommitted.emplace_back(word_at(frame, 0), at + frame_header);
        const std::uint32_t pages = word_at(frame, 4);
        if (pages == 0) continue;
        for (const auto& [number, place] : uncommitted) logged_[number] = place;
        uncommitted.clear();
        // A rewind shortens the database at once, but the file only at the next checkpoint.
        logged_.erase(logged_.upper_bound(pages), logged_.end());
        count_ = std::min<std::uint32_t>(pages, INT32_MAX);
    }
    count_ = std::min(count_, std::max(in_file, logged_.empty() ? 0 : logged_.rbegin()->first));
    return {};
}

Result<Bytes> PageFile::page(std::uint32_t number) {
    if (const auto logged = logged_.find(number); logged != logged_.end()) {
        STELE_LET(Bytes bytes, log_.read(logged->second, page_size_));
        bytes.resize(page_size_);
        return bytes;
    }
    const std::uint64_t at = std::min(std::uint64_t{number - 1} * page_size_, size_);
    const auto held = static_cast<std::size_t>(std::min<std::uint64_t>(page_size_, size_ - at));
    STELE_LET(Bytes bytes, file_.file_bytes(at, held));
    bytes.resize(page_size_);
    return bytes;
}

Result<Bytes> PageFile::record(const LeafCell& cell) {
    if (cell.size / page_size_ > count_) return Bytes();
    Bytes bytes(cell.start.begin(), cell.start.end());
    for (std::uint32_t next = cell.overflow; bytes.size() < cell.size;) {
        if (next < 2 || next > count_ || ++overflow_reads_ / 8 > count_) return Bytes();
        STELE_LET(const Bytes part, page(next));
        next = word_at(part, 0);
        const std::uint64_t size =
            std::min<std::uint64_t>(page_size_ - 4, cell.size - bytes.size());
        append(bytes, ByteView(part).subspan(4, static_cast<std::size_t>(size)));
    }
    return bytes;
}

Result<std::vector<std::uint8_t>> PageFile::free_votes() {
    std::vector<std::uint8_t> votes(std::size_t{count_} + 1);
    if (count_ == 0) return votes;
    STELE_TRY(vote_by_free_list(votes));
    STELE_TRY(vote_by_pointer_map(votes));
    return votes;
}

Result<void> PageFile::vote_by_free_list(std::vector<std::uint8_t>& votes) {
    STELE_LET(const Bytes first, page(1));
    if (word_at(first, 36) == 0) return {};
    for (std::uint32_t next = word_at(first, 32);
         next >= 2 && next <= count_ && votes[next] == 0;) {
        STELE_LET(const Bytes trunk, page(next));
        const std::size_t listed = word_at(trunk, 4);
        if (listed > page_size_ / 4 - 2) break;
        votes[next] = 1;
        for (std::size_t i = 0; i < listed; ++i) {
            if (const std::uint32_t leaf = word_at(trunk, 8 + 4 * i); leaf <= count_) {
                votes[leaf] = 1;
            }
        }
        next = word_at(trunk, 0);
    }
    return {};
}

Result<void> PageFile::vote_by_pointer_map(std::vector<std::uint8_t>& votes) {
    constexpr std::array<std::byte, 5> free_entry{std::byte{2}};
    const std::size_t entries = page_size_ / free_entry.size();
    for (std::size_t first = 2; first < count_; first += entries + 1) {
        const std::size_t map = first == lock_byte / page_size_ + 1 ? first + 1 : first;
        STELE_LET(const Bytes bytes, page(static_cast<std::uint32_t>(map)));
        for (std::size_t number = map + 1; number <= first + entries && number <= count_;
             ++number) {
            const std::byte* entry = &bytes[(number - map - 1) * free_entry.size()];
            if (same_bytes(entry, free_entry.data(), free_entry.size())) ++votes[number];
        }
    }
    return {};
}

} // namespace stele::detail
