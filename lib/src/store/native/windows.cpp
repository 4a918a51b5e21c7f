// The native file system on Windows.
//
// Every handle shares reading, writing and deleting, so that none of ours keeps a file from being
// replaced. Those of virus scanners, indexers and cloud clients do, for a moment, so an operation
// that is refused for that reason is tried again.
#ifdef _WIN32

#include "base/text.hpp"
#include "store/files.hpp"
#include "store/slot_names.hpp"

#include <array>
#include <thread>
#include <utility>

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

namespace stele {

using namespace detail;

namespace {

namespace fs = std::filesystem;

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr std::wstring_view long_prefix = LR"(\\?\)";
constexpr std::wstring_view long_share_prefix = LR"(\\?\UNC\)";
/// Of a name without a prefix. That of a folder has to leave room for a short name in it.
constexpr std::size_t longest_plain_name = MAX_PATH - 13;

std::string utf8(const fs::path& text) {
    const std::wstring& wide = text.native();
    const auto convert = [&](char* to, int room) {
        return ::WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), to,
                                     room, nullptr, nullptr);
    };
    std::string narrow(static_cast<std::size_t>(convert(nullptr, 0)), '\0');
    convert(narrow.data(), static_cast<int>(narrow.size()));
    return narrow;
}

Error system_error(std::string_view action, DWORD number = ::GetLastError()) {
    std::wstring text(512, L'\0');
    text.resize(::FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS,
                                 nullptr, number, 0, text.data(), static_cast<DWORD>(text.size()),
                                 nullptr));
    text.erase(text.find_last_not_of(L". \r\n") + 1);
    return {ErrorCode::io, cat("cannot ", action, ": ",
                               text.empty() ? cat("error ", std::uint64_t{number}) : utf8(text))};
}

bool is_missing(DWORD number) {
    return number == ERROR_FILE_NOT_FOUND || number == ERROR_PATH_NOT_FOUND;
}

Error missing_or(std::string_view action, DWORD number = ::GetLastError()) {
    return is_missing(number) ? Error(ErrorCode::not_found, "no such file")
                              : system_error(action, number);
}

/// What a function of the kind `DWORD ask(wchar_t* into, DWORD room)` gives; empty if it fails.
template <class Ask> std::wstring asked_name(const Ask& ask) {
    std::wstring name(ask(nullptr, 0), L'\0');
    const DWORD size = ask(name.data(), static_cast<DWORD>(name.size()));
    name.resize(size < name.size() ? size : 0);
    return name;
}

/// Absolute, and with the prefix that lifts the limit of 260 characters if it needs that.
std::wstring full_name(const fs::path& path) {
    std::wstring name = asked_name([&](wchar_t* into, DWORD room) {
        return ::GetFullPathNameW(path.c_str(), room, into, nullptr);
    });
    if (name.size() <= longest_plain_name || name.starts_with(long_prefix)) return name;
    return name.starts_with(LR"(\\)") ? name.replace(0, 2, long_share_prefix)
                                      : name.insert(0, long_prefix);
}

/// A search that finds all that a pattern of `list_matching` does. It keeps only the start that
/// has no meaning of its own here, as a wildcard, a separator or a device's name and dot have.
std::string search_for(std::string_view pattern) {
    constexpr std::size_t longest = 200;
    std::size_t size = 0;
    for (const char letter : pattern.substr(0, longest)) {
        const bool plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                           (letter >= '0' && letter <= '9') ||
                           std::string_view("_-+%~").find(letter) != std::string_view::npos;
        if (!plain && letter != '.') break;
        if (letter == '.' && is_device(folded(pattern.substr(0, size)))) break;
        ++size;
    }
    return cat(pattern.substr(0, size), "*");
}

/// 0, or the error of the last call. `call` says whether it worked.
template <class Call> DWORD with_patience(const Call& call) {
    for (std::chrono::milliseconds pause(1);; pause *= 2) {
        const DWORD number = call() ? 0 : ::GetLastError();
        const bool held = number == ERROR_SHARING_VIOLATION || number == ERROR_ACCESS_DENIED;
        if (!held || pause > std::chrono::seconds(2)) return number;
        std::this_thread::sleep_for(pause);
    }
}

