#include <new>

#include "cmd/arguments.hpp"
#include "cmd/console.hpp"
#include "lib/io/publisher.hpp"
#include "lib/os/process.hpp"

namespace {

enum ExitCode { kSuccess = 0, kFailure = 1, kBadUsage = 2 };

std::string_view abandon_outputs() {
  const bool can_resume = tokmill::Publisher::abandon_all();
  return can_resume ? "\ntokmill: stopped; the same command resumes from here\n" : "";
}

}  // namespace

std::vector<tokmill::cmd::Command> tokmill::cmd::all_commands(Console& console) {
  return {encode_command(console),
          count_command(),
          tokenize_command(),
          compare_command(),
          inspect_command(),
          decode_command(),
          grep_command(),
          locate_command(),
          verify_command(),
          merge_command(),
          convert_command(),
          select_command(),
          dedup_command(),
          decontaminate_command(),
          mix_command(),
          shuffle_command(),
          split_command(),
          pack_command(),
          vocab_command(),
          phrases_command(),
          train_command(),
          fairseq_preprocess_command(console),
          megatron_preprocess_command(console),
          completions_command(),
          manual_command()};
}

int main(int argc, char** argv) {
  using namespace tokmill;
  if (!fill_closed_descriptors()) return kFailure;
  ignore_write_signals();
  on_stop_signal(abandon_outputs);
  cmd::Console console;
  try {
    const std::vector<cmd::Command> commands = cmd::all_commands(console);
    const cmd::Command* command = cmd::parse_arguments(commands, console, argc, argv);
    if (command != nullptr) command->run(console);
    console.flush();
    return kSuccess;
  } catch (const cmd::ClosedPipe&) {
    return kSuccess;
  } catch (const PointedError& error) {
    console.error(error.what());
    std::fputs(fmt::format("  {}\n  {:>{}}\n", error.line, '^', error.column + 1).c_str(), stderr);
    return kBadUsage;
  } catch (const UsageError& error) {
    console.error(error.what());
    return kBadUsage;
  } catch (const std::bad_alloc&) {
    console.error("out of memory; allow more, or try fewer --threads or a lower --max-record");
  } catch (const std::exception& error) {
    console.error(error.what());
  }
  return kFailure;
}
