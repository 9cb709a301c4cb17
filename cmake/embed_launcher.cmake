# cmake -DINPUT=launcher -DOUTPUT=launcher_bytes.cc -P embed_launcher.cmake
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
file(WRITE ${OUTPUT} "#include \"agent/machine/posix/launcher.h\"
namespace perflab::agent {
static const unsigned char kBytes[] = {${bytes}};
const unsigned char* LauncherBytes() { return kBytes; }
size_t LauncherSize() { return sizeof kBytes; }
}
")
