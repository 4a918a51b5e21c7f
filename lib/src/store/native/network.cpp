#include "store/network.hpp"

#ifdef _WIN32

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

bool stele::detail::is_on_network(const std::filesystem::path& file) {
    std::wstring volume(32768, L'\0');
    return ::GetVolumePathNameW(file.c_str(), volume.data(), static_cast<DWORD>(volume.size())) &&
           ::GetDriveTypeW(volume.c_str()) == DRIVE_REMOTE;
}

#elif defined(__linux__)

#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cstdint>

bool stele::detail::is_on_network(const std::filesystem::path& file) {
    // Linux has no flag for it. <linux/magic.h> has only some of these numbers.
    constexpr auto types = std::to_array<std::uint32_t>({
        0x0000'6969, // NFS
        0xFF53'4D42, // SMB 1
        0xFE53'4D42, // SMB 2 and 3
        0x6573'5546, // FUSE, as for sshfs and virtiofs. A local one cannot be told apart.
        0x0102'1997, // 9P, as for the Windows drives in WSL
        0x786F'4256, // VirtualBox's shared folders
        0x00C3'6400, // Ceph
        0x0BD0'0BD0, // Lustre
        0x4750'4653, // GPFS
        0x1983'0326, // BeeGFS
        0x5346'414F, // OpenAFS
        0x6B41'4653, // The kernel's AFS
    });
    struct statfs system {};
    return ::statfs(file.c_str(), &system) == 0 &&
           std::ranges::find(types, static_cast<std::uint32_t>(system.f_type)) != types.end();
}

#else

#include <sys/mount.h>
#include <sys/param.h>

bool stele::detail::is_on_network(const std::filesystem::path& file) {
    struct statfs system {};
    return ::statfs(file.c_str(), &system) == 0 && (system.f_flags & MNT_LOCAL) == 0;
}

#endif
