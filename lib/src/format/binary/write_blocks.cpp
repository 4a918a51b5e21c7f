#include "format/binary/group.hpp"
#include "format/binary/wire.hpp"

#include <zstd.h>

#include <mutex>

namespace stele::detail {
namespace {

constexpr int zstd_level = 1;
/// A whole block fits, which spares zstd the slower search of a window that wraps around.
constexpr int window_log = 22;
/// The smallest table of matches that zstd has. It still finds runs.
constexpr int hash_log_for_noise = 6;
/// A smaller block takes little time either way, and gives too few samples.
constexpr std::size_t least_noise = block_goal / 8;
/// A plane at least this long is worth entropy tables of its own.
constexpr std::size_t long_plane = 256;
/// The most bytes that the sizes of a page and of its group can take.
constexpr std::size_t size_bytes = 32;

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

/// What goes into one block.
struct BlockPlan {
    ByteView directory;
    std::span<OutgoingPage> pages;
    /// At least its size before compression.
    std::size_t room = 0;
};

std::vector<BlockPlan> divide(ByteView directory, std::span<OutgoingPage> pages) {
    std::vector<BlockPlan> plans;
    do {
        BlockPlan& plan = plans.emplace_back(
            BlockPlan{directory.first(std::min(directory.size(), block_goal)), {}});
        plan.room = plan.directory.size() + size_bytes;
        std::size_t count = 0;
        while (count < pages.size() && plan.room < block_goal) {
            plan.room += pages[count++].page->size + size_bytes;
        }
        plan.pages = pages.first(count);
        directory = directory.subspan(plan.directory.size());
        pages = pages.subspan(count);
    } while (!directory.empty() || !pages.empty());
    return plans;
}

class BlockWriter {
  public:
    BlockWriter() {
        if (context_ == nullptr) out_of_memory();
    }

    /// It lets go of the pages. The bytes last until the next call.
    StoredBlock write(const BlockPlan& plan) {
        raw_.make_room(plan.room);
        size_ = 0;
        in_long_planes_ = 0;
        breaks_.clear();
        put_sizes({plan.directory.size()});
        put(plan.directory);
        for (std::span<OutgoingPage> rest = plan.pages; !rest.empty();) {
            const auto end = std::ranges::find_if(rest, [&](const OutgoingPage& next) {
                return next.page->stride != rest[0].page->stride ||
                       next.index_words != rest[0].index_words;
            });
            add_group({rest.begin(), end});
            rest = {end, rest.end()};
        }
        for (OutgoingPage& done : plan.pages) done.page = nullptr;
        return compress();
    }

  private:
    void put(ByteView bytes) {
        copy_bytes(raw_.data() + size_, bytes.data(), bytes.size());
        size_ += bytes.size();
    }

    void put_sizes(std::initializer_list<std::size_t> sizes) {
        scratch_.clear();
        for (const std::size_t size : sizes) put_number(scratch_, size);
        put(scratch_);
    }

    void add_group(std::span<const OutgoingPage> group) {
        const std::size_t stride = group[0].page->stride;
        const std::uint32_t words = group[0].index_words;
        put_sizes({stride, words, group.size()});
        std::size_t rows = 0;
        for (const OutgoingPage& part : group) {
            put_sizes({part.page->rows, part.page->heap().size()});
            rows += part.page->rows;
        }
        const std::size_t start = std::exchange(size_, size_ + rows * stride);
        std::size_t done = 0;
        for (const OutgoingPage& part : group) {
            ByteView fixed = part.page->fixed();
            if (words != 0) {
                scratch_.assign(fixed.begin(), fixed.end());
                to_distances(scratch_.data(), part.page->rows, stride, words);
                fixed = scratch_;
            }
            if (has_planes(stride)) {
                to_planes(raw_.data() + start + done, fixed.data(),
                          {part.page->rows, stride, rows});
            } else {
                copy_bytes(raw_.data() + start + done * stride, fixed.data(), fixed.size());
            }
            done += part.page->rows;
        }
        if ((stride == 1 || has_planes(stride)) && rows >= long_plane) {
            for (std::size_t b = 0; b <= stride; ++b) breaks_.push_back(start + b * rows);
            in_long_planes_ += rows * stride;
        }
        for (const OutgoingPage& part : group) put(part.page->heap());
    }

