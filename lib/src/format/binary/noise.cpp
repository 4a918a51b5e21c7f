// Whether a block is worth a search for matches.
//
// The top bytes of measured floats take a few values in no order. zstd finds chance matches all
// over such a plane, which takes most of the time of a save and gives more bytes than entropy
// coding alone.
#include "format/binary/group.hpp"
#include "snapshot/pages/hash.hpp"

namespace stele::detail {
namespace {

/// A repeat of this many bytes is no chance.
constexpr std::size_t phrase_size = 32;
/// The phrase at every multiple of this is remembered. So of this many phrases in a row that repeat
/// earlier bytes, one is known.
constexpr std::size_t phrase_step = 128;
constexpr std::size_t probe_step = 32768;
constexpr std::size_t table_size = 32768;

bool is_run(const std::byte* phrase) { return same_bytes(phrase, phrase + 1, phrase_size - 1); }

} // namespace

bool is_noise(ByteView planes) {
    std::vector<std::uint32_t> known(table_size);
    const auto entry_of = [&](std::size_t at) {
        const std::uint64_t hash = hash_bytes(planes.subspan(at, phrase_size));
        return std::pair(&known[hash % table_size], static_cast<std::uint32_t>(hash >> 32));
    };
    std::size_t probes = 0;
    std::size_t without_runs = 0;
    std::size_t remembered = 0;
    for (std::size_t probe = probe_step / 2; probe + phrase_step + phrase_size <= planes.size();
         probe += probe_step) {
        for (; remembered < probe; remembered += phrase_step) {
            const auto [entry, print] = entry_of(remembered);
            *entry = print;
        }
        bool has_run = false;
        for (std::size_t at = probe; at < probe + phrase_step; ++at) {
            if (is_run(&planes[at])) {
                has_run = true;
            } else if (const auto [entry, print] = entry_of(at); *entry == print) {
                return false;
            }
        }
        ++probes;
        without_runs += has_run ? 0 : 1;
    }
    // A repeat between two probes is missed, which matters unless there is much noise to store.
    return without_runs * 8 > probes;
}

} // namespace stele::detail
