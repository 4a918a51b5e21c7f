#include "world/parallel.hpp"

#include "world/core.hpp"

namespace stele::detail {
namespace {

/// Enough for many threads to share uneven work, and few enough to cost nothing.
constexpr std::size_t max_jobs = 128;

class OneJob : public JobCommands {
  public:
    OneJob(WorldData& world, Queue& queue) : JobCommands(world, &queue) {}
};

} // namespace

Parallel::Parallel(Core& core)
    : core_(core), pool_(core.options.threads != 0 ? core.options.threads
                                                   : std::thread::hardware_concurrency()) {}

std::size_t Parallel::cut_jobs(Scan& scan) {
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

std::exception_ptr Parallel::run(Scan& scan, FunctionRef<void(const Run&, JobCommands&)> visit) {
    const std::size_t count = cut_jobs(scan);
    if (count == 0) return nullptr;
    JobSystem& system = core_.options.jobs != nullptr ? *core_.options.jobs : pool_;
    const std::exception_ptr system_failure = attempt([&] {
        system.run(count, [&](std::size_t number) {
            Job& job = jobs_[number];
            OneJob commands(core_, job.queue);
            job.thrown = attempt([&] {
                for (std::size_t i = job.first_run; i < job.end_run; ++i) visit(runs_[i], commands);
            });
        });
    });
    std::exception_ptr first = system_failure;
    for (std::size_t number = 0; number < count; ++number) {
        Job& job = jobs_[number];
        for (const Command& command : job.queue.commands()) core_.enqueue(command);
        job.queue.clear();
        if (!first) first = job.thrown;
        job.thrown = nullptr;
    }
    return first;
}

void Filter::each_in_parallel(FunctionRef<void(const Run&, JobCommands&)> visit) const {
    if (order != nullptr) {
        misuse(cat("par_each cannot visit parents first by ", live(*order).name(), "; use each"));
    }
    Core& core = core_of(*world);
    core.pending.catch_up();
    Scan scan(*this);
    const Closed closed(core, Mode::parallel, "start par_each");
    if (const std::exception_ptr thrown = core.parallel().run(scan, visit)) {
        std::rethrow_exception(thrown);
    }
}

} // namespace stele::detail
