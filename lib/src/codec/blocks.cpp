// A block is a piece of the directory, then groups. A group is a run of pages with one row layout:
// their sizes, then their rows as byte planes (the first byte of every row, then the second...),
// then their heaps.
#include "codec/blocks.hpp"

#include "codec/wire.hpp"
#include "types/limits.hpp"
#include "types/slot_array.hpp"

#include <zstd.h>

#include <cstdlib>

namespace stele::detail {
namespace {

constexpr std::size_t block_goal = std::size_t{2} << 20;
/// Beyond `block_goal` and the sizes of as many pages as that can hold.
constexpr std::size_t big_block = block_goal * 4;
constexpr int zstd_level = 1;
/// Four bytes can stand for 128 KiB.
constexpr std::uint64_t best_zstd_ratio = 32768;
/// Wider rows are mostly arrays, whose likeness lies within a row.
constexpr std::size_t max_shuffled_stride = 128;
/// A plane at least this long is worth entropy tables of its own.
constexpr std::size_t long_plane = 4096;

template <class Visit> void each_index_word(std::uint32_t words, const Visit& visit) {
    for (; words != 0; words &= words - 1) {
        visit(static_cast<std::size_t>(std::countr_zero(words)) * 4);
    }
}

void to_distances(std::byte* rows, std::size_t count, std::size_t stride, std::uint32_t words) {
    each_index_word(words, [&](std::size_t offset) {
        std::uint32_t last = 0;
        for (std::byte* at = rows + offset; at < rows + count * stride; at += stride) {
            const auto index = load_as<std::uint32_t>(at);
            const std::uint32_t distance = index - last;
            store_as(at, (distance << 1) ^ (0U - (distance >> 31)));
            last = index;
        }
    });
}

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

/// Where byte `b` of row `r` lies: at `r * row + b * byte`.
struct Steps {
    std::size_t row;
    std::size_t byte;
};

Steps group_steps(std::size_t stride, std::size_t rows) {
    return stride <= max_shuffled_stride ? Steps{1, rows} : Steps{stride, 1};
}

void transpose(std::byte* to, Steps out, const std::byte* from, Steps in, std::size_t rows,
               std::size_t stride) {
    if (stride == 1 || stride > max_shuffled_stride) return copy_bytes(to, from, rows * stride);
    for (std::size_t b = 0; b < stride; ++b) {
        std::byte* target = to + b * out.byte;
        const std::byte* source = from + b * in.byte;
        for (std::size_t r = 0; r < rows; ++r) target[r * out.row] = source[r * in.row];
    }
}

class BlockWriter {
  public:
    [[nodiscard]] std::size_t size() const { return raw_.size(); }

    void start(ByteView directory) {
        raw_.clear();
        breaks_.clear();
        put_number(raw_, directory.size());
        append(raw_, directory);
    }

    void add_group(std::span<const OutgoingPage> group) {
        const std::size_t stride = group[0].page->stride;
        const std::uint32_t words = group[0].index_words;
        put_number(raw_, stride);
        put_number(raw_, words);
        put_number(raw_, group.size());
        std::size_t rows = 0;
        for (const OutgoingPage& part : group) {
            put_number(raw_, part.page->rows);
            put_number(raw_, part.page->heap().size());
            rows += part.page->rows;
        }
        const std::size_t start = raw_.size();
        raw_.resize(start + rows * stride);
        const Steps steps = group_steps(stride, rows);
        std::size_t done = 0;
        for (const OutgoingPage& part : group) {
            ByteView fixed = part.page->fixed();
            if (words != 0) {
                scratch_.assign(fixed.begin(), fixed.end());
                to_distances(scratch_.data(), part.page->rows, stride, words);
                fixed = scratch_;
            }
            transpose(raw_.data() + start + done * steps.row, steps, fixed.data(), {stride, 1},
                      part.page->rows, stride);
            done += part.page->rows;
        }
        for (std::size_t b = 0; steps.byte >= long_plane && b <= stride; ++b) {
            breaks_.push_back(start + b * rows);
        }
        for (const OutgoingPage& part : group) append(raw_, part.page->heap());
    }

    Block finish() {
        Bytes stored(ZSTD_compressBound(raw_.size()) + breaks_.size() * 16);
        ZSTD_outBuffer out{stored.data(), stored.size(), 0};
        ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, zstd_level);
        ZSTD_CCtx_setPledgedSrcSize(context_.get(), raw_.size());
        ZSTD_inBuffer in{raw_.data(), 0, 0};
        const auto compress = [&](std::size_t end, ZSTD_EndDirective directive) {
            in.size = end;
            // With room for the worst case, only a lack of memory leaves anything over.
            if (ZSTD_compressStream2(context_.get(), &out, &in, directive) != 0) out_of_memory();
        };
        for (const std::size_t end : breaks_) compress(end, ZSTD_e_flush);
        compress(raw_.size(), ZSTD_e_end);
        stored.resize(out.pos);
        stored.shrink_to_fit();
        return {raw_.size(), std::move(stored)};
    }

