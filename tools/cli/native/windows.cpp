#ifdef _WIN32

#include "system.hpp"

#include <array>
#include <cstdlib>

#include <fcntl.h>
#include <io.h>
#include <windows.h>

// These need windows.h before them.
#include <bcrypt.h>
#include <objbase.h>
#include <shellapi.h>

namespace cli {
namespace {

HANDLE handle_of(std::FILE* stream) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the C runtime gives it
    return reinterpret_cast<HANDLE>(::_get_osfhandle(::_fileno(stream)));
}

/// As the C runtime takes a command line apart: backslashes count only before a quote.
std::string windows_word(const std::string& word) {
    std::string text = "\"";
    std::size_t backslashes = 0;
    for (const char letter : word) {
        if (letter == '"') text.append(backslashes + 1, '\\');
        backslashes = letter == '\\' ? backslashes + 1 : 0;
        text += letter;
    }
    return text.append(backslashes, '\\') + '"';
}

/// Empty if there is none.
std::string find_program(const std::string& program) {
    // Left to itself, Windows would look in the current folder first, which may be a stranger's.
    std::array<char, 4096> file{};
    const char* folders = std::getenv("PATH");
    const DWORD length = ::SearchPathA(folders == nullptr ? "" : folders, program.c_str(), ".exe",
                                       static_cast<DWORD>(file.size()), file.data(), nullptr);
    return length == 0 || length >= file.size() ? "" : file.data();
}

/// Starts a program that writes to `output`, and reads `input` unless that is empty. Null on
/// failure.
HANDLE start_program(const std::string& file, const std::string& arguments,
                     const std::filesystem::path& input, HANDLE output,
                     const char* folder = nullptr) {
    SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
    STARTUPINFOA start{};
    start.cb = sizeof start;
    start.dwFlags = STARTF_USESTDHANDLES;
    start.hStdInput = input.empty() ? handle_of(stdin)
                                    : ::CreateFileW(input.c_str(), GENERIC_READ, FILE_SHARE_READ,
                                                    &inherited, OPEN_EXISTING, 0, nullptr);
    if (!input.empty() && start.hStdInput == INVALID_HANDLE_VALUE) return nullptr;
    start.hStdOutput = output;
    start.hStdError = handle_of(stderr);
    std::string line = windows_word(file) + arguments;
    PROCESS_INFORMATION child{};
    const bool started = ::CreateProcessA(file.c_str(), line.data(), nullptr, nullptr, TRUE, 0,
                                          nullptr, folder, &start, &child) != 0;
    if (!input.empty()) ::CloseHandle(start.hStdInput);
    if (!started) return nullptr;
    ::CloseHandle(child.hThread);
    return child.hProcess;
}

std::optional<int> exit_status_of(HANDLE child) {
    if (child == nullptr) return std::nullopt;
    DWORD status = 1;
    ::WaitForSingleObject(child, INFINITE);
    ::GetExitCodeProcess(child, &status);
    ::CloseHandle(child);
    return static_cast<int>(status);
}

} // namespace

