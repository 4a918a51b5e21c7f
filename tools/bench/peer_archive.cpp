#include "peer_archive.hpp"

#include "measure.hpp"

#include <entt/entity/snapshot.hpp>

#include <fcntl.h>
#include <unistd.h>

// EnTT's side gets the widest vectors too.
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#else
#include <xxhash.h>
#endif

#include <cstring>
#include <fstream>

namespace bench {

namespace {

template <class T> auto& list_in(T& value) {
    if constexpr (requires { value.text; }) {
        return value.text;
    } else {
        return value.items;
    }
}

class Output {
  public:
    explicit Output(std::vector<char>& bytes)
        : bytes_(bytes), at_(bytes.data()), end_(at_ + bytes.size()) {}

    [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(at_ - bytes_.data()); }

    template <class T> void operator()(const T& value) {
        if constexpr (std::is_trivially_copyable_v<T>) {
            put(&value, sizeof value);
        } else {
            const auto& list = list_in(value);
            (*this)(static_cast<std::uint32_t>(list.size()));
            if (!list.empty()) put(list.data(), list.size() * sizeof list[0]);
        }
    }

  private:
    void put(const void* from, std::size_t count) {
        if (static_cast<std::size_t>(end_ - at_) < count) [[unlikely]] {
            grow(count);
        }
        std::memcpy(std::exchange(at_, at_ + count), from, count);
    }

    [[gnu::noinline]] void grow(std::size_t count) {
        const std::size_t used = size();
        bytes_.resize(2 * (used + count));
        at_ = bytes_.data() + used;
        end_ = bytes_.data() + bytes_.size();
    }

    std::vector<char>& bytes_;
    char* at_;
    char* end_;
};

/// It trusts its bytes, which stele does not.
struct Input {
    template <class T> void operator()(T& value) {
        if constexpr (std::is_trivially_copyable_v<T>) {
            take(&value, sizeof value);
        } else {
            auto& list = list_in(value);
            std::uint32_t count = 0;
            (*this)(count);
            list.resize(count);
            if (count != 0) take(list.data(), count * sizeof list[0]);
        }
    }

    void take(void* to, std::size_t count) {
        std::memcpy(to, std::exchange(at, at + count), count);
    }

    const char* at;
};

template <class... Ts> struct Types {
    template <class Walker, class Stream> static void walk(Walker walker, Stream& stream) {
        (walker.template get<Ts>(stream), ...);
    }
};

using Saved =
    Types<Id, Position, Velocity, Health, Name, Bag, Parent, Children, LikedList, FanList>;

void write_and_flush(int file, std::span<const char> bytes) {
    const bool written =
        bytes.empty() || ::write(file, bytes.data(), bytes.size()) == std::ssize(bytes);
    require(written && ::fsync(file) == 0 && ::close(file) == 0, "cannot write EnTT's save");
}

} // namespace

std::span<const char> Archive::write(const Peer& peer) {
    Output output(raw_);
    Saved::walk(entt::basic_snapshot<Registry>(peer.registry), output);
    return {raw_.data(), output.size()};
}

void Archive::read(Peer& peer) const {
    Input input{raw_.data()};
    Saved::walk(entt::basic_snapshot_loader<Registry>(peer.registry), input);
}

std::uint64_t Archive::hash(const Peer& peer) {
    const std::span<const char> bytes = write(peer);
    return XXH3_64bits(bytes.data(), bytes.size());
}

void Archive::reload(Peer& peer) const {
    // Clearing keeps the storages' memory, which a new registry would not.
    peer.registry.clear();
    peer.all.clear();
    read(peer);
}

void Archive::save(const Peer& peer, const std::filesystem::path& path) {
    const std::span<const char> raw = write(peer);
    packed_.resize(std::max(packed_.size(), ZSTD_compressBound(raw.size())));
    const std::size_t size =
        ZSTD_compressCCtx(packer_.get(), packed_.data(), packed_.size(), raw.data(), raw.size(), 1);
    require(ZSTD_isError(size) == 0, "cannot compress EnTT's save");
    const std::string temporary = path.string() + ".new";
    write_and_flush(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666),
                    {packed_.data(), size});
    std::filesystem::rename(temporary, path);
    write_and_flush(::open(path.parent_path().c_str(), O_RDONLY), {});
}

void Archive::load(Peer& peer, const std::filesystem::path& path) {
    const std::size_t size = std::filesystem::file_size(path);
    packed_.resize(std::max(packed_.size(), size));
    std::ifstream(path, std::ios::binary).read(packed_.data(), static_cast<std::streamsize>(size));
    raw_.resize(std::max<std::size_t>(raw_.size(), ZSTD_getFrameContentSize(packed_.data(), size)));
    require(ZSTD_isError(ZSTD_decompressDCtx(unpacker_.get(), raw_.data(), raw_.size(),
                                             packed_.data(), size)) == 0,
            "cannot read EnTT's save");
    read(peer);
}

} // namespace bench
