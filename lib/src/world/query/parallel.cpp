// Running a query on several threads.
//
// Its rows are cut into jobs by their number alone, and each job has a queue of its own. Those are
// joined in order, so neither the threads nor their timing reach the result.
#include "base/thread_pool.hpp"
#include "world/core/core.hpp"

#include <deque>

namespace stele::detail {

/// Enough for many threads to share uneven work, and few enough to cost nothing.
constexpr std::size_t max_jobs = 128;

class OneJob : public JobCommands {
  public:
    OneJob(WorldData& world, Queue& queue) : JobCommands(world, &queue) {}
};

class Parallel {
  public:
    explicit Parallel(Core& core)
        : core_(core), pool_(core.options.threads != 0 ? core.options.threads
                                                       : std::thread::hardware_concurrency()) {}

    /// The world must be in parallel mode. Returns the exception of the earliest row that threw.
    std::exception_ptr run(Scan& scan, FunctionRef<void(const Run&, JobCommands&)> visit) {
        const std::size_t count = cut_jobs(scan);
        if (count == 0) return nullptr;
        JobSystem& system = core_.options.jobs != nullptr ? *core_.options.jobs : pool_;
        std::exception_ptr first = attempt([&] {
            system.run(count, [&](std::size_t number) {
                Job& job = jobs_[number];
                OneJob commands(core_, job.queue);
                job.thrown = attempt([&] {
                    for (std::size_t i = job.first_run; i < job.end_run; ++i) {
                        visit(runs_[i], commands);
                    }
                });
            });
        });
        for (std::size_t number = 0; number < count; ++number) {
            Job& job = jobs_[number];
            for (const Command& command : job.queue.commands()) {
                core_.commands.spawner.enqueue(command);
            }
            job.queue.clear();
            if (!first) first = job.thrown;
            job.thrown = nullptr;
        }
        return first;
    }

  private:
    struct Job {
        std::size_t first_run = 0;
        std::size_t end_run = 0;
        Queue queue;
        std::exception_ptr thrown;
    };

    /// Returns how many there are.
    std::size_t cut_jobs(Scan& scan) {
        whole_runs_.clear();
        runs_.clear();
        std::size_t rows = 0;
        for (Run run; scan.next(run); rows += run.count) whole_runs_.push_back(run);
        const std::size_t job_rows = (rows + max_jobs - 1) / max_jobs;
        std::size_t jobs = 0;
        std::size_t room = 0;
        for (Run rest : whole_runs_) {
            while (rest.count != 0) {
                if (room == 0) {
                    if (jobs == jobs_.size()) jobs_.emplace_back();
                    jobs_[jobs++].first_run = runs_.size();
                    room = job_rows;
                }
                const std::size_t taken = std::min(room, rest.count);
                runs_.push_back({rest.table, rest.first, taken});
                jobs_[jobs - 1].end_run = runs_.size();
                rest = {rest.table, rest.first + taken, rest.count - taken};
                room -= taken;
            }
        }
        return jobs;
    }

    Core& core_;
    ThreadPool pool_;
    std::vector<Run> whole_runs_;
    std::vector<Run> runs_;
    /// Kept for their memory.
    std::deque<Job> jobs_;
};

void Filter::each_in_parallel(FunctionRef<void(const Run&, JobCommands&)> visit) const {
    if (order != nullptr) {
        misuse(cat("par_each cannot visit parents first by ", live(*order).name(), "; use each"));
    }
    Core& core = core_of(*world);
    core.commands.pending.catch_up();
    Scan scan(*this);
    core.indexes.each([](IndexedType& type) { type.catch_up(); });
    const ModeLock mode_lock(core.commands.lock, LockMode::parallel, "start par_each");
    if (core.parallel == nullptr) core.parallel = std::make_shared<Parallel>(core);
    if (const std::exception_ptr thrown = core.parallel->run(scan, visit)) {
        std::rethrow_exception(thrown);
    }
}

} // namespace stele::detail
