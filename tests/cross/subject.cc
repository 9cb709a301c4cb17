// A benchmark and a process tree that build for every platform with the C library alone.
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifdef _WIN32
#include <process.h>
#include <windows.h>
extern "C" int __wgetmainargs(int*, wchar_t***, wchar_t***, int, int*);
#endif

namespace {

// An argument in UTF-8, which a program without a manifest does not get on Windows.
const char* Argument(char** arguments, int index) {
#ifdef _WIN32
  static std::array<std::array<char, 512>, 4> texts;
  int count = 0;
  wchar_t** wide = nullptr;
  wchar_t** environment = nullptr;
  int startup = 0;
  __wgetmainargs(&count, &wide, &environment, 0, &startup);
  WideCharToMultiByte(CP_UTF8, 0, wide[index], -1, texts[index].data(), 512, nullptr, nullptr);
  arguments[index] = texts[index].data();
#endif
  return arguments[index];
}

void Measure(const char* amount_file, const char* name) {
  const int amount = std::fgetc(std::fopen(amount_file, "r")) - '0';
  const auto start = std::chrono::steady_clock::now();
  volatile unsigned sum = 0;
  for (int step = 0; step < amount * 20'000'000; ++step) sum = sum + step;
  const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
  std::printf("benchmark,value\n\"");
  for (; *name != '\0'; ++name) std::printf(*name == '"' ? "\"\"" : "%c", *name);
  std::printf("\",%f\n", took.count());
}

// Leaves a sleeper that has no parent, and is in no group of this process.
void Detach(char** arguments) {
#ifdef _WIN32
  _spawnl(_P_DETACH, _pgmptr, "subject", "sleep", arguments[2], nullptr);
#else
  if (fork() != 0) return;
  setsid();
  if (fork() == 0) execlp("sh", "sh", "-c", "sleep 600; :", "sleep", arguments[2], nullptr);
  _exit(0);
#endif
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const auto told = [&](const char* word) { return std::strcmp(arguments[1], word) == 0; };
  if (told("list")) {
    FILE* names = std::fopen("names", "r");
    for (int letter = 0; (letter = std::fgetc(names)) != EOF;) std::putchar(letter);
  }
  if (told("run")) Measure(arguments[2], Argument(arguments, 3));
  if (told("crash")) *static_cast<volatile char*>(arguments[2]) = 0;
  if (told("tree")) Detach(arguments);
  if (told("tree") || told("sleep")) sleep(600);
}
