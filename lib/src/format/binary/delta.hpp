// A snapshot as what differs from another. A save and a keyframe are the difference from nothing.
//
// The directory says, in the order of sections, columns and ranges, which pages are new and how
// each is made; the pages themselves follow in the same order.
#pragma once

#include "format/binary/blocks.hpp"
#include "format/binary/pending_section.hpp"
#include "snapshot/validate/footprint.hpp"
#include "snapshot/validate/validator.hpp"

namespace stele::detail {

/// A `borrow` names a large value of the base that another range starts from. They come first.
/// A `splice` keeps a stretch of a reader's events, and gives those around it.
enum class SectionEdit : std::uint8_t { end, drop, change, insert, borrow, splice };

enum class PageForm : std::uint8_t {
    /// The next page of the blocks.
    whole,
    /// A page of the old range.
    same,
    /// The next page of the blocks, XOR an old page.
    xored,
    /// Runs of bytes in the directory, XOR an old page.
    sparse,
};

/// `base` is empty or has the schema of `state`.
Outgoing write_delta(const State& base, const State& state);

/// What a snapshot from a file has to pass. Each check costs what differs from the one before.
struct Checks {
    explicit Checks(const Limits& limits) : footprint(limits) {}

    Footprint footprint;
    Validator validator;
};

/// Applies deltas one after another. The states between are neither hashed nor checked, so each
/// costs only its own bytes. It is of no use after a failure or `finish`.
class DeltaChain {
  public:
    /// `base` is empty or has the schema.
    DeltaChain(Snapshot base, std::shared_ptr<const Schema> schema, Checks& checks);

    Result<void> apply(std::span<const StoredBlock> blocks, Threads threads = {});
    /// For changes of another kind, which add at most this many bytes.
    std::span<PendingSection> edit(std::uint64_t bytes) {
        grown_ += bytes;
        return sections_;
    }
    [[nodiscard]] const Limits& limits() const { return checks_.footprint.limits(); }

    /// Whether it may have grown so much that it has to be finished before it takes more.
    [[nodiscard]] bool full() const { return grown_ > limits().max_bytes / 2; }
    /// The result is within the limits, has passed the validator and has the hash `expected`.
    Result<Snapshot> finish(std::uint64_t expected, Threads threads = {});

  private:
    Snapshot base_;
    std::shared_ptr<const Schema> schema_;
    Checks& checks_;
    std::vector<PendingSection> sections_;
    std::uint64_t grown_ = 0;
};

/// XORs `base`'s rows onto the rows at `page` and its heap onto the heap, as far as both reach.
void xor_page(std::byte* page, std::size_t row_bytes, std::size_t size, const Page& base);

/// A page may be stored as a change to one this size. It bounds what a few bytes can make a reader
/// allocate.
constexpr std::size_t max_grown_size(const Page& base) { return base.size * 2 + 4096; }

} // namespace stele::detail
