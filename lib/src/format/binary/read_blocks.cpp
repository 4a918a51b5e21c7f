#include "format/binary/group.hpp"
#include "format/binary/wire.hpp"
#include "schema/limits.hpp"

#include <zstd.h>

#include <iterator>

namespace stele::detail {
namespace {

/// Beyond `block_goal` and the sizes of as many pages as that can hold.
constexpr std::size_t big_block = block_goal * 4;
/// Four bytes can stand for 128 KiB.
constexpr std::uint64_t best_zstd_ratio = 32768;

void from_distances(std::byte* rows, std::size_t count, std::size_t stride, std::uint32_t words) {
    each_index_word(words, [&](std::size_t offset) {
        std::uint32_t last = 0;
        for (std::byte* at = rows + offset; at < rows + count * stride; at += stride) {
            const auto folded = load_as<std::uint32_t>(at);
            last += (folded >> 1) ^ (0U - (folded & 1));
            store_as(at, last);
        }
    });
}

/// What the pages of all blocks weigh so far.
using TotalWeight = std::atomic<std::uint64_t>;

/// False when its pages would take the total past the limit.
bool read_group(WireReader& in, std::vector<PageRef>& pages, TotalWeight& total,
                const Limits& limits) {
    const std::size_t stride = in.count();
    const auto words = static_cast<std::uint32_t>(in.number(UINT32_MAX));
    if (!in.require(stride != 0 && static_cast<std::size_t>(std::bit_width(words)) * 4 <= stride)) {
        return true;
    }
    std::vector<std::pair<std::size_t, std::size_t>> sizes;
    std::size_t rows = 0;
    for (std::size_t left = in.count(); left != 0 && !in.failed(); --left) {
        const std::size_t page_row_count = in.count();
        sizes.emplace_back(page_row_count, in.count());
        rows += page_row_count;
        if (!in.require(page_row_count != 0 && rows <= in.left() / stride)) return true;
        const std::uint64_t weight = page_row_count * stride + sizes.back().second + page_overhead;
        const std::uint64_t so_far = total += weight;
        if (so_far > limits.max_bytes) return false;
    }
    const std::byte* planes = in.bytes(rows * stride).data();
    for (const auto& size : sizes) {
        const std::size_t count = size.first;
        const ByteView heap = in.bytes(size.second);
        if (in.failed()) break;
        pages.push_back(
            make_page(count, stride, count * stride + heap.size(), [&](std::byte* page) {
                has_planes(stride) ? from_planes(page, planes, {count, stride, rows})
                                   : copy_bytes(page, planes, count * stride);
                from_distances(page, count, stride, words);
                copy_bytes(page + count * stride, heap.data(), heap.size());
            }));
        planes += has_planes(stride) ? count : count * stride;
    }
    return true;
}

/// Whether the sizes at the start of a block come to `raw_size`. No group begins after
/// `block_goal`, so a block that is much bigger owes that to its last.
bool sizes_add_up(ByteView start, std::uint64_t raw_size) {
    WireReader in(start);
    in.bytes(in.number(block_goal));
    while (!in.failed()) {
        const std::uint64_t stride = in.number(raw_size);
        in.number(UINT32_MAX);
        in.require(stride != 0);
        std::uint64_t size = 0;
        for (std::size_t left = in.count(); left != 0 && in.require(size <= raw_size); --left) {
            size += stride * in.number(raw_size);
            size += in.number(raw_size);
        }
        if (size > in.left()) return !in.failed() && start.size() - in.left() + size == raw_size;
        in.bytes(static_cast<std::size_t>(size));
    }
    return false;
}

/// A few kilobytes can claim to be a gigabyte, so a big block shows its start before it gets room.
Result<void> check_big_block(const StoredBlock& block) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                       ZSTD_freeDCtx);
    if (context == nullptr) out_of_memory();
    Bytes start(big_block);
    ZSTD_outBuffer out{start.data(), start.size(), 0};
    ZSTD_inBuffer in{block.stored.data(), block.stored.size(), 0};
    if (ZSTD_isError(ZSTD_decompressStream(context.get(), &out, &in)) != 0 || out.pos != out.size) {
        return damaged("a block does not decompress");
    }
    if (!sizes_add_up(start, block.raw_size)) return damaged("a block's pages do not add up");
    return {};
}