class Handle {
  public:
    Handle() = default;
    Handle(const std::wstring& name, DWORD access, DWORD how, DWORD flags = 0,
           DWORD share = share_all)
        : handle_(::CreateFileW(name.c_str(), access, share, nullptr, how, flags, nullptr)),
          error_(*this ? 0 : ::GetLastError()) {}
    Handle(Handle&& other) noexcept : handle_(std::exchange(other.handle_, INVALID_HANDLE_VALUE)) {}
    Handle& operator=(Handle&& other) noexcept {
        std::swap(handle_, other.handle_);
        error_ = other.error_;
        return *this;
    }
    ~Handle() {
        if (*this) close();
    }

    explicit operator bool() const { return handle_ != INVALID_HANDLE_VALUE; }
    [[nodiscard]] HANDLE get() const { return handle_; }
    /// Why it did not open.
    [[nodiscard]] DWORD error() const { return error_; }
    bool close() { return ::CloseHandle(std::exchange(handle_, INVALID_HANDLE_VALUE)) != 0; }

  private:
    HANDLE handle_ = INVALID_HANDLE_VALUE;
    DWORD error_ = 0;
};

DWORD piece_of(std::size_t size) { return static_cast<DWORD>(std::min(size, largest_transfer)); }

class NativeInput : public FileSystem::Input {
  public:
    explicit NativeInput(Handle file) : file_(std::move(file)) {}

    [[nodiscard]] std::uint64_t size() const override {
        LARGE_INTEGER size{};
        const bool known =
            ::GetFileType(file_.get()) == FILE_TYPE_DISK && ::GetFileSizeEx(file_.get(), &size);
        return known ? static_cast<std::uint64_t>(size.QuadPart) : 0;
    }
    Result<std::size_t> read(std::span<std::byte> into) override {
        DWORD count = 0;
        if (::ReadFile(file_.get(), into.data(), piece_of(into.size()), &count, nullptr) ||
            ::GetLastError() == ERROR_BROKEN_PIPE) {
            return count;
        }
        return system_error("read");
    }

  private:
    Handle file_;
};

class NativeOutput : public RewindableOutput {
  public:
    explicit NativeOutput(Handle file) : file_(std::move(file)) {}

    Result<std::size_t> write(ByteView bytes) override {
        DWORD count = 0;
        if (::WriteFile(file_.get(), bytes.data(), piece_of(bytes.size()), &count, nullptr)) {
            return count;
        }
        return system_error("write");
    }
    Result<void> rewind() override {
        return ::SetFilePointerEx(file_.get(), {}, nullptr, FILE_BEGIN) ? Result<void>()
                                                                        : system_error("write");
    }
    Result<void> flush() override {
        return ::FlushFileBuffers(file_.get()) ? Result<void>() : system_error("write");
    }
    Result<void> close() override { return file_.close() ? Result<void>() : system_error("write"); }

  private:
    Handle file_;
};

/// A file that nobody else can open, and that goes with its handle, also if the process is killed.
class NativeLock : public FileSystem::Lock {
  public:
    explicit NativeLock(Handle file) : file_(std::move(file)) {}

  private:
    Handle file_;
};

/// `MoveFileEx` refuses while anyone has `to` open. This kind of rename does not, but only NTFS
/// since Windows 10 has it, and older SDKs lack its names.
bool rename_over_open_file(const std::wstring& from, const std::wstring& to) {
    constexpr int rename_with_flags = 22;
    constexpr DWORD replace_as_posix_does = 0x1 | 0x2;
    const Handle file(from, GENERIC_WRITE | DELETE, OPEN_EXISTING, FILE_FLAG_WRITE_THROUGH);
    const std::size_t name_bytes = to.size() * sizeof(wchar_t);
    Bytes request(sizeof(FILE_RENAME_INFO) + name_bytes);
    store_as(request.data(), replace_as_posix_does);
    store_as(&request[offsetof(FILE_RENAME_INFO, FileNameLength)], static_cast<DWORD>(name_bytes));
    copy_bytes(&request[offsetof(FILE_RENAME_INFO, FileName)], to.data(), name_bytes);
    return file && ::SetFileInformationByHandle(
                       file.get(), static_cast<FILE_INFO_BY_HANDLE_CLASS>(rename_with_flags),
                       request.data(), static_cast<DWORD>(request.size()));
}

