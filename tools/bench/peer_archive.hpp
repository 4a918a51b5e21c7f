// EnTT's save: `entt::snapshot` into memory by `memcpy`, then zstd at level 1.
#pragma once

#include "peer.hpp"

#include <zstd.h>

#include <filesystem>
#include <memory>
#include <span>

namespace bench {

/// It keeps its buffers and zstd's contexts from one use to the next.
class Archive {
  public:
    std::span<const char> write(const Peer& peer);
    /// What was last written or loaded, into an empty registry.
    void read(Peer& peer) const;
    /// The same into one that is in use.
    void reload(Peer& peer) const;
    /// XXH3 of what it writes.
    std::uint64_t hash(const Peer& peer);

    /// As stele does, it flushes a new file, renames that, and flushes the folder.
    void save(const Peer& peer, const std::filesystem::path& path);
    void load(Peer& peer, const std::filesystem::path& path);

  private:
    std::vector<char> raw_;
    std::vector<char> packed_;
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> packer_{ZSTD_createCCtx(), ZSTD_freeCCtx};
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> unpacker_{ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx};
};

} // namespace bench
