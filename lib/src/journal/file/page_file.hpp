// The pages of a database that SQLite cannot read. It needs neither the first page nor the b-trees,
// takes no lock, and changes no file.
#pragma once

#include "journal/file/log_reader.hpp"
#include "journal/sqlite/leaf_page.hpp"
#include "store/files.hpp"

namespace stele::detail {

class PageFile {
  public:
    /// It has no pages if their size cannot be told.
    static Result<PageFile> open(const Path& path);

    /// Lays the committed pages of the `-wal` file over those of the file, if it is the journal's
    /// own. False if the journal was not closed and that file is not there.
    Result<bool> add_own_log();

    /// They are numbered from 1.
    [[nodiscard]] std::uint32_t count() const { return count_; }
    /// What is cut off reads as zeros.
    Result<Bytes> page(std::uint32_t number);
    /// Those at either end, where a few megabytes tell what kind of file it is.
    [[nodiscard]] std::vector<std::uint32_t> sample() const;

    /// A cell's record with its overflow pages; empty if their chain is broken.
    Result<Bytes> record(const LeafCell& cell);

    /// For each page, how many of the free list and the pointer map say that it is free.
    Result<std::vector<std::uint8_t>> free_votes();

  private:
    explicit PageFile(Database file, std::uint64_t size) : file_(std::move(file)), size_(size) {}
    void set_page_size(std::size_t page_size);
    Result<void> find_page_size();
    Result<void> add_log();
    Result<void> vote_by_free_list(std::vector<std::uint8_t>& votes);
    Result<void> vote_by_pointer_map(std::vector<std::uint8_t>& votes);

    /// SQLite itself never reads it.
    Database file_;
    std::uint64_t size_;
    std::size_t page_size_ = 0;
    std::uint32_t count_ = 0;
    std::optional<LogReader> log_;
    /// So that cells which share one long chain cannot take a time that grows with its square.
    std::uint64_t overflow_reads_ = 0;
};

} // namespace stele::detail