  private:
    [[noreturn]] static void out_of_memory() {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        throw std::bad_alloc();
#else
        std::abort();
#endif
    }

    static ZSTD_CCtx* make_context() {
        ZSTD_CCtx* context = ZSTD_createCCtx();
        if (context == nullptr) out_of_memory();
        return context;
    }

    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{make_context(), ZSTD_freeCCtx};
    Bytes raw_;
    Bytes scratch_;
    std::vector<std::size_t> breaks_;
};

/// False when its pages would take more than `room`.
bool read_group(WireReader& in, std::vector<PageRef>& pages, std::uint64_t& room) {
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
        if (weight > room) return false;
        room -= weight;
    }
    const std::byte* planes = in.bytes(rows * stride).data();
    const Steps steps = group_steps(stride, rows);
    for (const auto& size : sizes) {
        const std::size_t count = size.first;
        const ByteView heap = in.bytes(size.second);
        if (in.failed()) break;
        pages.push_back(
            make_page(count, stride, count * stride + heap.size(), [&](std::byte* page) {
                transpose(page, {stride, 1}, planes, steps, count, stride);
                from_distances(page, count, stride, words);
                copy_bytes(page + count * stride, heap.data(), heap.size());
            }));
        planes += count * steps.row;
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
Result<void> check_big_block(ZSTD_DCtx& context, const StoredBlock& block) {
    Bytes start(big_block);
    ZSTD_outBuffer out{start.data(), start.size(), 0};
    ZSTD_inBuffer in{block.stored.data(), block.stored.size(), 0};
    ZSTD_DCtx_reset(&context, ZSTD_reset_session_only);
    if (ZSTD_isError(ZSTD_decompressStream(&context, &out, &in)) != 0 || out.pos != out.size) {
        return damaged("a block does not decompress");
    }
    if (!sizes_add_up(start, block.raw_size)) return damaged("a block's pages do not add up");
    return {};
}

} // namespace

std::vector<Block> write_blocks(ByteView directory, std::span<const OutgoingPage> pages) {
    std::vector<Block> blocks;
    BlockWriter writer;
    do {
        const ByteView piece = directory.first(std::min(directory.size(), block_goal));
        directory = directory.subspan(piece.size());
        writer.start(piece);
        while (!pages.empty() && writer.size() < block_goal) {
            const auto fits = [&](const OutgoingPage& next) {
                return next.page->stride == pages[0].page->stride &&
                       next.index_words == pages[0].index_words;
            };
            std::size_t count = 0;
            for (std::size_t size = writer.size();
                 count < pages.size() && size < block_goal && fits(pages[count]); ++count) {
                size += pages[count].page->size;
            }
            writer.add_group(pages.first(count));
            pages = pages.subspan(count);
        }
        blocks.push_back(writer.finish());
    } while (!directory.empty() || !pages.empty());
    return blocks;
}

Result<Unpacked> read_blocks(std::span<const StoredBlock> blocks, const Limits& limits) {
    std::uint64_t total = 0;
    std::size_t biggest = 0;
    for (const auto& [raw_size, stored] : blocks) {
        if (raw_size > max_block_bytes || raw_size > stored.size() * best_zstd_ratio ||
            ZSTD_getFrameContentSize(stored.data(), stored.size()) != raw_size) {
            return damaged("a block has the wrong size");
        }
        total += raw_size;
        biggest = std::max(biggest, static_cast<std::size_t>(raw_size));
    }
    // Beyond a world's own bytes, a delta lists what it drops, and even an empty one has an end.
    if (total - std::min(total, total / 16 + 16) > limits.max_bytes) return too_many_bytes(limits);

    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context{ZSTD_createDCtx(),
                                                                       ZSTD_freeDCtx};
    if (context == nullptr) return Error(ErrorCode::limit, "there is not enough memory");
    for (const StoredBlock& block : blocks) {
        if (block.raw_size > big_block) STELE_TRY(check_big_block(*context, block));
    }
    const AlignedBytes raw = allocate(biggest, 1);
    Unpacked out;
    std::uint64_t room = limits.max_bytes;
    for (const auto& [raw_size, stored] : blocks) {
        const auto size = static_cast<std::size_t>(raw_size);
        if (ZSTD_decompressDCtx(context.get(), raw.get(), size, stored.data(), stored.size()) !=
            size) {
            return damaged("a block does not decompress");
        }
        WireReader in({raw.get(), size});
        append(out.directory, in.bytes(in.count()));
        while (!in.at_end()) {
            if (!read_group(in, out.pages, room)) return too_many_bytes(limits);
        }
        if (in.failed()) return damaged("a block's pages do not add up");
    }
    return out;
}

} // namespace stele::detail
