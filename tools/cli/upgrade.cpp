#include "upgrade.hpp"

#include "git.hpp"
#include "native/system.hpp"
#include "temporary_folder.hpp"

#include <stele/store.hpp>

#include <fmt/format.h>

namespace cli {
namespace {

stele::Result<stele::Snapshot> run_upgrade(const std::string& command, std::string_view save,
                                           const std::filesystem::path& folder,
                                           const stele::Limits& limits) try {
    const TemporaryFolder temporary;
    const std::filesystem::path file = temporary / "world.stele";
    set_contents(file, save);
    const std::optional<int> status = run_in_shell(command, file, folder);
    if (status != 0) {
        return stele::Error(
            stele::ErrorCode::io,
            fmt::format("the upgrade command `{}` {}", command,
                        status ? fmt::format("exited with status {}", *status) : "did not finish"));
    }
    stele::Result<stele::Snapshot> upgraded = stele::load(file, {.limits = limits, .threads = 0});
    if (upgraded) return upgraded;
    return upgraded.error().within(fmt::format("after the upgrade command `{}`", command));
} catch (const std::runtime_error& failure) {
    // The library may have been built without exceptions.
    return stele::Error(stele::ErrorCode::io, failure.what());
}

} // namespace

std::function<stele::Result<stele::Snapshot>(const stele::Snapshot&)>
upgrade_by(const std::string& command, const std::filesystem::path& folder,
           const stele::Limits& limits) {
    // One command of the tool may merge the same worlds several times, and a game is slow to start.
    const auto done = std::make_shared<std::map<std::string, stele::Snapshot>>();
    return [=](const stele::Snapshot& world) -> stele::Result<stele::Snapshot> {
        const stele::Result<std::vector<std::byte>> bytes = stele::to_bytes(world, limits);
        if (!bytes) return bytes.error();
        std::string save(reinterpret_cast<const char*>(bytes->data()), bytes->size());
        if (const auto found = done->find(save); found != done->end()) return found->second;
        stele::Result<stele::Snapshot> upgraded = run_upgrade(command, save, folder, limits);
        if (upgraded) done->emplace(std::move(save), *upgraded);
        return upgraded;
    };
}

} // namespace cli