/// Making a context takes longer than reading a small block, so one is kept for the next reader.
std::atomic<ZSTD_DCtx*> spare_context = nullptr;

struct KeepContext {
    void operator()(ZSTD_DCtx* context) const { ZSTD_freeDCtx(spare_context.exchange(context)); }
};

class BlockReader {
  public:
    BlockReader() {
        if (context_ == nullptr) context_.reset(ZSTD_createDCtx());
        if (context_ == nullptr) out_of_memory();
    }

    Result<Unpacked> read(const StoredBlock& block, TotalWeight& total, const Limits& limits) {
        const auto size = static_cast<std::size_t>(block.raw_size);
        raw_.make_room(size);
        if (ZSTD_decompressDCtx(context_.get(), raw_.data(), size, block.stored.data(),
                                block.stored.size()) != size) {
            return damaged("a block does not decompress");
        }
        WireReader in({raw_.data(), size});
        Unpacked out;
        append(out.directory, in.bytes(in.count()));
        while (!in.at_end()) {
            if (!read_group(in, out.pages, total, limits)) return too_many_bytes(limits);
        }
        if (in.failed()) return damaged("a block's pages do not add up");
        return out;
    }

  private:
    std::unique_ptr<ZSTD_DCtx, KeepContext> context_{spare_context.exchange(nullptr)};
    Buffer raw_;
};

/// All that can be told before any block gets its memory.
Result<void> check_sizes(std::span<const StoredBlock> blocks, const Limits& limits) {
    std::uint64_t total = 0;
    for (const auto& [raw_size, stored] : blocks) {
        if (raw_size > max_block_bytes || raw_size > stored.size() * best_zstd_ratio ||
            ZSTD_getFrameContentSize(stored.data(), stored.size()) != raw_size) {
            return damaged("a block has the wrong size");
        }
        total += raw_size;
    }
    // Beyond a world's own bytes, a delta lists what it drops, and even an empty one has an end.
    if (total - std::min(total, total / 16 + 16) > limits.max_bytes) return too_many_bytes(limits);

    for (const StoredBlock& block : blocks) {
        if (block.raw_size > big_block) STELE_TRY(check_big_block(block));
    }
    return {};
}

} // namespace

// What does not add up ends the list with a block that is empty, and so not valid.
std::vector<StoredBlock> blocks_in(ByteView data) {
    std::vector<StoredBlock> blocks;
    for (WireReader in(data); !in.at_end() && (blocks.empty() || !blocks.back().stored.empty());) {
        const std::size_t raw_size = in.number(max_block_bytes);
        blocks.push_back({raw_size, in.bytes(in.count())});
    }
    return blocks;
}

Result<Unpacked> read_blocks(std::span<const StoredBlock> blocks, const Limits& limits,
                             Threads threads) {
    STELE_TRY(check_sizes(blocks, limits));
    TotalWeight total = 0;
    std::vector<Result<Unpacked>> parts(blocks.size(), Unpacked{});
    std::atomic<std::size_t> failed_at = SIZE_MAX;
    parallel_for<BlockReader>(blocks.size(), threads, [&](BlockReader& reader, std::size_t i) {
        if (i > failed_at) return;
        parts[i] = reader.read(blocks[i], total, limits);
        if (!parts[i]) failed_at = i;
    });
    Unpacked all;
    for (Result<Unpacked>& part : parts) {
        STELE_TRY(part);
        if (parts.size() == 1) return std::move(part);
        append(all.directory, std::exchange(part->directory, {}));
        std::ranges::move(part->pages, std::back_inserter(all.pages));
    }
    return all;
}

} // namespace stele::detail
