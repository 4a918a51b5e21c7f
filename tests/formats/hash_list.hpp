// The `hashes.txt` of a folder of saved files. Each line has a hash and then a world, named as the
// tool takes it.
#pragma once

#include <stele/stele.hpp>

namespace test::formats {

class HashList {
  public:
    /// Makes the folder.
    explicit HashList(std::filesystem::path folder);

    [[nodiscard]] std::filesystem::path path(const std::string& name) const {
        return folder_ / name;
    }

    /// Saves the world and lists it. Returns what the file holds, which has all its origins.
    stele::Snapshot keep(const std::string& name, const stele::Snapshot& world);
    /// Lists each tick and checkpoint of a closed journal whose world is stored.
    void list_journal(const std::string& name);
    void write() const;

  private:
    void list(const std::string& name, std::uint64_t hash);

    std::filesystem::path folder_;
    std::string lines_;
};

} // namespace test::formats