StandardStreams::StandardStreams() : code_page_(::GetConsoleOutputCP()) {
    for (std::FILE* stream : {stdin, stdout, stderr}) ::_setmode(::_fileno(stream), _O_BINARY);
    ::SetConsoleOutputCP(CP_UTF8);
    if (DWORD mode = 0; ::GetConsoleMode(handle_of(stdout), &mode)) {
        mode_ = mode;
        ::SetConsoleMode(handle_of(stdout), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
}

StandardStreams::~StandardStreams() {
    std::fflush(stdout);
    ::SetConsoleOutputCP(code_page_);
    if (mode_) ::SetConsoleMode(handle_of(stdout), *mode_);
}

bool is_terminal(std::FILE* stream) {
    DWORD mode = 0;
    return ::GetConsoleMode(handle_of(stream), &mode) != 0;
}

std::optional<std::string> output_of(const std::string& program,
                                     const std::vector<std::string>& words,
                                     const std::filesystem::path& input) {
    const std::string file = find_program(program);
    std::string arguments;
    for (const std::string& word : words) arguments += ' ' + windows_word(word);

    HANDLE reader = nullptr;
    HANDLE writer = nullptr;
    if (file.empty() || !::CreatePipe(&reader, &writer, nullptr, 0)) return std::nullopt;
    ::SetHandleInformation(writer, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    HANDLE child = start_program(file, arguments, input, writer);
    ::CloseHandle(writer);

    std::string output;
    std::array<char, 4096> piece{};
    for (DWORD size = 0;
         ::ReadFile(reader, piece.data(), static_cast<DWORD>(piece.size()), &size, nullptr);) {
        output.append(piece.data(), size);
    }
    ::CloseHandle(reader);
    return exit_status_of(child) == 0 ? std::optional(output) : std::nullopt;
}

std::optional<int> run_in_shell(const std::string& command, const std::filesystem::path& file,
                                const std::filesystem::path& folder) {
    // cmd cannot quote a percent sign, but it leaves alone those in the value of a variable.
    ::SetEnvironmentVariableW(L"STELE_FILE", file.c_str());
    const char* shell = std::getenv("ComSpec");
    return exit_status_of(start_program(shell == nullptr ? find_program("cmd") : shell,
                                        R"( /d /v:off /s /c ")" + command + R"( "%STELE_FILE%"")",
                                        "NUL", handle_of(stderr), folder.string().c_str()));
}

bool open_in_browser(const std::string& file) {
    // The shell may hand the file on through COM.
    const HRESULT com =
        ::CoInitializeEx(nullptr, COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE);
    SHELLEXECUTEINFOA order{};
    order.cbSize = sizeof order;
    order.fMask = SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI;
    order.lpFile = file.c_str();
    order.nShow = SW_SHOWNORMAL;
    const bool opened = ::ShellExecuteExA(&order) != 0;
    if (SUCCEEDED(com)) ::CoUninitialize();
    return opened;
}

void set_environment(const char* name, const std::string& value) {
    ::SetEnvironmentVariableA(name, value.c_str());
}

std::filesystem::path make_private_folder(const std::filesystem::path& parent) {
    // Each user has a temporary folder of their own, whose permissions this one inherits.
    for (DWORD number = ::GetCurrentProcessId();; ++number) {
        std::filesystem::path folder = parent / ("stele-" + std::to_string(number));
        if (::CreateDirectoryW(folder.c_str(), nullptr)) return folder;
        if (::GetLastError() != ERROR_ALREADY_EXISTS) return {};
    }
}

bool fill_with_random(std::span<std::byte> bytes) {
    return ::BCryptGenRandom(nullptr, reinterpret_cast<PUCHAR>(bytes.data()),
                             static_cast<ULONG>(bytes.size()),
                             BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0;
}

std::optional<FileStamp> stamp_of(const std::filesystem::path& file) {
    // Opening a pipe would connect to it.
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file, ignored)) return std::nullopt;
    HANDLE handle = ::CreateFileW(file.c_str(), FILE_READ_ATTRIBUTES,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                  OPEN_EXISTING, 0, nullptr);
    if (handle == INVALID_HANDLE_VALUE) return std::nullopt;
    BY_HANDLE_FILE_INFORMATION about{};
    FILE_BASIC_INFO times{};
    const bool known = ::GetFileInformationByHandle(handle, &about) &&
                       ::GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times);
    ::CloseHandle(handle);
    if (!known) return std::nullopt;
    const auto joined = [](std::uint64_t high, std::uint64_t low) { return high << 32 | low; };
    return FileStamp{about.dwVolumeSerialNumber, joined(about.nFileIndexHigh, about.nFileIndexLow),
                     joined(about.nFileSizeHigh, about.nFileSizeLow), times.ChangeTime.QuadPart};
}

} // namespace cli

#endif
