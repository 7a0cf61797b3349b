#pragma once

#include <optional>
#include <string>
#include <string_view>

/// This process, and others.
namespace tokmill {

/// Tells apart all the places in which a process number means something else.
std::string this_machine();
std::string this_process();
std::string this_user();
/// When a process started, by the system's clock ticks. Empty if it has ended.
std::string start_of_process(const std::string& process);

/// Of the user with that name, or with none, of this process's. Nothing if there is no such user.
std::optional<std::string> home_folder_of(const std::string& user);
/// As Python's expanduser(): ~ and ~NAME at the start.
std::string expand_user(const std::string& path);

/// Creates it unless it is there. Returns whether it is a folder of this user's.
bool make_private_folder(const std::string& path);

/// What a shell's command prints. Nothing if it fails.
std::optional<std::string> output_of(const std::string& command);

/// If a standard descriptor is closed, the next file to be opened takes its number, and so gets the
/// messages. This fills it with one that is open the wrong way, so that using it still fails.
/// Returns whether all are open now.
bool fill_closed_descriptors();

/// A closed pipe and a file size limit then come back as errors from writing.
void ignore_write_signals();

/// Calls `last_words` when a signal asks the process to stop, prints what it returns, and then
/// stops. It runs in a signal handler. A signal that is ignored, as under nohup, stays so.
void on_stop_signal(std::string_view (*last_words)());

}  // namespace tokmill
