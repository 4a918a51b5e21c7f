#include "fuzz/delta_pieces.hpp"

#include "fuzz/repair.hpp"

namespace fuzz {
namespace {

constexpr std::string_view header_copy_tag{"\1\0", 2};
constexpr std::string_view prediction_tag = "\1\1";

std::string sized(std::string_view bytes) { return leb128(bytes.size()).append(bytes); }

std::string take_block(std::string_view& blocks) {
    take_leb128(blocks);
    take_leb128(blocks);
    return take_frame(blocks);
}

/// With its sizes before it; nothing for no bytes.
std::string packed_block(std::string_view raw) {
    if (raw.empty()) return {};
    const Block block = block_of(raw);
    return leb128(block.raw_size) + sized(block.stored);
}

std::string unpacked_block(std::string_view blocks) {
    return blocks.empty() ? std::string() : take_block(blocks);
}

} // namespace

void add_to_delta(std::string& delta, char kind, std::string_view body) {
    if (kind == 'S') {
        delta.append(header_copy_tag).append(sized(packed_block(body)));
    } else if (kind == 'P' && body.size() >= 4) {
        delta.append(prediction_tag).append(leb128(number_at<std::uint32_t>(body, 0)));
        delta += sized(body.substr(4));
    } else if (kind == 'Q') {
        delta += sized(packed_block(body));
    } else if (kind == 'B') {
        delta += packed_block(body);
    } else if (kind == 'D') {
        delta += body;
    }
}

std::string pieces_of_delta(std::string_view delta) {
    std::string pieces;
    const auto add = [&](const std::string& piece) { pieces.append(separator).append(piece); };
    if (delta.starts_with(header_copy_tag)) {
        delta.remove_prefix(header_copy_tag.size());
        add('S' + unpacked_block(take_sized(delta)));
    }
    if (delta.starts_with(prediction_tag)) {
        delta.remove_prefix(prediction_tag.size());
        const auto size = static_cast<std::uint32_t>(take_leb128(delta));
        add('P' + bytes_of(size).append(take_sized(delta)));
        add('Q' + unpacked_block(take_sized(delta)));
    }
    while (!delta.empty()) add('B' + take_block(delta));
    return pieces;
}

} // namespace fuzz
