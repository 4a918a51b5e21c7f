#include "fuzz/program/mutate.hpp"
#include "fuzz/repair.hpp"

namespace fuzz {

std::string mutate_pieces(std::string_view input, std::minstd_rand& random) {
    std::vector<std::string_view> pieces = pieces_of(input);
    const auto any = [&] {
        return pieces.begin() + static_cast<std::ptrdiff_t>(random() % pieces.size());
    };
    const auto piece = any();
    std::string changed(*piece);
    // A block's directory is at its start.
    const std::size_t reach = std::min(changed.size(), std::size_t{16} << random() % 10);
    const auto choice = random() % 16;
    if (choice == 0) {
        pieces.erase(piece);
    } else if (choice == 1) {
        pieces.insert(any(), changed);
    } else if (choice == 2) {
        std::iter_swap(piece, any());
    } else if (choice < 9 && reach != 0) {
        // Most numbers are counts, positions and kinds.
        const auto small = static_cast<int>(random() % 22);
        char& byte = changed[random() % reach];
        byte = static_cast<char>(choice % 2 == 0 ? small : byte + small % 5 - 2);
        *piece = changed;
    } else {
        std::string start = changed.substr(0, reach) + std::string(32, '\0');
        start.resize(
            LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(start.data()), reach, start.size()));
        *piece = changed.replace(0, reach, start);
    }
    std::string joined;
    for (const std::string_view next : pieces) joined.append(separator).append(next);
    return joined.erase(0, separator.size());
}

} // namespace fuzz
