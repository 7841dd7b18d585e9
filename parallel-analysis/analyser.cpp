// The stages form a pipeline: decode, the registers, each shard in turn, then the tally. Every stage takes
// the batches in order and one at a time, while the stages work on different batches side by side.
// So no stage needs a lock, and the results do not depend on the scheduling.
#include "parallel-analysis/analyser.h"

#include "parallel-analysis/channel_reader.h"
#include "parallel-analysis/decoder.h"
#include "parallel-analysis/profile_builder.h"
#include "parallel-analysis/register_file.h"
#include "parallel-analysis/shard.h"
#include "parallel-analysis/tally.h"

#include <tbb/global_control.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <bit>

namespace dp {
namespace {

constexpr unsigned kMaxShards = 64;

/// Each stream has shadow memory of its own. A loop that does not synchronise cannot meet another
/// thread's accesses without a data race, and one that does is never called parallel.
struct StreamAnalysis {
  Decoder decoder;
  RegisterFile registers;
  std::deque<Shard> shards;
  Tally tally;
};

struct Work {
  explicit Work(unsigned shards) : batch(shards) {}

  Batch batch;
  std::shared_ptr<StreamAnalysis> stream;
  bool endsStream = false;
};

} // namespace

class Analyser::Pipeline {
public:
  explicit Pipeline(unsigned jobs)
      : jobs_(jobs), shards_(jobs == 1 ? 1 : std::min(std::bit_ceil(2 * jobs), kMaxShards)) {
    for (unsigned i = 0; i < jobs + 2; ++i) work_.emplace_back(shards_);
  }

  Run analyse() try {
    const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, jobs_);
    tbb::task_arena(static_cast<int>(jobs_)).execute([&] { runStages(); });

    reader.loadModules(program_);
    Run run{.complete = endedNormally && !reader.lostEvents() && !sawGarbage_};
    for (const LinkedModule& module : program_.modules)
      run.modules[module.facts.source].insert(module.hash);
    run.profile = buildProfile(program_, events_, control_, data_,
                               {.concurrent = reader.concurrent(), .complete = run.complete});
    return run;
  } catch (...) {
    reader.close();
    throw;
  }

  ChannelReader reader;
  std::atomic<bool> endedNormally = false;
  std::atomic<std::uint64_t> progress = 0;

private:
  void runStages() {
    constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
    auto stages = tbb::make_filter<void, Work*>(kInOrder, [&](tbb::flow_control& flow) {
      Work* work = decodeNext();
      if (work == nullptr) flow.stop();
      return work;
    });
    const auto addStage = [&](auto partOf) {
      stages = stages & tbb::make_filter<Work*, Work*>(kInOrder, [partOf](Work* work) {
                 partOf(*work->stream).consume(work->batch);
                 return work;
               });
    };
    addStage([](StreamAnalysis& stream) -> RegisterFile& { return stream.registers; });
    for (unsigned shard = 0; shard < shards_; ++shard)
      addStage([shard](StreamAnalysis& stream) -> Shard& { return stream.shards[shard]; });
    tbb::parallel_pipeline(work_.size(), stages & tbb::make_filter<Work*, void>(
                                                      kInOrder, [&](Work* work) { finish(*work); }));
  }

  std::shared_ptr<StreamAnalysis> newStream() {
    std::shared_ptr<StreamAnalysis> stream(
        new StreamAnalysis{Decoder(program_, events_, control_, work_.size()), RegisterFile(program_)});
    for (unsigned shard = 0; shard < shards_; ++shard)
      stream->shards.emplace_back(program_, shard, shards_);
    return stream;
  }

  Work* decodeNext() {
    const std::optional<std::uint32_t> index = reader.waitForStream();
    if (!index) return nullptr;
    std::shared_ptr<StreamAnalysis>& stream = growTo(streams_, *index);
    if (stream == nullptr) stream = newStream();

    // Batches leave the pipeline in order, so the oldest one is free again.
    Work& work = work_[batches_++ % work_.size()];
    work.stream = stream;
    Decoder& decoder = stream->decoder;
    decoder.beginBatch(work.batch);
    for (std::span<const channel::Word> words;
         !decoder.batchIsFull() && !(words = reader.peek(*index)).empty();)
      reader.advance(*index, decoder.decode(words));

    work.endsStream = reader.releaseIfDrained(*index);
    if (work.endsStream) {
      decoder.endStream();
      sawGarbage_ |= decoder.sawGarbage();
      stream.reset();
    }
    decoder.endBatch();
    progress.store(control_.instructions, std::memory_order_relaxed);
    return &work;
  }

  void finish(Work& work) {
    const std::shared_ptr<StreamAnalysis> stream = std::move(work.stream);
    stream->tally.count(work.batch, data_);
    if (!work.endsStream) return;
    stream->registers.handOver(data_);
    for (Shard& shard : stream->shards) shard.handOver(data_);
  }

  unsigned jobs_;
  unsigned shards_;
  Program program_;
  EventTable events_{program_, [this] { reader.loadModules(program_); }};
  ControlObservations control_;
  DataObservations data_;
  std::vector<std::shared_ptr<StreamAnalysis>> streams_;
  std::deque<Work> work_;
  std::uint64_t batches_ = 0;
  bool sawGarbage_ = false;
};

Analyser::Analyser(unsigned jobs) : pipeline_(std::make_unique<Pipeline>(jobs)) {}

Analyser::~Analyser() = default;

Run Analyser::analyse() { return pipeline_->analyse(); }

void Analyser::programEnded(bool normally) {
  pipeline_->endedNormally = normally;
  pipeline_->reader.close();
}

std::uint64_t Analyser::instructionsSoFar() const { return pipeline_->progress; }

} // namespace dp
