// `apply_delta`. The first piece is a byte for a story, one for the moment of it that is the base,
// and the new header if there is one. The others are those of delta_pieces.hpp. The hashes and the
// checksum are put right. An input that starts with the signature is a whole delta for the first
// base, in which only the checksum is.
#include "fuzz/delta_pieces.hpp"
#include "fuzz/promises.hpp"
#include "fuzz/repair.hpp"
#include "fuzz/stories.hpp"
#include "fuzz/targets.hpp"

namespace fuzz {

using namespace stele;

namespace {

constexpr std::string_view delta_signature = "\x89SD\n";
constexpr std::size_t delta_body_at = 12;
/// After the version and the two hashes of the base.
constexpr std::size_t delta_hash_at = delta_body_at + 13;

std::string delta_between(const Snapshot& base, const Snapshot& snapshot) {
    const std::vector<std::byte> bytes = to_delta(base, snapshot).value();
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Result<Snapshot> apply_checksummed(const Snapshot& base, std::string delta) {
    if (delta.size() >= delta_body_at) {
        overwrite(delta, delta_signature.size(),
                  checksum(std::string_view(delta).substr(delta_body_at)));
    }
    // With no spare byte after it, so that a sanitizer sees any read past the end.
    const std::vector<char> exact(delta.begin(), delta.end());
    return apply_delta(base, std::as_bytes(std::span(exact)), limits);
}

Result<Snapshot> apply_pieces(const Snapshot& base, std::span<const std::string_view> pieces) {
    const std::string header(pieces[0].substr(std::min<std::size_t>(2, pieces[0].size())));
    std::string delta = delta_between(base, base).substr(0, delta_hash_at);
    delta += bytes_of<std::uint64_t>(0) + leb128(header.size()) + header;
    for (const std::string_view piece : pieces.subspan(1)) {
        if (!piece.empty()) add_to_delta(delta, piece[0], piece.substr(1));
    }
    Result<Snapshot> made = apply_checksummed(base, delta);
    const std::optional<std::uint64_t> hash = right_hash(made);
    if (!hash) return made;
    overwrite(delta, delta_hash_at, *hash);
    return apply_checksummed(base, delta);
}

} // namespace

bool run_delta(std::string_view input) {
    const bool whole = input.starts_with(delta_signature);
    const std::string_view choice = whole ? std::string_view() : input;
    const Story& story = stories()[number_at<std::uint8_t>(choice, 0) % stories().size()];
    const Snapshot& base = story[number_at<std::uint8_t>(choice, 1) % story.size()];
    const Result<Snapshot> made =
        whole ? apply_checksummed(base, std::string(input)) : apply_pieces(base, pieces_of(input));
    if (!accepted(made)) return false;
    check_world(*made);
    const Result<Snapshot> again = apply_checksummed(base, delta_between(base, *made));
    require(again, "what a delta makes can be sent as a delta");
    require(again->hash() == made->hash(), "a delta makes the world that it was made for");
    return true;
}

Inputs delta_seeds() {
    Inputs seeds{delta_between(stories()[0][0], stories()[0][1])};
    for (std::size_t index = 0; index < stories().size(); ++index) {
        const Story& story = stories()[index];
        for (std::size_t moment = 0; moment + 1 < story.size(); ++moment) {
            const std::string delta = delta_between(story[moment], story[moment + 1]);
            std::string_view rest = std::string_view(delta).substr(delta_hash_at + 8);
            std::string seed{static_cast<char>(index), static_cast<char>(moment)};
            seed += take_sized(rest);
            seeds.push_back(seed + pieces_of_delta(rest));
        }
    }
    return seeds;
}

} // namespace fuzz
