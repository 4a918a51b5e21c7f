#include "interrupts.hpp"

#include "console.hpp"
#include "terminal.hpp"

#include <atomic>
#include <csignal>

namespace cli {
namespace {

constexpr int interrupt_signals[] = {
    SIGINT,
    SIGTERM,
#ifdef SIGHUP
    SIGHUP,
#endif
#ifdef SIGBREAK
    SIGBREAK,
#endif
};

/// 0 until there is one. Any thread can get it.
std::atomic<int> noted_signal = 0;

extern "C" void note_signal(int signal) {
    // Some systems take a handler away when they call it.
    std::signal(signal, note_signal);
    noted_signal = signal;
}

class InterruptibleFiles : public stele::FileSystem {
  public:
    template <class T> using Result = stele::Result<T>;

    Result<std::unique_ptr<Lock>> try_lock(const Path& name) override {
        auto lock = std::make_unique<DeferringLock>();
        Result<std::unique_ptr<Lock>> taken = native_.try_lock(name);
        if (!taken) return taken;
        lock->native = std::move(*taken);
        return lock;
    }
    Result<void> rename(const Path& from, const Path& to) override {
        stop_if_interrupted();
        return native_.rename(from, to);
    }

    Result<std::unique_ptr<Input>> open(const Path& file) override { return native_.open(file); }
    Result<std::unique_ptr<Output>> create(const Path& file, const Path& like) override {
        return native_.create(file, like);
    }
    Result<void> remove(const Path& file) override { return native_.remove(file); }
    Result<std::vector<Entry>> list(const Path& folder) override { return native_.list(folder); }
    Result<void> make_folder(const Path& folder) override { return native_.make_folder(folder); }
    Result<void> flush_folder(const Path& folder) override { return native_.flush_folder(folder); }
    Result<Path> destination(const Path& path) override { return native_.destination(path); }

  private:
    struct DeferringLock : Lock {
        /// First, so that it outlasts the lock.
        DeferredInterrupts deferred;
        std::unique_ptr<Lock> native;
    };

    FileSystem& native_ = stele::native_file_system();
};

} // namespace

DeferredInterrupts::DeferredInterrupts() {
    for (const int signal : interrupt_signals) {
        saved_.push_back({signal, std::signal(signal, note_signal)});
        // Under `nohup`, for one.
        if (saved_.back().handler == SIG_IGN) std::signal(signal, SIG_IGN);
    }
}

DeferredInterrupts::~DeferredInterrupts() {
    for (const Saved& saved : saved_) std::signal(saved.signal, saved.handler);
    if (noted_signal == 0) return;
    clear_progress();
    // So that the shell sees what ended the tool, and stops a loop that runs it.
    std::raise(noted_signal.exchange(0));
}

void stop_if_interrupted() {
    if (noted_signal != 0) throw Trouble("interrupted");
}

stele::FileSystem& interruptible_files() {
    static InterruptibleFiles files;
    return files;
}

} // namespace cli
