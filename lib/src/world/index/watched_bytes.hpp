// The bytes of the keys that references may write, and what they were when the indexes last read
// them. While none differs, a look-up needs no mutex.
//
// One thread may fill it again while others compare. It stores only once it has brought the indexes
// up to date, so a reader that finds a new value here also finds those whole.
#pragma once

#include "base/support.hpp"

#include <array>
#include <atomic>

namespace stele::detail {

class WatchedBytes {
  public:
    /// Whether a look-up can use the indexes as they are. If so, it is counted.
    [[nodiscard]] STELE_DETAIL_INLINE bool let_pass(std::uint64_t structure) {
        // This comes first, since a structural change can free the bytes.
        if (structure_.load(std::memory_order_acquire) != structure) return false;
        const std::size_t count = count_.load(std::memory_order_acquire);
        const std::size_t unit = unit_.load(std::memory_order_relaxed);
        const bool same = unit == 16  ? unchanged<std::uint64_t, 2>(count)
                          : unit == 8 ? unchanged<std::uint64_t>(count)
                          : unit == 4 ? unchanged<std::uint32_t>(count)
                                      : unchanged<std::uint8_t>(count);
        const std::size_t left = passes_left_.load(std::memory_order_acquire);
        if (!same || left == 0) return false;
        // Threads may lose one another's counts, which only puts the next audit off.
        if (left != SIZE_MAX) passes_left_.store(left - 1, std::memory_order_release);
        return true;
    }

    /// How many look-ups have passed since it was filled, the first time that this is asked.
    std::size_t take_passed() {
        const std::size_t left = passes_left_.exchange(0, std::memory_order_relaxed);
        const std::size_t given = std::exchange(passes_given_, 0);
        return given > left ? given - left : 0;
    }

    /// Starts to fill it with stretches whose sizes are multiples of `unit`, which is 1, 4, 8
    /// or 16.
    void begin(std::size_t unit) {
        unit_.store(unit, std::memory_order_relaxed);
        filled_ = 0;
    }
    /// False if there is no room.
    bool add(const std::byte* bytes, std::size_t size) {
        const std::size_t unit = unit_.load(std::memory_order_relaxed);
        if (size / unit > words_.size() - filled_) return false;
        for (std::size_t at = 0; at < size; at += unit) {
            const std::uint64_t bits = unit >= 8   ? load_as<std::uint64_t>(bytes + at)
                                       : unit == 4 ? load_as<std::uint32_t>(bytes + at)
                                                   : load_as<std::uint8_t>(bytes + at);
            Word& word = words_[filled_++];
            word.at.store(bytes + at, std::memory_order_relaxed);
            word.bits[0].store(bits, std::memory_order_release);
            if (unit == 16) {
                word.bits[1].store(load_as<std::uint64_t>(bytes + at + 8),
                                   std::memory_order_release);
            }
        }
        return true;
    }
    /// Lets this many look-ups pass, or any number for `SIZE_MAX`.
    void finish(std::uint64_t structure, std::size_t passes) {
        count_.store(filled_, std::memory_order_release);
        structure_.store(structure, std::memory_order_release);
        passes_given_ = passes;
        passes_left_.store(passes, std::memory_order_release);
    }

  private:
    struct Word {
        std::atomic<const std::byte*> at = nullptr;
        std::array<std::atomic<std::uint64_t>, 2> bits{};
    };

    template <class Unit, std::size_t Count = 1>
    [[nodiscard]] STELE_DETAIL_INLINE bool unchanged(std::size_t count) const {
        std::uint64_t differences = 0;
        for (const Word& word : std::span(words_.data(), count)) {
            const std::byte* at = word.at.load(std::memory_order_relaxed);
            for (std::size_t i = 0; i < Count; ++i) {
                differences |= word.bits[i].load(std::memory_order_acquire) ^
                               load_as<Unit>(at + i * sizeof(Unit));
            }
        }
        return differences == 0;
    }

    std::atomic<std::uint64_t> structure_ = 0;
    std::atomic<std::size_t> count_ = 0;
    std::atomic<std::size_t> unit_ = 1;
    std::atomic<std::size_t> passes_left_ = 0;
    std::size_t passes_given_ = 0;
    std::size_t filled_ = 0;
    std::array<Word, 192> words_;
};

} // namespace stele::detail
