#ifdef _WIN32

#include "system.hpp"

#include <array>
#include <cstdlib>

#include <fcntl.h>
#include <io.h>
#include <windows.h>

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
                                     const std::vector<std::string>& words) {
    // Left to itself, Windows would look in the current folder first, which may be a stranger's.
    std::array<char, 4096> piece{};
    const char* folders = std::getenv("PATH");
    const DWORD length = ::SearchPathA(folders == nullptr ? "" : folders, program.c_str(), ".exe",
                                       static_cast<DWORD>(piece.size()), piece.data(), nullptr);
    if (length == 0 || length >= piece.size()) return std::nullopt;
    const std::string file = piece.data();
    std::string line = windows_word(file);
    for (const std::string& word : words) line += ' ' + windows_word(word);

    STARTUPINFOA start{};
    start.cb = sizeof start;
    start.dwFlags = STARTF_USESTDHANDLES;
    start.hStdInput = handle_of(stdin);
    start.hStdError = handle_of(stderr);
    HANDLE reader = nullptr;
    if (!::CreatePipe(&reader, &start.hStdOutput, nullptr, 0)) return std::nullopt;
    ::SetHandleInformation(start.hStdOutput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    PROCESS_INFORMATION child{};
    const bool started = ::CreateProcessA(file.c_str(), line.data(), nullptr, nullptr, TRUE, 0,
                                          nullptr, nullptr, &start, &child) != 0;
    ::CloseHandle(start.hStdOutput);

    std::string output;
    for (DWORD size = 0;
         ::ReadFile(reader, piece.data(), static_cast<DWORD>(piece.size()), &size, nullptr);) {
        output.append(piece.data(), size);
    }
    ::CloseHandle(reader);
    if (!started) return std::nullopt;
    DWORD status = 1;
    ::WaitForSingleObject(child.hProcess, INFINITE);
    ::GetExitCodeProcess(child.hProcess, &status);
    ::CloseHandle(child.hThread);
    ::CloseHandle(child.hProcess);
    return status == 0 ? std::optional(output) : std::nullopt;
}

} // namespace cli

#endif
