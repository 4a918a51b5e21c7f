#pragma once

#include "format/binary/wire.hpp"

#include <array>
#include <utility>

namespace stele::detail {

/// Applies the runs of pages in the form `sparse`. Their bytes are seldom in the cache, so each run
/// asks for its memory and waits until several later ones have, also of other pages.
class XorRuns {
  public:
    /// Takes one page's runs. The page and the directory must last until `finish`.
    void read(WireReader& directory, std::span<std::byte> page) {
        // Copies can stay in registers while bytes are written.
        WireReader in = directory;
        std::size_t count = count_;
        while (const std::size_t length = in.short_number(page.size())) {
            page = page.subspan(in.short_number(page.size() - length));
            STELE_DETAIL_PREFETCH(page.data());
            const bool as_word = length <= 8 && page.size() >= 8 && in.left() >= 8;
            const ByteView changes = in.bytes(length);
            Run& oldest = waiting_[count++ % waiting_.size()];
            oldest.apply();
            // Field by field, since a copy of a whole `Run` waits for the stores that made it.
            oldest.place = page.data();
            oldest.changes = changes.data();
            oldest.length = changes.size();
            oldest.as_word = as_word;
            page = page.subspan(length);
        }
        count_ = count;
        directory = in;
    }

    void finish() {
        for (Run& run : waiting_) std::exchange(run, {}).apply();
    }

  private:
    struct Run {
        std::byte* place = nullptr;
        const std::byte* changes = nullptr;
        std::size_t length = 0;
        /// Whether it fits a word, and a whole word can be read on both sides.
        bool as_word = false;

        void apply() const {
            if (!as_word) {
                for (std::size_t i = 0; i < length; ++i) place[i] ^= changes[i];
                return;
            }
            // Most runs are a few bytes of one number, and a loop over those is mispredicted.
            const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * length);
            store_as(place,
                     load_as<std::uint64_t>(place) ^ (load_as<std::uint64_t>(changes) & mask));
        }
    };

    std::array<Run, 32> waiting_{};
    std::size_t count_ = 0;
};

} // namespace stele::detail
