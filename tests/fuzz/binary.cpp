// `from_bytes`. An input is a header and then each block before compression, as pieces; the list
// of blocks, the world's hash and the number of entities are put right. An input that starts with
// the signature is a whole file, in which only the header's checksum is.
#include "fuzz/promises.hpp"
#include "fuzz/repair.hpp"
#include "fuzz/stories.hpp"
#include "fuzz/targets.hpp"

namespace fuzz {

using namespace stele;

namespace {

constexpr std::string_view file_signature = "\x89STELE\r\n";
constexpr std::size_t checksum_at = 8;
constexpr std::size_t version_at = 16;
constexpr std::size_t header_size_at = 20;
constexpr std::size_t header_at = 24;

/// Positions in the table `Header` of schema/header.fbs.
enum class HeaderField : std::uint8_t { state_hash = 3, entities, blocks };

/// The header's size when it has no such field.
std::size_t place_of(std::string_view header, HeaderField field) {
    const auto table = number_at<std::uint32_t>(header, 0);
    const std::size_t vtable = table - number_at<std::uint32_t>(header, table);
    const std::size_t entry = 4 + 2 * static_cast<std::size_t>(field);
    const std::size_t offset = number_at<std::uint16_t>(header, vtable + entry);
    return offset != 0 && entry < number_at<std::uint16_t>(header, vtable) ? table + offset
                                                                           : header.size();
}

Result<Snapshot> read_file(std::string file, const Limits& under) {
    if (file.size() >= header_at) {
        const std::size_t covered =
            header_at - version_at + number_at<std::uint32_t>(file, header_size_at);
        overwrite(file, checksum_at, checksum(std::string_view(file).substr(version_at, covered)));
    }
    // With no spare byte after it, so that a sanitizer sees any read past the end.
    const std::vector<char> exact(file.begin(), file.end());
    return from_bytes(std::as_bytes(std::span(exact)), under);
}

class MendedFile {
  public:
    explicit MendedFile(std::span<const std::string_view> pieces) : header_(pieces[0]) {
        // A FlatBuffer's offsets point forwards, so the new list can go at the end.
        const std::size_t field = place_of(header_, HeaderField::blocks);
        const std::size_t list = (header_.size() + 11) / 8 * 8 - 4;
        overwrite(header_, field, static_cast<std::uint32_t>(list - field));
        header_.resize(list);
        header_ += bytes_of(static_cast<std::uint32_t>(pieces.size() - 1));
        for (const std::string_view piece : pieces.subspan(1)) {
            const Block block = block_of(piece);
            header_ += bytes_of(checksum(block.stored)) +
                       bytes_of<std::uint64_t>(block.stored.size()) + bytes_of(block.raw_size);
            blocks_ += block.stored;
        }
    }

    void set(HeaderField field, std::uint64_t value) {
        overwrite(header_, place_of(header_, field), value);
    }

    Result<Snapshot> read(const Limits& under = limits) const {
        return read_file(
            std::string(file_signature) + bytes_of<std::uint64_t>(0) + bytes_of<std::uint32_t>(1) +
                bytes_of(static_cast<std::uint32_t>(header_.size())) + header_ + blocks_,
            under);
    }

  private:
    std::string header_;
    std::string blocks_;
};

Result<Snapshot> read_pieces(std::string_view input) {
    MendedFile file(pieces_of(input));
    Result<Snapshot> read = file.read();
    if (const auto hash = right_hash(read)) {
        file.set(HeaderField::state_hash, *hash);
        read = file.read();
    }
    if (read || !read.error().message().ends_with("wrong number of entities")) return read;
    // Only the error of a limit gives the number away.
    Limits nobody = limits;
    nobody.max_entities = 0;
    file.set(HeaderField::entities, 0);
    if (const Result<Snapshot> refused = file.read(nobody); !refused) {
        file.set(HeaderField::entities,
                 number_after(refused.error(), "the world has ", 10).value_or(0));
    }
    return file.read();
}

std::string file_of(const Snapshot& snapshot) {
    const std::vector<std::byte> bytes = *to_bytes(snapshot);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string taken_apart(std::string_view file) {
    std::string input(file.substr(header_at, number_at<std::uint32_t>(file, header_size_at)));
    // Spoiled, so that no seed is accepted unless the repairs work.
    overwrite(input, place_of(input, HeaderField::state_hash), std::uint64_t{1});
    overwrite(input, place_of(input, HeaderField::entities), std::uint64_t{1});
    for (std::string_view blocks = file.substr(header_at + input.size()); !blocks.empty();) {
        input += separator;
        input += take_frame(blocks);
    }
    return input;
}

} // namespace

bool run_binary(std::string_view input) {
    const Result<Snapshot> read = input.starts_with(file_signature.substr(0, 4))
                                      ? read_file(std::string(input), limits)
                                      : read_pieces(input);
    if (!accepted(read)) return false;
    check_world(*read);
    return true;
}

Inputs binary_seeds() {
    Inputs seeds{file_of(stories().front().back())};
    for (const Story& story : stories()) seeds.push_back(taken_apart(file_of(story.back())));
    return seeds;
}

} // namespace fuzz