FileSystem::Entry entry_of(const WIN32_FIND_DATAW& found) {
    const auto joined = [](std::uint64_t high, DWORD low) { return high << 32 | low; };
    // Windows counts these from 1601.
    using Units = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
    using Clock = std::chrono::system_clock;
    constexpr std::chrono::seconds until_1970(11'644'473'600);
    const Units time(
        joined(found.ftLastWriteTime.dwHighDateTime, found.ftLastWriteTime.dwLowDateTime));
    return {utf8(found.cFileName), joined(found.nFileSizeHigh, found.nFileSizeLow),
            Clock::time_point(std::chrono::duration_cast<Clock::duration>(time - until_1970))};
}

/// `mask` is among its attributes.
bool has_attribute(const std::wstring& name, DWORD mask) {
    const DWORD attributes = ::GetFileAttributesW(name.c_str());
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & mask) != 0;
}

class NativeFileSystem : public FileSystem {
  public:
    Result<std::unique_ptr<Input>> open(const Path& file) override {
        const std::wstring name = full_name(file);
        if (has_attribute(name, FILE_ATTRIBUTE_DIRECTORY)) {
            return Error(ErrorCode::io, "cannot read: it is a folder");
        }
        Handle opened;
        const DWORD number = with_patience([&] {
            opened = Handle(name, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_SEQUENTIAL_SCAN);
            return bool(opened);
        });
        if (number != 0) return missing_or("read", number);
        return std::make_unique<NativeInput>(std::move(opened));
    }

    /// The new file has the permissions that its folder hands down.
    Result<std::unique_ptr<Output>> create(const Path& file, const Path&) override {
        const std::wstring name = full_name(file);
        Handle opened;
        const DWORD number = with_patience([&] {
            opened = Handle(name, GENERIC_WRITE, CREATE_NEW);
            return bool(opened);
        });
        if (number != 0) return system_error("write", number);
        return std::make_unique<NativeOutput>(std::move(opened));
    }

