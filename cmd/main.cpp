#include <csignal>
#include <new>

#include "cmd/arguments.hpp"
#include "cmd/console.hpp"
#include "lib/io/publisher.hpp"

namespace {

enum ExitCode { kSuccess = 0, kFailure = 1, kBadUsage = 2 };

void on_stop_signal(int number) {
  tokmill::Publisher::abandon_all();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void set_up_signals() {
  // A closed pipe and a file size limit then come back as errors from write().
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, on_stop_signal) == SIG_IGN)
      std::signal(number, SIG_IGN);  // As under nohup.
  }
}

}  // namespace

std::vector<tokmill::cmd::Command> tokmill::cmd::all_commands(Console& console) {
  return {encode_command(console),
          count_command(),
          inspect_command(),
          decode_command(),
          verify_command(),
          merge_command(),
          convert_command(),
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
  set_up_signals();
  cmd::Console console;
  try {
    const std::vector<cmd::Command> commands = cmd::all_commands(console);
    const cmd::Command* command = cmd::parse_arguments(commands, console.options(), argc, argv);
    if (command != nullptr) command->run(console);
    console.flush();
    return kSuccess;
  } catch (const cmd::ClosedPipe&) {
    return kSuccess;
  } catch (const UsageError& error) {
    console.error(error.what());
    return kBadUsage;
  } catch (const std::bad_alloc&) {
    console.error("out of memory; try fewer --threads or a lower --max-record");
  } catch (const std::exception& error) {
    console.error(error.what());
  }
  return kFailure;
}
