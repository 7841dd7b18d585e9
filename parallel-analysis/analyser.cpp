// The stages form a pipeline: decode, the registers, each shard in turn, their flows, the tally.
#include "parallel-analysis/analyser.h"

#include "model/files.h"
#include "parallel-analysis/channel_reader.h"
#include "parallel-analysis/decoder.h"
#include "parallel-analysis/flow_finder.h"
#include "parallel-analysis/passed_addresses.h"
#include "parallel-analysis/profile_builder.h"
#include "parallel-analysis/register_file.h"
#include "parallel-analysis/sample_builder.h"
#include "parallel-analysis/shard.h"
#include "parallel-analysis/shared_accesses.h"
#include "parallel-analysis/stage_scheduler.h"
#include "parallel-analysis/tally.h"
#include "parallel-analysis/window_planner.h"

#include <fmt/format.h>

#include <bit>
#include <cstdlib>

namespace dp {

/// Each stream has shadow memory of its own. A loop that does not synchronise cannot meet another
/// thread's accesses without a data race, and one that does is never called parallel.
struct StreamAnalysis {
  Decoder decoder;
  RegisterFile registers;
  WindowCollector collector;
  WindowPlanner planner;
  std::deque<Shard> shards;
  std::deque<FlowFinder> flows;
  Tally tally;
  SharedAccesses::Thread thread;
};

struct Work {
  explicit Work(unsigned shards) : batch(shards) {}

  Batch batch;
  std::shared_ptr<StreamAnalysis> stream;
  ChannelReader::Process process;
  bool endsStream = false;
};

namespace {

/// A shard and its flows keep two threads busy, and scattering to several has a cost of its own.
unsigned shardsFor(unsigned jobs) {
  return std::clamp(std::bit_floor(jobs / 2), 1U, Batch::kMaxShards);
}

} // namespace

class Analyser::Pipeline {
public:
  explicit Pipeline(const AnalysisOptions& options)
      : jobs_(options.jobs), shards_(shardsFor(jobs_)) {
    if (options.loopsOnly) events_.omitAllRegions();
    if (options.everyIteration) reader.askForEveryIteration();
    // No more threads than stages can be busy.
    for (unsigned i = 0; i < std::min(jobs_, 2 * shards_ + 3) + 2; ++i) work_.emplace_back(shards_);
  }

  Run analyse() try {
    runStages();

    reader.loadModules(program_);
    settlePassedAddresses(program_);
    data_.sharing = shared_.findings(program_);
    Run run{.complete = endedNormally && !reader.lostEvents() && !sawGarbage_};
    for (const LinkedModule& module : program_.modules)
      run.modules[module.facts.source].insert(module.facts.fingerprint);
    run.profile = buildProfile(program_, events_, control_, data_,
                               {.concurrent = reader.concurrent(), .complete = run.complete});
    run.samples = samples_.build(program_, control_);
    return run;
  } catch (...) {
    reader.close();
    throw;
  }

  ChannelReader reader;
  EventTap* tap = nullptr;
  std::atomic<bool> endedNormally = false;
  std::atomic<std::uint64_t> progress = 0;

private:
  void runStages() {
    const char* timesFile = std::getenv("DP_HYBRID_STAGE_TIMES");
    StageScheduler stages(jobs_, work_.size(), timesFile != nullptr);
    // Batches leave the pipeline in order, so the oldest one is always the next to be free.
    const auto workFor = [&](std::uint64_t batch) -> Work& { return work_[batch % work_.size()]; };
    const auto add = [&](auto consume, std::optional<unsigned> home) {
      stages.add(
          [=](std::uint64_t batch) {
            consume(workFor(batch));
            return true;
          },
          home);
    };
    stages.add([&](std::uint64_t batch) { return decodeInto(workFor(batch)); });
    add([](Work& work) { work.stream->registers.consume(work.batch); }, {});
    for (unsigned shard = 0; shard < shards_; ++shard)
      add([shard](Work& work) { work.stream->shards[shard].consume(work.batch); }, shard % jobs_);
    for (unsigned shard = 0; shard < shards_; ++shard)
      add([shard](Work& work) { work.stream->flows[shard].consume(work.batch); }, {});
    add([&](Work& work) { finish(work); }, {});
    stages.run();
    if (timesFile != nullptr)
      replaceFile(timesFile, fmt::format("{}\n", fmt::join(stages.seconds(), " ")));
  }

  std::shared_ptr<StreamAnalysis> newStream() {
    std::shared_ptr<StreamAnalysis> stream(
        new StreamAnalysis{Decoder(program_, events_, control_, work_.size()),
                           RegisterFile(program_, streamCount_++), WindowCollector(program_)});
    for (unsigned shard = 0; shard < shards_; ++shard) {
      stream->shards.emplace_back(program_, shard, shards_);
      stream->flows.emplace_back(program_, shard);
    }
    return stream;
  }

  bool decodeInto(Work& work) {
    const std::optional<std::uint32_t> index = reader.waitForStream();
    if (!index) return false;
    std::shared_ptr<StreamAnalysis>& stream = growTo(streams_, *index);
    if (stream == nullptr) stream = newStream();

    work.stream = stream;
    work.process = reader.beginBatch(*index);
    Decoder& decoder = stream->decoder;
    decoder.beginBatch(work.batch);
    for (std::span<const channel::Word> words;
         !decoder.batchIsFull() && !(words = reader.waitForEvents(*index)).empty();) {
      words = words.first(decoder.decode(words));
      if (tap != nullptr) tap->see(program_, *index, words);
      reader.advance(*index, words.size());
    }

    work.endsStream = reader.releaseIfDrained(*index);
    if (work.endsStream) {
      decoder.endStream();
      if (tap != nullptr) tap->endStream(*index);
      sawGarbage_ |= decoder.sawGarbage();
      stream.reset();
    }
    decoder.endBatch();
    work.stream->planner.plan(work.batch);
    progress.store(control_.instructions, std::memory_order_relaxed);
    return true;
  }

  void finish(Work& work) {
    const std::shared_ptr<StreamAnalysis> stream = std::move(work.stream);
    stream->tally.count(work.batch, data_);
    shared_.join(stream->thread, work.process.space);
    if (work.process.threaded) SharedAccesses::consume(work.batch, stream->thread);
    stream->collector.collect(work.batch);
    if (!work.endsStream) return;
    samples_.add(stream->collector.samples());
    stream->decoder.handOver(data_);
    stream->registers.handOver(data_);
    for (Shard& shard : stream->shards) shard.handOver(data_);
    for (FlowFinder& flows : stream->flows) flows.handOver(data_);
  }

  unsigned jobs_;
  unsigned shards_;
  Program program_;
  EventTable events_{program_, [this] { reader.loadModules(program_); }};
  ControlObservations control_;
  DataObservations data_;
  SampleBuilder samples_;
  SharedAccesses shared_;
  std::vector<std::shared_ptr<StreamAnalysis>> streams_;
  std::deque<Work> work_;
  std::uint64_t streamCount_ = 0;
  bool sawGarbage_ = false;
};

Analyser::Analyser(const AnalysisOptions& options)
    : pipeline_(std::make_unique<Pipeline>(options)) {}

Analyser::~Analyser() = default;

void Analyser::showEventsTo(EventTap* tap) { pipeline_->tap = tap; }

Run Analyser::analyse() { return pipeline_->analyse(); }

void Analyser::programEnded(bool normally) {
  pipeline_->endedNormally = normally;
  pipeline_->reader.close();
}

std::uint64_t Analyser::instructionsSoFar() const { return pipeline_->progress; }

} // namespace dp