    /// Text has short repeats that are worth finding, so only planes can count as noise.
    [[nodiscard]] bool holds_noise() const {
        return size_ >= least_noise && size_ - in_long_planes_ <= size_ / 16 &&
               is_noise({raw_.data(), size_});
    }

    StoredBlock compress() {
        const std::size_t most = ZSTD_compressBound(size_) + breaks_.size() * 16;
        stored_.make_room(most);
        ZSTD_outBuffer out{stored_.data(), most, 0};
        ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, zstd_level);
        ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_windowLog, window_log);
        ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_hashLog,
                               holds_noise() ? hash_log_for_noise : 0);
        ZSTD_CCtx_setPledgedSrcSize(context_.get(), size_);
        ZSTD_inBuffer in{raw_.data(), 0, 0};
        const auto feed = [&](std::size_t end, ZSTD_EndDirective directive) {
            in.size = end;
            // With room for the worst case, only a lack of memory leaves anything over.
            if (ZSTD_compressStream2(context_.get(), &out, &in, directive) != 0) out_of_memory();
        };
        for (const std::size_t end : breaks_) feed(end, ZSTD_e_flush);
        feed(size_, ZSTD_e_end);
        return {size_, {stored_.data(), out.pos}};
    }

    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
    Buffer raw_;
    std::size_t size_ = 0;
    std::size_t in_long_planes_ = 0;
    Buffer stored_;
    Bytes scratch_;
    std::vector<std::size_t> breaks_;
};

Block copy_of(const StoredBlock& block) {
    return {static_cast<std::size_t>(block.raw_size), {block.stored.begin(), block.stored.end()}};
}

/// Hands blocks on in their order, whichever thread finishes first. The thread that brings the next
/// one also hands on those that wait behind it, so no other is held up by a slow disk.
class BlockQueue {
  public:
    BlockQueue(std::size_t count, TakeBlock take) : early_(count), take_(take) {}

    /// False if a block was refused. The turn of the later ones then never comes.
    bool add(std::size_t index, StoredBlock block) {
        std::unique_lock lock(mutex_);
        if (index != next_) {
            early_[index] = copy_of(block);
            return true;
        }
        for (Block waiting;; block = {waiting.raw_size, waiting.stored}) {
            lock.unlock();
            outcome_ = take_(block);
            if (!outcome_) return false;
            lock.lock();
            ++next_;
            if (next_ == early_.size() || early_[next_].stored.empty()) return true;
            waiting = std::exchange(early_[next_], {});
        }
    }

    /// Once all threads have finished.
    [[nodiscard]] const Result<void>& outcome() const { return outcome_; }

  private:
    std::mutex mutex_;
    /// By index: those that came before their turn.
    std::vector<Block> early_;
    std::size_t next_ = 0;
    TakeBlock take_;
    Result<void> outcome_;
};

} // namespace

std::size_t count_blocks(Outgoing& content) {
    return divide(content.directory, content.pages).size();
}

Result<void> stream_blocks(Outgoing content, Threads threads, FunctionRef<Result<void>()> check,
                           TakeBlock take) {
    const std::vector<BlockPlan> plans = divide(content.directory, content.pages);
    BlockQueue queue(plans.size(), take);
    Result<void> checked;
    std::atomic<bool> failed = false;
    const auto work = [&](BlockWriter& writer, std::size_t job) {
        if (job == 0) {
            checked = check();
            if (!checked) failed = true;
        } else if (!failed && !queue.add(job - 1, writer.write(plans[job - 1]))) {
            failed = true;
        }
    };
    parallel_for<BlockWriter>(plans.size() + 1, plans.size() == 1 ? Threads() : threads, work);
    return checked ? queue.outcome() : checked;
}

std::vector<Block> write_blocks(Outgoing content, Threads threads) {
    std::vector<Block> blocks;
    const auto keep = [&](const StoredBlock& block) {
        blocks.push_back(copy_of(block));
        return Result<void>();
    };
    (void)stream_blocks(
        std::move(content), threads, [] { return Result<void>(); }, keep);
    return blocks;
}

Bytes join_blocks(std::span<const Block> blocks) {
    Bytes data;
    for (const Block& block : blocks) {
        put_number(data, block.raw_size);
        put_sized(data, block.stored);
    }
    return data;
}

} // namespace stele::detail