    /// Not with `ReplaceFile`, which can fail with neither file under the name.
    Result<void> rename(const Path& from, const Path& to) override {
        const std::wstring old_name = full_name(from);
        const std::wstring new_name = full_name(to);
        const DWORD number = with_patience([&] {
            if (::MoveFileExW(old_name.c_str(), new_name.c_str(),
                              MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
                return true;
            }
            const DWORD refusal = ::GetLastError();
            if (refusal == ERROR_ACCESS_DENIED && rename_over_open_file(old_name, new_name)) {
                return true;
            }
            ::SetLastError(refusal);
            return false;
        });
        return number == 0 ? Result<void>() : system_error("replace it", number);
    }

    Result<void> remove(const Path& file) override {
        const std::wstring name = full_name(file);
        const DWORD number = with_patience([&] { return ::DeleteFileW(name.c_str()) != 0; });
        return number == 0 ? Result<void>() : missing_or("remove it", number);
    }

    Result<std::vector<Entry>> list(const Path& folder) override {
        return list_matching(folder, std::array{std::string("*")});
    }

    Result<std::vector<Entry>> list_matching(const Path& folder,
                                             std::span<const std::string> patterns) override {
        std::vector<Entry> entries;
        for (std::size_t i = 0; i < patterns.size(); ++i) {
            WIN32_FIND_DATAW found{};
            const std::wstring name = full_name(folder / search_for(patterns[i]));
            HANDLE first = ::FindFirstFileW(name.c_str(), &found);
            if (first == INVALID_HANDLE_VALUE) {
                if (::GetLastError() == ERROR_FILE_NOT_FOUND) continue;
                return missing_or("list it");
            }
            const std::unique_ptr<void, decltype(&::FindClose)> search(first, ::FindClose);
            do {
                if ((found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) continue;
                // The search also matches short names and other cases.
                Entry entry = entry_of(found);
                if (matches_any(entry.name, patterns.subspan(i, 1)) &&
                    !matches_any(entry.name, patterns.first(i))) {
                    entries.push_back(std::move(entry));
                }
            } while (::FindNextFileW(first, &found));
            if (::GetLastError() != ERROR_NO_MORE_FILES) return system_error("list it");
        }
        return entries;
    }

    Result<Entry> examine(const Path& file) override {
        WIN32_FIND_DATAW found{};
        HANDLE search = ::FindFirstFileW(full_name(file).c_str(), &found);
        if (search == INVALID_HANDLE_VALUE) return missing_or("examine it");
        ::FindClose(search);
        // The search also matches wildcards, short names and other cases.
        if ((found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ||
            file.filename().native() != found.cFileName) {
            return Error(ErrorCode::not_found, "no such file");
        }
        return entry_of(found);
    }

    Result<void> make_folder(const Path& folder) override {
        const std::wstring name = full_name(folder);
        if (has_attribute(name, FILE_ATTRIBUTE_DIRECTORY)) return {};
        const Path parent = folder_of(folder);
        if (parent != folder) STELE_TRY(make_folder(parent));
        const DWORD number = ::CreateDirectoryW(name.c_str(), nullptr) ? 0 : ::GetLastError();
        if (has_attribute(name, FILE_ATTRIBUTE_DIRECTORY)) return {};
        return system_error("make its folder", number);
    }

    /// Renames are written through already, and not every file system can do more.
    Result<void> flush_folder(const Path& folder) override {
        const Handle opened(full_name(folder), GENERIC_WRITE, OPEN_EXISTING,
                            FILE_FLAG_BACKUP_SEMANTICS);
        if (opened) ::FlushFileBuffers(opened.get());
        return {};
    }

    Result<std::unique_ptr<Lock>> try_lock(const Path& path) override {
        const std::wstring name = full_name(path);
        // Access is also denied for the moment in which the last holder's file goes.
        for (int tries = 1;; ++tries) {
            Handle file(name, GENERIC_WRITE | DELETE, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, 0);
            if (file) return std::make_unique<NativeLock>(std::move(file));
            if (file.error() == ERROR_SHARING_VIOLATION || file.error() == ERROR_DELETE_PENDING) {
                return in_use();
            }
            if (file.error() != ERROR_ACCESS_DENIED || tries == 20) {
                return system_error("write", file.error());
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(tries));
        }
    }

    bool link(const Path& from, const Path& to) override {
        // A second name of a read-only file could not be removed.
        const std::wstring name = full_name(from);
        return !has_attribute(name, FILE_ATTRIBUTE_REPARSE_POINT | FILE_ATTRIBUTE_READONLY) &&
               ::CreateHardLinkW(full_name(to).c_str(), name.c_str(), nullptr);
    }

    /// Through any links, and in the case in which the file's name is stored.
    Result<Path> destination(const Path& path) override {
        const std::wstring name = full_name(path);
        const Handle old(name, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
        if (has_attribute(name, FILE_ATTRIBUTE_DIRECTORY) || name.starts_with(LR"(\\.\)")) {
            return Error(ErrorCode::io, "cannot replace it: it is not a regular file");
        }
        if (!old && is_missing(old.error()) && has_attribute(name, FILE_ATTRIBUTE_REPARSE_POINT)) {
            return Error(ErrorCode::io, "cannot write: it is a link to a file that is missing; "
                                        "make that file, or remove the link");
        }
        if (!old) return path;
        std::wstring target = asked_name([&](wchar_t* into, DWORD room) {
            return ::GetFinalPathNameByHandleW(old.get(), into, room, 0);
        });
        // Another save has replaced it meanwhile, and that name is of where NTFS keeps what it
        // deletes.
        FILE_STANDARD_INFO state{};
        if (::GetFileInformationByHandleEx(old.get(), FileStandardInfo, &state, sizeof state) &&
            (state.DeletePending != 0 || state.NumberOfLinks == 0)) {
            return path;
        }
        if (has_attribute(target.empty() ? name : target, FILE_ATTRIBUTE_READONLY)) {
            return system_error("write", ERROR_ACCESS_DENIED);
        }
        if (target.starts_with(long_share_prefix)) {
            return target.replace(0, long_share_prefix.size(), LR"(\\)");
        }
        return target.starts_with(long_prefix) ? Path(target.substr(long_prefix.size())) : path;
    }
};

} // namespace

std::filesystem::path utf8_path(std::string_view text) {
    // No character takes more units than it does bytes.
    std::wstring wide(text.size(), L'\0');
    const auto size = static_cast<int>(text.size());
    wide.resize(static_cast<std::size_t>(
        ::MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size)));
    return wide;
}

FileSystem& native_file_system() {
    // Never destroyed: slots that a global holds finish their saves after the end of `main`.
    static auto* const native = new NativeFileSystem;
    return *native;
}

} // namespace stele

#endif
