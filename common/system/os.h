// What else differs between operating systems. posix/ and windows/ implement it; where a call gives
// false, errno says why.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace perflab::system {

// Replaces `to` in one step that outlasts a power cut.
bool RenameDurably(const std::filesystem::path& from, const std::filesystem::path& to);

// False if it exists already.
bool CreatePrivateFolder(const std::filesystem::path& path);

bool MayWrite(const std::filesystem::path& path);

std::filesystem::path HomeFolder();

// Where every user of this machine may create a file, and sees the same ones.
std::filesystem::path SharedFolder();

// The running program's file.
std::filesystem::path OwnExecutable();

std::string HostName();

enum class Stream : int { kInput = 0, kOutput = 1, kError = 2 };

// True for a terminal that understands escape codes.
bool IsTerminal(Stream stream);

// Of the terminal at standard error; 0 if there is none.
size_t TerminalRows();

// Makes the standard streams carry UTF-8, byte for byte. To be called first.
void PrepareStreams();

// While the result lives, the C library takes this thread's text for UTF-8.
std::shared_ptr<void> UseUtf8Locale();

}  // namespace perflab::system
