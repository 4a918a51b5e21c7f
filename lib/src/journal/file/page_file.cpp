#include "journal/file/page_file.hpp"

#include "journal/file/companions.hpp"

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
    STELE_LET(log_, LogReader::open(file_));
    if (!log_->has_sound_header()) return {};
    set_page_size(log_->page_size());
    for (bool more = true; more;) {
        STELE_LET(more, log_->next_commit());
    }
    if (log_->pages == 0) return {};
    count_ = static_cast<std::uint32_t>(std::min<std::uint64_t>(
        {log_->pages, INT32_MAX, std::max<std::uint64_t>(count_, log_->last_page())}));
    return {};
}

Result<Bytes> PageFile::page(std::uint32_t number) {
    if (log_ && log_->has_page(number)) {
        STELE_LET(Bytes bytes, log_->page(number));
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
